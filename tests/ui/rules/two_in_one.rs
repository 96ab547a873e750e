use hyperconf::Config;

#[derive(Config)]
#[config(restrict(warmup > 0, steps > 0))]
struct Train {
    warmup: u32,
    steps: u32,
}

fn main() {}
