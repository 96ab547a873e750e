use hyperconf::Config;

#[derive(Config)]
struct Rate(#[config(rename = "lr")] f64);

fn main() {}
