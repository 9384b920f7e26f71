//! What the commands that read code share: their inputs, and one pass of checking over them.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::args::{Inputs, PathStyle};
use super::progress::{self, Progress};
use super::{Fatal, hint, terminal};
use crate::check::Detail;
use crate::finding::{CallEnd, Findings, Safety, Severity};
use crate::project::{
    self, Globs, Lossless, Options, Problem, Project, Request, Root, Sifted, Silenced, StaleEntries, Target,
    WorkingFolder, slashed,
};
use crate::report::{FileReport, FileText, Paths};
use crate::source::Source;

pub struct Session<'a> {
    inputs: &'a Inputs,
    options: Options,
    paths: Vec<PathBuf>,
    pub working: WorkingFolder,
    /// What standard input gave, up to just past the size limit.
    pub stdin: Option<Vec<u8>>,
}

#[derive(Clone, Copy)]
pub struct Goal {
    /// Findings below this are neither reported nor fixed.
    pub floor: Severity,
    pub fixes: Option<Safety>,
    pub detail: Detail,
}

/// A file's bytes before and after its fixes.
pub struct Change {
    pub path: PathBuf,
    pub is_stdin: bool,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

/// The outcome of checking every input once. Nothing has been written.
#[derive(Default)]
pub struct Pass {
    /// Sorted by the path shown.
    pub files: Vec<FileReport>,
    /// The absolute path of each of `files`.
    pub paths: Vec<PathBuf>,
    /// Each `broadcast` call of every file: the path shown, its line, and how it ended.
    pub calls: Vec<(String, usize, CallEnd)>,
    /// The projects that `files` belong to.
    pub projects: Vec<Arc<Project>>,
    pub changes: Vec<Change>,
    pub checked: usize,
    pub has_caches: bool,
    /// Some checked file caches something, and `--caches` is off for it.
    pub has_unchecked_caches: bool,
    pub silenced: Silenced,
    pub hidden: usize,
    pub stale: StaleEntries,
    /// A finding reaches its project's `fail-on`.
    pub fails: bool,
    pub problems: Vec<Problem>,
    foreign: Vec<PathBuf>,
    misconfigured: bool,
}

impl Pass {
    /// An empty report would pass for a clean one, when in truth the settings kept everything from being read.
    pub fn has_report(&self) -> bool {
        self.checked > 0 || !self.misconfigured
    }
}

struct Examined {
    source: Source,
    findings: Findings,
    sifted: Sifted,
    change: Result<Option<Change>, Problem>,
}

impl<'a> Session<'a> {
    pub fn new(inputs: &'a Inputs, mut options: Options) -> Result<Self, Fatal> {
        let working =
            WorkingFolder::current().map_err(|it| Fatal(format!("the working folder {}", it.cause)))?;
        let (dashes, mut paths): (Vec<_>, Vec<_>) =
            inputs.paths.iter().cloned().partition(|path| path.as_os_str() == "-");
        let reads_stdin = !dashes.is_empty() || inputs.stdin_filename.is_some();
        if dashes.is_empty() && reads_stdin && !paths.is_empty() {
            return Err(Fatal("--stdin-filename goes with `-`, which reads standard input".into()));
        }
        if paths.is_empty() && !reads_stdin {
            // A change here may break a caller anywhere in the project.
            let root = options.since.as_ref().and(working.repository.clone());
            paths.push(
                Path::new(".").join(project::relative(root.as_ref().unwrap_or(&working.path), &working.path)),
            );
        }

        options.caches = inputs.caches;
        options.config.clone_from(&inputs.config);

        options.excludes = excludes(&inputs.exclude, &paths, &working)?;
        let stdin = reads_stdin.then(read_stdin).transpose()?;
        Ok(Self { inputs, options, paths, working, stdin })
    }

    pub fn pass(&self, goal: Goal) -> Pass {
        progress::showing(|progress| self.pass_with(goal, progress))
    }

