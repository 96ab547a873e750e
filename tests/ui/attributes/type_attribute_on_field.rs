use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(restrict(lr > 0.0))]
    lr: f64,
}

fn main() {}
