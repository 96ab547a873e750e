use hyperconf::Config;

#[derive(Config)]
struct Train {
    data: Data,
}

#[derive(Config)]
struct Data {
    path: String,
}

fn main() {
    Train::default();
}
