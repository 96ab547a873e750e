use hyperconf::Config;

#[derive(Config)]
struct Train {
    name: String,
}

fn main() {
    Train::default();
}
