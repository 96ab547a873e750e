use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = 0.1, added = false)]
    dropout: f64,
}

fn main() {}
