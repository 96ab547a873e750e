use hyperconf::Config;

#[derive(Config)]
#[config(restrict(train + valid <= 1.0))]
struct Split {
    #[config(default = 0.8)]
    train: f32,
    #[config(default = 0.3)]
    valid: f32,
}

fn main() {}
