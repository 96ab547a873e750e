use hyperconf::Config;

#[derive(Config)]
#[config(tag = "heads")]
enum Part {
    Attention(Model),
}

#[derive(Config)]
struct Model {
    #[config(default = 512)]
    hidden: u32,
    #[config(default = 8)]
    heads: u32,
}

fn main() {}
