use hyperconf::Config;

#[derive(Config)]
enum Norm {
    Batch { r#type: String },
}

fn main() {}
