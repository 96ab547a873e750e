//! Comparing an enum with the forms that it had.

use hyperconf_core::{Enum, Problem, ProblemExt, ProblemKind, Schema, Variant};

use super::Site;
use super::earlier::{Form, Forms, Section};

impl Site<'_> {
    pub(super) fn untagged(
        &self,
        form: &Form,
        forms: &Forms,
        schema: &'static Schema,
        enumeration: &'static Enum,
    ) -> Vec<Problem> {
        let takes =
            |it: &'static Variant| !it.is_unit() && self.form(form, forms, &it.contents).is_empty();
        match form {
            _ if enumeration.variants.iter().any(takes) => Vec::new(),
            Form::Null
                if enumeration.variants.iter().any(|variant| {
                    variant.is_unit() && !enumeration.is_chosen_by_name(variant)
                }) =>
            {
                Vec::new()
            }
            Form::Names(names) => self.names(names, forms, enumeration),
            _ => self.narrowed(schema),
        }
    }

    pub(super) fn names(
        &self,
        names: &[String],
        forms: &Forms,
        enumeration: &'static Enum,
    ) -> Vec<Problem> {
        let had_fields = forms.iter().any(|it| matches!(it, Form::Section(_)));
        let mut problems = Vec::new();
        for name in names {
            match enumeration.find(name) {
                Some(_) if had_fields => {}
                Some(index) => problems
                    .append(&mut self.contents(Section::default(), &enumeration.variants[index])),
                None => {
                    let help = format!(
                        "if it was renamed, give the new variant of `{}` `#[config(alias = {name:?})]`",
                        enumeration.name
                    );
                    let predicate = format!("has no variant `{name}` any more");
                    problems.push(
                        self.problem(ProblemKind::InvalidValue, &predicate)
                            .with_help(help),
                    );
                }
            }
        }
        problems
    }

    /// Checks a section that has a tag, for each variant that the tag could name.
    pub(super) fn tagged(&self, section: &Section, enumeration: &'static Enum) -> Vec<Problem> {
        let mut section = section.clone();
        let tag = match enumeration.is_named_by_key() {
            true => vec![Form::Names(
                section
                    .fields
                    .keys()
                    .into_iter()
                    .map(str::to_owned)
                    .collect(),
            )],
            false => section.fields.remove(enumeration.tag).unwrap_or_default(),
        };
        let [Form::Names(names)] = &tag[..] else {
            return self.needs_migration(&format!(
                "had no key `{}` to name its variant",
                enumeration.tag
            ));
        };
        let mut problems = Vec::new();
        for variant in names
            .iter()
            .filter_map(|it| enumeration.find(it))
            .map(|it| &enumeration.variants[it])
        {
            let Some(key) = enumeration.contents_key(variant) else {
                // A type that follows serde may have a map or an enum beside its tag, which is not checked.
                if variant.section().is_some() {
                    problems.append(&mut self.contents(section.clone(), variant));
                }
                continue;
            };
            let is_nested = |other: &str| {
                [key, Enum::VALUE].contains(&other) || names.iter().any(|name| name == other)
            };
            if !section.fields.keys().into_iter().all(is_nested) {
                return self.needs_migration(&format!("has its variant's keys under `{key}` now"));
            }
            let site = Site {
                at: self.at.key(key),
                ..*self
            };
            let mut spellings = [key].into_iter().chain(variant.aliases.iter().copied());
            problems.append(&mut match spellings.find_map(|it| section.fields.get(it)) {
                Some(forms) => site.forms(forms, &variant.contents),
                None => site.contents(Section::default(), variant),
            });
        }
        problems
    }

    fn contents(&self, section: Section, variant: &'static Variant) -> Vec<Problem> {
        match variant.section() {
            Some(record) => self.section(section, record),
            None => self.needs_migration(&format!(
                "holds another kind of value in the variant `{}`",
                variant.key
            )),
        }
    }
}
