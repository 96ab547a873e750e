use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default(batch: 4096))]
    eval: Batching,
}

#[derive(Config)]
#[config(restrict(workers <= batch))]
struct Batching {
    #[config(default = 32, range = 1..=1024)]
    batch: u32,
    #[config(default = 4)]
    workers: u32,
}

fn main() {}
