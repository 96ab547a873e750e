//! Anchors and aliases, within the limits on growth.

use crate::{Limits, Origin, Problem, ProblemExt, Trail, Value, limits};

/// How large a value is with all its aliases written out.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    nodes: usize,
    bytes: usize,
    levels: usize,
}

impl Size {
    pub const EMPTY_COLLECTION: Self = Self {
        nodes: 1,
        bytes: 0,
        levels: 1,
    };

    pub fn of_scalar(text: &str) -> Self {
        Self {
            nodes: 1,
            bytes: text.len(),
            levels: 0,
        }
    }

    /// The size of a value together with its key.
    pub fn under(mut self, key: &str) -> Self {
        self.bytes += key.len();
        self
    }

    pub fn add_child(&mut self, child: Self) {
        self.nodes += child.nodes;
        self.bytes += child.bytes;
        self.levels = self.levels.max(child.levels + 1);
    }
}

pub(super) struct Anchors {
    limits: Limits,
    /// By their ids, which the parser counts up.
    values: Vec<Option<(Value, Size)>>,
    growth: Size,
}

impl Anchors {
    pub fn new(limits: &Limits) -> Self {
        Self {
            limits: *limits,
            values: Vec::new(),
            growth: Size::default(),
        }
    }

    /// Remembers a finished value. The parser gives one without an anchor the id 0.
    #[inline]
    pub fn define(&mut self, id: usize, value: &Value, size: Size) {
        if id != 0 {
            while self.values.len() <= id {
                self.values.push(None);
            }
            self.values[id] = Some((value.clone(), size));
        }
    }

    pub fn expand(
        &mut self,
        id: usize,
        alias: &Origin,
        at: &Trail<'_>,
    ) -> Result<(Value, Size), Problem> {
        let Some(Some((value, size))) = self.values.get(id) else {
            let message = "an alias cannot stand inside its own anchor";
            return Err(Problem::syntax(message, alias));
        };
        if at.depth() + size.levels > self.limits.nesting {
            return Err(Problem::too_deep(self.limits.nesting, alias));
        }
        self.growth.add_child(*size);
        let Some(limit) =
            limits::exceeded_growth(&self.limits, self.growth.nodes, self.growth.bytes)
        else {
            return Ok((value.clone(), *size));
        };
        let message = format!("aliases add more than the limit of {limit}");
        Err(Problem::limit(message).at(alias))
    }
}
