//! Loads an image classification experiment of TensorFlow Model Garden, unchanged.
//!
//! ```text
//! cargo run --example model_garden
//! cargo run --example model_garden -- imagenet_resnet50_tpu.yaml 'trainer.train_steps=100'
//! ```
//!
//! The first argument is Model Garden's `--config_file`, and the second its `--params_override`.

mod experiment;
mod optimization;
#[cfg(test)]
mod tests;

use hyperconf::{Config, Format};

use crate::experiment::Experiment;

fn main() -> hyperconf::Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let mut experiment = match arguments.next() {
        Some(flag) if flag == "--help" || flag == "-h" => {
            println!("Usage: model_garden [CONFIG_FILE [PARAMS_OVERRIDE]...]");
            return Ok(());
        }
        Some(file) => Experiment::from_file(file)?,
        None => Experiment::from_text(include_str!("flowers_mobilenet.yaml"), Format::Yaml)?,
    };
    for overrides in arguments {
        experiment.override_with(&*overrides.to_string_lossy())?;
    }
    println!("{:#?}", experiment.lock());
    Ok(())
}
