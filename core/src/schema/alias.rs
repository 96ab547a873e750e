//! From an alias to the key that it stands for, so that a suggestion names the field.

use super::Schema;

impl Schema {
    /// The key of the field that has this key or alias, in any variant.
    pub fn main_key(&'static self, spelling: &'static str) -> &'static str {
        let field = match self.as_enum() {
            Some(it) => it
                .variants
                .iter()
                .find_map(|it| it.section()?.field(spelling)),
            None => self.core().section().and_then(|it| it.field(spelling)),
        };
        field.map_or(spelling, |field| field.key)
    }
}
