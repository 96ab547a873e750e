//! Bounds on the work that an input can cause.

/// How large an input may be before it is refused.
///
/// The defaults are thousands of times what real config files need. Raise one
/// through `Loader::limits`. An input past a limit is an error that names the limit.
///
/// ```
/// use hyperconf::{Config, Format, Limits, Value};
///
/// let flat = Limits::default().nesting(1);
/// let loader = Value::loader().limits(flat).text("a: {b: 1}", Format::Yaml);
/// assert!(loader.load().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    #[doc(hidden)]
    pub file_bytes: usize,
    #[doc(hidden)]
    pub values: usize,
    #[doc(hidden)]
    pub nesting: usize,
    #[doc(hidden)]
    pub bases: usize,
    pub(crate) growth_nodes: usize,
    #[doc(hidden)]
    pub growth_bytes: usize,
    #[doc(hidden)]
    pub steps: usize,
    #[doc(hidden)]
    pub points: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 64 << 20,
            values: 2_500_000,
            nesting: 128,
            bases: 64,
            growth_nodes: 1_000_000,
            growth_bytes: 64 << 20,
            steps: 10_000_000,
            points: 100_000,
        }
    }
}

impl Limits {
    /// The size of one file or text: 64 MiB by default, and 1 GiB at most.
    #[must_use]
    pub fn file_bytes(mut self, bytes: usize) -> Self {
        // Origins hold 32-bit offsets, and UTF-16 can grow by half when decoded.
        self.file_bytes = bytes.min(1 << 30);
        self
    }

    /// How many keys and values the files of one load may have in all: 2,500,000 by default.
    ///
    /// The default keeps a load within 1 GiB of memory. Some things need more than others: one value in
    /// ten may be a reference, `explain` takes half as many values, and in TOML a table or a float
    /// counts for several. A field that is left to its default counts too.
    #[must_use]
    pub fn values(mut self, count: usize) -> Self {
        self.values = count;
        self
    }

    /// How deep lists and maps may nest: 128 by default.
    ///
    /// The default fits a 2 MiB stack. A higher limit needs more in proportion.
    #[must_use]
    pub fn nesting(mut self, levels: usize) -> Self {
        self.nesting = levels;
        self
    }

    /// How long a chain of bases or defaults lists may be: 64 by default.
    #[must_use]
    pub fn bases(mut self, files: usize) -> Self {
        self.bases = files;
        self
    }

    /// How many values aliases or references may add: 1,000,000 by default.
    #[must_use]
    pub fn growth_nodes(mut self, nodes: usize) -> Self {
        self.growth_nodes = nodes;
        self
    }

    /// How much text aliases or references may add: 64 MiB by default. A Python file may allocate twice this.
    #[must_use]
    pub fn growth_bytes(mut self, bytes: usize) -> Self {
        self.growth_bytes = bytes;
        self
    }

    /// How many steps a Python file and its bases may take: 10,000,000 by default.
    #[must_use]
    pub fn steps(mut self, steps: usize) -> Self {
        self.steps = steps;
        self
    }

    /// How many points a sweep may have: 100,000 by default.
    #[must_use]
    pub fn points(mut self, points: usize) -> Self {
        self.points = points;
        self
    }

    /// How many values may wait for a reference. Each keeps its whole history until then.
    pub(crate) fn references(&self) -> usize {
        self.values / 10
    }
}

/// Spells a number of bytes for a message.
pub fn size(bytes: usize) -> String {
    if bytes > 0 && bytes.is_multiple_of(1 << 20) {
        format!("{} MiB", bytes >> 20)
    } else {
        format!("{bytes} bytes")
    }
}

/// The growth limit that `nodes` or `bytes` exceeds, if any, as text for a message.
pub(crate) fn exceeded_growth(limits: &Limits, nodes: usize, bytes: usize) -> Option<String> {
    if nodes > limits.growth_nodes {
        return Some(format!("{} values", limits.growth_nodes));
    }
    (bytes > limits.growth_bytes).then(|| size(limits.growth_bytes))
}
