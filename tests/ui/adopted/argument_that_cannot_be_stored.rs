#[derive(hyperconf::Config)]
#[config(clap)]
#[derive(clap::Parser)]
struct Args {
    #[arg(long, value_parser = parse)]
    size: Option<Size>,
}

#[derive(Clone)]
struct Size;

fn parse(_: &str) -> Result<Size, String> {
    Ok(Size)
}

fn main() {}
