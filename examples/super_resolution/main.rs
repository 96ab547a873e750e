//! Starts or resumes a run from a DL-Art-School options file, and prints what training would get.
//!
//! ```text
//! cargo run --example super_resolution -- -c examples/super_resolution/x4.yml
//! cargo run --example super_resolution -- -c examples/super_resolution/x4.yml path.resume_state=latest
//! ```

mod folders;
mod options;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::path::Path;

use hyperconf::Config;
use hyperconf::run::{Checkpoint, Layout, tree};

use crate::options::Options;

fn main() -> Result<(), Box<dyn Error>> {
    let mut options = Options::from_cli();
    if let Some(gpus) = &options.gpu_ids {
        gpus.apply()?;
    }

    let root = std::env::current_dir()?;
    let layout = options.layout(&root)?;
    let state = options.path("resume_state").filter(|_| options.is_train);
    let checkpoint = state.map(|state| checkpoint(&layout, state)).transpose()?;
    let run = match checkpoint {
        Some(_) => layout.resume(&options)?,
        None => layout.create(&options)?,
    };

    options.set_folders(&root, run.layout());
    let ignored = checkpoint.iter().flat_map(|it| options.resume_from(it));
    for warning in run.warnings().iter().cloned().chain(ignored) {
        eprintln!("{warning}");
    }
    print!("{}", tree(&options)?);
    Ok(())
}

/// The checkpoint that `resume_state` names: `latest`, or a file such as `5000.state`.
fn checkpoint(layout: &Layout, state: &Path) -> Result<Checkpoint, Box<dyn Error>> {
    if state == Path::new("latest") {
        let none = || format!("{} has no state", layout.training_state().display());
        return Ok(layout.newest_checkpoint()?.ok_or_else(none)?);
    }
    let iteration = state.file_stem().and_then(|it| it.to_str()?.parse().ok());
    match iteration {
        Some(iteration) if state.is_file() => Ok(layout.checkpoint(iteration)),
        _ => Err(format!("{} is not a file such as 5000.state", state.display()).into()),
    }
}
