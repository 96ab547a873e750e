use hyperconf::Config;

#[derive(Config)]
#[config(validate = is_valid)]
struct Train {
    steps: u32,
}

fn is_valid(train: &Train) -> bool {
    train.steps > 0
}

fn main() {}
