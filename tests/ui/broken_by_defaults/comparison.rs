use hyperconf::Config;

#[derive(Config)]
#[config(restrict(warmup <= steps))]
struct Train {
    #[config(default = 500)]
    warmup: u32,
    #[config(default = 100)]
    steps: u32,
}

fn main() {}
