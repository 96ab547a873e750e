use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = -1)]
    steps: u32,
}

fn main() {}
