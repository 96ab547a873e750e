//! Trains a small network to tell two spirals apart.
//!
//! ```text
//! cargo run --example train
//! cargo run --example train -- -c examples/train/wide.yaml optimizer=sgd lr=0.1
//! ```

mod network;
mod settings;
mod spirals;
mod training;

use std::process::ExitCode;

use hyperconf::Config;

use crate::settings::Train;

fn main() -> ExitCode {
    let mut loader = Train::loader();
    let mut arguments = std::env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        loader = if argument == "-c" {
            loader.file(arguments.next().unwrap_or_default())
        } else {
            loader.args([argument])
        };
    }
    let config = match loader.load() {
        Ok(loaded) => loaded.into_inner(),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::from(2);
        }
    };

    let accuracy = training::run(&config, |step, loss| {
        println!("step {step:>5}  loss {loss:.4}")
    });
    println!(
        "{}: {:.1}% right on points that it did not train on",
        config.name,
        accuracy * 100.0
    );
    ExitCode::SUCCESS
}
