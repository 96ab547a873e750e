use std::time::Duration;

use hyperconf::Config;

#[derive(Config)]
struct Train {
    #[config(default = "30x")]
    timeout: Duration,
}

fn main() {}
