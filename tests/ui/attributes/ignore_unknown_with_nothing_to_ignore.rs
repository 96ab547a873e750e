use std::collections::BTreeMap;

use hyperconf::Config;

#[derive(Config)]
#[config(ignore_unknown)]
struct Model {
    #[config(extra)]
    rest: BTreeMap<String, u32>,
}

#[derive(Config)]
#[config(ignore_unknown)]
struct Wrapper(Model);

fn main() {}
