use hyperconf::Config;

#[derive(Config)]
struct Optim {
    lr: f64,
}

#[derive(Config)]
#[config(moved("optim.lr" => steps))]
#[config(removed("amp", "it is always on"))]
struct Train {
    optim: Optim,
    steps: u32,
    amp: bool,
}

fn main() {}
