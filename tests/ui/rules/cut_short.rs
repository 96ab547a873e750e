use hyperconf::Config;

#[derive(Config)]
#[config(restrict(steps >))]
struct Train {
    steps: u32,
}

fn main() {}
