//! The default command: check, and perhaps fix, print a patch or record a baseline.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use super::args::Check;
use super::destination::check_destination;
use super::session::{Change, Goal, Pass, Session};
use super::summary::{self, Applied, count};
use super::terminal::{self, Stream};
use super::{Fatal, Status};
use crate::check::Detail;
use crate::finding::{Safety, Severity};
use crate::project::{self, Options, Problem, Selection, slashed};
use crate::report::{Format, patch, printable, statistics};

/// A fix in a helper can change what its callers in other files need, so fixing goes round again.
const MAX_FIXING_PASSES: usize = 4;

pub fn run(args: &Check) -> Result<Status, Fatal> {
    let dashes = args.inputs.paths.iter().filter(|path| path.as_os_str() == "-").count();
    if args.fix && dashes > 0 && dashes < args.inputs.paths.len() {
        return Err(Fatal("--fix takes either standard input or paths, not both".into()));
    }
    let options = Options {
        baseline: args.baseline.clone(),
        skip_baseline: args.no_baseline || args.write_baseline.is_some(),
        since: args.since.clone(),
        levels: args.rules.iter().copied().collect(),
        fail_on: args.fail_on,
        ..Options::default()
    };
    let mut session = Session::new(&args.inputs, options)?;
    if let Some(path) = &args.write_baseline {
        check_destination(path, args).map_err(|cause| Fatal(format!("{}: {cause}", slashed(path))))?;
        return write_baseline(&session, path);
    }

    let up_to = if args.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    let fixes = (args.fix || args.diff).then_some(up_to);
    let goal = Goal { floor: args.min_severity, fixes, detail: Detail::Findings };
    let (mut pass, files) = if args.fix { fix(&mut session, goal) } else { (session.pass(goal), 0) };
    let applied =
        Applied { files, pruned: if args.prune_baseline { prune(&mut pass.selection) } else { None } };

    let mut stream = Stream::Out;
    if args.diff {
        print_patch(&session, &pass.changes)?;
        stream = Stream::Err;
    } else if let Some(text) = session.request.stdin.as_ref().filter(|_| args.fix) {
        // Even when nothing could be checked: an editor replaces its buffer with this.
        Stream::Out.raw(|out| io::copy(&mut text.chain(io::stdin()), out).map(drop))?;
        stream = Stream::Err;
    }

    // Findings go first, so that errors do not scroll out of sight.
    pass.report.failures = session.failures(&pass);
    let report = &pass.report;
    if pass.has_report() {
        let write = |out: &mut dyn io::Write| match args.statistics {
            true => statistics::write(report, out),
            false => report.write(args.format, args.verbose, out),
        };
        if args.format == Format::Human { stream.styled(write) } else { stream.raw(write) }?;
    }
    session.complain(&pass);
    if report.checked > 0 || applied.pruned.is_some() {
        terminal::say(&summary::of_check(args, &pass, applied));
    }
    if args.format == Format::Human && !args.statistics {
        summary::where_to_start(report).iter().for_each(|line| terminal::say(line));
    }
    Ok(if !report.failures.is_empty() {
        Status::Trouble
    } else if pass.fails || (args.diff && !pass.changes.is_empty()) {
        Status::Findings
    } else {
        Status::Clean
    })
}

/// Applies the fixes. Returns the check of what is there afterwards, and how many files were changed.
fn fix(session: &mut Session, goal: Goal) -> (Pass, usize) {
    let mut fixed = BTreeSet::new();
    let mut refused: Vec<Problem> = Vec::new();
    let mut passes = 0;
    loop {
        let mut pass =
            session.pass(Goal { fixes: goal.fixes.filter(|_| passes < MAX_FIXING_PASSES), ..goal });
        passes += 1;
        let mut changed = false;
        for Change { path, is_stdin, old, new } in std::mem::take(&mut pass.changes) {
            if is_stdin {
                session.request.stdin = Some(new);
            } else if refused.iter().any(|problem| problem.path == path) {
                continue;
            } else if let Err(problem) = project::replace(&path, &old, &new) {
                refused.push(problem);
                continue;
            }
            changed = true;
            fixed.insert(path);
        }
        if !changed {
            pass.selection.problems.append(&mut refused);
            return (pass, fixed.len());
        }
    }
}

/// Returns how many entries were dropped, if there is a baseline.
fn prune(Selection { stale, problems, .. }: &mut Selection) -> Option<usize> {
    let dropped = stale.prune(problems);
    if dropped.is_none() && problems.is_empty() {
        let cause = "there is no baseline; name it with --baseline, or as `baseline` in broadcast-lint.toml";
        problems.push(Problem::new(Path::new("--prune-baseline"), cause));
    }
    dropped
}

fn print_patch(session: &Session, changes: &[Change]) -> Result<(), Fatal> {
    let mut text = Vec::new();
    for Change { path, old, new, .. } in changes {
        // git would take a patch for a link as one for the text of the link.
        let real = dunce::canonicalize(path).unwrap_or_else(|_| path.clone());
        text.extend(patch::of(&session.request.working.in_repository(&real), old, new));
    }
    match io::stdout().is_terminal() {
        true => Stream::Out.styled(|out| patch::display(&text, out)),
        false => Stream::Out.raw(|out| out.write_all(&text)),
    }
}

fn write_baseline(session: &Session, path: &Path) -> Result<Status, Fatal> {
    let pass = session.pass(Goal { floor: Severity::Note, fixes: None, detail: Detail::Findings });
    session.complain(&pass);
    if !pass.selection.problems.is_empty() {
        return Err(Fatal(format!("{}: not written, as it would be incomplete", slashed(path))));
    }
    let files =
        pass.report.files.iter().map(|file| (&*file.absolute, &*file.source, &*file.findings.diagnostics));
    project::record_baseline(path, files.collect()).map_err(|problem| Fatal(session.describe(&problem)))?;
    let findings = count(pass.report.diagnostics().count(), "finding");
    let checked = count(pass.report.checked, "file");
    terminal::say(&format!("Checked {checked} and recorded {findings} in {}.", printable(&slashed(path))));
    Ok(Status::Clean)
}
