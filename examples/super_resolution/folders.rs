//! The run's folders and checkpoints, written into the options as DL-Art-School has them.

use std::path::Path;

use hyperconf::run::{Checkpoint, Layout};
use hyperconf::{Problem, Result};

use crate::options::Options;

impl Options {
    pub fn layout(&self, root: &Path) -> Result<Layout> {
        if self.is_train {
            // DL-Art-School asks for a debug run by its name.
            Ok(Layout::training(root, &self.name)?.debug(self.name.contains("debug")))
        } else {
            Layout::testing(root, &self.name)
        }
    }

    pub fn set_folders(&mut self, root: &Path, layout: &Layout) {
        self.set_path("root", root);
        if self.is_train {
            self.set_path("experiments_root", layout.dir());
            self.set_path("models", layout.models());
            self.set_path("training_state", layout.training_state());
            self.set_path("val_images", layout.val_images());
        } else {
            self.set_path("results_root", layout.dir());
        }
        self.set_path("log", layout.dir());
    }

    /// The networks whose weights are saved.
    fn network_names(&self) -> Vec<String> {
        let names: &[&str] = match self.model.as_deref().unwrap_or_default() {
            "extensibletrainer" => return self.networks.keys().cloned().collect(),
            model if model.contains("spsr") => &["G", "D", "D_grad"],
            model if model.contains("gan") => &["G", "D"],
            _ => &["G"],
        };
        names.iter().map(|&name| name.to_owned()).collect()
    }

    /// Points each network at its weights in `checkpoint`, and warns of the pretrained ones that they replace.
    pub fn resume_from(&mut self, checkpoint: &Checkpoint) -> Vec<Problem> {
        let mut warnings = Vec::new();
        for network in self.network_names() {
            let key = format!("pretrain_model_{network}");
            let (weights, warning) = checkpoint.weights_instead_of(&network, self.path(&key));
            self.set_path(&key, weights);
            warnings.extend(warning);
        }
        warnings
    }
}
