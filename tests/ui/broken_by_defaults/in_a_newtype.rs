use hyperconf::Config;

#[derive(Config)]
struct Rate(#[config(default = 2.0, range = 0.0..=1.0)] f64);

fn main() {}
