//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

/// Shows, explains, flattens and compares YAML, JSON, TOML and Python config files, and writes their Rust types.
///
/// Results go to standard output and problems to standard error. The exit status is 0, or 2 for bad input.
#[derive(Parser)]
#[command(name = "hyperconf", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print a config, composed with its bases, groups, overrides and references
    Show {
        #[command(flatten)]
        layers: Layers,
        /// The format to print
        #[arg(long, value_enum, default_value_t = OutputFormat::Yaml)]
        format: OutputFormat,
        /// Read the one file as plain data, with no bases or references
        #[arg(long)]
        raw: bool,
    },
    /// Show each layer that set a key, and which won
    Explain {
        /// The config file, or - for standard input
        file: PathBuf,
        /// A dotted key, such as model.depth. Without one, every key
        #[arg(default_value = "", hide_default_value = true)]
        key: String,
        /// Changes, as for show
        #[arg(value_name = "OVERRIDE")]
        overrides: Vec<OsString>,
        #[command(flatten)]
        options: Options,
    },
    /// Print a config as flat parameters, as Lightning's loggers get them
    Flatten {
        #[command(flatten)]
        layers: Layers,
        /// What stands between keys
        #[arg(long, default_value = "/", allow_hyphen_values = true)]
        delimiter: String,
        /// What every key starts with
        #[arg(long)]
        prefix: Option<String>,
        /// Open lists of maps, to keys such as layers/0/units
        #[arg(long)]
        open_lists: bool,
        /// A line for each parameter, or one JSON object
        #[arg(long, value_enum, default_value_t = Listing::Text)]
        format: Listing,
    },
    /// Print what differs between two configs, and exit with 1 if anything does
    Diff {
        /// The first config file, or - for standard input
        before: PathBuf,
        /// The second
        after: PathBuf,
        /// Print the overrides that turn the first into the second, quoted for a POSIX shell
        #[arg(long)]
        overrides: bool,
        #[command(flatten)]
        options: Options,
    },
    /// Print Rust types that load these files
    Infer {
        /// The config files, or - for standard input, and changes such as exp=small. The first file gives the defaults
        #[arg(required_unless_present = "config_name", value_name = "FILE|OVERRIDE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        tree: Tree,
        /// The name of the outermost type
        #[arg(long, default_value = "Settings", value_parser = crate::infer::type_name)]
        name: String,
        #[command(flatten)]
        options: Options,
    },
    /// List runs with their states, the settings that differ, and their metrics
    Runs(Query),
    /// Print completions for a shell
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Query {
    /// Folders to search for runs and sweeps
    #[arg(required = true, value_name = "DIR")]
    pub dirs: Vec<PathBuf>,
    /// Order by this metric or setting, the lowest first. -KEY puts the highest first. A metric is its last value, unless you write min(METRIC) or max(METRIC)
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    pub sort: Option<String>,
    /// Put the highest first
    #[arg(long, requires = "sort", visible_alias = "desc", alias = "reverse")]
    pub descending: bool,
    /// Keep the runs for which this rule holds, such as 'lr < 0.01 and state == "finished"'
    #[arg(long = "where", value_name = "RULE")]
    pub rules: Vec<String>,
    /// Show the metrics of one step: a number, or where a metric was best, as in 'max(val/acc)'
    #[arg(long, value_name = "STEP", conflicts_with = "history")]
    pub at: Option<String>,
    /// Keep the first N rows
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// Average the finished runs that differ only in these settings
    #[arg(long, value_name = "KEY,KEY", value_delimiter = ',')]
    pub mean_over: Vec<String>,
    /// Print every step of the runs' metrics, and not only the last values
    #[arg(long, conflicts_with_all = ["mean_over", "plot"])]
    pub history: bool,
    /// The format to print [default: table, or csv with --history]
    #[arg(long, value_enum)]
    pub format: Option<RunsFormat>,
    /// Draw this metric's curves under the table, or into the file of --output
    #[arg(long, value_name = "METRIC")]
    pub plot: Option<String>,
    /// Save the plot as this SVG file
    #[arg(long, short, value_name = "FILE.svg", requires = "plot")]
    pub output: Option<PathBuf>,
    /// Give the plot's values a logarithmic scale
    #[arg(long, requires = "plot", visible_alias = "log", aliases = ["log-y", "logy"])]
    pub log_scale: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum RunsFormat {
    Table,
    Csv,
    Json,
    #[value(alias = "md")]
    Markdown,
    Latex,
}

#[derive(Args)]
pub struct Layers {
    /// The config file, or - for standard input
    #[arg(required_unless_present = "config_name")]
    pub file: Option<PathBuf>,
    /// Changes: key=value, +new=value, list+=item, ~key or group=option
    #[arg(value_name = "OVERRIDE")]
    pub overrides: Vec<OsString>,
    #[command(flatten)]
    pub tree: Tree,
    #[command(flatten)]
    pub options: Options,
}

/// Hydra's flags.
#[derive(Args)]
pub struct Tree {
    /// In the place of a file, the primary config of a Hydra tree. Also -cn
    #[arg(long, value_name = "NAME")]
    pub config_name: Option<String>,
    /// The top folder of that tree. Also -cp
    #[arg(long, value_name = "DIR")]
    pub config_path: Option<PathBuf>,
    /// One more folder to look for configs and groups in. Also -cd
    #[arg(long, value_name = "DIR")]
    pub config_dir: Option<PathBuf>,
}

/// Spells out Hydra's short flags, which clap would take for several letters.
pub fn with_long_flags(word: OsString) -> OsString {
    let text = word.to_str().unwrap_or_default();
    let (flag, value) = text.split_at(text.find('=').unwrap_or(text.len()));
    match flag {
        "-cn" => format!("--config-name{value}").into(),
        "-cp" => format!("--config-path{value}").into(),
        "-cd" => format!("--config-dir{value}").into(),
        _ => word,
    }
}

#[derive(Args)]
pub struct Options {
    /// Leave ${...} and ??? as they are written
    #[arg(long)]
    pub no_resolve: bool,
    /// Resolve what can be, and leave the rest as it is written, with a warning
    #[arg(long, conflicts_with = "no_resolve")]
    pub partial: bool,
    /// Write an import in a Python file as its full path
    #[arg(long)]
    pub full_import_paths: bool,
    /// Only warn of duplicate keys, of which the last wins, and of unknown ones
    #[arg(long)]
    pub lenient: bool,
    /// The format of the file, if its extension does not tell
    #[arg(long, value_enum, value_name = "FORMAT")]
    pub input_format: Option<InputFormat>,
    /// Where a Python package is, for pkg://NAME, NAME::path and imports under read_base()
    #[arg(long, value_name = "NAME=FOLDER", value_parser = package)]
    pub package: Vec<(String, PathBuf)>,
}

fn package(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (name, folder) = text.split_once('=').ok_or("it has no `=`")?;
    Ok((name.to_owned(), folder.into()))
}

#[derive(Clone, Copy, ValueEnum)]
pub enum InputFormat {
    Yaml,
    Json,
    Toml,
    Python,
}

impl From<InputFormat> for hyperconf::Format {
    fn from(format: InputFormat) -> Self {
        match format {
            InputFormat::Yaml => Self::Yaml,
            InputFormat::Json => Self::Json,
            InputFormat::Toml => Self::Toml,
            InputFormat::Python => Self::Python,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Listing {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum OutputFormat {
    Yaml,
    Json,
    Toml,
}

impl From<OutputFormat> for hyperconf::Format {
    fn from(format: OutputFormat) -> Self {
        match format {
            OutputFormat::Yaml => Self::Yaml,
            OutputFormat::Json => Self::Json,
            OutputFormat::Toml => Self::Toml,
        }
    }
}
