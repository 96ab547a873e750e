use hyperconf::Config;

#[derive(Config)]
enum Never {}

fn main() {}
