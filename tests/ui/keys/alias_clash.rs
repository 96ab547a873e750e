use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(alias = "n")]
    steps: u32,
    #[config(alias = "n")]
    epochs: u32,
}

fn main() {}
