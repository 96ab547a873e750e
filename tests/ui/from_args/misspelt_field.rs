use hyperconf::{Config, from_args};

#[derive(Config)]
#[config(restrict(warmup <= steps))]
struct Train {
    name: String,
    #[config(default = 0.1, range = 0.0..=1.0)]
    lr: f64,
    #[config(default = 100)]
    warmup: u32,
    #[config(default = 1000)]
    steps: u32,
}

fn main() {
    let _ = from_args!(Train, nmae = "run");
}
