use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(computed = total + 1)]
    total: u32,
}

fn main() {}
