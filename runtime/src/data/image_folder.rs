//! Images in a folder for each class.

use std::fs;
use std::path::{Path, PathBuf};

use hyperconf_core::error::{Problem, ProblemKind, Result};

use super::dataset::{invalid, no_such_row};
use super::ids::Column;
use super::{Dataset, Kind, Load, SampleId, SampleIds};
use crate::Config;

/// The `image_folder` dataset: `<path>/<class>/.../<image>`. It lists the files, and decodes none.
///
/// Classes and files are sorted by code point, so the order is the same on every system.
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
    /// Makes an item, for a dataset of your own that can stand in for an [`ImageFolder`].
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
    #[config(default = ["bmp", "gif", "jpeg", "jpg", "pgm", "png", "ppm", "tif", "tiff", "webp"])]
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
        let (mut images, mut classes, mut ids) = (Vec::new(), Vec::new(), Column::of_texts(0));
        for (name, path) in entries(root)? {
            if !path.is_dir() {
                if settings.is_image(&path) {
                    return Err(
                        invalid(format!("`{}` is in no class's folder", path.display())).into(),
                    );
                }
                continue;
            }
            let mut files = Vec::new();
            gather(&path, &name, &mut Vec::new(), &mut files)?;
            let (mut found, others): (Vec<_>, Vec<_>) = files
                .into_iter()
                .partition(|(_, file)| settings.is_image(file));
            if found.is_empty() {
                let problem = invalid(format!(
                    "the class folder `{}` has no images",
                    path.display()
                ));
                return Err(problem
                    .with_help("`extensions` says which files are images")
                    .into());
            } else if let Some((first, _)) = others.first() {
                let message = format!(
                    "files that are not images are left out: {} in `{name}`, such as `{first}`",
                    others.len()
                );
                Problem::new(ProblemKind::Ignored, message).logged();
            }
            found.sort();
            for (relative, file) in found {
                let stem = file
                    .file_stem()
                    .and_then(|it| it.to_str())
                    .filter(|_| settings.ids == ImageIds::Stem);
                ids.push(SampleId::Text(stem.unwrap_or(&relative)))?;
                images.push(Image::new(file, classes.len()));
            }
            classes.push(name);
        }
        if classes.is_empty() {
            return Err(invalid(format!("`{}` has no class folders", root.display())).into());
        }
        let ids = SampleIds::new(ids).map_err(|(id, rows)| {
            let [first, second] = rows.map(|row| images[row].path.display());
            Problem::new(
                ProblemKind::DuplicateKey,
                format!("`{first}` and `{second}` have the same id `{id}`"),
            )
            .with_help("set `ids` to `path`")
        })?;
        Ok(Self {
            images,
            ids,
            classes,
            kind: settings.kind.clone(),
        })
    }
}

impl ImageFolderSettings {
    fn is_image(&self, file: &Path) -> bool {
        let extension = file.extension().unwrap_or_default();
        self.extensions
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known.trim_start_matches('.')))
    }
}

/// What is in `folder`, by name, less what is hidden or left by an archiver.
fn entries(folder: &Path) -> Result<Vec<(String, PathBuf)>, Problem> {
    let unreadable = |error| Problem::io("read", folder, error);
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        match entry.file_name().into_string() {
            Ok(name) if name.starts_with('.') || name == "__MACOSX" => {}
            Ok(name) => entries.push((name, entry.path())),
            Err(_) => {
                return Err(invalid(format!(
                    "the name of `{}` is not valid Unicode",
                    entry.path().display()
                )));
            }
        }
    }
    entries.sort();
    Ok(entries)
}

/// Adds each file below `folder`, with its path from the dataset's root. Links are followed.
fn gather(
    folder: &Path,
    relative: &str,
    above: &mut Vec<PathBuf>,
    files: &mut Vec<(String, PathBuf)>,
) -> Result<(), Problem> {
    let real = folder
        .canonicalize()
        .map_err(|error| Problem::io("read", folder, error))?;
    if above.contains(&real) {
        return Err(invalid(format!(
            "`{}` links to a folder that it is in",
            folder.display()
        )));
    }
    above.push(real);
    for (name, path) in entries(folder)? {
        let relative = format!("{relative}/{name}");
        match fs::metadata(&path)
            .map_err(|error| Problem::io("read", &path, error))?
            .is_dir()
        {
            true => gather(&path, &relative, above, files)?,
            false => files.push((relative, path)),
        }
    }
    above.pop();
    Ok(())
}

impl Dataset for ImageFolder {
    type Item = Image;

    fn len(&self) -> usize {
        self.images.len()
    }

    fn get(&self, index: usize) -> Result<Image> {
        self.images
            .get(index)
            .cloned()
            .ok_or_else(|| no_such_row(index, self.len()))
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
