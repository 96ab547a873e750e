use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = 3.0, range = 0.0..=1.0)]
    lr: f64,
}

fn main() {}
