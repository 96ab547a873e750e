use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default(total: 64))]
    data: Data,
}

#[derive(Config)]
struct Data {
    #[config(default = 8)]
    batch: u32,
    #[config(computed = batch * 8)]
    total: u32,
}

fn main() {}
