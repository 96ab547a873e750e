//! The call macros. They only pass `$crate` on, so that they work in a
//! program that has renamed this crate.

/// Makes a config from positional values and `field = value`, checked by the compiler.
///
/// A misspelt, repeated or missing field, a wrong type, and literals that break a
/// rule do not compile. The type must be concrete: not `Self` or a type parameter.
///
/// # Errors
///
/// The rules run again on the finished config, and it is an [`Error`](crate::Error) if a
/// value that the compiler could not know breaks one.
///
/// ```
/// use hyperconf::{Config, from_args};
///
/// #[derive(Config)]
/// struct Train {
///     name: String,
///     #[config(default = 3e-4, range = 0.0..=1.0)]
///     lr: f64,
///     model: Model,
/// }
///
/// #[derive(Config)]
/// struct Model {
///     #[config(default = 18)]
///     depth: u32,
/// }
///
/// let train = from_args!(Train, "run1", 0.1, model.depth = 50)?;
/// assert_eq!((&*train.name, train.lr, train.model.depth), ("run1", 0.1, 50));
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[macro_export]
macro_rules! from_args {
    ($($arguments:tt)*) => {
        $crate::__private::from_args!($crate, $($arguments)*)
    };
}

/// Makes a changed, checked copy of a config, as [`Config::replace`](crate::Config::replace) does.
///
/// A misspelt or repeated field and a wrong type do not compile.
///
/// # Errors
///
/// It is an [`Error`](crate::Error) if the copy breaks a range or a rule. The original is unchanged.
///
/// ```
/// use hyperconf::{Config, replace};
///
/// #[derive(Config, Clone)]
/// struct Train {
///     #[config(default = "baseline")]
///     name: String,
///     #[config(default = 3e-4, range = 0.0..=1.0)]
///     lr: f64,
/// }
///
/// let train = Train::default();
/// assert_eq!(replace!(train, name = "warm", lr = 0.1)?.name, "warm");
/// assert!(replace!(train, lr = 2.0).is_err());
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[macro_export]
macro_rules! replace {
    ($($arguments:tt)*) => {
        $crate::__private::replace_fields!($crate, $($arguments)*)
    };
}

/// Puts a folder into the binary, as [`Files`](crate::Files) for [`Loader::scheme`](crate::Loader::scheme).
///
/// The path is relative to the package's `Cargo.toml`. Files and folders whose names start with `.`
/// are left out. Editing a file rebuilds the program. Cargo notices a new file only if a build script
/// watches the folder, as [`build::check`](crate::build::check) does.
///
/// ```
/// # use hyperconf::{Config, Value};
/// # macro_rules! embedded { ($folder:literal) => { std::path::PathBuf::from($folder) } }
/// let loader = Value::loader().scheme("app", embedded!("configs"));
/// let cli = Value::cli().loader(loader).file("app://train.yaml");
/// ```
#[macro_export]
macro_rules! embedded {
    ($folder:literal $(,)?) => {
        $crate::__private::Embedded($crate::__private::embedded!($folder))
    };
}
