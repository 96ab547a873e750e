//! The `hyperconf` command, for runs, and for config files that have no Rust type yet.

mod arguments;
mod infer;
mod output;
mod runs;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use hyperconf::run::report::shell_word;
use hyperconf::{Config, FlatOptions, Format, Loader, Result, Value};

use crate::arguments::{Arguments, Command, Layers, Listing, Options, Tree, with_long_flags};
use crate::infer::Samples;
use crate::output::render;

fn main() -> ExitCode {
    run(Arguments::parse_from(std::env::args_os().map(with_long_flags)).command)
        .unwrap_or_else(|error| output::fail(&error))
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
            tree,
            name,
            options,
        } => {
            let (overrides, files): (Vec<_>, Vec<_>) =
                files.into_iter().partition(|word| is_override(word));
            let files = files
                .iter()
                .map(|file| Some(file.as_path()))
                .chain(files.is_empty().then_some(None));
            let is_pipe =
                |file: &Path| file.as_os_str() == "-" || (file.exists() && !file.is_file());
            let loader = |file| {
                Ok((
                    tree.loader(file, &options)?.args(&overrides),
                    file.is_some_and(is_pipe),
                ))
            };
            let loaders = files.map(loader).collect::<Result<Vec<_>>>()?;
            infer::source(&name, Samples::load(loaders, !options.no_resolve)?)?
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

/// Whether a word is an override, and so no file. A URL may have `=` in its query, and an override a URL in its value.
fn is_override(word: &Path) -> bool {
    let start = word.to_str().and_then(|text| text.split("://").next());
    !word.exists() && start.is_some_and(|start| start.contains('=') || start.starts_with('~'))
}

impl Tree {
    /// As in a program, these flags replace the folder or the name of `file`.
    fn loader(&self, file: Option<&Path>, options: &Options) -> Result<Loader<Value>> {
        let loader = self
            .config_dir
            .iter()
            .fold(options.with_no_file(), Loader::config_dir);
        let name = self
            .config_name
            .as_deref()
            .or_else(|| file?.file_name()?.to_str());
        let folder = self
            .config_path
            .as_deref()
            .or_else(|| file?.parent())
            .or(self.config_dir.as_deref());
        match (file, name) {
            (Some(file), _) if self.config_name.is_none() && self.config_path.is_none() => {
                Ok(options.add(loader, file))
            }
            (_, Some(name)) => Ok(loader.config_name(folder.unwrap_or(".".as_ref()), name)),
            _ => Err(hyperconf::Error::custom("give a file, or `--config-name`")),
        }
    }
}

impl Options {
    fn loader(&self, file: &Path) -> Loader<Value> {
        self.add(self.with_no_file(), file)
    }

    fn add(&self, loader: Loader<Value>, file: &Path) -> Loader<Value> {
        match self.input_format.map(Format::from) {
            format if file.as_os_str() == "-" => loader.stdin(format),
            Some(format) => loader.file_as(file, format),
            None => loader.file(file),
        }
    }

    fn with_no_file(&self) -> Loader<Value> {
        let mut loader = Value::loader().for_display();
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
    fn loader(&self) -> Result<Loader<Value>> {
        let mut file = self.file.as_deref();
        let first = file.take_if(|word| self.tree.config_name.is_some() && is_override(word));
        Ok(self
            .tree
            .loader(file, &self.options)?
            .args(first)
            .args(&self.overrides))
    }
}

fn load(loader: Loader<Value>) -> Result<Value> {
    let loaded = loader.load()?;
    output::warn(loaded.warnings());
    Ok(loaded.into_inner())
}

fn show(layers: &Layers, format: Format, raw: bool) -> Result<String> {
    let loader = layers.loader()?;
    let mut config = load(if raw { loader.raw() } else { loader })?;
    // The loader gives an empty map for an empty file. Other readers give null, which TOML lacks.
    if raw && format != Format::Toml && config.origin().is_default() {
        config = None::<bool>.into();
    }
    render(&config, format)
}

fn flatten(layers: &Layers, options: FlatOptions, listing: Listing) -> Result<String> {
    let flat = options.flatten(&load(layers.loader()?)?)?;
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
