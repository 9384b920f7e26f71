//! The project as the merge base of `--since` had it, and what was found in it then.

use std::path::Path;
use std::sync::Arc;

use super::entries::Entry;
use super::git::Changes;
use super::paths::is_hidden;
use super::{Settings, Tree, content, suppress};
use crate::check::{Checker, Detail};
use crate::source::Source;

pub struct Past {
    changes: Arc<Changes>,
    checker: Checker<Tree>,
    caches: bool,
}

impl Past {
    /// `today` has the files under `top`. Those that have not changed are not read again.
    pub fn new(changes: Arc<Changes>, top: &Path, today: &Tree, settings: &Settings) -> Past {
        // A file that is still there and not in the tree is ignored, and so was no helper then either.
        let is_walked = |path: &Path| {
            path.strip_prefix(top).is_ok_and(|rest| !rest.iter().any(is_hidden))
                && (today.number(path).is_some() || !path.exists())
        };
        let texts = changes.contents.iter().filter(|(path, _)| is_walked(path)).map(|(path, bytes)| {
            (path.as_path(), Arc::new(Source::new(content::decode(bytes).unwrap_or_default())))
        });
        let tree = today.with_files(top, |path| changes.files.contains(path), &texts.collect());
        Past {
            checker: Checker::new(tree, settings.calls.clone(), settings.caches),
            changes,
            caches: settings.caches,
        }
    }

    /// What was found in the file that is now at `path`, and no comment suppressed.
    pub fn findings_of(&self, path: &Path) -> Vec<Entry> {
        let Changes { files, contents, renames, .. } = &*self.changes;
        // A link's text is that of the file which it leads to.
        let real = dunce::canonicalize(path).ok();
        let mut paths = real.as_deref().into_iter().chain([path]);
        let Some(then) = paths.find_map(|path| renames.get(path).or(files.get(path))) else {
            return Vec::new();
        };
        let bytes = match contents.get(then) {
            Some(bytes) => Ok(bytes.clone()),
            None => content::read(then).unwrap_or(Ok(Vec::new())),
        };
        let (source, diagnostics) = match bytes.and_then(|bytes| Ok(Source::new(content::decode(&bytes)?))) {
            Ok(source) => {
                let mut found =
                    self.checker.check(&source, self.checker.files().number(then), Detail::Findings);
                suppress::apply(&source, &mut found.diagnostics, self.caches);
                (source, found.diagnostics)
            }
            Err(unfit) => (Source::new(""), vec![unfit.diagnostic()]),
        };
        diagnostics.iter().map(|diagnostic| Entry::of("", &source, diagnostic)).collect()
    }
}
