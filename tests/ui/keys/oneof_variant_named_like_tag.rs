use hyperconf::Config;

#[derive(Config)]
#[config(oneof)]
enum Loss {
    Type { weight: f64 },
}

fn main() {}
