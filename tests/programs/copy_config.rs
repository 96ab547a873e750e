//! Loads a URL and saves it to another: `copy_config [--in-runtime] FROM TO`.

use hyperconf::{Config, Result, Value};

fn copy(from: &str, to: &str) -> Result<()> {
    let config = Value::loader().remote().file(from).load()?;
    hyperconf::remote::save(&*config, to)
}

fn main() -> Result<()> {
    match &Vec::from_iter(std::env::args().skip(1))[..] {
        [from, to] => copy(from, to),
        [_, from, to] => {
            let runtime = tokio::runtime::Builder::new_current_thread().build();
            runtime
                .map_err(hyperconf::Error::custom)?
                .block_on(async { copy(from, to) })
        }
        _ => Err(hyperconf::Error::custom("expected two URLs")),
    }
}
