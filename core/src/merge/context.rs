//! The settings of one load, and its warnings.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::change::Layer;
use crate::error::Severity;
use crate::{Key, KeyPath, Limits, Problem, Value, error};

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
    /// If it is there, it gets each reference: the key that has it, and the key or `resolver:` that it reads.
    pub links: Option<RefCell<Vec<(String, String)>>>,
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
            ..Self::default()
        }
    }

    pub(super) fn link(&self, key: &KeyPath, source: &dyn std::fmt::Display) {
        if let Some(links) = &self.links {
            links
                .borrow_mut()
                .push((key.to_string(), source.to_string()));
        }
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
        match self {
            // The standard library may panic on a name that no variable can have.
            Self::Process if name.is_empty() || name.contains(['=', '\0']) => None,
            Self::Process => std::env::var_os(name),
            Self::Given(variables) => Some(variables.iter().rfind(|it| it.0 == name)?.1.clone()),
        }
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
