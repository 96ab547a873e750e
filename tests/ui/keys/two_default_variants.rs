use hyperconf::Config;

#[derive(Config)]
enum Optimizer {
    #[config(default)]
    Adam,
    #[config(default)]
    Sgd,
}

fn main() {}
