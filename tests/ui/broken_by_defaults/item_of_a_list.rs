use hyperconf::Config;

#[derive(Config)]
struct Model {
    #[config(default = [8, 0], range = 1..)]
    dims: Vec<u32>,
}

fn main() {}
