//! What joins burn's loop to the run: metrics, stopping and checkpoints.

use std::sync::{Arc, OnceLock};

use burn::train::EarlyStoppingStrategy;
use burn::train::metric::store::{Aggregate, EventStoreClient, Split};
use burn::train::metric::{LossMetric, Metric};
use hyperconf::run::Run;

/// burn calls it after each epoch's checkpoint. It logs the loss, and stops on preemption or pruning.
#[derive(Clone)]
pub struct Progress {
    run: Run,
    error: Arc<OnceLock<hyperconf::Error>>,
}

impl Progress {
    pub fn new(run: &Run) -> Self {
        let (run, error) = (run.clone(), Arc::default());
        Self { run, error }
    }

    /// Fails if training has stopped because a loss could not be logged.
    pub fn check(&self) -> hyperconf::Result<()> {
        self.error.get().cloned().map_or(Ok(()), Err)
    }
}

impl EarlyStoppingStrategy for Progress {
    fn should_stop(&mut self, epoch: usize, store: &EventStoreClient) -> bool {
        let name = LossMetric::new().name();
        let loss = store.find_metric(&name, epoch, Aggregate::Mean, &Split::Valid);
        match self.run.log(epoch as u64, loss.map(|it| ("loss", it))) {
            Ok(()) => self.run.should_stop(),
            Err(error) => {
                self.error.get_or_init(|| error);
                true
            }
        }
    }
}

/// The last epoch of which burn has saved all three files.
pub fn newest_checkpoint(run: &Run, epochs: usize) -> Option<usize> {
    (1..=epochs).rev().find(|epoch| {
        let file = |part| run.dir().join(format!("checkpoint/{part}-{epoch}.bpk"));
        ["model", "optim", "scheduler"]
            .map(file)
            .iter()
            .all(|it| it.exists())
    })
}
