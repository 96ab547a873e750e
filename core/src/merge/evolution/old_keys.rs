//! `moved` and `removed`.

use super::paths::{Path, Position};
use crate::merge::{Action, Change, DELETE, Merger, Purpose};
use crate::schema::{Redirect, VERSION};
use crate::{
    Key, KeyPath, Node, Problem, ProblemExt, ProblemKind, Record, Trail, Value, ValueExt, sort,
};

impl Merger<'_> {
    /// One layer's changes to `record`, with none left under an old key.
    pub(super) fn redirect(
        &mut self,
        record: &'static Record,
        redirects: &[Redirect],
        mut changes: Vec<Change>,
        at: &Trail<'_>,
    ) -> Vec<Change> {
        // A section that moves may bring keys that have to move again.
        for _ in redirects {
            let mut has_moved = false;
            for redirect in redirects {
                has_moved |= self.apply(record, redirect, &mut changes, at);
            }
            if !has_moved {
                break;
            }
        }
        for redirect in redirects {
            let old = Path::new(Some(record), redirect.from);
            changes.retain(|it| !is_emptied_section(it, &old));
        }
        // The order in a file means nothing, so a section must not replace what was moved into it.
        if changes.iter().all(|it| !it.layer.is_from_shell()) {
            sort::by(&mut changes, &|a, b| a.path.len().cmp(&b.path.len()));
        }
        changes
    }

    /// Moves or drops the changes under one old key. Says whether there were any.
    fn apply(
        &mut self,
        record: &'static Record,
        redirect: &Redirect,
        changes: &mut Vec<Change>,
        at: &Trail<'_>,
    ) -> bool {
        let old = Path::new(Some(record), redirect.from);
        self.split_along(&old, changes, at);
        if !changes.iter().any(|it| inside(&old, it).is_some()) {
            return false;
        }
        let from = at.path().join(redirect.from);
        let keys = match &redirect.to {
            Ok((keys, _)) => keys,
            Err(reason) => {
                changes.retain(|it| {
                    let found = inside(&old, it);
                    found
                        .inspect(|it| self.report_removed(it, &from, reason))
                        .is_none()
                });
                return true;
            }
        };
        let (new, to) = (Path::new(Some(record), keys), at.path().join(keys));
        self.split_along(&new, changes, at);
        let mut rivals = Vec::new();
        for change in changes.iter().filter(|it| inside(&old, it).is_none()) {
            rivals.extend(inside(&new, change));
        }
        // A relative reference keeps its meaning within one section.
        let stays = keys.split_last().map(|it| it.1) == redirect.from.split_last().map(|it| it.1);
        changes.retain_mut(|change| {
            let Some(mut moved) = inside(&old, change) else {
                return true;
            };
            let rival = rivals
                .iter()
                .find(|it| overlap(it, &moved, keys.is_empty()));
            self.report_moved(&moved, rival, &from, &to);
            if moved.layer.has_directives() && !stays {
                anchor_references(&mut moved.value, &from, moved.path.len());
            }
            for key in keys.iter().rev() {
                moved.path.push(Key::plain(*key, moved.key.clone()));
            }
            *change = moved;
            rival.is_none()
        });
        true
    }

    fn report_moved(
        &mut self,
        moved: &Change,
        rival: Option<&Change>,
        from: &KeyPath,
        to: &KeyPath,
    ) {
        let to = to.subject();
        let about =
            |kind, predicate: &str| Problem::about(kind, from.clone(), predicate).at(&moved.key);
        if let Some(rival) = rival {
            let predicate = format!("has moved to {to}, which is set too");
            let problem =
                about(ProblemKind::DuplicateKey, &predicate).with_help("keep one of them");
            self.report(problem.note_at(format!("{to} is set"), &rival.key));
        } else if !moved.layer.is_saved {
            self.context.warn(about(
                ProblemKind::Deprecated,
                &format!("has moved to {to}"),
            ));
        }
    }

    fn report_removed(&mut self, change: &Change, key: &KeyPath, reason: &str) {
        let about = |kind, predicate| Problem::about(kind, key.clone(), predicate).at(&change.key);
        // All that the section had may have been moved out of it.
        if is_empty_map(&change.value) {
            return;
        }
        if change.action == Action::Remove && change.is_here() {
            // The user lets the value go, which an earlier layer has reported.
            let is_other = |problem: &Problem| problem.path() != key;
            self.problems.retain(is_other);
            self.context.warnings.borrow_mut().retain(is_other);
        } else if change.layer.is_saved && self.context.purpose == Purpose::Resume {
            let predicate = format!(
                "was removed, so the run would go on without its value {}",
                change.value.cited()
            );
            let help = format!("to go on without it, give `'~{key}'`");
            self.report(
                about(ProblemKind::Ignored, predicate)
                    .note(reason)
                    .with_help(help),
            );
        } else if change.layer.is_saved {
            let predicate = format!(
                "was removed, so its value {} is dropped",
                change.value.cited()
            );
            self.context
                .warn(about(ProblemKind::Ignored, predicate).note(reason));
        } else {
            let problem = about(ProblemKind::UnknownKey, format!("was removed: {reason}"));
            self.unknown(
                problem
                    .with_help("take it out, or load a config that a program saved with `--saved`"),
            );
        }
    }
}

