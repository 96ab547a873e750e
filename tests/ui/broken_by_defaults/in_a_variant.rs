use hyperconf::Config;

#[derive(Config)]
enum Optimizer {
    Sgd {
        #[config(default = 9.0, range = 0.0..1.0)]
        momentum: f64,
    },
}

fn main() {}
