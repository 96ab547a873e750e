use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = 0.1, default = 0.2)]
    lr: f64,
}

fn main() {}
