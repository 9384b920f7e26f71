//! Tells a project's tests by the folders that build tools keep them in.

use std::path::{Path, PathBuf};

use super::paths::repository;

#[derive(Clone, Default)]
pub struct TestSources {
    /// The folders above this one are not the project's, so their names mean nothing.
    top: PathBuf,
    /// Without a repository, `top` may itself lie among a project's tests.
    is_repository: bool,
}

impl TestSources {
    pub fn under(top: &Path) -> Self {
        let repository = repository(top);
        TestSources { top: repository.unwrap_or(top).to_owned(), is_repository: repository.is_some() }
    }

    /// The path goes through `src/test`, `src/it` or one of Gradle's `src/*Test`.
    pub fn has(&self, file: &Path) -> bool {
        let folders: Vec<_> = file.parent().into_iter().flatten().map(|it| it.to_string_lossy()).collect();
        let depth = self.top.iter().count();
        let has_language =
            |at: usize| folders.get(at + 2).is_some_and(|it| it.starts_with("scala") || *it == "java");
        let source_sets = folders.windows(2).enumerate().filter(|&(at, pair)| {
            pair[0] == "src" && (at >= depth || (!self.is_repository && has_language(at)))
        });
        // Below `src/main`, such names are those of packages.
        let mut names = source_sets.map(|(_, pair)| &*pair[1]).take_while(|&name| name != "main");
        names.any(|name| matches!(name, "test" | "it") || name.ends_with("Test"))
    }

    /// The same, or Mill's `test/src` or Play's `test`. Those names are too common to lower a finding's level on.
    pub fn may_have(&self, file: &Path) -> bool {
        let inside = file.strip_prefix(&self.top).unwrap_or(file);
        let is_mills =
            inside.iter().zip(inside.iter().skip(1)).any(|(outer, inner)| outer == "test" && inner == "src");
        self.has(file) || inside.starts_with("test") || is_mills
    }
}