    fn pass_with(&self, goal: Goal, progress: &Progress) -> Pass {
        let mut selection = project::select(&Request {
            paths: &self.paths,
            stdin: self.stdin.as_deref().map(|bytes| (bytes, self.inputs.stdin_filename.as_deref())),
            force_exclude: self.inputs.force_exclude,
            options: &self.options,
            working: &self.working,
            progress: &progress.read,
        });
        selection.targets.sort_by_cached_key(|target| slashed(&target.shown));
        progress.to_check.store(selection.targets.len(), Relaxed);
        let examine = |target| {
            let examined = self.examine(target, goal);
            progress.checked.fetch_add(1, Relaxed);
            examined
        };
        let examined: Vec<_> = selection.targets.par_iter().with_max_len(1).map(examine).collect();

        let mut pass = Pass {
            checked: selection.quiet,
            has_caches: selection.has_caches,
            has_unchecked_caches: selection.has_unchecked_caches,
            problems: selection.problems,
            foreign: selection.foreign,
            misconfigured: selection.misconfigured,
            stale: selection.stale,
            ..Pass::default()
        };
        for (target, examined) in selection.targets.iter().zip(examined) {
            match examined {
                Ok(examined) => self.record(&mut pass, target, examined, goal.floor),
                Err(problem) => pass.problems.push(problem),
            }
        }
        // Freeing every digest and cached parse takes time, and the process is about to end.
        if pass.changes.is_empty() {
            std::mem::forget(selection.targets);
        }
        pass
    }

    fn examine(&self, target: &Target, goal: Goal) -> Result<Examined, Problem> {
        let Target { project, path, is_stdin, .. } = target;
        let bytes = match &self.stdin {
            Some(bytes) if *is_stdin => Ok(bytes.clone()),
            _ => project::read(path)?,
        };
        let decoded = bytes.and_then(|bytes| Ok((Source::new(project::decode(&bytes)?), bytes)));
        let (source, bytes) = match decoded {
            Ok(decoded) => decoded,
            Err(unfit) => {
                let (findings, sifted) = project.unfit(path, unfit)?;
                return Ok(Examined { source: Source::new(""), findings, sifted, change: Ok(None) });
            }
        };

        let (findings, sifted) = project.check(path, &source, goal.detail)?;
        let wanted = findings.diagnostics.iter().filter(|diagnostic| diagnostic.severity >= goal.floor);
        let safest = wanted.filter_map(|diagnostic| diagnostic.fix.as_ref()).map(|fix| fix.safety).min();
        let change = match goal.fixes.filter(|&up_to| safest.is_some_and(|safest| safest <= up_to)) {
            Some(up_to) => change(target, bytes, up_to, goal.floor),
            None => Ok(None),
        };
        // The text is kept only to be shown, so that memory does not grow with the tree.
        let is_silent = !findings.has_any() && findings.calls.is_empty();
        Ok(Examined { source: if is_silent { Source::new("") } else { source }, findings, sifted, change })
    }

    fn record(&self, pass: &mut Pass, target: &Target, examined: Examined, floor: Severity) {
        let Examined { source, mut findings, sifted, change } = examined;
        let found = findings.diagnostics.len();
        findings.diagnostics.retain(|diagnostic| diagnostic.severity >= floor);
        pass.checked += 1;
        pass.has_unchecked_caches |= findings.has_unchecked_cache;
        let calls = findings.calls.iter();
        pass.calls.extend(calls.map(|&(call, end)| (slashed(&target.shown), source.line(call.start), end)));
        pass.hidden += found - findings.diagnostics.len();
        pass.silenced += sifted.silenced;
        // The baseline is about the file on disk.
        if !target.is_stdin {
            pass.stale.add(&target.project.settings, sifted.entries);
        }
        let fail_on = target.project.settings.fail_on;
        pass.fails |= findings.diagnostics.iter().any(|diagnostic| fail_on.is_met_by(diagnostic.severity));
        match change {
            Ok(change) => pass.changes.extend(change),
            Err(problem) => pass.problems.push(problem),
        }
        if findings.has_any() {
            let other = |(path, source): (PathBuf, Arc<Source>)| {
                let shown = self.shown_beside(target, &path);
                FileText::new(self.paths_of(&path, &shown), source)
            };
            let others = std::mem::take(&mut findings.others)
                .into_iter()
                .map(|(file, it)| (file, other(it)))
                .collect();
            let text = FileText::new(self.paths_of(&target.path, &target.shown), Arc::new(source));
            pass.files.push(FileReport { text, findings, others });
            pass.paths.push(target.path.clone());
            if !pass.projects.iter().rev().any(|known| Arc::ptr_eq(known, &target.project)) {
                pass.projects.push(Arc::clone(&target.project));
            }
        }
    }

