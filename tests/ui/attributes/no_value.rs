use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default =)]
    lr: f64,
}

fn main() {}
