//! Images in a folder for each class.

use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use hyperconf_core::{Problem, ProblemExt, ProblemKind, Result};

use super::arrangement::Arrangement;
use super::dataset::{Dataset, Kind, no_such_row};
use super::ids::{IdColumn, SampleId, SampleIds};
use super::registry::Load;
use crate::Config;

#[rustfmt::skip]
const EXTENSIONS: [&str; 22] = [
    "apng", "avif", "bmp", "gif", "heic", "heif", "hif", "jfif", "jp2", "jpe", "jpeg", "jpg", "jxl", "pbm", "pgm", "pjp",
    "pjpeg", "png", "ppm", "tif", "tiff", "webp",
];
/// How the files of the common formats start.
const SIGNATURES: [&[u8]; 3] = [b"\xff\xd8\xff", b"\x89PNG", b"GIF8"];
#[rustfmt::skip]
const SPLITS: [&str; 10] = ["train", "training", "val", "valid", "validation", "dev", "eval", "evaluation", "test", "testing"];

/// The `image_folder` dataset: `<path>/<class>/.../<image>`. It lists the files, and decodes none.
///
/// Classes and files are sorted by code point, so the order is the same on every system.
///
/// # Errors
///
/// [`Load::load`] fails if a folder cannot be read, an image is in no class, a class has no
/// images, two images have the same id, or the folders are `train` and `val` and not classes.
///
/// ```
/// use hyperconf::data::{Dataset, ImageFolder, ImageFolderSettings, Load};
///
/// let root = std::env::temp_dir().join(format!("photos-{}", std::process::id()));
/// std::fs::create_dir_all(root.join("cat")).unwrap();
/// std::fs::write(root.join("cat/1.png"), "").unwrap();
/// let photos = ImageFolder::load(&root, &ImageFolderSettings::default())?;
/// assert_eq!(photos.classes().unwrap(), ["cat"]);
/// # std::fs::remove_dir_all(root).unwrap();
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ImageFolder {
    images: Vec<Image>,
    ids: SampleIds,
    classes: Vec<String>,
    kind: Kind,
}

/// One item of an [`ImageFolder`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// The file.
    pub path: PathBuf,
    /// The position of its folder's name among the classes.
    pub class: usize,
}

impl Image {
    /// Makes an item, so that a dataset of your own can replace an [`ImageFolder`].
    pub fn new(path: impl Into<PathBuf>, class: usize) -> Self {
        Self {
            path: path.into(),
            class,
        }
    }
}

/// Images in a folder for each class.
#[derive(Config, Clone, Debug, PartialEq)]
#[config(crate = crate)]
#[non_exhaustive]
pub struct ImageFolderSettings {
    /// The extensions of the images, in any letter case.
    #[config(default = EXTENSIONS.map(str::to_owned).to_vec())]
    pub extensions: Vec<String>,
    /// What an image's id is.
    pub ids: ImageIds,
    /// What the dataset is for.
    #[config(default)]
    pub kind: Kind,
}

/// What the id of an image is.
#[derive(Config, Clone, Copy, Debug, PartialEq, Eq)]
#[config(crate = crate)]
#[non_exhaustive]
pub enum ImageIds {
    /// Its path below the dataset's, such as `cat/001.png`.
    #[config(default)]
    Path,
    /// Its name with no extension, such as `001`.
    Stem,
}

crate::register_dataset!(ImageFolder);

impl Load for ImageFolder {
    const NAME: &str = "image_folder";
    type Settings = ImageFolderSettings;

    fn load(root: &Path, settings: &ImageFolderSettings) -> Result<Self> {
        let (mut images, mut classes, mut ids) = (Vec::new(), Vec::new(), IdColumn::of_texts(0));
        let names = names_in(root)?;
        refuse_splits(root, &names)?;
        for name in names {
            let path = root.join(&name);
            if !path.is_dir() {
                if settings.is_image(&name) {
                    let message = format!("`{}` is in no class's folder", path.display());
                    return Err(Problem::invalid(message).into());
                }
                continue;
            }
            for relative in settings.images_in(&path, &name)? {
                let mut file = root.to_owned();
                file.extend(relative.split('/'));
                let id = match (settings.ids, file.file_stem()) {
                    (ImageIds::Stem, Some(stem)) => stem.to_str().unwrap_or(&relative),
                    _ => &relative,
                };
                ids.push(SampleId::Text(id))?;
                images.push(Image::new(file, classes.len()));
            }
            classes.push(name);
        }
        if classes.is_empty() {
            return Err(
                Problem::invalid(format!("`{}` has no class folders", root.display())).into(),
            );
        }
        let ids = SampleIds::new(ids).map_err(|(id, [first, second])| {
            let (first, second) = (images[first].path.display(), images[second].path.display());
            let message = format!("`{first}` and `{second}` have the same id `{id}`");
            Problem::new(ProblemKind::DuplicateKey, message).with_help("set `ids` to `path`")
        })?;
        Ok(Self {
            images,
            ids,
            classes,
            kind: settings.kind.clone(),
        })
    }

    fn arrange(&mut self, like: &Arrangement) {
        if let Some(classes) = like.classes() {
            self.images
                .iter_mut()
                .for_each(|image| image.class = like.new_class(image.class));
            self.classes = classes.to_vec();
        }
    }
}

