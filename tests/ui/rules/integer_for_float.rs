use hyperconf::Config;

#[derive(Config)]
#[config(restrict(lr > 0))]
struct Train {
    lr: f64,
}

fn main() {}
