use hyperconf::Config;

#[derive(Config)]
#[config(restrict(0.0 < lr < 1.0))]
struct Train {
    lr: f64,
}

fn main() {}
