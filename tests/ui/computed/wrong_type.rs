use hyperconf::Config;

#[derive(Config)]
struct Train {
    batch: u32,
    #[config(computed = batch * 8)]
    total: f64,
}

fn main() {}
