use hyperconf::Config;

#[derive(Config)]
struct Model {
    #[config(range = ..0)]
    depth: u32,
}

fn main() {}
