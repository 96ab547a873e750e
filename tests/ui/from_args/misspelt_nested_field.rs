use hyperconf::{Config, from_args};

#[derive(Config)]
struct Train {
    model: Model,
}

#[derive(Config)]
struct Model {
    #[config(default = 512)]
    hidden: u32,
    #[config(default = 8)]
    heads: u32,
}

fn main() {
    let _ = from_args!(Train, model.hiden = 64);
}
