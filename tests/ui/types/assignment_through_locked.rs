use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = 0.1)]
    lr: f64,
}

fn main() {
    let train = Train::default().lock();
    train.lr = 0.2;
}
