//! The types that wrote some runs, in the order of their age.

use hyperconf_core::schema::VERSION;
use hyperconf_core::{Value, ValueExt};

use crate::run::settings::Settings;
use crate::run::store::evolution;

/// For each type, the earliest config that it has written. The oldest type is first.
pub(super) struct Types<'a>(Vec<&'a Settings>);

fn is_same_type(a: &Settings, b: &Settings) -> bool {
    a.author == b.author && a.description == b.description
}

impl<'a> Types<'a> {
    pub fn of(all: impl Iterator<Item = &'a Settings>) -> Self {
        let mut firsts = Vec::<&Settings>::new();
        for settings in all.filter(|settings| !settings.description.is_null()) {
            match firsts
                .iter_mut()
                .rfind(|first| is_same_type(first, settings))
            {
                Some(first) if settings.time < first.time => *first = settings,
                Some(_) => {}
                None => firsts.push(settings),
            }
        }
        // An old build may have run last. Its type is still not the newest, if it ran earlier too or has no history.
        firsts.sort_by_key(|first| {
            let entries = first.description.items();
            (
                entries.iter().any(|entry| entry["volatile"].is_null()),
                &first.time,
                entries.len(),
            )
        });
        Self(firsts)
    }

    /// The description of the type that wrote `settings`, and those of the types that it became.
    pub fn since(&self, settings: &'a Settings) -> Vec<&'a Value> {
        let own = self
            .0
            .iter()
            .position(|first| is_same_type(first, settings));
        let later = self.0[own.map_or(0, |own| own + 1)..].iter();
        let descendants = later.filter(|later| descends_from(later, settings));
        [settings]
            .iter()
            .chain(descendants)
            .map(|settings| &settings.description)
            .collect()
    }
}

/// A program of another name counts if the older config then fits its keys, since it may have been renamed.
fn descends_from(later: &Settings, earlier: &Settings) -> bool {
    let authors = later.author.as_ref().zip(earlier.author.as_ref());
    authors.is_none_or(|(a, b)| a.is(b)) || {
        let mut config = earlier.config.clone();
        evolution::upgrade(&later.description, &mut config);
        let is_removed = |key: &str| {
            later
                .description
                .items()
                .iter()
                .any(|entry| entry["removed"] == key)
        };
        let mut keys = config.pairs().iter().map(|(key, _)| key.as_str());
        keys.all(|key| key == VERSION || later.config.child(key).is_some() || is_removed(key))
    }
}
