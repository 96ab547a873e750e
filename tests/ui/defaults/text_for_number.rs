use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = "many")]
    steps: u32,
}

fn main() {}
