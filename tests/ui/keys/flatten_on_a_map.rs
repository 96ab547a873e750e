use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(flatten)]
    rest: std::collections::BTreeMap<String, f64>,
}

fn main() {}
