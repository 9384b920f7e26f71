//! Globs that pick files, to exclude them or to set their levels. They follow the syntax of `.gitignore`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::paths::{folder_of, slashed};

/// A matcher for each folder that globs start from; `../generated` starts above the others.
#[derive(Clone, Default)]
pub struct Globs(Vec<(PathBuf, Gitignore)>);

impl Globs {
    /// The error is the index of the faulty glob, and its fault.
    pub fn new(folder: &Path, globs: &[impl AsRef<str>]) -> Result<Self, (usize, String)> {
        let mut builders = BTreeMap::new();
        for (index, glob) in globs.iter().map(AsRef::as_ref).enumerate() {
            if glob.contains('\\') {
                return Err((index, format!("write `/` between folders in the glob `{glob}`")));
            }
            let (base, line) = anchored(folder, glob);
            let builder = builders.entry(base).or_insert_with(|| GitignoreBuilder::new("."));
            builder.allow_unclosed_class(false).add_line(None, &line).map_err(|e| (index, e.to_string()))?;
        }
        let built = builders.into_iter().map(|(base, builder)| Ok((base.to_owned(), builder.build()?)));
        built.collect::<Result<_, ignore::Error>>().map(Self).map_err(|error| (0, error.to_string()))
    }

    /// Whether a glob matches the file at the absolute `path`, or a folder above it.
    pub fn matches(&self, path: &Path) -> bool {
        self.0.iter().any(|(base, globs)| {
            path.strip_prefix(base)
                .is_ok_and(|rest| globs.matched_path_or_any_parents(rest, false).is_ignore())
        })
    }
}

/// Rewrites the ways to start a path that `.gitignore` lacks: `./`, `../` and the folder's absolute path.
fn anchored<'f>(folder: &'f Path, glob: &str) -> (&'f Path, String) {
    if let Ok(rest) = Path::new(glob).strip_prefix(folder) {
        return (folder, format!("/{}", slashed(rest)));
    }
    let (mut base, mut rest) = (folder, glob.trim_start_matches("./"));
    while let Some(below) = rest.strip_prefix("../") {
        (base, rest) = (folder_of(base), below);
    }
    (base, if rest == glob { glob.to_owned() } else { format!("/{rest}") })
}
