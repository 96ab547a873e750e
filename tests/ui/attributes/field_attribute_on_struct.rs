use hyperconf::Config;

#[derive(Config)]
#[config(range = 0.0..=1.0)]
struct Train {
    lr: f64,
}

fn main() {}
