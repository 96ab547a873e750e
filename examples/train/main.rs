//! Trains a small network on a CSV file, in a run that can be stopped and resumed.
//!
//! ```text
//! cargo run --example train
//! cargo run --example train -- -c examples/train/wide.yaml optimizer=sgd lr=0.1
//! cargo run --example train -- dataset.path=my.csv dataset.label=churn
//! cargo run --example train -- --run-name a
//! cargo run --example train -- --resume runs/a steps=2000
//! cargo run --example train -- -m lr=0.01,0.1 optimizer=adam,sgd --jobs 2
//! cargo run --example train -- -m 'lr=log_uniform(1e-4,1)' optimizer=adam,sgd --minimize loss --samples 30 --prune asha
//! cargo run -p hyperconf-cli -- runs runs multirun --sort loss --top 5 --plot loss
//! cargo run --example train -- -m lr=0.01,0.1 seed=0,1,2 --maximize 'max(accuracy)' --mean-over seed --sweep-dir paper
//! cargo run -p hyperconf-cli -- runs paper --mean-over seed --format markdown --plot accuracy --output accuracy.svg
//! cargo run --example train -- --reproduce paper/4
//! cargo run --example train -- --from runs/a steps=4000 lr=0.001
//! cargo run --example train -- --help
//! ```

mod network;
mod settings;
mod training;

use hyperconf::{Config, Result, from_args};

use crate::settings::Train;
use crate::training::Trainer;

const CHECKPOINT: &str = "checkpoint.json";

fn main() -> Result<()> {
    let (config, run) = Train::cli()
        .env("TRAIN")
        .preset("quick", || {
            from_args!(Train, "quick", steps = 200, warmup_steps = 0)
        })
        .start("runs");

    let mut trainer = Trainer::new(&config)?;
    let checkpoint = run.dir().join(CHECKPOINT);
    let inherited = run.parent().map(|parent| parent.join(CHECKPOINT));
    if let Some(saved) = checkpoint
        .exists()
        .then_some(&checkpoint)
        .or(inherited.as_ref())
    {
        trainer.restore(saved)?;
    }
    while trainer.step < config.steps {
        let loss = trainer.step();
        run.log(trainer.step.into(), [("loss", loss)])?;
        if trainer.step % config.steps.div_ceil(20) == 0 {
            run.log(trainer.step.into(), [("accuracy", trainer.accuracy())])?;
        }
        if run.should_stop() {
            return trainer.save(&checkpoint);
        } else if trainer.step % config.steps.div_ceil(5) == 0 {
            println!("step {:>5}  loss {loss:.4}", trainer.step);
            trainer.save(&checkpoint)?;
        }
    }
    trainer.save(&checkpoint)?;
    let accuracy = trainer.accuracy();
    run.log(trainer.step.into(), [("accuracy", accuracy)])?;
    println!(
        "{}: {:.1}% right on rows that it did not train on",
        config.name,
        accuracy * 100.0
    );
    run.finish()
}
