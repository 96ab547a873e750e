use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(skip)]
    lr: f64,
}

fn main() {}
