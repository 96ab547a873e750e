use hyperconf::Config;

#[derive(Config)]
#[config(restrict(warmup <= steps))]
struct Train<M> {
    model: M,
    #[config(default = 500)]
    warmup: u32,
    #[config(default = 100)]
    steps: u32,
}

fn main() {}
