use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = 300)]
    depth: u8,
}

fn main() {}
