use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(range = 1..)]
    lr: f64,
}

fn main() {}
