use hyperconf::Config;

#[derive(Config)]
struct Train {
    lr: f64,
    #[config(rename = "lr")]
    rate: f64,
}

fn main() {}
