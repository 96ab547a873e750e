//! The values that must not be written into code: passwords, and what this machine or this moment has given.

use hyperconf::{Loader, Origin, Value};
use hyperconf_core::origin::credential::is_credential;
use hyperconf_core::{OriginExt, Trail, ValueExt};

/// Where such values were written.
#[derive(Default)]
pub struct Private(Vec<Origin>);

impl Private {
    /// Adds those of the `config` that `loader` gave. They are the ones that it cannot give with no variable, folder or time.
    /// A pipe has no `loader`, since it cannot be read again.
    pub fn add(&mut self, config: &Value, loader: Option<Loader<Value>>) {
        let blind = loader.and_then(|loader| {
            let refuse = |_: &[Value]| Err::<Value, _>("it is private");
            loader
                .environment([("", ""); 0])
                .resolver("hydra", refuse)
                .resolver("now", refuse)
                .load()
                .ok()
        });
        let folder = std::env::current_dir()
            .ok()
            .filter(|folder| folder.parent().is_some());
        let folder = folder.as_deref().and_then(|folder| folder.to_str());
        config.walk(&Trail::ROOT, &mut |part, at| {
            let Some(text) = (!part.is_map() && part.as_list().is_none()).then(|| {
                part.as_str()
                    .map_or_else(|| part.to_string(), str::to_owned)
            }) else {
                return;
            };
            let keys = at.path().keys();
            let is_computed = !part.origin.text().contains(&text);
            let differs = match &blind {
                Some(blind) => blind.follow(&keys).ok() != Some(part),
                None => {
                    ["${", "{{$", "getenv", "environ"]
                        .iter()
                        .any(|word| part.origin.text().contains(word))
                        || (is_computed && part.as_str().is_some())
                }
            };
            let is_password = part.as_str().is_some()
                && keys
                    .last()
                    .is_some_and(|key| is_credential(&key.replace('-', "_"), &text));
            if differs
                || is_password
                || (is_computed && folder.is_some_and(|folder| text.contains(folder)))
            {
                self.0.push(part.origin.clone());
            }
        });
    }

    pub fn is_in(&self, value: &Value) -> bool {
        value.any(&|part| {
            self.0
                .iter()
                .any(|origin| origin.is_same_place(&part.origin))
        })
    }
}
