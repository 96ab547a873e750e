use hyperconf::Config;

#[derive(Config)]
#[config(version = 2)]
struct Optim {
    lr: f64,
}

#[derive(Config)]
#[config(version = 3)]
struct Train {
    #[config(flatten)]
    optim: Optim,
}

fn main() {}
