//! Anchors and aliases, within the limits on growth.

use std::collections::HashMap;

use crate::error::Problem;
use crate::key::Trail;
use crate::limits::{self, Limits};
use crate::origin::Origin;
use crate::value::Value;

/// How large a value is with all its aliases written out.
#[derive(Clone, Copy, Default)]
pub(super) struct Weight {
    nodes: usize,
    bytes: usize,
    levels: usize,
}

impl Weight {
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

    /// The weight of a value together with its key.
    pub fn under(mut self, key: &str) -> Self {
        self.bytes += key.len();
        self
    }

    pub fn hold(&mut self, child: Self) {
        self.nodes += child.nodes;
        self.bytes += child.bytes;
        self.levels = self.levels.max(child.levels + 1);
    }
}

pub(super) struct Anchors {
    limits: Limits,
    values: HashMap<usize, (Value, Weight)>,
    growth: Weight,
}

impl Anchors {
    pub fn new(limits: &Limits) -> Self {
        Self {
            limits: *limits,
            values: HashMap::new(),
            growth: Weight::default(),
        }
    }

    /// Remembers a finished value. The parser gives one without an anchor the id 0.
    #[inline]
    pub fn define(&mut self, id: usize, value: &Value, weight: Weight) {
        if id != 0 {
            self.values.insert(id, (value.clone(), weight));
        }
    }

    pub fn expand(
        &mut self,
        id: usize,
        alias: &Origin,
        at: &Trail<'_>,
    ) -> Result<(Value, Weight), Problem> {
        let Some((value, weight)) = self.values.get(&id) else {
            let message = "an alias cannot stand inside its own anchor";
            return Err(Problem::syntax(message, alias));
        };
        if at.depth() + weight.levels > self.limits.nesting {
            return Err(Problem::too_deep(self.limits.nesting, alias));
        }
        self.growth.hold(*weight);
        let Some(limit) =
            limits::exceeded_growth(&self.limits, self.growth.nodes, self.growth.bytes)
        else {
            return Ok((value.clone(), *weight));
        };
        let message = format!("aliases add more than the limit of {limit}");
        Err(Problem::limit(message).at(alias))
    }
}
