use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default(eval.batch: 2))]
    data: Data,
}

#[derive(Config)]
struct Data {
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
