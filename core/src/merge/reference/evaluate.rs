//! The value of a text with references.

use super::syntax::{self, Piece};
use super::{Failure, Site};
use crate::error::Problem;
use crate::format::inline;
use crate::key::{self, KeyPath, Segment, Trail};
use crate::limits;
use crate::merge::Merger;
use crate::origin::Origin;
use crate::value::{Node, Value, python};

/// What a key leads to.
pub(super) enum Found {
    Value(Value),
    /// The problem that it would be, were there no fallback.
    Nothing(Problem),
}

impl Site<'_> {
    pub(super) fn refuse_secrets(&self, value: &Value) -> Result<(), Problem> {
        let mut has_secret = false;
        value.walk(&Trail::ROOT, &mut |part, _| {
            has_secret |= matches!(part.node, Node::Secret(_))
        });
        if has_secret && !self.is_secret {
            let help = "make it a `Secret` too";
            return Err(self
                .problem("refers to a secret, and would show it")
                .with_help(help));
        }
        Ok(())
    }

    /// Gives a problem that was made with no place this one.
    fn locate(&self, failure: Failure) -> Failure {
        failure.map(|problem| match problem.origin() {
            Some(_) => problem,
            None => problem.for_key(self.path.clone()).at(self.origin),
        })
    }
}

