use hyperconf::{Config, from_args};

#[derive(Config)]
struct Train {
    seed: u64,
    data: Data,
}

#[derive(Config)]
struct Data {
    path: String,
}

fn main() {
    let _ = from_args!(Train);
}
