use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(range = 5..5)]
    depth: u32,
}

fn main() {}
