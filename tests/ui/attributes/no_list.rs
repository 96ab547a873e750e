use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config]
    lr: f64,
}

fn main() {}
