//! The loader inside a program that already has a `clap` command line.
//!
//! ```text
//! cargo run --example with_clap -- fit --epochs 3 lr=0.01
//! cargo run --example with_clap -- train -m lr=0.01,0.1
//! ```

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser};
use hyperconf::{Config, Format, Loaded};

#[derive(Parser)]
enum Command {
    /// Train a model
    Fit(Layers),
    /// Print the settings that `fit` would use
    Settings(Layers),
    /// Train in a run's folder, with all of hyperconf's own flags
    #[command(disable_help_flag = true)]
    Train {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
}

#[derive(Args)]
struct Layers {
    /// A config file; repeat it to stack files
    #[arg(short, long)]
    config: Vec<PathBuf>,
    /// A flag that the program has always had
    #[arg(long)]
    epochs: Option<u32>,
    /// Changes such as lr=0.01
    overrides: Vec<String>,
}

#[derive(Config, Debug)]
struct Fit {
    #[config(default = 10, range = 1..)]
    epochs: u32,
    #[config(default = 1e-3)]
    lr: f64,
}

impl Layers {
    fn load(&self) -> hyperconf::Result<Loaded<Fit>> {
        let loader = self
            .config
            .iter()
            .fold(Fit::loader(), |loader, file| loader.file(file));
        // As an override, the old flag gets the same checks, and an origin.
        let epochs = self.epochs.map(|epochs| format!("epochs={epochs}"));
        let fit = loader
            .env("FIT")
            .args(&self.overrides)
            .args(epochs)
            .load()?;
        fit.warnings()
            .iter()
            .for_each(|warning| eprintln!("{warning}"));
        Ok(fit)
    }
}

fn main() -> hyperconf::Result<()> {
    match Command::parse() {
        Command::Fit(layers) => {
            let fit = layers.load()?;
            println!("fitting for {} epochs at {}", fit.epochs, fit.lr);
        }
        Command::Settings(layers) => print!("{}", layers.load()?.to_text(Format::Yaml)?),
        Command::Train { arguments } => {
            let (fit, run) = Fit::cli().arguments(arguments).start("runs");
            println!("training for {} epochs at {}", fit.epochs, fit.lr);
            run.finish()?;
        }
    }
    Ok(())
}

#[test]
fn claps_flags_and_overrides_are_checked_alike() {
    let load = |line: &str| {
        let Command::Fit(layers) = Command::parse_from(line.split(' ')) else {
            panic!("another subcommand");
        };
        layers.load().map(|fit| (fit.epochs, fit.lr))
    };
    assert_eq!(load("with_clap fit --epochs 3 lr=0.01").unwrap(), (3, 0.01));
    assert!(load("with_clap fit --epochs 0").is_err() && load("with_clap fit lrr=1").is_err());
}
