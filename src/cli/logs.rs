//! Reads the logs of `list --log`, and tells the user what is amiss in them.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use super::args::List;
use super::{Fatal, progress, terminal};
use crate::driver_log::{self, Observed};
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
    let (observed, flaws) = outcome.map_err(|problem| Fatal(problem.describe(&problem.path)))?;
    flaws.iter().for_each(|flaw| terminal::warning(&flaw.describe(&flaw.path)));
    if observed.sites.is_empty() {
        let advice = match observed.unfinished {
            Some((id, bytes)) => format!(
                "The driver may have died while it made broadcast {id}, of {}. Or else this is an executor's log; give \
                 the driver's, with the level INFO for SparkContext",
                size(bytes)
            ),
            None => "Give the driver's log, as text or gzip, from a run at the level INFO".to_owned(),
        };
        let name = slashed(driver_log::name(first));
        return Err(Fatal(format!("{name}: no whole line says `Created broadcast`. {advice}")));
    }
    warn_of_gaps(&observed);
    Ok(Some(observed))
}

/// Says what the rows do not show, of all the logs together.
fn warn_of_gaps(observed: &Observed) {
    if let Some((id, bytes)) = observed.unfinished {
        terminal::warning(&format!(
            "broadcast {id}, of {}, is in no row: it was stored, and the log ends before it names its site. A driver \
             may run out of memory there, and its stack trace then shows the line",
            size(bytes)
        ));
    }
    if observed.cut_sites > 0 {
        terminal::warning("a log ends inside the site of a broadcast, which is not counted");
    }
    let without_size: u64 = observed.sites.iter().map(|(_, counts)| counts.without_size).sum();
    if without_size > 0 {
        terminal::warning(&format!(
            "no size is logged for {without_size} of the broadcasts, which count as 0 bytes; MemoryStore logs it at \
             the level INFO"
        ));
    }
    if let contexts @ 2.. = observed.restarts + 1 {
        let effect = "the rows are their sum, and the plot starts again with each";
        terminal::warning(&format!("the log has {contexts} contexts; {effect}"));
    }
}
