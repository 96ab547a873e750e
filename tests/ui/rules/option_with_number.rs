use hyperconf::Config;

#[derive(Config)]
#[config(restrict(clip > 0.0))]
struct Train {
    clip: Option<f64>,
}

fn main() {}
