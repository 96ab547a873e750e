//! The `hyperconf` command, for config files that have no Rust type yet.

mod arguments;
mod output;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use hyperconf::{Config, Format, Loader, Result, Value};

use crate::arguments::{Arguments, Command, Layers};

fn main() -> ExitCode {
    let text = match Arguments::parse().command {
        Command::Show {
            layers,
            format,
            raw,
        } => show(&layers, format.into(), raw),
        Command::Explain {
            file,
            key,
            overrides,
            options,
        } => {
            let layers = Layers {
                file,
                overrides,
                options,
            };
            loader(&layers).explain(&key)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "hyperconf", &mut script);
            Ok(String::from_utf8_lossy(&script).into_owned())
        }
    };
    match text {
        Ok(text) => output::print(&text),
        Err(error) => output::fail(&error),
    }
}

fn loader(
    Layers {
        file,
        overrides,
        options,
    }: &Layers,
) -> Loader<Value> {
    let format = options.input_format.map(Format::from);
    let mut loader = match format {
        _ if file.as_os_str() == "-" => Value::loader().stdin(format),
        Some(format) => Value::loader().file_as(file, format),
        None => Value::loader().file(file),
    };
    if options.lenient {
        loader = loader.lenient();
    }
    if options.no_resolve {
        loader = loader.no_references();
    }
    loader.args(overrides)
}

fn show(layers: &Layers, format: Format, raw: bool) -> Result<String> {
    let loaded = if raw {
        loader(layers).raw()
    } else {
        loader(layers)
    }
    .load()?;
    output::warn(loaded.warnings());
    // As a layer an empty file is an empty map. By itself it is null, as other readers have it.
    let is_nothing = raw && format != Format::Toml && Value::origin(&loaded).is_default();
    let null = Value::from(None::<bool>);
    let (text, warnings) = format.render(if is_nothing { &null } else { &loaded })?;
    output::warn(&warnings);
    Ok(text)
}
