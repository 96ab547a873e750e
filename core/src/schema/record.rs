//! Structs, and the contents of an enum's variants.

use super::Schema;
use super::literal::{Assignment, Range, Term};
use crate::{KeyPath, Node, Result, Value, ValueExt};

pub struct Record {
    /// The Rust name.
    pub name: &'static str,
    pub doc: &'static str,
    pub form: Form,
    pub fields: &'static [Field],
    pub rules: &'static [Rule],
    pub has_finalize: bool,
    /// Whether a file may have keys that no field has.
    pub ignores_unknown: bool,
    /// The keys that serde writes and does not read, which a file may have.
    pub unread: &'static [&'static str],
    /// Whether it is a `Deferred`, which a load can do without.
    pub is_deferred: bool,
    pub evolution: Option<&'static Evolution>,
    pub convention: Convention,
}

/// Whose rules a derived type follows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    Hyperconf,
    /// As `Hyperconf`, but any `Default` is the user's own.
    NoDefault,
    Serde,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A map of the fields. A unit struct is this, with none.
    Named,
    /// Just its one field.
    Newtype,
    /// A list of the fields.
    Tuple,
}

pub struct Field {
    /// The Rust name, or the position in a tuple.
    pub name: &'static str,
    pub key: &'static str,
    pub aliases: &'static [&'static str],
    pub doc: &'static str,
    pub schema: &'static Schema,
    pub role: Role,
    /// The expression of a computed field.
    pub formula: Option<&'static Rule>,
    pub default: Fallback,
    /// What the compiler can know of `default`.
    pub known_default: &'static [Assignment],
    /// What it holds in a saved config from before it existed.
    pub added: Option<fn() -> Value>,
    pub range: Option<&'static Range>,
    pub deprecated: Option<&'static str>,
    pub env: Option<&'static str>,
    pub volatile: bool,
    /// Whether a run records the contents of the paths in it.
    pub input: bool,
    /// Whether it cannot change when a run resumes.
    pub frozen: bool,
    /// Whether its text has no references, escapes or quotes.
    pub verbatim: bool,
    pub positional: bool,
    pub short: Option<char>,
    /// Whether a section or a map in a file takes the place of its default, and is not merged with it.
    pub follows_serde: bool,
    /// Whether a function of the user's reads it, so that its type does not tell how it is written.
    pub has_own_reader: bool,
    /// Whether saving may leave it out, because its default cannot be written.
    pub may_be_left_out: bool,
    /// Finds what is inside a serde type.
    pub serde: Option<fn() -> SerdeShape>,
}

/// What can be seen of a serde type, which has no schema.
#[derive(Default)]
pub struct SerdeShape {
    /// The key of each field that holds a secret. An empty key is the type itself.
    pub secrets: Vec<&'static str>,
    /// Whether it has a part that cannot be seen into, such as a tuple or an enum with a `tag`.
    pub may_hide_secrets: bool,
    /// If it is a struct: the path to each of its values, and the value's type.
    pub keys: Vec<(Vec<&'static str>, &'static Schema)>,
    /// Gives the type a tree on trial.
    pub try_reading: Option<fn(&Value) -> Verdict>,
    /// Finds the parts of a tree that it reads as enums, outermost first.
    pub enums_in: Option<fn(&Value) -> Vec<KeyPath>>,
}

/// What a serde type says of a tree.
#[derive(Clone, Default, PartialEq)]
pub enum Verdict {
    /// With what tells the result from others, if the type has `Serialize` or `Debug`.
    Accepted(Option<Value>),
    /// Serde's words for what it expected.
    Expected(String),
    Missing(String),
    /// A field is there under two of its names.
    Repeated,
    UnknownVariant,
    #[default]
    Refused,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Ordinary,
    Computed,
    /// Its fields are written as if they were its parent's.
    Flatten,
    /// It takes the keys that no field has.
    Extra,
}

/// What a field holds when no layer sets it.
#[derive(Clone, Copy)]
pub enum Fallback {
    /// The default of its type: `None`, a nested config's defaults, or nothing.
    Inherited,
    /// The type's `Default`.
    Standard(fn() -> Value),
    Value(fn() -> Value),
    /// A nested config's defaults, with some of them changed.
    Changes(fn() -> Vec<FieldChange>),
}

/// A value for a nested field, found by its Rust names.
pub type FieldChange = (&'static [&'static str], Value);

/// A `restrict` rule. The code that checks it at run time is in the derived impl.
pub struct Rule {
    pub text: &'static str,
    pub why: Option<&'static str>,
    /// The Rust names of each field that it reads.
    pub operands: &'static [&'static [&'static str]],
    pub term: Term,
}

/// A struct has one if it, or one of its fields, has an attribute for a change.
pub struct Evolution {
    pub old_keys: &'static [OldKey],
    pub version: Option<u32>,
    pub migrate: Option<Migrate>,
}

/// Takes a section from a version to the next one.
pub type Migrate = fn(u32, &mut Value) -> Result<()>;

pub struct OldKey {
    pub keys: &'static [&'static str],
    pub fate: Fate,
}

pub enum Fate {
    /// To the field with these Rust names.
    Moved(&'static [&'static str]),
    /// For this reason.
    Removed(&'static str),
}

impl Field {
    /// A field with no attributes, for the derive to build on.
    pub const fn new(name: &'static str, schema: &'static Schema) -> Self {
        Self {
            name,
            key: name,
            aliases: &[],
            doc: "",
            schema,
            role: Role::Ordinary,
            formula: None,
            default: Fallback::Inherited,
            known_default: &[],
            added: None,
            range: None,
            deprecated: None,
            env: None,
            volatile: false,
            input: false,
            frozen: false,
            verbatim: false,
            positional: false,
            short: None,
            follows_serde: false,
            has_own_reader: false,
            may_be_left_out: false,
            serde: None,
        }
    }

