use hyperconf::Config;

#[derive(Config)]
#[config(rename_all = "kebab")]
struct Train {
    batch_size: u32,
}

fn main() {}