impl Merger<'_> {
    pub(super) fn evaluate(&mut self, text: &str, site: &Site<'_>) -> Result<Value, Failure> {
        let limit = self.context.limits.nesting;
        if self.references().depth >= limit.saturating_mul(2)
            || self.references().chain.len() > limit
        {
            let message = format!("references nest deeper than the limit of {limit} levels");
            return Err(site.locate(Some(Problem::limit(message))));
        }
        self.references().depth += 1;
        let value = self.evaluate_pieces(text, site);
        self.references().depth -= 1;
        value.map_err(|failure| site.locate(failure))
    }

    fn evaluate_pieces(&mut self, text: &str, site: &Site<'_>) -> Result<Value, Failure> {
        let unclosed = || {
            site.problem("has a `${` with no `}`")
                .with_help(r"write `\${` for the text `${`")
        };
        let pieces = syntax::pieces(text).ok_or_else(unclosed)?;
        if let [Piece::Reference(whole)] = pieces[..] {
            return self.reference(whole, site);
        }
        let mut joined = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => joined += &text,
                Piece::Reference(reference) => {
                    let value = self.reference(reference, site)?;
                    site.refuse_secrets(&value)?;
                    joined += &as_text(&value, site)?;
                }
            }
        }
        Ok(Value::text(joined, Origin::CODE))
    }

    fn reference(&mut self, reference: &str, site: &Site<'_>) -> Result<Value, Failure> {
        self.check_growth()?;
        let value = if let Some((name, arguments)) = syntax::call(reference) {
            let arguments = arguments
                .into_iter()
                .map(|argument| self.argument(argument, site));
            let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
            self.call(name, &arguments, site)?
        } else {
            let key = self.evaluate(reference, site)?;
            site.refuse_secrets(&key)?;
            match self.find(&as_text(&key, site)?, false, site)? {
                Found::Value(value) => value,
                Found::Nothing(problem) => return Err(Some(problem)),
            }
        };
        self.grow(&value)?;
        Ok(value)
    }

    fn argument(&mut self, text: &str, site: &Site<'_>) -> Result<Value, Failure> {
        let value = if inline::is_quoted(text) {
            let (quote, inside) = (&text[..1], &text[1..text.len() - 1]);
            self.evaluate(&inside.replace(&format!("\\{quote}"), quote), site)?
        } else if text.starts_with(['[', '{']) {
            let mut written = self.parse(inline::value, text, site.origin, &Trail::ROOT)?;
            self.evaluate_inside(&mut written, site)?;
            written
        } else if syntax::is_template(text) || text.is_empty() {
            self.evaluate(text, site)?
        } else {
            Value::plain(syntax::unescape_argument(text), Origin::CODE)
        };
        site.refuse_secrets(&value)?;
        Ok(value.revealed().clone())
    }

    fn evaluate_inside(&mut self, value: &mut Value, site: &Site<'_>) -> Result<(), Failure> {
        if let Some(text) = value.spelling().filter(|text| syntax::is_template(text)) {
            *value = self.evaluate(text, site)?;
            return Ok(());
        }
        self.references().depth += 1;
        let outcome = value
            .children_mut()
            .try_for_each(|child| self.evaluate_inside(child, site));
        self.references().depth -= 1;
        outcome
    }

    /// Looks up `a.b`, `.sibling` or `..up`.
    pub(super) fn find(
        &mut self,
        key: &str,
        has_fallback: bool,
        site: &Site<'_>,
    ) -> Result<Found, Failure> {
        let dots = key.len() - key.trim_start_matches('.').len();
        let nothing = |reason: &str| site.problem(format!("refers to `{key}`, which {reason}"));
        let Some(keys) = key::parse(&key[dots..]) else {
            return Err(Some(
                nothing("is not a key").with_help(r"write `\${` for the text `${`"),
            ));
        };
        let Some(start) = site.path.0.len().checked_sub(dots) else {
            return Ok(Found::Nothing(nothing("is above the root")));
        };
        let above = site.path.0[..if dots == 0 { 0 } else { start }].iter();
        let keys = above.cloned().map(Segment::into_key).chain(keys);

        let (mut value, mut path, mut is_secret) =
            (self.references().root.clone(), KeyPath::default(), false);
        for name in keys {
            value = self.forced(value)?;
            is_secret |= matches!(value.node, Node::Secret(_));
            let parent = self.forced(value.revealed().clone())?;
            let Some(child) = parent.child(&name) else {
                let is_variable = key == key.to_uppercase() && path.0.is_empty();
                let help = match is_variable {
                    true => Some(format!(
                        "for the environment variable, write `${{env:{key}}}`"
                    )),
                    false if !has_fallback && self.can_suggest() && !is_secret => {
                        parent.help_for(&name, &path)
                    }
                    false => None,
                };
                return Ok(Found::Nothing(nothing("does not exist").maybe_help(help)));
            };
            value = child.clone();
            path = path.join_key_or_index(&name);
        }
        let value = self.complete(value)?;
        Ok(match value.node {
            Node::Unset if value.origin.is_computed() => {
                return Err(Some(nothing(
                    "is computed only after references are resolved",
                )));
            }
            Node::Unset => Found::Nothing(nothing("has no value")),
            _ if is_secret => Found::Value(value.into_secret()),
            _ => Found::Value(value),
        })
    }

    /// `value` itself, or what it was waiting to be.
    fn forced(&mut self, mut value: Value) -> Result<Value, Failure> {
        while let Node::Waiting(index) = value.node {
            value = self.force(index)?;
        }
        Ok(value)
    }

    /// `value` with nothing in it left waiting.
    pub(super) fn complete(&mut self, value: Value) -> Result<Value, Failure> {
        self.fill(value, false)
    }

    /// Counts the text of a reference's value against the limits on growth. Its nodes
    /// were counted as they were copied, so that a copy that failed counts too.
    fn grow(&mut self, value: &Value) -> Result<(), Failure> {
        let references = self.references();
        value.revealed().walk(&Trail::ROOT, &mut |part, _| {
            let keys = part
                .entries()
                .into_iter()
                .flatten()
                .map(|(key, _)| key.len());
            references.grown_bytes +=
                part.revealed().spelling().map_or(0, str::len) + keys.sum::<usize>();
        });
        self.check_growth()
    }

    fn check_growth(&mut self) -> Result<(), Failure> {
        let limits = self.context.limits;
        let references = self.references();
        let Some(limit) =
            limits::exceeded_growth(&limits, references.grown_nodes, references.grown_bytes)
        else {
            return Ok(());
        };
        let is_news = !std::mem::replace(&mut references.is_overgrown, true);
        Err(is_news
            .then(|| Problem::limit(format!("references add more than the limit of {limit}"))))
    }
}

fn as_text(value: &Value, site: &Site<'_>) -> Result<String, Problem> {
    let value = value.revealed();
    let mut is_whole = true;
    value.walk(&Trail::ROOT, &mut |part, _| {
        is_whole &= !matches!(
            part.node,
            Node::Unset | Node::Secret(_) | Node::RawPath(_) | Node::Unwritable(_)
        );
    });
    is_whole
        .then(|| python::str(value.view()))
        .ok_or_else(|| site.problem("refers to a value that cannot be made text"))
}
