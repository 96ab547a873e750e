//! Datasets chosen by a config.
//!
//! The registered datasets become the variants of one enum's schema, made on first use. So their
//! settings are merged, checked, saved and shown in help just as those of a derived enum are.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::{LazyLock, PoisonError};

use hyperconf_core::merge::Shared;
use hyperconf_core::rules::Inspection;
use hyperconf_core::schema::{Convention, EnumLayout, Form};
use hyperconf_core::setting::{ExpandedPath, select};
use hyperconf_core::{
    Enum, Error, ErrorExt, Field, Input, InputExt, Key, Map, Origin, OriginExt, Problem,
    ProblemExt, ProblemKind, Record, Result, Role, Schema, Setting, Value, ValueExt, Variant,
};

use super::arrangement::{Arrangement, Names};
use super::dataset::Dataset;

const TAG: &str = "type";
const PATH: &str = "path";

/// A dataset that loads from a path and typed settings. [`register_dataset!`](crate::register_dataset)
/// lets a [`DatasetConfig`] choose it.
pub trait Load: Dataset + Sized + 'static {
    /// What a config's `type` calls it.
    const NAME: &'static str;

    /// A struct with `#[derive(Config)]`, whose keys are written beside `type` and `path`. It may be empty.
    type Settings: Setting;

    /// Reads the data.
    ///
    /// # Errors
    ///
    /// [`Error::custom`] makes an error of your own.
    fn load(path: &Path, settings: &Self::Settings) -> Result<Self>;

    /// Takes the classes and the order of columns of another dataset, for [`DatasetConfig::open_like`].
    ///
    /// Without it, `open_like` refuses the dataset unless both agree already.
    fn arrange(&mut self, _like: &Arrangement) {}
}

/// Lets configs choose a dataset that implements [`Load`](crate::data::Load), by its name.
///
/// Write it at module level; nothing has to call it. A program that uses nothing else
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
    dataset_type: fn() -> &'static str,
    item_type: fn() -> &'static str,
    item_id: fn() -> TypeId,
    /// Decodes and checks the settings, and encodes them again.
    check: fn(Input<'_>) -> Result<Value>,
    open: Open,
}

/// Gives a `Box<dyn Dataset<Item = _>>`, which is arranged like the `Names` if there are any.
type Open = fn(&Path, &Value, Option<&Names>) -> Result<Box<dyn Any>>;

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
            dataset_type: type_name::<D>,
            item_type: type_name::<D::Item>,
            item_id: TypeId::of::<D::Item>,
            check: |input| {
                let mut settings: D::Settings = input.decode()?;
                let inspection = Inspection::of(input.value(), &input.trail, Vec::new());
                inspection.run(&mut settings, &input.trail);
                Error::check(inspection.into_problems()).map(|()| settings.encode())
            },
            open: |path, settings, like| {
                let mut dataset = D::load(path, &settings.extract()?)?;
                if let Some(like) = like {
                    let arrangement = Names::of(&dataset).arranged_like(like, path)?;
                    dataset.arrange(&arrangement);
                    arrangement.check(&Names::of(&dataset), D::NAME)?;
                }
                Ok(Box::new(
                    Box::new(dataset) as Box<dyn Dataset<Item = D::Item>>
                ))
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
                (a.dataset_type)(),
                (b.dataset_type)()
            )),
            (Some(only), None) if (only.item_id)() == TypeId::of::<Item>() => Ok(only),
            (Some(only), None) => Err(format!(
                "`{name}` gives `{}`, and the program needs `{}`",
                (only.item_type)(),
                type_name::<Item>()
            )),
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
    // Registrations come in the linker's order, so they are put in order by name.
    let mut variants = Vec::<Variant>::new();
    for registration in inventory::iter::<Registration>() {
        if let Err(index) = variants.binary_search_by_key(&registration.name, |it| it.key) {
            variants.insert(index, registration.variant());
        }
    }
    Schema::Enum(Enum {
        name: "DatasetConfig",
        doc: "",
        layout: EnumLayout::Tagged,
        tag: TAG,
        variants: variants.leak(),
        default: None,
        rules: &[],
        has_finalize: false,
        convention: Convention::Hyperconf,
        other: None,
    })
});

/// A field that chooses any registered dataset whose items are `Item`: `{type: table, path: a.csv}`.
///
/// The dataset's own settings are written beside `type` and `path`. They are checked when the config
/// loads, and the data is read by [`open`](Self::open).
///
/// ```
/// use hyperconf::Config;
/// use hyperconf::data::{DatasetConfig, Image};
///
/// #[derive(Config)]
/// struct Train {
///     dataset: DatasetConfig<Image>,
/// }
///
/// let train = Train::from_args(["dataset={type: image_folder, path: photos, ids: stem}"])?;
/// assert_eq!(train.dataset.name(), "image_folder");
/// # Ok::<(), hyperconf::Error>(())
/// ```
pub struct DatasetConfig<Item> {
    name: &'static str,
    path: ExpandedPath,
    settings: Value,
    /// The settings and the names of each dataset of its config that has been opened.
    opened: Shared,
    item: PhantomData<fn() -> Item>,
}

