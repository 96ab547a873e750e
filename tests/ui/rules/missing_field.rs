use hyperconf::Config;

#[derive(Config)]
#[config(restrict(warmup <= stepz))]
struct Train {
    warmup: u32,
    steps: u32,
}

fn main() {}
