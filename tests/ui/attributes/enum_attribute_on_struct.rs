use hyperconf::Config;

#[derive(Config)]
#[config(oneof)]
struct Train {
    lr: f64,
}

fn main() {}
