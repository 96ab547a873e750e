//! The keys that a [`Foreign`](super::Foreign) type passes over, though they were meant for it.
//!
//! Under `tag`, `untagged` and `flatten`, serde shows no field's name. A key is a field there if the type refuses nonsense under it.

use super::bridge::{MOST_PROBES, nonsense};
use super::deserializer::Reads;
use crate::merge::{one_level_down, slip};
use crate::schema::Verdict;
use crate::{
    Input, Key, KeyPath, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Trail, Value,
    ValueExt, suggest,
};

pub(super) struct Search<'a> {
    pub input: Input<'a>,
    pub reads: &'a Reads,
    pub read: fn(&Value) -> Verdict,
    /// How many keys of unseen structs have been tried.
    pub probes: usize,
    pub problems: Vec<Problem>,
}

impl Search<'_> {
    /// Goes through `part`, which is at `below` in the type's tree.
    pub fn visit(&mut self, part: &Value, below: &Trail<'_>) {
        for (index, item) in part.items().iter().enumerate() {
            self.visit(item, &below.index(index));
        }
        if part.pairs().is_empty() {
            return;
        }
        let (path, trail) = (below.path(), self.input.trail);
        let at = trail.along(&path);
        let whole = at.path();
        let fields = self
            .reads
            .structs
            .borrow()
            .iter()
            .find(|(known, _)| *known == whole)
            .map(|(_, fields)| *fields);
        for (key, value) in part.pairs() {
            let is_read = match fields {
                Some(fields) => fields.contains(&key.as_str()),
                None if self.probes >= MOST_PROBES && !value.origin.is_from_shell() => true,
                None => {
                    self.probes += 1;
                    self.first_field(&path, &[key.as_str()]).is_some()
                }
            };
            // A section whose fields all have defaults takes nonsense too.
            if is_read || (fields.is_none() && value.is_map()) {
                self.visit(value, &below.key(key.as_str()));
            }
            if !is_read {
                let problem = self.unread(part, (key, value), fields, &path, &at);
                self.problems.extend(problem);
            }
        }
    }

    /// The problem with an entry of `section` that nothing reads.
    fn unread(
        &self,
        section: &Value,
        (key, value): (&Key, &Value),
        fields: Option<&[&str]>,
        path: &KeyPath,
        at: &Trail<'_>,
    ) -> Option<Problem> {
        let is_forced = value
            .origin
            .document()
            .is_some_and(|argument| argument.text.starts_with('+'));
        if value.origin.is_from_shell() && !value.is_map() && !is_forced {
            let predicate = "takes any value, so it may be a key that the type ignores";
            let problem =
                Problem::about(ProblemKind::Ignored, at.key(key.as_str()).path(), predicate);
            return Some(
                problem
                    .at(&value.origin)
                    .with_help("if the type does read it, put `+` before the argument"),
            );
        }
        let file = value.origin.document()?;
        let is_set_too = |part: &Value| {
            part.origin.is_from_shell()
                || part
                    .origin
                    .document()
                    .is_some_and(|other| std::ptr::eq(other, file))
        };
        let guesses = fields.map_or_else(|| one_edit_from(key.as_str()), |_| Vec::new());
        let mut names = fields.map_or_else(|| suggest::borrowed(&guesses), <[_]>::to_vec);
        names.retain(|name| {
            !section
                .child(name)
                .is_some_and(|other| other.any(&is_set_too))
        });
        if fields.is_some() {
            names.retain(|name| suggest::is_slip(key.as_str(), name));
        }
        if let Some(meant) = self
            .first_field(path, &names)
            .filter(|meant| suggest::is_slip(key.as_str(), meant))
        {
            return Some(slip(key, meant, at));
        }
        let mut inner = value.as_map()?.keys();
        inner.retain(|name| section.child(name).is_none() && !value[*name].is_null());
        let (inner, _) = value.as_map()?.entry(self.first_field(path, &inner)?)?;
        Some(one_level_down(key, inner, at))
    }

    /// The first of `names` that is a field of the struct at `path`, and is not there under another name.
    fn first_field<'n>(&self, path: &KeyPath, names: &[&'n str]) -> Option<&'n str> {
        let mut tree = self.input.value.clone();
        let entries = tree
            .at_mut(&path.0)?
            .as_map_mut()
            .filter(|_| !names.is_empty())?;
        for name in names {
            entries.insert(Key::text(*name, Origin::CODE), nonsense());
        }
        match ((self.read)(&tree), names) {
            (Verdict::Accepted(_), _) | (Verdict::Repeated, [_]) => None,
            (_, [only]) => Some(only),
            _ => {
                let (first, second) = names.split_at(names.len() / 2);
                self.first_field(path, first)
                    .or_else(|| self.first_field(path, second))
            }
        }
    }
}

/// The names that one slip of the finger would turn into `name`.
fn one_edit_from(name: &str) -> Vec<String> {
    let mut names = Vec::new();
    for (position, own) in name.char_indices().take(40) {
        let (before, after) = (&name[..position], &name[position + own.len_utf8()..]);
        names.push(format!("{before}{after}"));
        names.extend(
            after
                .chars()
                .next()
                .map(|next| format!("{before}{next}{own}{}", &after[next.len_utf8()..])),
        );
        for letter in ('a'..='z').chain(['_']) {
            names.extend([
                format!("{before}{letter}{after}"),
                format!("{before}{own}{letter}{after}"),
            ]);
        }
    }
    names.retain(|other| other != name);
    names
}
