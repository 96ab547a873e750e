use hyperconf::Config;

#[derive(Config)]
struct Train {
    batch: u32,
    #[config(computed = batch * 8, default = 1)]
    total: u32,
}

fn main() {}
