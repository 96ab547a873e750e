//! The settings of one load, and its warnings.

use std::cell::{OnceCell, RefCell};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::change::Layer;
use crate::error::Severity;
use crate::origin::credential;
use crate::{Key, KeyPath, Limits, Origin, Problem, ProblemExt, Value, error};

#[derive(Default)]
pub struct Context {
    pub limits: Limits,
    pub environment: Environment,
    /// Whether an unknown or duplicate key is only a warning.
    pub lenient: bool,
    /// Whether the load is one of a sweep's, whose warnings are gathered rather than logged.
    pub is_sweep: bool,
    pub conventions: Option<&'static dyn Conventions>,
    pub warnings: RefCell<Vec<Problem>>,
    /// The references that have failed where the load can do without them, each with what was written.
    pub postponed: RefCell<Vec<(Problem, Value)>>,
    /// The time for `${now}`, if not that of the load.
    pub now: Option<std::time::Duration>,
    pub purpose: Purpose,
    /// Each reference that has been resolved.
    pub links: RefCell<Vec<Link>>,
    pub shared: OnceCell<Shared>,
}

/// Notes that the values of one config keep together after the load, as its datasets do.
pub type Shared = Arc<Mutex<Vec<(Value, Value)>>>;

/// What a config is loaded for. Work must not start on less than a saved config had.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Reading,
    /// Nothing runs with it.
    Display,
    /// A program is about to do new work with it.
    Launch,
    /// A run goes on with it.
    Resume,
}

impl Purpose {
    pub fn starts_work(self) -> bool {
        matches!(self, Self::Launch | Self::Resume)
    }
}

/// A text with references, and what they came to.
#[derive(Clone)]
pub struct Link {
    pub key: KeyPath,
    pub text: String,
    pub origin: Origin,
    /// One for each `${...}` that is not inside another.
    pub parts: Vec<Part>,
}

#[derive(Clone)]
pub struct Part {
    pub value: Value,
    pub reads: Vec<Read>,
}

/// Says that a Python file has computed the value at `key` from the one at `source`.
/// Either may be a name that is no setting, such as a function's.
#[derive(Clone)]
pub struct Derivation {
    pub key: Vec<String>,
    pub source: Vec<String>,
    /// Whether it is that value itself, as in `b = a`.
    pub is_copy: bool,
}

/// What a reference reads.
#[derive(Clone, Debug, PartialEq)]
pub enum Read {
    Key(Vec<String>),
    /// A resolver, and its first argument.
    Call(String, String),
}

/// What another tool's files may hold besides the config's own keys.
pub trait Conventions {
    /// Whether the key is passed over, with no problem.
    fn ignores(&self, key: &UnknownKey<'_>) -> bool;

    /// The help for the key. `suggestion` names a known key that is like it, if there is one.
    fn help(&self, key: &UnknownKey<'_>, suggestion: Option<String>) -> Option<String>;
}

/// A key that no field of its struct has.
pub struct UnknownKey<'a> {
    pub key: &'a Key,
    pub value: &'a Value,
    pub layer: Layer,
    /// How many keys are above it.
    pub depth: usize,
}

impl Context {
    /// A strict context for one attempt. The caller keeps its warnings only if it succeeds.
    pub fn trial(&self) -> Self {
        Self {
            limits: self.limits,
            environment: self.environment.clone(),
            conventions: self.conventions,
            postponed: self.postponed.clone(),
            purpose: self.purpose,
            shared: self.shared().into(),
            ..Self::default()
        }
    }

    pub fn shared(&self) -> Shared {
        self.shared.get_or_init(Shared::default).clone()
    }

    /// Keeps the warnings among `problems`, and gives back the rest.
    pub fn errors_among(&self, problems: Vec<Problem>) -> Vec<Problem> {
        let mut errors = Vec::new();
        for problem in problems {
            match problem.severity() {
                Severity::Warning => self.warn(problem),
                Severity::Error => errors.push(problem),
            }
        }
        errors
    }

    pub fn warn(&self, problem: Problem) {
        error::keep(&mut self.warnings.borrow_mut(), problem.into_warning());
    }
}

/// The environment variables that a load can see.
#[derive(Clone, Default)]
pub enum Environment {
    #[default]
    Process,
    /// Of two with one name, the later counts.
    Given(Arc<Vec<(OsString, OsString)>>),
}

impl Environment {
    pub fn get(&self, name: &str) -> Option<OsString> {
        let value = match self {
            // The standard library may panic on a name that no variable can have.
            Self::Process if name.is_empty() || name.contains(['=', '\0']) => return None,
            Self::Process => std::env::var_os(name)?,
            Self::Given(variables) => variables.iter().rfind(|it| it.0 == name)?.1.clone(),
        };
        credential::learn(name, &value.to_string_lossy());
        Some(value)
    }

    /// Learns the credentials that no config reads, since a shell may have put one into an argument.
    pub fn learn_credentials(&self) {
        for (name, value) in self.starting_with("") {
            if value.len() >= credential::UNMISTAKABLE {
                credential::learn(&name.to_string_lossy(), &value.to_string_lossy());
            }
        }
    }

    /// The same variables with a decoy of the same shape for each credential that has been read, and each
    /// such credential with its decoy. `None` if there is none.
    pub fn with_decoys(&self) -> Option<(Self, Vec<(String, String)>)> {
        let (mut variables, mut pairs) = (
            credential::are_any().then(|| self.starting_with(""))?,
            Vec::new(),
        );
        for (name, value) in &mut variables {
            let text = value.to_string_lossy().into_owned();
            if credential::is_in(&text) && credential::learn(&name.to_string_lossy(), &text) {
                // A prefix such as `hf_` may be tested for.
                let other = |(position, c): (usize, char)| match c {
                    _ if position < 3 || !c.is_ascii_alphanumeric() => c,
                    'z' | 'Z' | '9' => char::from(c as u8 - 1),
                    _ => char::from(c as u8 + 1),
                };
                let decoy = String::from_iter(text.chars().enumerate().map(other));
                pairs.push((text.trim().to_owned(), decoy.trim().to_owned()));
                *value = decoy.into();
            }
        }
        (!pairs.is_empty()).then(|| (Self::Given(Arc::new(variables)), pairs))
    }

    /// Those whose names start with `prefix`, sorted.
    pub fn starting_with(&self, prefix: &str) -> Vec<(OsString, OsString)> {
        let mut variables: Vec<_> = match self {
            Self::Process => std::env::vars_os().collect(),
            Self::Given(variables) => variables.to_vec(),
        };
        variables.retain(|(name, _)| name.as_encoded_bytes().starts_with(prefix.as_bytes()));
        variables.reverse();
        crate::sort::by(&mut variables, &|a, b| a.0.cmp(&b.0));
        variables.dedup_by(|a, b| a.0 == b.0);
        variables
    }

    pub fn home(&self) -> Option<PathBuf> {
        let home = match self {
            Self::Process => std::env::home_dir(),
            Self::Given(_) => self
                .get("HOME")
                .or_else(|| self.get("USERPROFILE"))
                .map(PathBuf::from),
        };
        home.filter(|home| !home.as_os_str().is_empty())
    }
}
