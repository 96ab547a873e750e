use hyperconf::Config;

#[derive(Config)]
#[config(restrict(model.hidden % model.heads == 0, "heads must divide hidden"))]
struct Train {
    #[config(default(heads: 7))]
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
