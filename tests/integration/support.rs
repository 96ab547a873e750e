//! Types and helpers that many tests share.

use std::collections::BTreeMap;
use std::fmt::{Debug, Write};
use std::path::PathBuf;

use hyperconf::{Config, Format, Loaded, Problem, ProblemKind, Result, Setting};

#[derive(Config, Clone, Debug, PartialEq)]
#[config(restrict(warmup_steps <= steps))]
#[config(restrict(model.hidden % model.heads == 0, "heads must divide hidden"))]
pub struct Train {
    #[config(default = "baseline")]
    pub name: String,
    #[config(default = 3e-4, range = 0.0..=1.0)]
    pub lr: f64,
    #[config(default = 1000)]
    pub steps: u32,
    #[config(default = 100)]
    pub warmup_steps: u32,
    #[config(default = Some(1.0))]
    pub clip: Option<f32>,
    pub model: Model,
    #[config(default(batch: 256))]
    pub eval: Batching,
    pub optimizer: Optimizer,
    pub extra_eval: Option<Batching>,
    pub ckpt: Option<PathBuf>,
    #[config(default = ["a"])]
    pub tags: Vec<String>,
    #[config(default = [("a", 1.0)])]
    pub weights: BTreeMap<String, f64>,
}

#[derive(Config, Clone, Debug, PartialEq)]
pub struct Model {
    #[config(default = 512)]
    pub hidden: u32,
    #[config(default = 8)]
    pub heads: u32,
    #[config(default = [8, 16])]
    pub dims: Vec<u32>,
}

#[derive(Config, Clone, Debug, PartialEq)]
pub struct Batching {
    #[config(default = 32, range = 1..)]
    pub batch: u32,
    #[config(default = 4)]
    pub workers: u32,
}

#[derive(Config, Clone, Debug, PartialEq)]
pub enum Optimizer {
    #[config(default)]
    Adam {
        #[config(default = 0.9)]
        beta1: f64,
        #[config(default = 0.999)]
        beta2: f64,
    },
    AdamW {
        #[config(default = 0.01)]
        decay: f64,
    },
    Sgd {
        #[config(default = 0.9, range = 0.0..1.0)]
        momentum: f64,
    },
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(oneof)]
pub enum Schedule {
    #[config(default)]
    Constant,
    Cosine {
        #[config(default = 0.0, range = 0.0..=1.0)]
        floor: f64,
    },
    Stepwise {
        boundaries: Vec<u32>,
        #[config(default = 0.1)]
        factor: f64,
    },
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(untagged)]
pub enum Size {
    Auto,
    Name(String),
    Scale(f64),
    Square(u32),
    Pair(u32, u32),
    Box { width: u32, height: u32 },
}

/// A config of one required field.
#[derive(Config, Clone, Debug, PartialEq)]
pub struct One<T> {
    pub x: T,
}

pub fn yaml<T: Config>(text: &str) -> Result<T> {
    T::from_text(text, Format::Yaml)
}

/// YAML files, then arguments.
pub fn layered<T: Config>(files: &[&str], arguments: &[&str]) -> Result<Loaded<T>> {
    let loader = files
        .iter()
        .fold(T::loader(), |loader, text| loader.text(text, Format::Yaml));
    loader.args(arguments).load()
}

pub fn train(files: &[&str], arguments: &[&str]) -> Train {
    layered::<Train>(files, arguments).unwrap().into_inner()
}

/// What `x: {text}` gives in YAML.
pub fn scalar<T: Setting>(text: &str) -> Result<T> {
    yaml::<One<T>>(&format!("x: {text}")).map(|one| one.x)
}

/// What the argument `x={text}` gives.
pub fn argument<T: Setting>(text: &str) -> Result<T> {
    One::from_args([format!("x={text}")]).map(|one| one.x)
}

pub fn summary(problems: &[Problem]) -> Vec<(ProblemKind, &str)> {
    problems
        .iter()
        .map(|it| (it.kind(), it.key().unwrap_or_default()))
        .collect()
}

/// Asserts that there is exactly this one problem, and gives its text.
#[track_caller]
pub fn refused<T: Debug>(result: Result<T>, kind: ProblemKind, key: &str) -> String {
    let error = result.unwrap_err();
    assert_eq!(summary(error.problems()), [(kind, key)], "{error}");
    error.to_string()
}

#[track_caller]
pub fn assert_says(text: impl AsRef<str>, words: &str) {
    assert!(
        text.as_ref().contains(words),
        "expected {words:?} in:\n{}",
        text.as_ref()
    );
}

/// Whole messages under headings, for a snapshot.
#[derive(Default)]
pub struct Transcript(pub String);

impl Transcript {
    #[track_caller]
    pub fn error<T: Debug>(&mut self, heading: &str, result: Result<T>) {
        writeln!(self.0, "## {heading}\n{}\n", result.expect_err(heading)).unwrap();
    }

    #[track_caller]
    pub fn warnings<T>(&mut self, heading: &str, result: Result<Loaded<T>>) {
        let loaded = result.unwrap();
        assert!(!loaded.warnings().is_empty(), "{heading}");
        writeln!(self.0, "## {heading}").unwrap();
        for warning in loaded.warnings() {
            writeln!(self.0, "{warning}\n").unwrap();
        }
    }
}

/// A temporary folder of files.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(name, text)| drop(folder.write(name, text)));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    /// `text` without this folder's own path.
    pub fn relative(&self, text: &str) -> String {
        text.replace(self.path("").to_str().unwrap(), "")
    }
}

#[track_caller]
pub fn wait_for(condition: impl Fn() -> bool) {
    let mut tries =
        (0..30_000).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(2)));
    assert!(tries.any(|_| condition()));
}

/// Sends a signal such as `-INT`, and says whether the process was there.
#[cfg(unix)]
pub fn signal(name: &str, id: impl ToString) -> bool {
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", r#"kill "$0" "$1""#, name, &id.to_string()]);
    shell.output().unwrap().status.success()
}
