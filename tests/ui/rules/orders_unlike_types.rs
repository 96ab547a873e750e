use hyperconf::Config;

#[derive(Config)]
#[config(restrict(lr <= steps))]
struct Train {
    lr: f64,
    steps: u32,
}

fn main() {}
