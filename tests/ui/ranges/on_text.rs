use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(range = 1..=8)]
    name: String,
}

fn main() {}
