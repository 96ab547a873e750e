//! How the points of a saved sweep stand.

use super::console::shown;
use super::folder::SweepFolder;
use super::queue::Queue;
use super::supervisor::is_done;
use super::table::{self, counted};
use crate::run::state::OUTPUT;

/// The table of a saved sweep, and whether all its points have succeeded.
pub(super) fn results(folder: &SweepFolder, queue: &Queue) -> (String, bool) {
    let mut rows = Vec::new();
    let mut succeeded = 0;
    for index in 0..folder.count {
        let status = queue.status(folder, index);
        succeeded += usize::from(status.as_ref().is_ok_and(|it| is_done(it.0)));
        let mut row = table::row(index, &folder.overrides(index));
        row.resize(folder.keys.len() + 1, String::new());
        row.push(status.map_or_else(
            |error| error.problems()[0].message().to_owned(),
            |it| it.to_string(),
        ));
        rows.push(row);
    }
    let dir = shown(&folder.dir);
    let headings = [&folder.keys[..], &["status".to_owned()]].concat();
    let mut text = table::text(&headings, rows);
    text += &format!("{succeeded} of {} succeeded. ", counted(folder.count));
    text += &format!("Their output is in {dir}/<point>/{OUTPUT}\n");
    if succeeded < folder.count {
        text += &format!("Run the rest with --resume-sweep {dir}\n");
    }
    (text, succeeded == folder.count)
}
