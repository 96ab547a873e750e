use hyperconf::Config;

#[derive(Config)]
struct Train {
    batch: u32,
    #[config(computed = total * 512)]
    tokens: u32,
    #[config(computed = batch * 8)]
    total: u32,
}

fn main() {}