impl<Item: 'static> DatasetConfig<Item> {
    /// Chooses a dataset in code, as for a field's default.
    pub fn new<D: Load<Item = Item>>(path: impl AsRef<Path>, settings: D::Settings) -> Self {
        Self {
            name: D::NAME,
            path: ExpandedPath::new(path),
            settings: settings.encode(),
            opened: Shared::default(),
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
    /// Those of its [`Load::load`]. It also fails if another dataset of this config has been opened, and
    /// the two belong together but disagree on a class's number or a column's place. Then use [`open_like`](Self::open_like).
    pub fn open(&self) -> Result<Box<dyn Dataset<Item = Item>>> {
        let dataset = self.load(None)?;
        let (names, own) = (Names::of(&dataset), self.encode());
        let mut opened = self.opened.lock().unwrap_or_else(PoisonError::into_inner);
        opened.retain(|(config, _)| *config != own);
        for (config, other) in opened.iter() {
            if let Some(difference) = names.disagreement(&Names::from_value(other)) {
                let (path, other) = (
                    self.path.display(),
                    config[PATH].as_str().unwrap_or_default(),
                );
                let problem =
                    Problem::invalid(format!("`{path}` disagrees with `{other}`: {difference}"));
                return Err(problem
                    .with_help(
                        "open the training data first, and then the other with `open_like(&train)`",
                    )
                    .into());
            }
        }
        opened.push((own, names.to_value()));
        Ok(dataset)
    }

    /// Loads the dataset with the classes of `other`, and with its columns in their order.
    ///
    /// ```
    /// use hyperconf::Config;
    /// use hyperconf::data::{DatasetConfig, Image};
    ///
    /// #[derive(Config)]
    /// struct Data {
    ///     train: DatasetConfig<Image>,
    ///     test: DatasetConfig<Image>,
    /// }
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # std::env::set_current_dir(&folder)?;
    /// for class in ["a/cat", "a/dog", "a/fox", "b/cat", "b/fox"] {
    ///     std::fs::create_dir_all(class)?;
    ///     std::fs::write(format!("{class}/1.png"), "")?;
    /// }
    /// let data = Data::from_args(["train={type: image_folder, path: a}", "test={type: image_folder, path: b}"])?;
    /// let train = data.train.open()?;
    /// assert_eq!(data.test.open_like(&train)?.get(1)?.class, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of its [`Load::load`], and if it has a class or a column that `other` lacks, or lacks a column.
    pub fn open_like<D: Dataset + ?Sized>(
        &self,
        other: &D,
    ) -> Result<Box<dyn Dataset<Item = Item>>> {
        self.load(Some(&Names::of(other)))
    }

    fn load(&self, like: Option<&Names>) -> Result<Box<dyn Dataset<Item = Item>>> {
        let registration = Registration::find::<Item>(self.name).map_err(Problem::invalid)?;
        let dataset = (registration.open)(&self.path, &self.settings, like)
            .map_err(|error| naming_dataset(error, self.name, &self.path))?;
        match dataset.downcast() {
            Ok(dataset) => Ok(*dataset),
            Err(_) => {
                Err(Problem::invalid("the dataset has other items than it registered").into())
            }
        }
    }
}

/// Says which dataset a custom error came from, since its own text may not.
fn naming_dataset(error: Error, name: &str, path: &Path) -> Error {
    let mut problems = Vec::new();
    for mut problem in error.into_problems() {
        if problem.kind() == ProblemKind::Custom {
            problem = problem.note(format!("in the `{name}` dataset at `{}`", path.display()));
        }
        problems.push(problem);
    }
    Error::new(problems)
}

#[diagnostic::do_not_recommend]
impl<Item: 'static> Setting for DatasetConfig<Item> {
    const SCHEMA: &'static Schema = &Schema::Boxed(|| &CHOICES);

    fn decode(input: Input<'_>) -> Result<Self> {
        let name = input.entry(TAG, &input.value()[TAG]);
        let registration = Registration::find::<Item>(name.text("a dataset's name")?)
            .map_err(|reason| name.refuse("cannot be used").note(reason))?;
        let settings = select(input.value(), &|key| key != TAG && key != PATH);
        let path = input.entry(PATH, &input.value()[PATH]).decode();
        match (path, (registration.check)(input.with(&settings))) {
            (Ok(path), Ok(settings)) => Ok(Self {
                name: registration.name,
                path,
                settings,
                opened: input.shared(),
                item: PhantomData,
            }),
            (Err(first), Err(second)) => {
                Err(Error::new([first.problems(), second.problems()].concat()))
            }
            (Err(error), _) | (_, Err(error)) => Err(error),
        }
    }

    fn encode(&self) -> Value {
        let mut entries = Map::default();
        entries.push(Key::text(TAG, Origin::CODE), self.name.into());
        entries.push(Key::text(PATH, Origin::CODE), self.path.encode());
        entries.extend(self.settings.clone().into_entries());
        Value::map(entries, Origin::CODE)
    }

    fn stand_in() -> Option<Self> {
        Some(Self {
            name: "",
            path: ExpandedPath::stand_in()?,
            settings: Value::default(),
            opened: Shared::default(),
            item: PhantomData,
        })
    }
}

impl<Item> Clone for DatasetConfig<Item> {
    fn clone(&self) -> Self {
        Self {
            path: self.path.clone(),
            settings: self.settings.clone(),
            opened: self.opened.clone(),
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
