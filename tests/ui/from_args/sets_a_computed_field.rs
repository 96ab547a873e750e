use hyperconf::{Config, from_args};

#[derive(Config)]
struct Train {
    batch: u32,
    #[config(computed = batch * 8)]
    total: u32,
}

fn main() {
    let _ = from_args!(Train, 8, total = 64);
}
