//! From the paths that the user named to the files to check, each with its project.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::{Marker, Root, folder_of, locate};
use super::pool::Pool;
use super::walk::{Purpose, Walk, is_scala, prepare_for, walk};
use super::{Options, Problem, Project, Settings, StaleEntries, Tree, WorkingFolder, content};
use crate::check::FileId;

pub struct Request<'r> {
    pub paths: &'r [PathBuf],
    /// The text on standard input, and the path where it belongs.
    pub stdin: Option<(&'r [u8], Option<&'r Path>)>,
    pub force_exclude: bool,
    pub options: &'r Options,
    pub working: &'r WorkingFolder,
    pub progress: &'r AtomicUsize,
}

/// A file to check.
pub struct Target {
    pub project: Arc<Project>,
    /// Absolute, with the links among its folders resolved.
    pub path: PathBuf,
    /// As the user would type it.
    pub shown: PathBuf,
    pub is_stdin: bool,
}

#[derive(Default)]
pub struct Selection {
    pub targets: Vec<Target>,
    /// How many more files were selected, and are known from their digests to have nothing to report.
    pub quiet: usize,
    /// Named files that are not Scala.
    pub foreign: Vec<PathBuf>,
    pub problems: Vec<Problem>,
    /// A project was left out because its configuration or baseline is faulty, or git cannot tell its past.
    pub misconfigured: bool,
    /// Some project's caches are checked.
    pub has_caches: bool,
    /// One of the quiet files caches something, and `--caches` is off for it.
    pub has_unchecked_caches: bool,
    /// Has each project's baseline, and as yet no verdict on an entry.
    pub stale: StaleEntries,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Stdin,
    /// Standard input that belongs nowhere, and so has no helpers.
    LooseStdin,
    Folder,
    File,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Named {
    kind: Kind,
    path: PathBuf,
    typed: PathBuf,
}

impl Named {
    fn folder(&self) -> &Path {
        if self.kind == Kind::Folder { &self.path } else { folder_of(&self.path) }
    }

    /// `path`, which is this or lies under it, as the user would type it.
    fn shown(&self, path: &Path, working: &WorkingFolder) -> PathBuf {
        let typed = || self.typed.join(path.strip_prefix(&self.path).unwrap_or(path));
        let shown = working.shorten(path).map_or_else(typed, Path::to_owned);
        shown.components().filter(|part| *part != Component::CurDir).collect()
    }
}

pub fn select(request: &Request) -> Selection {
    let mut selector = Selector {
        request,
        pending: BTreeMap::new(),
        unmarked: BTreeSet::new(),
        taken: FxHashSet::default(),
        pool: Pool::new(request.options.since.as_deref()),
        selection: Selection::default(),
    };
    selector.queue_named();
    // Outer roots sort first, so the projects that a walk comes upon are still ahead.
    while let Some((root, named)) = selector.pending.pop_first() {
        if let Err(problem) = selector.open(&root, &named) {
            selector.selection.problems.push(problem);
            selector.selection.misconfigured = true;
        }
    }
    selector.selection
}

struct Selector<'r> {
    request: &'r Request<'r>,
    pending: BTreeMap<Root, BTreeSet<Named>>,
    /// The tops of the named paths that have neither a repository nor a configuration. These see each other.
    unmarked: BTreeSet<PathBuf>,
    /// The real path of each file selected so far.
    taken: FxHashSet<std::ffi::OsString>,
    pool: Pool<'r>,
    selection: Selection,
}

