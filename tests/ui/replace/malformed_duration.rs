use std::time::Duration;

use hyperconf::{Config, replace};

type Delays = Vec<Duration>;

#[derive(Config, Clone)]
struct Train {
    retries: Option<Delays>,
}

fn main() {
    let train = Train::default();
    let _ = replace!(train, retries = Some(["1s", "1h30"]));
}
