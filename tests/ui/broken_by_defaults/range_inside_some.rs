use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = Some(-1), range = 0..)]
    seed: Option<i64>,
}

fn main() {}
