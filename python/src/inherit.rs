//! mmengine's rules for laying a file's variables over those of its bases.

use hyperconf_core::ProblemExt;

use super::budget::{Outcome, raise};
use super::heap::{Data, Entry, Hashed, Heap, Object};

pub(super) const DELETE: &str = "_delete_";
const SCOPE: &str = "_scope_";

impl Heap {
    /// The value once its file has run: shared parts are copied, and `{{_base_.path}}` is looked up in `base`.
    pub fn finalized(
        &mut self,
        mut object: Object,
        base: Option<usize>,
        depth: usize,
    ) -> Outcome<Object> {
        self.here = object.site;
        match &object.data {
            Data::Inherited(path) => {
                let base = base.ok_or_else(|| {
                    raise("`{{_base_...}}` has no value here")
                        .with_help(format!("write `_base_.{path}`, with no braces"))
                })?;
                let mut found = self.object(Data::Dict(base));
                for key in path.split('.') {
                    let (Data::Dict(dict), key) = (&found.data, self.text(key)?) else {
                        return Err(found.data.is_not("a dict"));
                    };
                    found = self
                        .lookup(*dict, &key)?
                        .ok_or_else(|| self.no_key(*dict, &key))?;
                }
                return self.finalized(found, None, depth);
            }
            &Data::Dict(dict) if !self.dicts[dict].is_finalized => {
                let depth = self.budget.deeper(depth)?;
                self.dicts[dict].is_finalized = true;
                self.budget.step(self.dicts[dict].entries.len())?;
                for index in 0..self.dicts[dict].entries.len() {
                    let inner = self.dicts[dict].entries[index].value.clone();
                    self.dicts[dict].entries[index].value = self.finalized(inner, base, depth)?;
                }
                self.mark_as_config(&object.data);
            }
            Data::List(_) | Data::Tuple(_) | Data::Dict(_) | Data::Set(_) => {
                let depth = self.budget.deeper(depth)?;
                object.data = self.rebuilt(&object.data, |heap, inner| {
                    heap.finalized(inner, base, depth)
                })?;
                self.mark_as_config(&object.data);
            }
            _ => {}
        }
        Ok(object)
    }

    /// Merges one finalized dict into another. As in mmengine, `_delete_` stays in a dict that had nothing to replace.
    pub fn merge(&mut self, base: usize, child: usize) -> Outcome<()> {
        for (hashed, Entry { key, value }) in std::mem::take(&mut self.dicts[child].entries) {
            self.here = value.site;
            let old = self.dicts[base]
                .entries
                .get(&hashed)
                .map(|entry| entry.value.data.clone());
            if let (Some(old), &Data::Dict(new)) = (old, &value.data) {
                let flag = self.remove(new, &DELETE.into())?;
                self.dicts[new].replaces |=
                    flag.map_or(Ok(false), |flag| self.truth(&flag.data))?;
                if let (Data::Dict(old), false) = (old, self.dicts[new].replaces) {
                    self.merge(old, new)?;
                    continue;
                }
            }
            // The key is replaced too, so that its origin is the later file.
            self.dicts[base]
                .entries
                .insert(hashed, Entry { key, value });
        }
        Ok(())
    }

    /// Marks the outermost dicts that have a `type` with the package that they came from.
    pub fn set_scope(&mut self, data: &Data, package: &str) -> Outcome<()> {
        let inside = match *data {
            Data::Dict(dict)
                if self.dicts[dict]
                    .entries
                    .contains_key(&Hashed::Text("type".into())) =>
            {
                if self
                    .lookup(dict, &SCOPE.into())?
                    .is_none_or(|it| matches!(it.data, Data::None))
                {
                    let name = self.text(package)?;
                    self.insert(dict, self.object(SCOPE.into()), self.object(name))?;
                }
                return Ok(());
            }
            Data::Dict(dict) => self
                .entries(dict)?
                .into_iter()
                .map(|entry| entry.value)
                .collect(),
            Data::List(id) | Data::Tuple(id) => self.lists[id].clone(),
            _ => return Ok(()),
        };
        inside
            .iter()
            .try_for_each(|inner| self.set_scope(&inner.data, package))
    }
}
