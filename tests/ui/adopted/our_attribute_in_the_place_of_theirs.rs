#[derive(hyperconf::Config)]
#[config(serde, rename_all = "kebab-case", ignore_unknown)]
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Train {
    #[config(default = 1)]
    #[serde(default)]
    batch_size: u32,
}

#[derive(hyperconf::Config)]
#[config(clap)]
#[derive(clap::Parser)]
struct Args {
    #[config(short = 'n', default = 1)]
    #[arg(long)]
    steps: u32,
}

fn main() {}
