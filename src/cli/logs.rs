//! Reads the logs of `list --log`, and tells the user what is amiss in them.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use super::args::List;
use super::{Fatal, progress, terminal};
use crate::driver_log::{self, Flaw, Observed};
use crate::project::slashed;
use crate::report::units::size;

/// `None` if no log is named.
pub fn read(args: &List) -> Result<Option<Observed>, Fatal> {
    let has_dash = |paths: &[PathBuf]| paths.iter().any(|path| path.as_os_str() == "-");
    let Some(first) = args.logs.first() else { return Ok(None) };
    if has_dash(&args.logs) && (has_dash(&args.inputs.paths) || args.inputs.stdin_filename.is_some()) {
        return Err(Fatal("standard input can hold a log or a source, not both".into()));
    }
    let outcome = progress::showing(|progress| {
        let sizes = args.logs.iter().filter_map(|path| Some(path.metadata().ok()?.len()));
        progress.log_size.store(sizes.sum(), Relaxed);
        driver_log::read(&args.logs, &progress.log_read)
    });
    let (observed, flaws) =
        outcome.map_err(|it| Fatal(format!("{}: cannot be read: {}", name(&it.path), it.error)))?;
    for (path, flaw) in &flaws {
        terminal::warning(&format!("{}: {}", name(path), in_words(flaw)));
    }
    if observed.sites.is_empty() {
        let advice = match observed.unfinished {
            Some((id, bytes)) => format!(
                "The driver may have died while it made broadcast {id}, of {}. Or else this is an executor's log; give \
                 the driver's, with the level INFO for SparkContext",
                size(bytes)
            ),
            None => "Give the driver's log, as text or gzip, from a run at the level INFO".to_owned(),
        };
        return Err(Fatal(format!("{}: no whole line says `Created broadcast`. {advice}", name(first))));
    }
    doubts(&observed).iter().for_each(|doubt| terminal::warning(doubt));
    Ok(Some(observed))
}

fn name(path: &Path) -> String {
    if path.as_os_str() == "-" { "standard input".to_owned() } else { slashed(path) }
}

fn in_words(flaw: &Flaw) -> String {
    match flaw {
        Flaw::Damaged(error) => {
            format!("it is cut short or damaged ({error}); the part before that is counted")
        }
        Flaw::Undated => "it begins with no date that is known, so it is read where it was named".to_owned(),
        Flaw::Repeats(other) => format!("it begins as {} does, so some lines may count twice", name(other)),
    }
}

/// What the rows do not show, of all the logs together.
fn doubts(observed: &Observed) -> Vec<String> {
    let without_size: u64 = observed.sites.iter().map(|(_, counts)| counts.without_size).sum();
    let unfinished = observed.unfinished.map(|(id, bytes)| {
        format!(
            "broadcast {id}, of {}, is in no row: it was stored, and the log ends before it names its site. A driver \
             may run out of memory there, and its stack trace then shows the line",
            size(bytes)
        )
    });
    let cut = (observed.cut_sites > 0)
        .then(|| "a log ends inside the site of a broadcast, which is not counted".to_owned());
    let sizes = (without_size > 0).then(|| {
        format!(
            "no size is logged for {without_size} of the broadcasts, which count as 0 bytes; MemoryStore logs it at \
             the level INFO"
        )
    });
    let contexts = (observed.restarts > 0).then(|| {
        format!(
            "the log has {} contexts; the rows are their sum, and the plot starts again with each",
            observed.restarts + 1
        )
    });
    [unfinished, cut, sizes, contexts].into_iter().flatten().collect()
}
