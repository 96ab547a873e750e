//! The bounds on an evaluation, and the problems that end one.

use hyperconf_core::{Limits, Problem, ProblemExt, limits};

pub(super) type Outcome<T> = Result<T, Problem>;

/// How many bytes of text can be searched or copied for one step.
const BYTES_PER_STEP: usize = 32;
/// How much the memory limit grows for each byte of a file.
const MEMORY_PER_BYTE: usize = 128;

/// The steps and memory that are left. Python's values are never freed, so they are not refunded.
pub(super) struct Budget {
    pub limits: Limits,
    pub steps: usize,
    used_bytes: usize,
    memory_limit: usize,
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            steps: limits.steps,
            used_bytes: 0,
            // Each value is made as a Python object, and again as a config value.
            memory_limit: limits.growth_bytes.saturating_mul(2),
        }
    }

    /// Raises the memory limit for a file, since values that are written out are not growth.
    ///
    /// It rises by whole MiB, so that small files have a round limit, and at most triples.
    pub fn allow_for(&mut self, text: &str) {
        let more = text.len().saturating_mul(MEMORY_PER_BYTE) >> 20 << 20;
        let most = self.limits.growth_bytes.saturating_mul(6);
        self.memory_limit = self.memory_limit.saturating_add(more).min(most);
    }

    #[inline]
    pub fn step(&mut self, steps: usize) -> Outcome<()> {
        self.steps = self
            .steps
            .checked_sub(steps)
            .ok_or_else(|| past(format!("steps than the limit of {}", self.limits.steps)))?;
        Ok(())
    }

    pub fn scan(&mut self, text: &str) -> Outcome<()> {
        self.step(text.len() / BYTES_PER_STEP)
    }

    /// Pays for `count` values of `T`. Call it before allocating them.
    #[inline]
    pub fn reserve<T>(&mut self, count: usize) -> Outcome<()> {
        let bytes = count.saturating_mul(size_of::<T>());
        if bytes > self.memory_limit - self.used_bytes {
            let limit = limits::size(self.memory_limit);
            return Err(past(format!("memory than the limit of {limit}")));
        }
        self.used_bytes += bytes;
        Ok(())
    }

    /// Refunds `count` values of `T` that were reserved and have been freed.
    pub fn release<T>(&mut self, count: usize) {
        self.used_bytes -= count * size_of::<T>();
    }

    /// Goes one level into a value: checks the nesting limit, pays a step, and returns the new depth.
    #[inline]
    pub fn deeper(&mut self, depth: usize) -> Outcome<usize> {
        if depth > self.limits.nesting {
            let message = format!(
                "a value contains itself, or nests deeper than the limit of {} levels",
                self.limits.nesting
            );
            return Err(Problem::limit(message));
        }
        self.step(1).map(|()| depth + 1)
    }
}

#[cold]
fn past(limit: String) -> Problem {
    Problem::limit(format!("the Python file takes more {limit}"))
}

/// An error for which Python would raise an exception too.
#[cold]
pub(super) fn raise(message: impl Into<String>) -> Problem {
    Problem::invalid(message)
}

/// An error for valid Python that is not supported here.
#[cold]
pub(super) fn unsupported(what: impl std::fmt::Display, instead: &str) -> Problem {
    Problem::unsupported(format!("{what} is not supported in a config")).with_help(instead)
}

#[cold]
pub(super) fn too_large() -> Problem {
    Problem::limit("the integer is too large: the limit is 128 bits")
}

pub(super) const WRITE_IT_OUT: &str = "write the resulting value out";

#[cold]
pub(super) fn no_open() -> Problem {
    unsupported(
        "`open`",
        "a config reads no file but its bases; put the path in it, and read that file in the program",
    )
}
