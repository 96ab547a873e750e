//! Without the feature `run`, its methods are there only to name it in the compiler's error.

use crate::cli_builder::Cli;
use crate::load::Loaded;

#[diagnostic::on_unimplemented(
    message = "opening a run needs hyperconf's feature `run`",
    label = "this feature is off",
    note = "run `cargo add hyperconf --features run`, or `--features sweep` for sweeps too"
)]
pub trait FeatureRun {
    type Run;

    fn start<T>(self, cli: Cli<T>) -> (Loaded<T>, Self::Run);
}

#[doc(hidden)]
impl<T> Cli<T> {
    pub fn start<P: FeatureRun>(self, parent: P) -> (Loaded<T>, P::Run) {
        parent.start(self)
    }

    pub fn try_start<P: FeatureRun, A>(self, parent: P, _arguments: A) -> P::Run {
        parent.start(self).1
    }

    pub fn run_name<F: FeatureRun + Fn(&T) -> S, S>(self, _name: F) -> Self {
        self
    }
}
