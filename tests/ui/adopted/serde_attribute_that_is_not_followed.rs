#[derive(hyperconf::Config)]
#[config(serde)]
#[derive(serde::Deserialize)]
#[serde(variant_identifier)]
enum Name {
    First,
}

fn main() {}
