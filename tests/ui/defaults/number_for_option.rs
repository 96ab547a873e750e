use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = 1.0)]
    clip: Option<f64>,
}

fn main() {}