/// The same change as seen from the end of `path`, if it is there or below.
fn inside(path: &Path, change: &Change) -> Option<Change> {
    let Position::Inside { key, rest } = path.position(change)? else {
        return None;
    };
    Some(Change {
        path: rest,
        key,
        ..change.clone()
    })
}

/// Whether two changes set the same thing. If they are the whole struct's, only a shared key counts.
fn overlap(a: &Change, b: &Change, is_whole_struct: bool) -> bool {
    let (short, long) = if a.path.len() <= b.path.len() {
        (a, b)
    } else {
        (b, a)
    };
    let mut keys = long.path.iter().rev();
    if !short
        .path
        .iter()
        .rev()
        .all(|key| keys.next().is_some_and(|it| it.is(key.as_str())))
    {
        return false;
    }
    if long.path.is_empty() && is_whole_struct {
        return long
            .value
            .pairs()
            .iter()
            .any(|it| short.value.child(it.0.as_str()).is_some());
    }
    keys.try_fold(&short.value, |value, key| value.child(key.as_str()))
        .is_some()
}

fn is_empty_map(value: &Value) -> bool {
    value.is_map()
        && value
            .pairs()
            .iter()
            .all(|(key, _)| key.is(VERSION) || key.is(DELETE))
}

/// Whether `change` is what is left of a section that held `old`, and that is no field any more.
fn is_emptied_section(change: &Change, old: &Path) -> bool {
    matches!(old.position(change), Some(Position::Above(keys)) if keys > old.declared)
        && change.action == Action::Set
        && (change.value.is_null() || is_empty_map(&change.value))
}

/// Makes absolute each relative reference that leads out of a moved value, so that it keeps its
/// meaning. `value` is `depth` keys below `from`.
fn anchor_references(value: &mut Value, from: &KeyPath, depth: usize) {
    value.each_child(&mut |child| anchor_references(child, from, depth + 1));
    let (Node::Text(text) | Node::Plain(text)) = &mut value.node else {
        return;
    };
    let mut parts = text.split("${");
    let mut anchored = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_escaped = (anchored.len() - anchored.trim_end_matches('\\').len()) % 2 == 1;
        let key = part.trim_start_matches('.');
        let levels_up = (part.len() - key.len()).saturating_sub(depth);
        anchored += "${";
        match from
            .0
            .len()
            .checked_sub(levels_up)
            .filter(|_| levels_up > 0 && !is_escaped)
        {
            Some(0) => anchored += key,
            Some(kept) => anchored += &format!("{}.{key}", KeyPath(from.0[..kept].to_vec())),
            None => anchored += part,
        }
    }
    *text = anchored.into();
}