impl Selector<'_> {
    fn queue_named(&mut self) {
        let mut all = Vec::new();
        if let Some((bytes, name)) = self.request.stdin {
            prepare_for(&content::decode(bytes).unwrap_or_default());
            let typed = name.unwrap_or(Path::new("<stdin>"));
            let kind = if name.is_some() { Kind::Stdin } else { Kind::LooseStdin };
            all.push((typed, locate(typed).map(|path| (kind, path))));
        }
        for typed in self.request.paths {
            let found = typed.metadata().and_then(|metadata| match metadata.is_dir() {
                true => Ok((Kind::Folder, dunce::canonicalize(typed)?)),
                false => Ok((Kind::File, locate(typed)?)),
            });
            all.push((typed, found));
        }

        let mut roots: FxHashMap<PathBuf, Root> = FxHashMap::default();
        for (typed, found) in all {
            match found {
                Err(error) => self.selection.problems.push(Problem::unreadable(typed, &error)),
                Ok((Kind::File, path)) if !is_scala(&path) && path.is_file() => {
                    self.selection.foreign.push(typed.to_owned());
                }
                Ok((kind, path)) => {
                    let named = Named { kind, path, typed: typed.to_owned() };
                    let root = roots.entry(named.folder().to_owned()).or_insert_with_key(|it| Root::of(it));
                    if root.marker == Marker::None && kind != Kind::LooseStdin {
                        self.unmarked.insert(root.top.clone());
                    }
                    self.pending.entry(root.clone()).or_default().insert(named);
                }
            }
        }
    }

    fn open(&mut self, root: &Root, named: &BTreeSet<Named>) -> Result<(), Problem> {
        let settings = Arc::new(Settings::load(root, self.request.options)?);
        let mut tops = vec![root.top.clone()];
        if root.marker == Marker::None && self.unmarked.contains(&root.top) {
            tops = self.unmarked.iter().cloned().collect();
        }
        self.selection.has_caches |= settings.caches;
        self.selection.stale.open(&settings, root.top.clone());
        let is_wanted = |it: &&Named| {
            it.kind == Kind::Folder || !(self.request.force_exclude && settings.excludes(&it.path))
        };
        let named: Vec<&Named> = named.iter().filter(is_wanted).collect();
        // A sample will do: the point is to have the query ready when one file, or a few, are checked.
        for file in named.iter().filter(|it| it.kind == Kind::File).take(16) {
            prepare_for(&content::read_text(&file.path).unwrap_or_default());
        }

        // The walk also serves the roots that are still to come under the same tops.
        let later = self.pending.iter().flat_map(|(other, named)| named.iter().map(move |it| (other, it)));
        let folders: Vec<PathBuf> = (named.iter().map(|it| (root, *it)).chain(later))
            .filter(|(root, it)| it.kind == Kind::Folder && tops.binary_search(&root.top).is_ok())
            .map(|(_, it)| it.path.clone())
            .collect();
        let purpose = Purpose { folders: &folders, keeps_stamps: false, progress: self.request.progress };
        let (loose, named): (Vec<_>, Vec<_>) = named.into_iter().partition(|it| it.kind == Kind::LooseStdin);
        for named in loose {
            self.add(&Arc::new(Project::new(Arc::clone(&settings), Tree::default())), named, &named.path);
        }
        let Some(first) = named.first() else { return Ok(()) };
        let (whole, project) = self.pool.project(root, &tops, &first.path, purpose, &settings)?;
        let project = Arc::new(project);

        for named in named {
            match named.kind {
                Kind::Stdin | Kind::LooseStdin | Kind::File => {
                    let real = dunce::canonicalize(&named.path).unwrap_or_else(|_| named.path.clone());
                    if self.taken.insert(real.into()) {
                        self.add(&project, named, &named.path);
                    }
                }
                Kind::Folder if whole.has_entered(&named.path) => {
                    let matters =
                        |file: usize| whole.notable[file] || project.checker.may_matter(FileId::new(file));
                    self.add_folder(&project, named, &whole, project.checker.files(), matters);
                }
                // Ignored or hidden, so its files are checked without becoming anyone's helpers.
                Kind::Folder => {
                    let part = walk(std::slice::from_ref(&named.path), purpose);
                    self.add_folder(&project, named, &part, &part.tree, |_| true);
                }
            }
        }
        Ok(())
    }

    fn add_folder(
        &mut self,
        project: &Arc<Project>,
        folder: &Named,
        walk: &Walk,
        tree: &Tree,
        matters: impl Fn(usize) -> bool,
    ) {
        let in_scope = |path: &Path| path.starts_with(&folder.path) && !project.settings.excludes(path);

        let mut inner: FxHashSet<&Path> = FxHashSet::default();
        for marker in walk.markers.iter().filter(|marker| marker.starts_with(&folder.path)) {
            let (top, found) = (folder_of(marker), Root::of_file(marker));
            if top != folder.path && found.folder == top && found.marker != Marker::None {
                inner.insert(top);
                if in_scope(marker) {
                    let typed = folder.shown(top, self.request.working);
                    let named = Named { kind: Kind::Folder, path: top.to_owned(), typed };
                    self.pending.entry(found).or_default().insert(named);
                }
            }
        }
        let is_ours = |path: &Path| {
            in_scope(path) && (inner.is_empty() || !path.ancestors().any(|above| inner.contains(above)))
        };

        // Links come last, so that a file is reported under its own name where it can be.
        let is_link = |path: &PathBuf| walk.links.binary_search_by(|(link, _)| link.cmp(path)).is_ok();
        let files = tree.paths().iter().enumerate().filter(|(_, path)| !is_link(path));
        let files = files.map(|(file, path)| (path, path, matters(file)));
        for (path, real, matters) in files.chain(walk.links.iter().map(|(link, target)| (link, target, true)))
        {
            if is_ours(path) && self.taken.insert(real.into()) {
                if matters || project.settings.has_baseline_entries(path) {
                    self.add(project, folder, path);
                } else {
                    self.selection.quiet += 1;
                    let has_cache =
                        || tree.number(path).is_some_and(|file| project.checker.has_unchecked_cache(file));
                    self.selection.has_unchecked_caches = self.selection.has_unchecked_caches || has_cache();
                }
            }
        }
        // A folder counts as excluded when any file in it would be.
        let unlisted = walk.problems.iter().filter(|problem| is_ours(&problem.path.join("*")));
        self.selection.problems.extend(unlisted.cloned());
    }

    fn add(&mut self, project: &Arc<Project>, named: &Named, path: &Path) {
        self.selection.targets.push(Target {
            project: Arc::clone(project),
            path: path.to_owned(),
            shown: named.shown(path, self.request.working),
            is_stdin: matches!(named.kind, Kind::Stdin | Kind::LooseStdin),
        });
    }
}
