use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(rename = learning_rate)]
    lr: f64,
}

fn main() {}
