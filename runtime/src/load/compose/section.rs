//! The files of one section, which the merge asks for when it meets `model=@config.json` or a `_base_` there.

use std::path::Path;
use std::sync::Arc;

use hyperconf_core::{Error, ErrorExt, Result, Schema, Value};

use super::paths::folder_of;
use super::{Composer, Fragment};
use crate::hydra::{Choices, DefaultsLists, Place};

impl Composer<'_> {
    /// The fragments of the file at the `written` path, lowest first, for a section of this type.
    /// `is_first` says that the section has had no file yet.
    pub fn section(
        &mut self,
        written: &Value,
        schema: &'static Schema,
        is_first: bool,
    ) -> Result<Vec<Fragment>> {
        let named_by = written.origin.file();
        let above = self
            .section_chains
            .iter()
            .rfind(|(file, _)| Some(file.as_path()) == named_by);
        self.chain = above.map(|(_, chain)| chain.clone()).unwrap_or_default();
        self.chain.extend(named_by.map(Path::to_owned));
        (self.schema, self.depth, self.is_section) = (schema, self.chain.len(), true);
        // The arguments choose among the groups of the whole config only.
        self.lists = DefaultsLists::new(Arc::clone(&self.storage), Choices::default());
        if is_first {
            self.bases.clear();
            self.primaries.clear();
        }
        let known = self.files_read;

        let path = self.path_of(written, &written.origin)?;
        let file = self.read_included(&path, &written.origin)?;
        let place = Place {
            root: folder_of(&file.source).to_owned(),
            group: String::new(),
            package: Vec::new(),
        };
        let mut fragments = self.expand_included(file, &path, &place)?;
        fragments.retain(|fragment| fragment.number > known);
        self.primaries.push((path, Vec::new()));
        for file in fragments.iter().filter_map(|it| it.value.origin.file()) {
            self.section_chains
                .push((file.to_owned(), self.chain.clone()));
        }
        let problems = [
            std::mem::take(&mut self.reader.problems),
            self.lists.finish(),
        ]
        .concat();
        Error::check(self.context.errors_among(problems)).map(|()| fragments)
    }
}
