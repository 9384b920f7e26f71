//! One parallel pass over some folders that reads each Scala file once and keeps only its digest.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use ignore::{DirEntry, WalkBuilder, WalkState};

use super::helpers::Stamp;
use super::paths::{GIT, Marker, Root, folder_of, is_hidden, is_shared, repository};
use super::{Problem, Tree, config, content, suppress};
use crate::check::{self, Digest};

/// What the caller wants to know besides the tree.
#[derive(Clone, Copy)]
pub struct Purpose<'p> {
    /// The folders whose files are to be checked. With none, the walk only serves to find helpers.
    pub folders: &'p [PathBuf],
    /// The caller will want to know later which files have changed.
    pub keeps_stamps: bool,
    /// Counts the files as they are read.
    pub progress: &'p AtomicUsize,
}

#[derive(Default)]
pub struct Walk {
    pub tree: Tree,
    /// By file: it needs a look even without a broadcast, for a suppression or because it could not be read.
    pub(super) notable: Vec<bool>,
    /// Links to files, and what they lead to. One that leads to a file of the tree is not in the tree itself,
    /// since a helper that is defined twice is ambiguous.
    pub(super) links: Vec<(PathBuf, PathBuf)>,
    /// Each `.git` and configuration file seen, which may mark a project inside this one.
    pub(super) markers: Vec<PathBuf>,
    /// Those of its tops and of the purpose's folders that the walk entered; the others are ignored or hidden.
    entered: Vec<PathBuf>,
    pub(super) problems: Vec<Problem>,
    /// Of each Scala file and link, if the purpose asks for them.
    pub(super) stamps: Vec<(PathBuf, Stamp)>,
}

impl Walk {
    /// The walk went into `folder`, which is one of its tops or its purpose's, or has a configuration.
    pub(super) fn has_entered(&self, folder: &Path) -> bool {
        self.entered.iter().any(|it| it == folder) || self.markers.contains(&folder.join(config::FILE_NAME))
    }

    /// This walk of `root.top` has the files of `root`. If not, they are ignored or hidden, and keep to themselves.
    pub(super) fn covers(&self, root: &Root) -> bool {
        self.has_entered(&root.folder) || !root.folder.exists()
    }
}

/// The Scala files and links that a walk of `top` would find now. None of them is read.
pub(super) fn stamps(top: &Path) -> Vec<(PathBuf, Stamp)> {
    let (sender, found) = mpsc::channel();
    walker(&[top.to_owned()], &[], Arc::default()).build_parallel().run(|| {
        let sender = sender.clone();
        Box::new(move |entry| {
            if let Some(entry) = entry.ok().filter(is_scala_file) {
                let stamp = Stamp::at(entry.path());
                sender.send((entry.into_path(), stamp)).expect("the receiver outlives the walk");
            }
            WalkState::Continue
        })
    });
    found.try_iter().collect()
}

fn is_scala_file(entry: &DirEntry) -> bool {
    is_scala(entry.path()) && entry.file_type().is_some_and(|kind| kind.is_file() || !entry.path().is_dir())
}

enum Seen {
    File { path: PathBuf, digest: Digest, notable: bool },
    Link { path: PathBuf, target: PathBuf },
    Stamp(PathBuf, Stamp),
    Marker(PathBuf),
    Entered(PathBuf),
    Problem(Problem),
}

pub fn is_scala(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("scala") || it.eq_ignore_ascii_case("sc"))
}

/// Starts compiling the query beside the walk, the first time that a text looks as if it will be parsed.
pub fn prepare_for(text: &str) {
    static STARTED: AtomicBool = AtomicBool::new(false);
    if !STARTED.load(Relaxed) && text.contains("broadcast") && !STARTED.swap(true, Relaxed) {
        // Without a thread to spare, the first check compiles it.
        let _ = thread::Builder::new().spawn(check::warm_up);
    }
}

/// Walks `tops`, which are absolute and sorted, and of which there is at least one.
/// Links to folders are not followed, so a loop of links is harmless.
pub fn walk(tops: &[PathBuf], purpose: Purpose) -> Walk {
    let gits = Arc::new(Mutex::new(Vec::new()));
    let (sender, seen) = mpsc::channel();
    walker(tops, purpose.folders, Arc::clone(&gits)).build_parallel().run(|| {
        let mut visitor = Visitor { tops, purpose, sender: sender.clone(), buffer: Vec::new() };
        Box::new(move |entry| {
            match entry {
                Ok(entry) => visitor.visit(entry),
                Err(error) => visitor.failed(&tops[0], &error),
            }
            WalkState::Continue
        })
    });

    let mut walk = Walk { markers: gits.lock().expect("pushing cannot panic").clone(), ..Walk::default() };
    let mut files = Vec::new();
    for seen in seen.try_iter() {
        match seen {
            Seen::File { path, digest, notable } => files.push((path, digest, notable)),
            Seen::Link { path, target } => walk.links.push((path, target)),
            Seen::Stamp(path, stamp) => walk.stamps.push((path, stamp)),
            Seen::Marker(path) => walk.markers.push(path),
            Seen::Entered(path) => walk.entered.push(path),
            Seen::Problem(problem) => walk.problems.push(problem),
        }
    }
    files.sort_unstable_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    walk.links.sort();
    let mut targets = rustc_hash::FxHashSet::default();
    for (link, target) in &walk.links {
        let find = |path: &Path| files.binary_search_by_key(&path.as_os_str(), |file| file.0.as_os_str());
        if (find(target).is_ok() || !targets.insert(target))
            && let Ok(twin) = find(link)
        {
            files.remove(twin);
        }
    }
    let (paths, digests, notable) = files.into_iter().collect();
    Walk { tree: Tree::new(tops, paths, digests), notable, ..walk }
}

