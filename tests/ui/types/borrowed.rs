use hyperconf::Config;

#[derive(Config)]
struct Train<'a> {
    name: &'a str,
}

fn main() {}
