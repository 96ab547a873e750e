use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = 1)]
    lr: f64,
}

fn main() {}
