//! Loads the Hydra tree of lightning-hydra-template, unchanged, into types.
//!
//! In a checkout of that template:
//!
//! ```text
//! PROJECT_ROOT=. lightning experiment=example trainer=gpu
//! ```
//!
//! From elsewhere, add `-c path/to/configs/train.yaml`.

mod callbacks;
mod loggers;
mod settings;
#[cfg(test)]
mod tests;

use hyperconf::Config;

use crate::settings::Train;

fn main() {
    let config = Train::cli().file("configs/train.yaml").parse();
    println!("{config:#?}");
}
