//! The projects of one run. Roots under one top share its walk, its parses and what git has said of it.

use std::path::{Path, PathBuf};
use std::slice::from_ref;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::git::Changes;
use super::past::Past;
use super::paths::{Root, repository};
use super::walk::{Purpose, Walk, walk};
use super::{Problem, Project, Settings, Tree};

pub struct Pool<'r> {
    /// The revision of `--since`.
    since: Option<&'r str>,
    /// By the folders that were walked.
    walked: FxHashMap<Vec<PathBuf>, Walked>,
    /// By repository, with one for each merge base.
    changes: Vec<(PathBuf, Vec<Arc<Changes>>)>,
}

/// A walk whose tree has gone to the first of `projects`. The others differ from that in their `[calls]` or `caches`.
struct Walked {
    walk: Arc<Walk>,
    projects: Vec<Project>,
}

impl<'r> Pool<'r> {
    pub fn new(since: Option<&'r str>) -> Self {
        Pool { since, walked: FxHashMap::default(), changes: Vec::new() }
    }

    /// The project of `root`, with the helpers under `tops`, and the walk that found its files.
    /// `named` is a path of it that the user gave.
    pub fn project(
        &mut self,
        root: &Root,
        tops: &[PathBuf],
        named: &Path,
        purpose: Purpose,
        settings: &Arc<Settings>,
    ) -> Result<(Arc<Walk>, Project), Problem> {
        let changes = self.changes_of(root, named)?;
        let (walk, project) = self.project_under(tops, purpose, settings, &changes);
        Ok(if walk.covers(root) {
            (walk, project)
        } else {
            self.project_under(from_ref(&root.folder), purpose, settings, &changes)
        })
    }

    fn changes_of(&mut self, root: &Root, named: &Path) -> Result<Vec<Arc<Changes>>, Problem> {
        let Some(revision) = self.since else { return Ok(Vec::new()) };
        let problem = |cause: &str| Problem::new(&root.top, format!("--since {revision}: {cause}"));
        let repository = repository(&root.top).or_else(|| repository(named));
        let repository = repository.ok_or_else(|| problem("this is not in a git repository"))?;
        // The revision is the outer repository's, which knows the past of its submodules too.
        if let Some((_, known)) = self.changes.iter().find(|(outer, _)| repository.starts_with(outer)) {
            return Ok(known.clone());
        }
        let changes = Changes::since(repository, revision).map_err(|cause| problem(&cause))?;
        let changes: Vec<_> = changes.into_iter().map(Arc::new).collect();
        self.changes.push((repository.to_owned(), changes.clone()));
        Ok(changes)
    }

    fn project_under(
        &mut self,
        tops: &[PathBuf],
        purpose: Purpose,
        settings: &Arc<Settings>,
        changes: &[Arc<Changes>],
    ) -> (Arc<Walk>, Project) {
        let project = |tree: Tree| {
            // Only a repository has a past, and it has one top.
            let pasts =
                changes.iter().map(|it| Past::new(Arc::clone(it), &tops[0], &tree, settings)).collect();
            Project { pasts, ..Project::new(Arc::clone(settings), tree) }
        };
        let Walked { walk, projects } = self.walked.entry(tops.to_owned()).or_insert_with(|| {
            let mut walk = walk(tops, purpose);
            Walked { projects: vec![project(std::mem::take(&mut walk.tree))], walk: Arc::new(walk) }
        });
        let alike = projects.iter().find_map(|it| it.with_settings(settings)).unwrap_or_else(|| {
            let new = project(projects[0].checker.files().clone());
            projects.push(new.clone());
            new
        });
        (Arc::clone(walk), alike)
    }
}
