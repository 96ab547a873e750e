use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(range = (0.0, 1.0))]
    lr: f64,
}

fn main() {}
