use hyperconf::{Config, Value};

#[derive(Config)]
struct Train {
    #[config(extra)]
    rest: Value,
    #[config(extra)]
    more: Value,
}

fn main() {}
