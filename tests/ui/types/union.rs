use hyperconf::Config;

#[derive(Config)]
union Number {
    whole: u32,
    real: f32,
}

fn main() {}
