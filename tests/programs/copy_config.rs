//! Loads a URL and saves it to another: `copy_config [--in-runtime | --optional] FROM TO`.

use hyperconf::{Config, Loader, Result, Value};

fn copy(from: Loader<Value>, to: &str) -> Result<()> {
    hyperconf::remote::save(&*from.load()?, to)
}

fn main() -> Result<()> {
    let loader = Value::loader().remote();
    match &Vec::from_iter(std::env::args().skip(1))[..] {
        [from, to] => copy(loader.file(from), to),
        [flag, from, to] if flag == "--optional" => copy(loader.optional_file(from), to),
        [_, from, to] => {
            let runtime = tokio::runtime::Builder::new_current_thread().build();
            runtime
                .map_err(hyperconf::Error::custom)?
                .block_on(async { copy(loader.file(from), to) })
        }
        _ => Err(hyperconf::Error::custom("expected two URLs")),
    }
}
