//! Datasets chosen by a config.
//!
//! The registered datasets become the variants of one enum's schema, made on first use. So their
//! settings are merged, checked, saved and shown in help just as those of a derived enum are.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::LazyLock;

use hyperconf_core::error::{Error, Problem, ProblemKind, Result};
use hyperconf_core::origin::Origin;
use hyperconf_core::rules::Inspection;
use hyperconf_core::schema::{Enum, Field, Form, Layout, Record, Role, Schema, Variant};
use hyperconf_core::setting::{ExpandedPath, Input, Setting, select};
use hyperconf_core::value::{Key, Map, Value};

use super::Dataset;
use super::dataset::invalid;

const TAG: &str = "type";
const PATH: &str = "path";

/// A dataset that loads from a path and typed settings. [`register_dataset!`](crate::register_dataset)
/// lets a [`DatasetConfig`] choose it.
pub trait Load: Dataset + Sized + 'static {
    /// What a config's `type` calls it.
    const NAME: &'static str;

    /// A struct with `#[derive(Config)]`, whose keys stand beside `type` and `path`. It may be empty.
    type Settings: Setting;

    /// Reads the data.
    ///
    /// # Errors
    ///
    /// [`Error::custom`] makes an error of your own.
    fn load(path: &Path, settings: &Self::Settings) -> Result<Self>;
}

/// Lets configs choose a dataset that implements [`Load`](crate::data::Load), by its name.
///
/// It stands among a crate's items, and needs no call. A program that uses nothing else
/// of that crate must have `use that_crate as _;`, or the crate is not linked.
///
/// ```
/// use std::path::Path;
///
/// use hyperconf::data::{Dataset, DatasetConfig, Load};
/// use hyperconf::{Config, Error, Result};
///
/// struct Lines(Vec<String>);
///
/// impl Dataset for Lines {
///     type Item = String;
///
///     fn len(&self) -> usize {
///         self.0.len()
///     }
///
///     fn get(&self, index: usize) -> Result<String> {
///         self.0.get(index).cloned().ok_or_else(|| Error::custom("no such line"))
///     }
/// }
///
/// #[derive(Config)]
/// struct LinesSettings {
///     #[config(default)]
///     skip: usize,
/// }
///
/// impl Load for Lines {
///     const NAME: &str = "lines";
///     type Settings = LinesSettings;
///
///     fn load(path: &Path, settings: &LinesSettings) -> Result<Self> {
///         let text = std::fs::read_to_string(path).map_err(Error::custom)?;
///         Ok(Self(text.lines().skip(settings.skip).map(str::to_owned).collect()))
///     }
/// }
///
/// hyperconf::register_dataset!(Lines);
///
/// #[derive(Config)]
/// struct Train {
///     dataset: DatasetConfig<String>,
/// }
///
/// let train = Train::from_args(["dataset={type: lines, path: Cargo.toml}"])?;
/// assert_eq!(train.dataset.open()?.get(0)?, "[package]");
/// # Ok::<(), Error>(())
/// ```
#[macro_export]
macro_rules! register_dataset {
    ($dataset:ty) => {
        $crate::__private::inventory::submit! { $crate::__private::Registration::of::<$dataset>() }
    };
}

/// A registered dataset, with its types erased.
pub struct Registration {
    name: &'static str,
    settings: &'static Schema,
    /// The names of the dataset's type and its item's, and the latter's id.
    types: fn() -> (&'static str, &'static str, TypeId),
    /// Decodes and checks the settings, and encodes them again.
    check: fn(Input<'_>) -> Result<Value>,
    /// Gives a `Box<dyn Dataset<Item = _>>`.
    open: fn(&Path, &Value) -> Result<Box<dyn Any>>,
}

inventory::collect!(Registration);

impl Registration {
    #[doc(hidden)]
    pub const fn of<D: Load>() -> Self {
        assert!(
            matches!(
                D::Settings::SCHEMA,
                Schema::Record(Record {
                    form: Form::Named,
                    ..
                })
            ),
            "a dataset's `Settings` must be a struct with named fields and `#[derive(Config)]`"
        );
        Self {
            name: D::NAME,
            settings: D::Settings::SCHEMA,
            types: || {
                (
                    type_name::<D>(),
                    type_name::<D::Item>(),
                    TypeId::of::<D::Item>(),
                )
            },
            check: |input| {
                let mut settings: D::Settings = input.decode()?;
                let inspection = Inspection::of(input.value(), &input.trail, Vec::new());
                inspection.run(&mut settings, &input.trail);
                Error::check(inspection.into_problems()).map(|()| settings.encode())
            },
            open: |path, settings| {
                let dataset: Box<dyn Dataset<Item = D::Item>> =
                    Box::new(D::load(path, &settings.extract()?)?);
                Ok(Box::new(dataset))
            },
        }
    }

    /// The one dataset of this name, if its items are of the type `Item`.
    fn find<Item: 'static>(name: &str) -> Result<&'static Self, String> {
        let mut named = inventory::iter::<Self>().filter(|it| it.name == name);
        match (named.next(), named.next()) {
            (None, _) => Err(format!("`{name}` is not registered")),
            (Some(a), Some(b)) => Err(format!(
                "both `{}` and `{}` are registered as `{name}`",
                (a.types)().0,
                (b.types)().0
            )),
            (Some(only), None) => match (only.types)() {
                (_, _, id) if id == TypeId::of::<Item>() => Ok(only),
                (_, item, _) => Err(format!(
                    "`{name}` gives `{item}`, and the program needs `{}`",
                    type_name::<Item>()
                )),
            },
        }
    }

