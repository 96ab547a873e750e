//! A program that `clap` parses. One line on each type adds files, runs and sweeps.
//!
//! ```text
//! cargo run --example with_clap -- fit data/ -n 3 --size 64x64 --run-name a
//! cargo run --example with_clap -- --resume runs/a
//! cargo run --example with_clap -- fit data/ --multirun --set lr=0.01,0.1
//! ```

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use hyperconf::Config;

#[derive(Config)]
#[config(clap)]
#[derive(Parser, Debug)]
struct Args {
    /// Print each epoch
    #[arg(short, long, global = true)]
    #[config(volatile)]
    verbose: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Config)]
#[config(clap)]
#[derive(Subcommand, Debug)]
enum Command {
    /// Train a model
    Fit {
        data: PathBuf,
        #[arg(short = 'n', long, default_value_t = 10)]
        epochs: u64,
        #[arg(long, default_value_t = 1e-3)]
        #[config(range = 0.0..=1.0)]
        lr: f64,
        /// The size of the images
        #[arg(long, default_value = "32x32", value_parser = parse_size)]
        size: (u32, u32),
    },
    /// Score a checkpoint
    Evaluate { checkpoint: PathBuf },
}

fn parse_size(text: &str) -> Result<(u32, u32), &'static str> {
    let sides = text
        .split_once('x')
        .and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    sides.ok_or("write it as WIDTHxHEIGHT")
}

fn main() -> hyperconf::Result<()> {
    // For no run folder, `Args::from_cli()` takes the place of `Args::parse()`.
    let (args, run) = Args::cli().start("runs");
    match &args.command {
        Command::Fit {
            data,
            epochs,
            lr,
            size,
        } => {
            println!("fitting {size:?} images from {}", data.display());
            for epoch in 0..*epochs {
                let loss = (1.0 - lr).powf(epoch as f64);
                if args.verbose {
                    println!("epoch {epoch}: {loss}");
                }
                run.log(epoch, [("loss", loss)])?;
            }
        }
        Command::Evaluate { checkpoint } => println!("scoring {}", checkpoint.display()),
    }
    run.finish()
}

#[test]
fn a_flag_beats_a_file_and_both_are_checked() {
    let parse = |line: &str| {
        let file = Args::loader().text(
            "command: {type: fit, data: a, epochs: 5, size: 8x8}",
            hyperconf::Format::Yaml,
        );
        Args::cli().loader(file).try_parse(line.split(' '))
    };
    let Ok(hyperconf::Outcome::Run(args)) = parse("fit -n 10") else {
        panic!("it was refused");
    };
    assert!(matches!(
        args.command,
        Command::Fit {
            epochs: 10,
            size: (8, 8),
            ..
        }
    ));
    assert!(parse("fit --lr 2").is_err() && parse("fit --set size=8").is_err());
}
