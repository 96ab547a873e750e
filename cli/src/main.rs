//! The `hyperconf` command, for config files that have no Rust type yet.

mod arguments;
mod infer;
mod output;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use hyperconf::{Config, FlatOptions, Format, Loader, Result, Value};

use crate::arguments::{Arguments, Command, Layers, Listing, Options};

fn main() -> ExitCode {
    run(Arguments::parse().command).unwrap_or_else(|error| output::fail(&error))
}

fn run(command: Command) -> Result<ExitCode> {
    let text = match command {
        Command::Show {
            layers,
            format,
            raw,
        } => show(&layers, format.into(), raw)?,
        Command::Explain {
            file,
            key,
            overrides,
            options,
        } => options.loader(&file).args(overrides).explain(&key)?,
        Command::Flatten {
            layers,
            delimiter,
            prefix,
            open_lists,
            format,
        } => {
            let options = FlatOptions::new()
                .delimiter(delimiter)
                .prefix(prefix.unwrap_or_default());
            flatten(
                &layers,
                if open_lists {
                    options.open_lists()
                } else {
                    options
                },
                format,
            )?
        }
        Command::Diff {
            before,
            after,
            overrides,
            options,
        } => return diff([&before, &after], overrides, &options),
        Command::Infer {
            files,
            name,
            options,
        } => {
            let configs = files.iter().map(|file| load(options.loader(file)));
            infer::source(
                &name,
                &configs.collect::<Result<Vec<_>>>()?,
                !options.no_resolve,
            )?
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "hyperconf", &mut script);
            String::from_utf8_lossy(&script).into_owned()
        }
    };
    Ok(output::print(&text, ExitCode::SUCCESS))
}

impl Options {
    fn loader(&self, file: &Path) -> Loader<Value> {
        let format = self.input_format.map(Format::from);
        let mut loader = match format {
            _ if file.as_os_str() == "-" => Value::loader().stdin(format),
            Some(format) => Value::loader().file_as(file, format),
            None => Value::loader().file(file),
        };
        if self.lenient {
            loader = loader.lenient();
        }
        if self.no_resolve {
            loader = loader.no_references();
        }
        self.package.iter().fold(loader, |loader, (name, folder)| {
            loader.package(name, folder)
        })
    }
}

impl Layers {
    fn loader(&self) -> Loader<Value> {
        self.options.loader(&self.file).args(&self.overrides)
    }
}

fn load(loader: Loader<Value>) -> Result<Value> {
    let loaded = loader.load()?;
    output::warn(loaded.warnings());
    Ok(loaded.into_inner())
}

fn render(value: &Value, format: Format) -> Result<String> {
    let (text, warnings) = format.render(value)?;
    output::warn(&warnings);
    Ok(text)
}

fn show(layers: &Layers, format: Format, raw: bool) -> Result<String> {
    let config = load(if raw {
        layers.loader().raw()
    } else {
        layers.loader()
    })?;
    // As a layer an empty file is an empty map. By itself it is null, as other readers have it.
    let is_nothing = raw && format != Format::Toml && config.origin().is_default();
    render(
        &if is_nothing {
            None::<bool>.into()
        } else {
            config
        },
        format,
    )
}

fn flatten(layers: &Layers, options: FlatOptions, listing: Listing) -> Result<String> {
    let flat = options.flatten(&load(layers.loader())?)?;
    output::warn(flat.warnings());
    match listing {
        Listing::Text => Ok(flat.to_string()),
        Listing::Json => render(&flat.sanitized().to_value(), Format::Json),
    }
}

fn diff(files: [&Path; 2], as_overrides: bool, options: &Options) -> Result<ExitCode> {
    if files.iter().all(|file| file.as_os_str() == "-") {
        return Ok(output::fail(
            &"error: only one of the two configs can be standard input",
        ));
    }
    let [before, after] = files.map(|file| load(options.loader(file)));
    let diff = before?.diff(&after?)?;
    let text = match as_overrides {
        true => diff
            .overrides()?
            .iter()
            .map(|it| shell_word(it) + "\n")
            .collect(),
        false => diff.to_string(),
    };
    Ok(output::print(&text, u8::from(!diff.is_empty()).into()))
}

fn shell_word(text: &str) -> String {
    match text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_-+=./,:".contains(c))
    {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
