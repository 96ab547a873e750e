#[derive(hyperconf::Config)]
#[config(serde)]
#[derive(serde::Serialize)]
struct Train {
    writer: Writer,
}

#[derive(serde::Serialize)]
struct Writer;

fn main() {}
