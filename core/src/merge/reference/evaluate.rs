//! The value of a text with references.

use super::syntax::{self, Piece};
use super::{Failure, Site};
use crate::format::{escape, inline};
use crate::merge::{Merger, Part, Read};
use crate::value::python;
use crate::{
    KeyPath, Node, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Trail, Value, ValueExt,
    key, limits,
};

/// What a key leads to.
pub(super) enum Found {
    Value(Value),
    /// The problem to report, unless there is a fallback.
    Nothing(Problem),
}

impl Site<'_> {
    pub(super) fn refuse_secrets(&self, value: &Value) -> Result<(), Problem> {
        if value.any(&Value::is_secret) && !self.is_secret {
            let help = "make it a `Secret` too";
            return Err(self
                .problem("refers to a secret, and would show it")
                .with_help(help));
        }
        Ok(())
    }

    /// Points a problem at this reference, unless it has a place already.
    fn locate(&self, failure: Failure) -> Failure {
        failure.map(|problem| match problem.origin() {
            Some(_) => problem,
            None => problem.for_key(self.path.clone()).at(self.origin),
        })
    }
}

impl Merger<'_> {
    pub(super) fn evaluate(&mut self, text: &str, site: &Site<'_>) -> Result<Value, Failure> {
        self.evaluate_parts(text, site, None)
    }

    /// `parts` gets what each reference of the text itself came to.
    pub(super) fn evaluate_parts(
        &mut self,
        text: &str,
        site: &Site<'_>,
        parts: Option<&mut Vec<Part>>,
    ) -> Result<Value, Failure> {
        self.go_deeper((0, 0)).map_err(|it| site.locate(Some(it)))?;
        self.references().depth += 1;
        let value = self.evaluate_pieces(text, site, parts);
        self.references().depth -= 1;
        value.map_err(|failure| site.locate(failure))
    }

    fn evaluate_pieces(
        &mut self,
        text: &str,
        site: &Site<'_>,
        mut parts: Option<&mut Vec<Part>>,
    ) -> Result<Value, Failure> {
        let unclosed = || {
            site.problem("has a `${` with no `}`")
                .with_help(r"write `\${` for the text `${`")
        };
        let pieces = syntax::pieces(text).ok_or_else(unclosed)?;
        if let [Piece::Reference(whole)] = pieces[..] {
            return self.reference(whole, site, parts);
        }
        let mut joined = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => joined += &text,
                Piece::Reference(reference) => {
                    let value = self.reference(reference, site, parts.as_deref_mut())?;
                    site.refuse_secrets(&value)?;
                    joined += &as_text(&value, site)?;
                }
            }
        }
        Ok(Value::text(joined, Origin::CODE))
    }

    fn reference(
        &mut self,
        reference: &str,
        site: &Site<'_>,
        parts: Option<&mut Vec<Part>>,
    ) -> Result<Value, Failure> {
        self.check_growth()?;
        let value = if let Some((name, arguments)) = syntax::call(reference) {
            let mut values = Vec::new();
            for argument in arguments {
                values.push(self.argument(argument, site)?);
            }
            self.call(name, &values, site)?
        } else {
            let key = self.evaluate(reference, site)?;
            site.refuse_secrets(&key)?;
            self.required(&as_text(&key, site)?, site)?
        };
        self.grow(&value)?;
        if let Some(parts) = parts {
            let reads = std::mem::take(&mut self.references().reads);
            let value = value.clone();
            parts.push(Part { value, reads });
        }
        Ok(value)
    }

    pub(super) fn argument(&mut self, text: &str, site: &Site<'_>) -> Result<Value, Failure> {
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
            Value::plain(escape::punctuation(text), Origin::CODE)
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
        let mut outcome = Ok(());
        value.each_child(&mut |child| {
            if outcome.is_ok() {
                outcome = self.evaluate_inside(child, site);
            }
        });
        self.references().depth -= 1;
        outcome
    }

    pub(super) fn required(&mut self, key: &str, site: &Site<'_>) -> Result<Value, Failure> {
        match self.find(key, false, site)? {
            Found::Value(value) => Ok(value),
            Found::Nothing(problem) => Err(Some(problem)),
        }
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
            let problem = nothing("is not a key");
            return Err(Some(problem.with_help(r"write `\${` for the text `${`")));
        };
        let Some(start) = site.path.0.len().checked_sub(dots) else {
            return Ok(Found::Nothing(nothing("is above the root")));
        };
        let mut names = site.path.keys();
        names.truncate(if dots == 0 { 0 } else { start });
        names.extend(keys);

        let names = match self.without_old_keys(names, site) {
            Ok(names) => names,
            Err(reason) => return Ok(Found::Nothing(nothing(&format!("was removed: {reason}")))),
        };

        let mut value = self.references().root.clone();
        if let [first, rest @ ..] = &names[..]
            && self.references().section_resolver == Some(first)
            && value.child(first).is_none()
        {
            return match self.call(first, &[rest.join(".").into()], site) {
                Err(Some(problem)) if has_fallback => Ok(Found::Nothing(problem)),
                outcome => outcome.map(Found::Value),
            };
        }
        self.references().reads.push(Read::Key(names.clone()));
        let (mut path, mut is_secret) = (KeyPath::default(), false);
        for name in names {
            value = self.forced(value)?;
            is_secret |= value.is_secret();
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
            path = path.join(&[name]);
        }
        let value = self.complete(value)?;
        Ok(match value.node {
            Node::Unset if value.origin.is_computed() => {
                return Err(Some(nothing(
                    "is computed only after references are resolved",
                )));
            }
            Node::Unset => Found::Nothing(nothing("has no value").for_launch()),
            _ if is_secret => Found::Value(value.into_secret()),
            _ => Found::Value(value),
        })
    }

    /// Follows `moved`, or gives the reason of `removed`.
    fn without_old_keys(
        &mut self,
        names: Vec<String>,
        site: &Site<'_>,
    ) -> Result<Vec<String>, &'static str> {
        let references = self.references();
        let exists = |root| {
            names
                .iter()
                .try_fold(root, |it, name| Value::child(it, name))
                .is_some()
        };
        let Some(schema) = references.evolved.filter(|_| !exists(&references.root)) else {
            return Ok(names);
        };
        let current = schema.current_keys(&names)?;
        if current != names {
            let (old, new) = (names.join("."), current.join("."));
            let predicate = format!("refers to `{old}`, which has moved to `{new}`");
            let problem = Problem::about(ProblemKind::Deprecated, site.path.clone(), predicate);
            self.context.warn(problem.at(site.origin));
        }
        Ok(current)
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

    /// Counts a resolved value's text against the limit on growth. `fill` has counted its nodes.
    fn grow(&mut self, value: &Value) -> Result<(), Failure> {
        let references = self.references();
        value.revealed().walk(&Trail::ROOT, &mut |part, _| {
            references.grown_bytes += part.revealed().spelling().map_or(0, str::len);
            for (key, _) in part.pairs() {
                references.grown_bytes += key.as_str().len();
            }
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
        let is_first = !std::mem::replace(&mut references.is_overgrown, true);
        Err(is_first
            .then(|| Problem::limit(format!("references add more than the limit of {limit}"))))
    }
}

fn as_text(value: &Value, site: &Site<'_>) -> Result<String, Problem> {
    let has_no_text = |part: &Value| {
        matches!(
            part.node,
            Node::Unset | Node::Secret(_) | Node::RawPath(_) | Node::Unwritable(_)
        )
    };
    match value.revealed().any(&has_no_text) {
        true => Err(site.problem("refers to a value that cannot be made text")),
        false => Ok(python::str(value.revealed().view())),
    }
}
