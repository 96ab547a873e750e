use hyperconf::Config;

#[derive(Config)]
#[config(restrict(name == 3))]
struct Train {
    name: String,
}

fn main() {}
