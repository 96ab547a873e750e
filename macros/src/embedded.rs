//! `embedded!`: the files of a folder, as constant data.

use std::io;
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use quote::quote;
use syn::LitStr;

/// A slice of each file's path in `folder`, and its bytes.
pub fn files(folder: &LitStr) -> syn::Result<TokenStream> {
    let refuse = |reason: &dyn std::fmt::Display| {
        syn::Error::new(
            folder.span(),
            format!("cannot embed `{}`: {reason}", folder.value()),
        )
    };
    let package = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let root = package.join(folder.value());
    if !root.is_dir() {
        return Err(refuse(&"there is no such folder beside `Cargo.toml`"));
    }
    let mut files = Vec::new();
    list(&root, "", &[], &mut files).map_err(|error| refuse(&error))?;
    if files.is_empty() {
        return Err(refuse(&"it has no files"));
    }
    files.sort();
    // Through `include_bytes!`, Cargo knows to rebuild when a file is edited.
    let files = files
        .iter()
        .map(|(name, path)| quote!((#name, ::core::include_bytes!(#path))));
    Ok(quote!(&[#(#files),*]))
}

/// Adds the name and the full path of each file. `above` has the folders that led here.
fn list(
    folder: &Path,
    prefix: &str,
    above: &[PathBuf],
    files: &mut Vec<(String, String)>,
) -> io::Result<()> {
    let real = folder.canonicalize()?;
    // A link may lead back.
    if above.contains(&real) {
        return Ok(());
    }
    let above = [above, &[real]].concat();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let (name, path) = (entry.file_name(), entry.path());
        match (name.to_string_lossy(), path.to_str()) {
            (name, _) if name.starts_with('.') => {}
            (name, None) => {
                return Err(io::Error::other(format!(
                    "the name `{prefix}{name}` is not Unicode"
                )));
            }
            (name, _) if path.is_dir() => list(&path, &format!("{prefix}{name}/"), &above, files)?,
            (name, Some(path)) => files.push((format!("{prefix}{name}"), path.to_owned())),
        }
    }
    Ok(())
}