impl ImageFolderSettings {
    fn is_image(&self, file: &str) -> bool {
        let extension = Path::new(file).extension().unwrap_or_default();
        let matches =
            |known: &String| extension.eq_ignore_ascii_case(known.trim_start_matches('.'));
        self.extensions.iter().any(matches)
    }

    /// The sorted images of one class, as paths from the dataset's root.
    fn images_in(&self, folder: &Path, class: &str) -> Result<Vec<String>, Problem> {
        let (mut files, mut images, mut others) = (Vec::new(), Vec::new(), Vec::new());
        gather(folder, class, &mut Vec::new(), &mut files)?;
        for file in files {
            match self.is_image(&file) {
                true => images.push(file),
                false => others.push(file),
            }
        }
        let (mut extensions, is_default) = (HashSet::new(), self.extensions == EXTENSIONS);
        let mut one_of_each = others
            .iter()
            .filter(|file| is_default && extensions.insert(Path::new(*file).extension()));
        if let Some(file) = one_of_each.find(|file| starts_as_image(&folder.with_file_name(file))) {
            let message = format!(
                "`{}` is an image, but its extension is not one of `extensions`",
                folder.with_file_name(file).display()
            );
            return Err(Problem::invalid(message)
                .with_help("rename it, or set `extensions` to those that count"));
        } else if images.is_empty() {
            let message = format!("the class folder `{}` has no images", folder.display());
            return Err(
                Problem::invalid(message).with_help("`extensions` says which files are images")
            );
        } else if let Some(first) = others.first() {
            let message = format!(
                "files that are not images are left out: {} in `{class}`, such as `{first}`",
                others.len()
            );
            Problem::new(ProblemKind::Ignored, message).logged();
        }
        images.sort_unstable();
        Ok(images)
    }
}

/// A browser may save an image as `photo.jpg_large`, or with no extension.
fn starts_as_image(file: &Path) -> bool {
    let mut start = [0; 12];
    let is_read = fs::File::open(file)
        .and_then(|mut file| file.read_exact(&mut start))
        .is_ok();
    is_read
        && (SIGNATURES
            .iter()
            .any(|signature| start.starts_with(signature))
            || start.ends_with(b"WEBP"))
}

/// Refuses a root whose folders are the parts of a dataset. `train` alone may be a class among others.
fn refuse_splits(root: &Path, names: &[String]) -> Result<(), Problem> {
    let is_split = |name: &&String| {
        name.split(|c: char| !c.is_alphabetic())
            .rfind(|word| !word.is_empty())
            .is_some_and(|word| SPLITS.contains(&&*word.to_lowercase()))
    };
    let folders = Vec::from_iter(names.iter().filter(|name| root.join(name).is_dir()));
    let splits = Vec::from_iter(folders.iter().copied().filter(is_split));
    // `bullet_train` and `freight_train` are classes, but `seg_train` and `seg_test` are not.
    let is_train = |name: &&String| name.to_lowercase().contains("train");
    let are_parts = splits.iter().any(|name| !is_train(name)) && splits.len() > 1;
    match splits
        .iter()
        .copied()
        .find(is_train)
        .or(splits.first().copied())
    {
        Some(first) if are_parts || folders.len() == 1 => {
            let message = format!(
                "the folders of `{}` are parts of a dataset, such as `{first}`, and not classes",
                root.display()
            );
            Err(Problem::invalid(message).with_help(format!(
                "set `path` to one of them, such as `{}`",
                root.join(first).display()
            )))
        }
        _ => Ok(()),
    }
}

/// The sorted names in `folder`, without hidden ones and the folder that macOS adds to archives.
fn names_in(folder: &Path) -> Result<Vec<String>, Problem> {
    let unreadable = |error| Problem::io("read", folder, error);
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let Ok(name) = entry.file_name().into_string() else {
            let message = format!(
                "the name of `{}` is not valid Unicode",
                entry.path().display()
            );
            return Err(Problem::invalid(message));
        };
        if !name.starts_with('.') && name != "__MACOSX" {
            names.push(name);
        }
    }
    names.sort_unstable();
    Ok(names)
}

/// Adds each file below `folder`, as its path from the dataset's root. Links are followed.
fn gather(
    folder: &Path,
    relative: &str,
    ancestors: &mut Vec<PathBuf>,
    files: &mut Vec<String>,
) -> Result<(), Problem> {
    let real = fs::canonicalize(folder).map_err(|error| Problem::io("read", folder, error))?;
    if ancestors.contains(&real) {
        let message = format!("`{}` links to a folder that it is in", folder.display());
        return Err(Problem::invalid(message));
    }
    ancestors.push(real);
    for name in names_in(folder)? {
        let (path, relative) = (folder.join(&name), format!("{relative}/{name}"));
        let metadata = fs::metadata(&path).map_err(|error| Problem::io("read", &path, error))?;
        match metadata.is_dir() {
            true => gather(&path, &relative, ancestors, files)?,
            false => files.push(relative),
        }
    }
    ancestors.pop();
    Ok(())
}

impl Dataset for ImageFolder {
    type Item = Image;

    fn len(&self) -> usize {
        self.images.len()
    }

    fn get(&self, index: usize) -> Result<Image> {
        let image = self.images.get(index).cloned();
        image.ok_or_else(|| no_such_row(index, self.len()))
    }

    fn ids(&self) -> Option<&SampleIds> {
        Some(&self.ids)
    }

    fn classes(&self) -> Option<&[String]> {
        Some(&self.classes)
    }

    fn kind(&self) -> Kind {
        self.kind.clone()
    }
}
