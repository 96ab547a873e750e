//! The `hyperconf` command, for runs, and for config files that have no Rust type yet.

mod arguments;
mod infer;
mod output;
mod runs;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use hyperconf::run::report::shell_word;
use hyperconf::{Config, FlatOptions, Format, Loader, Result, Value};

use crate::arguments::{Arguments, Command, Layers, Listing, Options};
use crate::infer::Samples;
use crate::output::render;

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
            let mut options = FlatOptions::new()
                .delimiter(delimiter)
                .prefix(prefix.unwrap_or_default());
            if open_lists {
                options = options.open_lists();
            }
            flatten(&layers, options, format)?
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
            let is_override = |it: &PathBuf| {
                !it.exists()
                    && it.to_str().is_some_and(|it| {
                        !it.contains("://") && (it.contains('=') || it.starts_with('~'))
                    })
            };
            let (overrides, files): (Vec<_>, Vec<_>) = files.into_iter().partition(is_override);
            let loaders = files.iter().map(|file| {
                (
                    options.loader(file).args(&overrides),
                    file.as_os_str() == "-" || (file.exists() && !file.is_file()),
                )
            });
            infer::source(&name, &Samples::load(loaders, !options.no_resolve)?)?
        }
        Command::Runs(query) => return runs::report(&query),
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
        loader = loader.for_display();
        #[cfg(feature = "remote")]
        {
            loader = loader.remote();
        }
        if self.full_import_paths {
            loader = loader.full_import_paths();
        }
        if self.partial {
            loader = loader.partial();
        }
        if self.lenient {
            loader = loader.lenient();
        }
        if self.no_resolve {
            loader = loader.no_references();
        }
        for (name, folder) in &self.package {
            loader = loader.package(name, folder);
        }
        loader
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

fn show(layers: &Layers, format: Format, raw: bool) -> Result<String> {
    let loader = layers.loader();
    let mut config = load(if raw { loader.raw() } else { loader })?;
    // The loader gives an empty map for an empty file. Other readers give null, which TOML lacks.
    if raw && format != Format::Toml && config.origin().is_default() {
        config = None::<bool>.into();
    }
    render(&config, format)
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
        let message = "error: only one of the two configs can be standard input";
        return Ok(output::fail(&message));
    }
    let [before, after] = files.map(|file| load(options.loader(file)));
    let diff = before?.diff(&after?)?;
    let text = if as_overrides {
        let words = diff.overrides()?;
        words
            .iter()
            .map(|it| shell_word(it.as_ref()) + "\n")
            .collect()
    } else {
        diff.to_string()
    };
    Ok(output::print(&text, u8::from(!diff.is_empty()).into()))
}
