use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(defualt = 0.1)]
    lr: f64,
}

fn main() {}