    fn variant(&self) -> Variant {
        let path = Field {
            doc: "Where the data is.",
            ..Field::new(PATH, ExpandedPath::SCHEMA)
        };
        let settings = Field {
            role: Role::Flatten,
            ..Field::new("settings", self.settings)
        };
        let doc = self.settings.section().map_or("", |section| section.doc);
        Variant {
            key: self.name,
            // FATE names a dataset by its module's file.
            aliases: vec![&*format!("{}.py", self.name).leak()].leak(),
            contents: Schema::Record(Record {
                name: self.name,
                doc,
                fields: vec![path, settings].leak(),
                ..Record::EMPTY
            }),
        }
    }
}

static CHOICES: LazyLock<Schema> = LazyLock::new(|| {
    let mut variants: Vec<_> = inventory::iter::<Registration>()
        .map(Registration::variant)
        .collect();
    variants.sort_by_key(|variant| variant.key);
    variants.dedup_by_key(|variant| variant.key);
    Schema::Enum(Enum {
        name: "DatasetConfig",
        doc: "",
        layout: Layout::Tagged,
        tag: TAG,
        variants: variants.leak(),
        default: None,
        rules: &[],
        has_finalize: false,
    })
});

/// A field that chooses any registered dataset whose items are `Item`: `{type: table, path: a.csv}`.
///
/// The dataset's own settings stand beside `type` and `path`. They are checked when the config
/// loads, and the data is read by [`open`](Self::open).
pub struct DatasetConfig<Item> {
    name: &'static str,
    path: ExpandedPath,
    settings: Value,
    item: PhantomData<fn() -> Item>,
}

impl<Item: 'static> DatasetConfig<Item> {
    /// Chooses a dataset in code, as for a field's default.
    pub fn new<D: Load<Item = Item>>(path: impl AsRef<Path>, settings: D::Settings) -> Self {
        Self {
            name: D::NAME,
            path: ExpandedPath::new(path),
            settings: settings.encode(),
            item: PhantomData,
        }
    }

    /// The name of the chosen dataset.
    pub fn name(&self) -> &str {
        self.name
    }

    /// Where the data is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Loads the dataset.
    ///
    /// # Errors
    ///
    /// Those of its [`Load::load`].
    pub fn open(&self) -> Result<Box<dyn Dataset<Item = Item>>> {
        let registration = Registration::find::<Item>(self.name).map_err(invalid)?;
        let opened = (registration.open)(&self.path, &self.settings).map_err(|error| {
            let noted = |problem: Problem| match problem.kind() {
                ProblemKind::Custom => problem.note(format!(
                    "in the `{}` dataset at `{}`",
                    self.name,
                    self.path.display()
                )),
                _ => problem,
            };
            Error::new(error.into_problems().into_iter().map(noted).collect())
        })?;
        opened
            .downcast()
            .map(|dataset| *dataset)
            .map_err(|_| invalid("the dataset has other items than it registered").into())
    }
}

#[diagnostic::do_not_recommend]
impl<Item: 'static> Setting for DatasetConfig<Item> {
    const SCHEMA: &'static Schema = &Schema::Boxed(|| &CHOICES);

    fn decode(input: Input<'_>) -> Result<Self> {
        let name = input.entry(TAG, &input.value()[TAG]);
        let registration = Registration::find::<Item>(name.text("a dataset's name")?)
            .map_err(|reason| name.refuse("cannot be used").note(reason))?;
        let settings = select(input.value(), |key| key != TAG && key != PATH);
        match (
            input.entry(PATH, &input.value()[PATH]).decode(),
            (registration.check)(input.with(&settings)),
        ) {
            (Ok(path), Ok(settings)) => Ok(Self {
                name: registration.name,
                path,
                settings,
                item: PhantomData,
            }),
            (path, settings) => Err(Error::new(
                path.err()
                    .into_iter()
                    .chain(settings.err())
                    .flat_map(Error::into_problems)
                    .collect(),
            )),
        }
    }

    fn encode(&self) -> Value {
        let own = [(TAG, self.name.into()), (PATH, self.path.encode())];
        let mut entries =
            Map::from_iter(own.map(|(key, value)| (Key::text(key, Origin::CODE), value)));
        entries.extend(self.settings.clone().into_entries());
        Value::map(entries, Origin::CODE)
    }

    fn stand_in() -> Option<Self> {
        Some(Self {
            name: "",
            path: ExpandedPath::stand_in()?,
            settings: Value::default(),
            item: PhantomData,
        })
    }
}

impl<Item> Clone for DatasetConfig<Item> {
    fn clone(&self) -> Self {
        Self {
            path: self.path.clone(),
            settings: self.settings.clone(),
            ..*self
        }
    }
}

impl<Item: 'static> PartialEq for DatasetConfig<Item> {
    fn eq(&self, other: &Self) -> bool {
        self.encode() == other.encode()
    }
}

impl<Item: 'static> fmt::Debug for DatasetConfig<Item> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.encode().fmt(f)
    }
}
