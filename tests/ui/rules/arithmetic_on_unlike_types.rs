use hyperconf::Config;

#[derive(Config)]
#[config(restrict(steps * lr < 100.0))]
struct Train {
    lr: f64,
    steps: u32,
}

fn main() {}
