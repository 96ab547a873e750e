#[derive(hyperconf::Config)]
struct Generate {
    #[config(positional)]
    images: Vec<String>,
    #[config(positional, short = 'm')]
    model: String,
    #[config(short = 'm')]
    mask: u32,
    #[config(short = "t", with = 3)]
    temperature: f64,
}

#[derive(hyperconf::Config)]
#[config(external, tag = "kind")]
enum Stop {
    After { tokens: u32 },
}

fn main() {}
