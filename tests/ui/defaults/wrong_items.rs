use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = [0.5])]
    dims: Vec<u32>,
}

fn main() {}
