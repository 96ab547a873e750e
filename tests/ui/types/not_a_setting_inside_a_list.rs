use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default)]
    layers: Vec<Layer>,
}

struct Layer;

fn main() {}
