use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default(workers: 2))]
    eval: Batching,
}

#[derive(Config)]
struct Batching {
    #[config(default = 0, range = 1..)]
    batch: u32,
    #[config(default = 4)]
    workers: u32,
}

fn main() {}
