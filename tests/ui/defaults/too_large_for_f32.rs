use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = 1e60)]
    clip: f32,
}

fn main() {}
