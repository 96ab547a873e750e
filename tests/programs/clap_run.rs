//! A program that clap parses. It writes its arguments into its run's folder.

use clap::{Parser, Subcommand};
use hyperconf::Config;

#[derive(Config)]
#[config(clap)]
#[derive(Parser, Debug)]
struct Args {
    #[arg(long, env = "WITH_CLAP_KEY", hide_env_values = true)]
    key: Option<String>,
    #[arg(long, env = "WITH_CLAP_TOKEN")]
    hub: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Config)]
#[config(clap)]
#[derive(Subcommand, Debug)]
enum Command {
    Fit {
        data: String,
        #[arg(long, default_value_t = 0.1)]
        lr: f64,
        #[arg(long, value_parser = parse_size)]
        size: Option<Size>,
        #[arg(
            long,
            default_value = "1",
            default_value_if("size", clap::builder::ArgPredicate::IsPresent, "2")
        )]
        workers: u8,
        #[arg(long, env = "WITH_CLAP_SEED", default_value_t = 0)]
        seed: u32,
    },
}

#[derive(Clone, Debug)]
struct Size(usize);

fn parse_size(text: &str) -> Result<Size, &'static str> {
    text.strip_prefix('x')
        .map(|rest| Size(rest.len()))
        .ok_or("it must start with `x`")
}

fn main() -> hyperconf::Result<()> {
    let (args, run) = Args::cli().start("runs");
    let Command::Fit {
        data,
        lr,
        size,
        workers,
        seed,
    } = &args.command;
    let (size, key) = (
        size.as_ref().map(|size| size.0),
        args.key.as_ref().map(String::len),
    );
    let line = format!("{data} {lr} {size:?} {workers} {seed} {key:?}");
    std::fs::write(run.dir().join("args.txt"), line).map_err(hyperconf::Error::custom)?;
    run.log(0, [("loss", *lr)])?;
    run.finish()
}
