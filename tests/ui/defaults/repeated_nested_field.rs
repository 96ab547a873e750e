use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default(hidden: 64, hidden: 128))]
    model: Model,
}

#[derive(Config)]
struct Model {
    #[config(default = 512)]
    hidden: u32,
    #[config(default = 8)]
    heads: u32,
}

fn main() {}
