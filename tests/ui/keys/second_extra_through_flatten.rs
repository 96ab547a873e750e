use hyperconf::{Config, Value};

#[derive(Config)]
struct Train {
    #[config(flatten)]
    open: Open,
    #[config(extra)]
    more: Value,
}

#[derive(Config)]
struct Open {
    #[config(extra)]
    rest: Value,
}

fn main() {}
