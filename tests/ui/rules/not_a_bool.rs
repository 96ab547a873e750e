use hyperconf::Config;

#[derive(Config)]
#[config(restrict(steps - warmup))]
struct Train {
    warmup: u32,
    steps: u32,
}

fn main() {}