/// Only `.gitignore` files count. A user's own ignore lists would make their findings differ from CI's.
fn walker(tops: &[PathBuf], named: &[PathBuf], gits: Arc<Mutex<Vec<PathBuf>>>) -> WalkBuilder {
    // A file such as `~/Try.scala` has the files beside it for helpers, and not the whole home folder.
    let is_shallow = |top: &&PathBuf| {
        !named.iter().any(|folder| top.starts_with(folder))
            && is_shared(top)
            && Root::of(top).marker == Marker::None
    };
    let shallow: Vec<PathBuf> = tops.iter().filter(is_shallow).cloned().collect();
    let mut starts: Vec<&PathBuf> = tops.iter().collect();
    starts.dedup_by(|inner, outer| inner.starts_with(&outer) && !shallow.contains(outer));

    let in_repository = repository(starts[0]).is_some();
    let mut builder = WalkBuilder::new(starts[0]);
    for start in &starts[1..] {
        builder.add(start);
    }
    builder.standard_filters(false).git_ignore(true).parents(in_repository).require_git(in_repository);
    builder.filter_entry(move |entry| {
        let name = entry.file_name();
        if name == GIT {
            gits.lock().expect("pushing cannot panic").push(entry.path().to_owned());
        }
        let is_too_deep = shallow.iter().any(|top| top == folder_of(entry.path())) && entry.path().is_dir();
        !is_hidden(name) && !is_too_deep
    });
    builder
}

struct Visitor<'p> {
    tops: &'p [PathBuf],
    purpose: Purpose<'p>,
    sender: mpsc::Sender<Seen>,
    buffer: Vec<u8>,
}

impl Visitor<'_> {
    fn report(&self, seen: Seen) {
        self.sender.send(seen).expect("the receiver outlives the walk");
    }

    fn visit(&mut self, entry: DirEntry) {
        let Some(kind) = entry.file_type() else { return };
        let (is_config, is_source) = (entry.file_name() == config::FILE_NAME, is_scala_file(&entry));
        let path = entry.into_path();
        if kind.is_dir() {
            if self
                .purpose
                .folders
                .iter()
                .chain(self.tops)
                .any(|folder| folder.as_os_str() == path.as_os_str())
            {
                self.report(Seen::Entered(path));
            }
        } else if is_config {
            self.report(Seen::Marker(path));
        } else if is_source {
            if kind.is_symlink()
                && let Ok(target) = dunce::canonicalize(&path)
            {
                self.report(Seen::Link { path: path.clone(), target });
            }
            let file = (kind.is_file() || path.is_file()).then(|| File::open(&path).ok()).flatten();
            let opened = file.and_then(|file| Some((file.metadata().ok()?, file)));
            if self.purpose.keeps_stamps {
                let stamp = opened.as_ref().map_or_else(|| Stamp::at(&path), |(it, _)| Stamp::of(it));
                self.report(Seen::Stamp(path.clone(), stamp));
            }
            let digest = opened.and_then(|(metadata, file)| self.digest(&path, file, metadata.len()));
            let (digest, notable) = digest.unwrap_or_else(|| (Digest::default(), true));
            self.purpose.progress.fetch_add(1, Relaxed);
            self.report(Seen::File { path, digest, notable });
        }
    }

    /// `None` if the file gives no text. Checking it will say why, if it is one to be checked.
    fn digest(&mut self, path: &Path, file: File, size: u64) -> Option<(Digest, bool)> {
        let bytes = content::read_into(file, size, &mut self.buffer).ok()?.ok()?;
        let text = content::decode(bytes).ok()?;
        let location = path.as_os_str().as_encoded_bytes();
        let may_be_checked =
            self.purpose.folders.iter().any(|it| location.starts_with(it.as_os_str().as_encoded_bytes()));
        if may_be_checked {
            prepare_for(&text);
        }
        Some((Digest::of(&text), may_be_checked && suppress::is_mentioned(&text)))
    }

    /// Reports a folder that cannot be listed. A faulty line in a `.gitignore` is skipped, as git does.
    fn failed(&self, path: &Path, error: &ignore::Error) {
        match error {
            ignore::Error::WithPath { path, err } => self.failed(path, err),
            ignore::Error::WithDepth { err, .. } => self.failed(path, err),
            ignore::Error::Io(error) => self.report(Seen::Problem(Problem::unreadable(path, error))),
            _ => {}
        }
    }
}
