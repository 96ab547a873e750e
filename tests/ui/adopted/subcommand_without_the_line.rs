#[derive(hyperconf::Config)]
#[config(clap)]
#[derive(clap::Parser)]
struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Fit,
}

fn main() {}
