use hyperconf::Config;

#[derive(Config)]
#[config(restrict(train != valid))]
struct Train {
    #[config(default = "data")]
    train: String,
    #[config(default = "data")]
    valid: String,
}

fn main() {}