    /// Its key, then its aliases.
    pub fn spellings(&self) -> Vec<&'static str> {
        [&[self.key], self.aliases].concat()
    }

    #[inline]
    pub fn is_called(&self, key: &str) -> bool {
        self.key == key || self.aliases.contains(&key)
    }

    /// The function that makes its default, unless the type's own defaults apply.
    ///
    /// A derived type's `Default` is not used: it has been through `finalize`, and layers must
    /// be merged over the values from before that.
    pub(crate) fn own_default(&self) -> Option<fn() -> Value> {
        let is_derived = || match self.schema.bare() {
            _ if self.schema.convention() != Convention::Hyperconf => false,
            Schema::Enum(enumeration) => enumeration.default.is_some(),
            bare => matches!(bare, Schema::Record(_)),
        };
        match self.default {
            Fallback::Standard(make) if !is_derived() => Some(make),
            Fallback::Value(make) => Some(make),
            _ => None,
        }
    }

    /// Its own default, or else null.
    pub(crate) fn default_or_null(&self) -> Value {
        self.own_default()
            .map_or(Value::from_code(Node::Null), |make| make())
    }

    /// What is inside its serde type. It is empty for any other type.
    pub fn serde_shape(&self) -> SerdeShape {
        self.serde.map_or_else(SerdeShape::default, |probe| probe())
    }

    /// The keys under which a serde type has secrets. Its own is among them if all of it is one.
    pub fn serde_secret_keys(&self) -> Vec<&'static str> {
        let mut keys = self.serde_shape().secrets;
        if keys.contains(&"") {
            keys = self.spellings();
        }
        keys
    }

    /// The section that a `flatten` field spreads into its parent.
    #[inline]
    pub fn flattened(&self) -> Option<&'static Record> {
        (self.role == Role::Flatten).then(|| self.schema.section())?
    }

    #[inline]
    pub fn has_key(&self) -> bool {
        matches!(self.role, Role::Ordinary | Role::Computed)
    }
}

impl Record {
    pub const EMPTY: Self = Self {
        name: "",
        doc: "",
        form: Form::Named,
        fields: &[],
        rules: &[],
        has_finalize: false,
        ignores_unknown: false,
        unread: &[],
        is_deferred: false,
        evolution: None,
        convention: Convention::Hyperconf,
    };

    /// A newtype's one field.
    pub fn wrapped(&self) -> Option<&'static Field> {
        self.fields.first().filter(|_| self.form == Form::Newtype)
    }

    /// The named fields that this is or wraps.
    pub fn section(&'static self) -> Option<&'static Self> {
        match self.form {
            Form::Named => Some(self),
            Form::Newtype => self.wrapped()?.schema.section(),
            Form::Tuple => None,
        }
    }

    /// The fields that have a key, in order, with flattened sections opened.
    pub fn keyed_fields(&self) -> Vec<&'static Field> {
        let mut fields = Vec::with_capacity(self.fields.len());
        for field in self.fields {
            match field.flattened() {
                Some(section) => fields.append(&mut section.keyed_fields()),
                None if field.has_key() => fields.push(field),
                None => {}
            }
        }
        fields
    }

    /// The field that has `key` as its key or an alias.
    pub fn field(&self, key: &str) -> Option<&'static Field> {
        let mut fields = self.fields.iter();
        fields.find_map(|field| match field.flattened() {
            Some(section) => section.field(key),
            None => (field.has_key() && field.is_called(key)).then_some(field),
        })
    }

    /// Each key and alias, with the schema under it.
    pub(super) fn children(&self) -> Vec<(&'static str, &'static Schema)> {
        let mut children = Vec::new();
        for field in self.keyed_fields() {
            for key in field.spellings() {
                children.push((key, field.schema));
            }
        }
        children.extend(self.rest().iter().flat_map(|rest| rest.schema.children()));
        children
    }

    /// The schema of the value under `key`, which is a field's or an extra one.
    pub fn schema_under(&self, key: &str) -> Option<&'static Schema> {
        let declared = self.field(key).map(|field| field.schema);
        declared.or_else(|| self.extra_values())
    }

    /// The field that keeps unknown keys, its own or a flattened section's.
    pub fn extra(&self) -> Option<&'static Field> {
        self.fields.iter().find_map(|field| match field.role {
            Role::Extra => Some(field),
            _ => field.flattened()?.extra(),
        })
    }

    /// The schema of each value that `extra` keeps.
    pub fn extra_values(&self) -> Option<&'static Schema> {
        Some(match self.extra()?.schema.bare() {
            Schema::Map { value, .. } => value(),
            untyped @ Schema::Any => untyped,
            _ => &Schema::Opaque,
        })
    }

    /// The field under serde's `flatten` that reads the other keys as one value, such as an enum.
    pub fn rest(&self) -> Option<&'static Field> {
        let is_map =
            |field: &Field| matches!(field.schema.bare(), Schema::Map { .. } | Schema::Any);
        self.extra()
            .filter(|field| field.follows_serde && !is_map(field))
    }

    /// See [`Schema::locate`].
    pub(crate) fn locate(
        &self,
        names: &[&'static str],
        keys: &mut Vec<&'static str>,
    ) -> Option<&'static Field> {
        let (name, rest) = names.split_first()?;
        let field = self.fields.iter().find(|field| field.name == *name)?;
        if field.has_key() && self.form != Form::Newtype {
            keys.push(field.key);
        }
        field.schema.locate(rest, keys).or(Some(field))
    }
}