    /// `typed` is `path` as the user would type it.
    fn paths_of(&self, path: &Path, typed: &Path) -> Paths {
        let in_repository = self.working.in_repository(path);
        let chosen = self.inputs.path_style.map(|style| match style {
            PathStyle::Relative => project::relative(path, &self.working.path),
            PathStyle::Repository => in_repository.clone(),
            PathStyle::Absolute => path.to_owned(),
        });
        let shown = slashed(chosen.as_deref().unwrap_or(typed));
        Paths { shown, for_ci: chosen.unwrap_or_else(|| in_repository.clone()), in_repository }
    }

    /// How `path` is shown in a finding of `target`: absolute if that is, and else from the working folder.
    fn shown_beside(&self, target: &Target, path: &Path) -> PathBuf {
        if target.shown.is_absolute() { path.to_owned() } else { project::relative(path, &self.working.path) }
    }

    pub fn describe(&self, problem: &Problem) -> String {
        let first = self.paths.first().filter(|first| **first == problem.path);
        if let Some(hint) = first.and_then(|path| hint::for_missing_path(path)) {
            return hint;
        }
        problem.describe(self.working.shorten(&problem.path).unwrap_or(&problem.path))
    }

    /// The pass's problems in words, each once.
    pub fn failures(&self, pass: &Pass) -> Vec<String> {
        let problems: BTreeSet<&Problem> = pass.problems.iter().collect();
        problems.into_iter().map(|problem| self.describe(problem)).collect()
    }

    /// Tells the user what was not checked, and why.
    pub fn complain(&self, pass: &Pass) {
        for failure in self.failures(pass) {
            terminal::error(&failure);
        }
        for path in &pass.foreign {
            terminal::warning(&format!(
                "{}: skipped, as its name ends in neither .scala nor .sc",
                slashed(path)
            ));
        }
        if pass.checked == 0 && pass.problems.is_empty() {
            terminal::warning("no Scala files to check; hidden, git-ignored and excluded ones are skipped");
        }
    }
}

fn read_stdin() -> Result<Vec<u8>, Fatal> {
    let mut bytes = Vec::new();
    match io::stdin().take(project::MAX_BYTES + 1).read_to_end(&mut bytes) {
        Ok(_) => Ok(bytes),
        Err(error) => Err(Fatal(format!("standard input cannot be read: {error}"))),
    }
}

/// `--exclude` is relative to the working folder, and for a path outside that, to the path's root.
fn excludes(globs: &[String], paths: &[PathBuf], working: &WorkingFolder) -> Result<Vec<Globs>, Fatal> {
    if globs.is_empty() {
        return Ok(Vec::new());
    }
    let real = paths.iter().filter_map(|path| dunce::canonicalize(path).ok());
    let outside = real.filter(|path| !path.starts_with(&working.path));
    let roots = outside.map(|path| if path.is_dir() { Root::of(&path) } else { Root::of_file(&path) }.folder);
    let bases: BTreeSet<PathBuf> = roots.chain([working.path.clone()]).collect();
    let from =
        |base: &Path| Globs::new(base, globs).map_err(|(_, cause)| Fatal(format!("--exclude: {cause}")));
    bases.iter().map(|base| from(base)).collect()
}

fn change(target: &Target, old: Vec<u8>, up_to: Safety, floor: Severity) -> Result<Option<Change>, Problem> {
    let path = &target.path;
    let lossless = Lossless::of(&old).ok_or_else(|| {
        Problem::new(
            path,
            "left unchanged: it has malformed text that a fix would not keep; save it as UTF-8",
        )
    })?;
    let fixed = target.project.fix(path, &Source::new(&lossless.text), up_to, floor)?;
    let new = fixed.map(|fixed| lossless.encode(&fixed));
    Ok(new.map(|new| Change { path: path.clone(), is_stdin: target.is_stdin, old, new }))
}
