//! Configs in a scope where the prelude's names mean other things, and the crate has another name.

use settings::Config;

macro_rules! shadow {
    ($($name:ident)*) => {$(
        /// Not what the prelude has under this name.
        pub struct $name;
    )*};
}
shadow!(Result Option Some None Ok Err String Vec Box Default From Into Value Setting Bound);

/// Not the standard library.
pub mod std {}
/// Not the core library.
pub mod core {}

/// A public type with a private field of a private type.
#[derive(Config, Clone)]
#[config(crate = settings, restrict(r#type * 2 <= 100 && (lr != 0.5 || -lr < 0.0), "why"))]
#[config(restrict(dims[0] > 0), restrict(matches!(kind, Kind::Plain)))]
#[config(restrict((1..dims.len()).all(|i| dims[i - 1] <= dims[i])))]
#[config(validate = Self::validate_name, finalize = |it| it.dims.sort_unstable())]
pub struct Train {
    /// A raw identifier.
    #[config(default = 2, range = 1..)]
    pub r#type: u32,
    #[config(default = 0.1, range = 0.0..=1.0, alias = "rate", env = "HOSTILE_LR")]
    lr: f32,
    #[config(default = "run", deprecated = "no more names")]
    name: ::std::string::String,
    #[config(default = [1, 2])]
    dims: ::std::vec::Vec<u8>,
    #[config(computed = r#type + 1)]
    next: u32,
    #[config(default(walk: 2))]
    private: Private,
    kind: Kind<u8>,
    #[config(extra)]
    rest: settings::Value,
    #[cfg(any())]
    absent: NoSuchType,
    #[cfg(not(any()))]
    #[cfg_attr(not(any()), config(default = true))]
    present: bool,
}

impl Train {
    fn validate_name(&self) -> ::std::result::Result<(), &'static str> {
        (!self.name.is_empty()).then_some(()).ok_or("no name")
    }
}

/// Fields named as generated code might name its own variables.
#[derive(Config, Clone)]
#[config(crate = settings, restrict(walk + guard > input + value))]
struct Private {
    #[config(default = 1)]
    walk: u8,
    #[config(default = 1)]
    guard: u8,
    #[config(default)]
    input: u8,
    #[config(default)]
    value: u8,
}

#[derive(Config, Clone)]
#[config(crate = settings, oneof)]
enum Kind<T> {
    #[config(default)]
    Plain,
    Wrapped(T),
    #[config(restrict(count > 0))]
    Counted {
        count: u8,
        #[config(computed = count - 1)]
        gaps: u8,
    },
}

macro_rules! declare {
    ($name:ident, $field:ident: $ty:ty = $default:expr, $range:expr, $rule:expr) => {
        /// Declared by a macro, with a rule from inside it and one from outside.
        #[derive(Config)]
        #[config(crate = settings, restrict($field < limit), restrict($rule))]
        pub struct $name {
            #[config(default = $default, range = $range)]
            $field: $ty,
            #[config(default = 100)]
            limit: $ty,
        }
    };
}
declare!(Declared, size: u32 = 1 + 2, 1..=8, size * 2 != 8);

/// Uses both macros, and a type that is declared inside a function.
///
/// # Errors
///
/// If `steps` is zero.
pub fn local(steps: u32) -> settings::Result<u32> {
    #[derive(Config, Clone)]
    #[config(crate = settings)]
    struct Local {
        name: ::std::string::String,
        #[config(default = 1, range = 1..)]
        steps: u32,
    }
    let local = settings::from_args!(Local, "a", steps = 2)?;
    settings::replace!(local, name = "b", steps = steps).map(|local| local.steps)
}

#[test]
fn the_configs_work() {
    assert_eq!(Train::from_args(["type=3"]).unwrap().next, 4);
    assert!(Train::default().present);
    assert!(Declared::from_args(["size=5"]).is_ok() && Declared::from_args(["size=4"]).is_err());
    assert!(local(3).is_ok() && local(0).is_err());
}
