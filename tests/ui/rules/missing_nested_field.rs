use hyperconf::Config;

#[derive(Config)]
#[config(restrict(model.hiden % model.heads == 0))]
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

fn main() {}
