use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = 0.1 range = 0.0..)]
    lr: f64,
}

fn main() {}
