use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(extra)]
    rest: Vec<String>,
}

fn main() {}
