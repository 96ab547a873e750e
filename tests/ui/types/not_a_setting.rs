use hyperconf::Config;

#[derive(Config)]
struct Train {
    model: Model,
}

struct Model;

fn main() {}
