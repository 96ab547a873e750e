use hyperconf::{Config, replace};

#[derive(Config, Clone)]
struct Train {
    #[config(default = 0.1)]
    lr: f64,
}

fn main() {
    let train = Train::default();
    let _ = replace!(train, lr = "fast");
}
