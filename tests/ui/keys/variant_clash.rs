use hyperconf::Config;

#[derive(Config)]
enum Optimizer {
    AdamW,
    #[config(rename = "adam_w")]
    Decoupled,
}

fn main() {}
