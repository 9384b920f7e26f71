//! Where a path lies: in which project, in which repository, and how to write it for the user.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::{env, io};

use super::{Problem, config};

pub const GIT: &str = ".git";

/// Where a project's settings start, and where its helpers do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Root {
    pub folder: PathBuf,
    pub marker: Marker,
    /// Helpers are sought under this: the repository of `folder`, or else the outermost folder with a configuration.
    pub top: PathBuf,
}

/// What makes a folder a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Marker {
    Config,
    Git,
    None,
}

impl Root {
    /// The root for the files in `folder`, which is absolute.
    pub fn of(folder: &Path) -> Root {
        let (folder, marker) = match (marked(config::FILE_NAME, folder).next(), repository(folder)) {
            (Some(configured), _) => (configured, Marker::Config),
            (None, Some(repository)) => (repository, Marker::Git),
            (None, None) => (folder, Marker::None),
        };
        let top = repository(folder).or_else(|| marked(config::FILE_NAME, folder).last()).unwrap_or(folder);
        Root { folder: folder.to_owned(), marker, top: top.to_owned() }
    }

    pub fn of_file(file: &Path) -> Root {
        Root::of(folder_of(file))
    }
}

/// The folders from `folder` upwards that have an entry `name`. A dangling link counts, so that a broken
/// configuration is reported instead of passed over.
fn marked<'p>(name: &str, folder: &'p Path) -> impl Iterator<Item = &'p Path> {
    folder.ancestors().filter(move |above| above.join(name).symlink_metadata().is_ok())
}

pub fn repository(folder: &Path) -> Option<&Path> {
    marked(GIT, folder).next()
}

/// A walk skips a file or folder of this name.
pub fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// The absolute path of a file that need not exist, with the links among its folders resolved.
pub fn locate(file: &Path) -> io::Result<PathBuf> {
    let absolute = std::path::absolute(file)?;
    let resolved = absolute
        .ancestors()
        .skip(1)
        .find_map(|above| Some(dunce::canonicalize(above).ok()?.join(absolute.strip_prefix(above).ok()?)));
    Ok(resolved.unwrap_or(absolute))
}

/// The way from the folder `base` to `path`; both are absolute.
pub fn relative(path: &Path, base: &Path) -> PathBuf {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.to_owned();
    }
    base.components()
        .skip(shared)
        .map(|_| Component::ParentDir)
        .chain(path.components().skip(shared))
        .collect()
}

/// The path as text, with `/` between folders on every system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub struct WorkingFolder {
    pub path: PathBuf,
    pub repository: Option<PathBuf>,
}

impl WorkingFolder {
    pub fn current() -> Result<Self, Problem> {
        let path = env::current_dir()
            .and_then(dunce::canonicalize)
            .map_err(|error| Problem::unreadable(Path::new("."), &error))?;
        Ok(Self { repository: repository(&path).map(Path::to_owned), path })
    }

    /// `path` without the working folder, if it lies in it.
    pub fn shorten<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.strip_prefix(&self.path).ok().filter(|rest| !rest.as_os_str().is_empty())
    }

    /// `file` as CI systems and git know it. The working folder's repository goes first, since it is the
    /// one that was checked out when `file` lies in a submodule.
    pub fn in_repository(&self, file: &Path) -> PathBuf {
        let ours = self.repository.as_deref().filter(|top| file.starts_with(top));
        relative(file, ours.or_else(|| repository(folder_of(file))).unwrap_or(&self.path))
    }
}
