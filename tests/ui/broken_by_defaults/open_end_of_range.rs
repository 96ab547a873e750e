use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = 1.0, range = 0.0..1.0)]
    dropout: f32,
}

fn main() {}
