//! All that help and completions list.

use hyperconf_core::{Schema, Value};

use super::flags::{FLAGS, Flags, VERSION};
use super::version;
use super::words::Flag;
use crate::cli_builder::Program;
use crate::export::{self, Section};

pub(super) struct Overview<'a> {
    pub program: &'a Program,
    pub doc: &'static str,
    pub sections: Vec<Section>,
    /// Each config group, with its options.
    pub groups: Vec<(String, Vec<String>)>,
    /// The flags, under their headings.
    pub flags: Vec<(&'static str, Vec<&'static Flag>)>,
}

impl<'a> Overview<'a> {
    pub fn new(
        program: &'a Program,
        given: &Flags,
        schema: &'static Schema,
        defaults: &Value,
    ) -> Self {
        let mut groups = Vec::new();
        for file in given.files(program) {
            groups.append(&mut crate::hydra::groups(schema, file));
        }
        let mut options = Vec::from_iter(FLAGS.iter().map(|(_, flag)| flag));
        let is_key = defaults.child(version::KEY).is_some();
        if !is_key && version::text(program, given, schema).is_some() {
            options.push(&VERSION);
        }
        Self {
            program,
            doc: schema.doc(),
            sections: export::outline(schema, defaults),
            groups,
            flags: vec![
                ("Options:", options),
                #[cfg(feature = "sweep")]
                ("Sweeps:", super::sweep_flags::listed()),
            ],
        }
    }
}
