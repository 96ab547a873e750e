use hyperconf::Config;

#[derive(Config)]
struct Optim {
    lr: f64,
}

#[derive(Config)]
#[config(moved("learning_rate" => optim.rate))]
#[config(moved("epochs" => step))]
#[config(moved("total" => doubled))]
struct Train {
    optim: Option<Optim>,
    steps: u32,
    #[config(computed = steps * 2)]
    doubled: u32,
}

fn main() {}
