//! Comparing a struct with the keys that it had.

use hyperconf_core::{Field, Key, Problem, ProblemExt, ProblemKind, Record, Role, Schema, suggest};

use super::Site;
use super::earlier::{Section, is_emptied};

impl Site<'_> {
    pub(super) fn section(&self, mut section: Section, record: &'static Record) -> Vec<Problem> {
        let site = Site {
            owner: Some(record),
            range: None,
            ..*self
        };
        let current = record.version().map(u64::from);
        if section.version > current {
            let version = section.version.unwrap_or(1);
            let help = format!(
                "give `{}` `#[config(version = {version})]` again",
                record.name
            );
            let predicate = format!("had version {version}, which is later than today's");
            return vec![
                self.problem(ProblemKind::Unsupported, &predicate)
                    .with_help(help),
            ];
        }
        // Only running `migrate` could tell what it does.
        let migrates = record
            .evolved_parts()
            .iter()
            .any(|it| it.1.migrate.is_some());
        if migrates && section.version.or(Some(1)) < current {
            return Vec::new();
        }
        let redirects = record.redirects();
        section.redirect(&redirects);
        let mut new = record.keyed_fields();
        new.retain(|field| {
            !field
                .spellings()
                .iter()
                .any(|it| section.fields.contains(it))
        });

        let mut problems = Vec::new();
        for (key, forms) in &section.fields {
            let site = Site {
                at: self.at.key(key.as_str()),
                origin: &key.origin,
                ..site
            };
            match record.field(key.as_str()) {
                Some(field) => problems.append(
                    &mut Site {
                        range: field.range,
                        ..site
                    }
                    .forms(forms, field.schema),
                ),
                None if is_emptied(forms) => {}
                None => problems.push(site.gone(key, record, &new)),
            }
        }
        problems.append(&mut match (&section.extra, record.extra_values()) {
            (Some(forms), Some(schema)) => Site {
                at: self.at.key("*"),
                ..site
            }
            .forms(forms, schema),
            (Some(_), None) => site.needs_migration("keeps no unknown keys any more"),
            (None, _) => Vec::new(),
        });
        problems.extend(
            new.iter()
                .filter_map(|field| self.unexplained(field, record)),
        );
        problems
    }

    fn gone(&self, key: &Key, record: &Record, new: &[&'static Field]) -> Problem {
        let (key, names) = (key.as_str(), Vec::from_iter(new.iter().map(|it| it.name)));
        let target = match names[..] {
            [only] => only,
            _ => suggest::nearest(key, &names).unwrap_or("new_field"),
        };
        let help = format!(
            r#"give `{}` `#[config(moved({key:?} => {target}))]` or `#[config(removed({key:?}, "why"))]`"#,
            record.name
        );
        self.problem(
            ProblemKind::UnknownKey,
            "is gone, so earlier runs would not load",
        )
        .with_help(help)
    }

    /// The problem with a new field, unless it says what it was in earlier runs.
    fn unexplained(&self, field: &Field, record: &Record) -> Option<Problem> {
        let (predicate, attribute) = match (field.role, field.schema) {
            _ if field.added_value().is_some() => return None,
            (Role::Computed, _) if field.volatile => return None,
            (Role::Computed, _) => (
                "is new, so the fingerprints of earlier runs would change",
                "volatile",
            ),
            (_, Schema::Optional(_)) => (
                "is new, so the fingerprints of earlier runs would change",
                "added = None",
            ),
            _ => (
                "is new, and nothing says what it was in earlier runs",
                "added = ...",
            ),
        };
        let help = format!(
            "give the field `{}` of `{}` `#[config({attribute})]`",
            field.name, record.name
        );
        let site = Site {
            at: self.at.key(field.key),
            ..*self
        };
        Some(
            site.problem(ProblemKind::Missing, predicate)
                .with_help(help),
        )
    }
}
