//! What one load knows of its surroundings.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use crate::error::{Problem, Severity};
use crate::limits::Limits;

#[derive(Default)]
pub struct Context {
    pub limits: Limits,
    pub environment: Environment,
    /// Whether an unknown or duplicate key is only a warning.
    pub lenient: bool,
    /// Whether the load is one of a sweep's, whose warnings are gathered rather than logged.
    pub is_sweep: bool,
    pub warnings: RefCell<Vec<Problem>>,
}

impl Context {
    /// The same surroundings for a strict attempt, whose warnings count only if it succeeds.
    pub fn trial(&self) -> Self {
        Self {
            limits: self.limits,
            environment: self.environment.clone(),
            ..Self::default()
        }
    }

    /// Keeps the warnings among `problems`, and gives back the rest.
    pub fn errors_among(&self, mut problems: Vec<Problem>) -> Vec<Problem> {
        self.warnings
            .borrow_mut()
            .extend(problems.extract_if(.., |it| it.severity() == Severity::Warning));
        problems
    }

    pub fn warn(&self, problem: Problem) {
        self.warnings.borrow_mut().push(problem.into_warning());
    }
}

/// The environment variables that a load can see.
#[derive(Clone, Default)]
pub enum Environment {
    #[default]
    Process,
    Given(Arc<BTreeMap<OsString, OsString>>),
}

impl Environment {
    pub fn get(&self, name: &str) -> Option<OsString> {
        match self {
            // The standard library may panic on a name that no variable can have.
            Self::Process if name.is_empty() || name.contains(['=', '\0']) => None,
            Self::Process => std::env::var_os(name),
            Self::Given(variables) => variables.get(std::ffi::OsStr::new(name)).cloned(),
        }
    }

    /// All of them, by name.
    pub fn all(&self) -> Arc<BTreeMap<OsString, OsString>> {
        match self {
            Self::Process => Arc::new(std::env::vars_os().collect()),
            Self::Given(variables) => Arc::clone(variables),
        }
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
