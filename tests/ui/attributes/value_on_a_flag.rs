use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(volatile = true)]
    verbose: bool,
}

fn main() {}
