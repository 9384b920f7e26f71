//! A log names a file and no folder. This finds the other files of that name which may have a logged site.

use std::ffi::OsStr;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::session::Pass;
use crate::driver_log::Site;
use crate::project::read_text;
use crate::report::FileReport;
use crate::syntax::{without_comments, words};

/// Tells whether a file beside the given one has the site's name, and `broadcast` on its line. That file may have no row,
/// because it was not named or could not be analysed.
pub fn finder(pass: &Pass) -> impl Fn(&Site, &FileReport) -> bool {
    let mut by_name: FxHashMap<_, Vec<&Path>> = FxHashMap::default();
    for path in pass.projects.iter().flat_map(|project| project.tree().paths()) {
        by_name.entry(path.file_name().unwrap_or_default()).or_default().push(path);
    }
    move |site, file| {
        let has_it = |path: &Path| {
            let code = without_comments(read_text(path).unwrap_or_default());
            let line = code.lines().nth(site.line.saturating_sub(1)).unwrap_or_default();
            words(line).any(|word| &line[word.range()] == "broadcast")
        };
        let mut named = by_name.get(OsStr::new(&site.file)).into_iter().flatten();
        named.any(|&path| path != file.absolute && has_it(path))
    }
}
