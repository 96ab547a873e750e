use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(range = 1.0..=0.0)]
    lr: f64,
}

fn main() {}
