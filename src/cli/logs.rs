//! The part of `list --log` that reads files: the logs, and the sources that have a logged name and are not listed.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::{FxHashMap, FxHashSet};

use super::args::List;
use super::session::Pass;
use super::{Fatal, progress, terminal};
use crate::driver_log::{self, Observed, Remark, Site};
use crate::project::{read_text, slashed};
use crate::syntax::{without_comments, words};

/// `None` if no log is named.
pub fn read(args: &List) -> Result<Option<Observed>, Fatal> {
    let has_dash = |paths: &[PathBuf]| paths.iter().any(|path| path.as_os_str() == "-");
    if args.logs.is_empty() {
        return Ok(None);
    } else if has_dash(&args.logs) && (has_dash(&args.inputs.paths) || args.inputs.stdin_filename.is_some()) {
        return Err(Fatal("standard input can hold a log or a source, not both".into()));
    }
    let describe = |Remark { path, text }| match path.as_os_str() == "-" {
        true => format!("standard input: {text}"),
        false => format!("{}: {text}", slashed(&path)),
    };
    let outcome = progress::showing(|progress| {
        let sizes = args.logs.iter().filter_map(|path| Some(path.metadata().ok()?.len()));
        progress.log_size.store(sizes.sum(), Relaxed);
        driver_log::read(&args.logs, &progress.log_read)
    });
    let (observed, warnings) = outcome.map_err(|error| Fatal(describe(error)))?;
    warnings.into_iter().for_each(|warning| terminal::warning(&describe(warning)));
    Ok(Some(observed))
}

/// Tells whether a file of the project that has no row, perhaps because it was not named, may have a site.
pub fn unlisted_sites(pass: &Pass) -> impl Fn(&Site) -> bool {
    let listed: FxHashSet<&PathBuf> = pass.paths.iter().collect();
    let mut by_name: FxHashMap<_, Vec<&Path>> = FxHashMap::default();
    for path in pass.projects.iter().flat_map(|project| project.files()).filter(|path| !listed.contains(path))
    {
        by_name.entry(path.file_name().unwrap_or_default()).or_default().push(path);
    }
    move |site| {
        let has_it = |path: &&Path| {
            let code = without_comments(read_text(path).unwrap_or_default());
            let line = code.lines().nth(site.line.saturating_sub(1)).unwrap_or_default();
            words(line).any(|word| &line[word.range()] == "broadcast")
        };
        by_name.get(Path::new(&site.file).as_os_str()).is_some_and(|paths| paths.iter().any(has_it))
    }
}
