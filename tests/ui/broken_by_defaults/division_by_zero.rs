use hyperconf::Config;

#[derive(Config)]
#[config(restrict(hidden / heads >= 1))]
struct Model {
    #[config(default = 512)]
    hidden: u32,
    #[config(default = 0)]
    heads: u32,
}

fn main() {}
