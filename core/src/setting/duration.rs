//! `Duration` as a setting.

use std::time::Duration;

use super::{Coercion, Input, Setting};
use crate::value::duration::{parse, spell};
use crate::{Node, Result, Schema, Value};

#[diagnostic::do_not_recommend]
impl Setting for Duration {
    const SCHEMA: &'static Schema = &Schema::Notation("duration");

    fn decode(input: Input<'_>) -> Result<Self> {
        let is_bare = input.value.as_f64().is_some();
        let duration = match &input.value.node {
            _ if is_bare && input.coercion == Coercion::None => None,
            Node::Plain(text) | Node::Text(text) => parse(text),
            Node::Integer(_) | Node::Float(_) => parse(&input.value.to_string()),
            _ => None,
        };
        duration.ok_or_else(|| input.invalid("a duration such as `30s`, `1h30m` or `250ms`"))
    }

    fn encode(&self) -> Value {
        spell(*self).into()
    }

    fn stand_in() -> Option<Self> {
        Some(Self::ZERO)
    }
}
