//! A build script that checks the paths which it is given.

use hyperconf::{Config, ExpandedPath, Secret};

#[derive(Config)]
#[config(restrict(warmup <= steps))]
struct Train {
    steps: u32,
    #[config(default = 10)]
    warmup: u32,
    token: Secret<String>,
    #[config(env = "LOCAL_RANK")]
    rank: u32,
    out: Option<ExpandedPath>,
    #[config(default, deprecated = "it is always on")]
    amp: bool,
    model: Model,
}

#[derive(Config)]
struct Model {
    #[config(default = 8)]
    hidden: u32,
}

fn main() {
    std::env::args_os()
        .skip(1)
        .for_each(hyperconf::build::check::<Train>);
}
