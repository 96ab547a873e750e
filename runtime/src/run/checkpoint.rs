//! The files that training saves at an iteration.

use std::path::{Path, PathBuf};

use hyperconf_core::{Problem, ProblemExt, ProblemKind, Result};

use super::layout::Layout;
use super::store::folder;

const STATE: &str = ".state";

/// The paths of what is saved at one iteration, for writing and for resuming.
///
/// ```
/// use std::path::Path;
///
/// let checkpoint = hyperconf::run::Layout::new("runs", "x4")?.checkpoint(500);
/// assert_eq!(checkpoint.weights("G"), Path::new("runs/x4/models/500_G.pth"));
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    iteration: u64,
    state: PathBuf,
    models: PathBuf,
}

impl Layout {
    /// The paths for this iteration, whether or not they exist.
    pub fn checkpoint(&self, iteration: u64) -> Checkpoint {
        Checkpoint {
            iteration,
            state: self.training_state().join(format!("{iteration}{STATE}")),
            models: self.models(),
        }
    }

    /// The `{iteration}.state` file with the highest number, if there is any.
    ///
    /// # Errors
    ///
    /// If the folder of states cannot be read.
    pub fn newest_checkpoint(&self) -> Result<Option<Checkpoint>> {
        let newest = folder::by_number(&self.training_state(), STATE)?.pop();
        Ok(newest.map(|(iteration, state)| Checkpoint {
            state,
            ..self.checkpoint(iteration)
        }))
    }
}

impl Checkpoint {
    /// The number in its files' names.
    pub fn iteration(&self) -> u64 {
        self.iteration
    }

    /// `training_state/{iteration}.state`. A checkpoint counts as complete once this file
    /// exists, so write it last, under another name, and then rename it.
    pub fn state(&self) -> &Path {
        &self.state
    }

    /// `models/{iteration}_{network}.pth`.
    pub fn weights(&self, network: &str) -> PathBuf {
        self.models
            .join(format!("{}_{network}.pth", self.iteration))
    }

    /// The [`weights`](Self::weights) to resume a network from, and a warning if
    /// that means ignoring `pretrained` ones. The warning also goes to `log`.
    pub fn weights_instead_of(
        &self,
        network: &str,
        pretrained: Option<&Path>,
    ) -> (PathBuf, Option<Problem>) {
        let weights = self.weights(network);
        let warning = pretrained.filter(|path| *path != weights).map(|path| {
            let path = path.display();
            let message = format!("the pretrained weights `{path}` are ignored when resuming");
            let problem = Problem::new(ProblemKind::Ignored, message);
            let note = format!("`{network}` resumes from `{}`", weights.display());
            problem.note(note).logged()
        });
        (weights, warning)
    }
}
