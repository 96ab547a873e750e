use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = 4, added = 0, range = 1..)]
    workers: u32,
}

fn main() {}
