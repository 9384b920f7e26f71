//! Reads a driver's log, and counts the broadcasts that each call site made and did not destroy.
//!
//! A log may be gigabytes, so it is streamed. Memory grows by 16 bytes a broadcast, and not with the lines.

mod event;
mod growth;
mod input;
mod ledger;
mod site;
mod time;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;

pub use self::growth::Growth;
use self::input::Input;
use self::ledger::Ledger;
pub use self::ledger::{Counts, Observed};
pub use self::site::{Maker, Site};

/// What the user must be told of one log.
pub struct Remark {
    pub path: PathBuf,
    pub text: String,
}

/// Reads the logs as one, with `-` for standard input. `progress` counts the bytes taken from the files.
///
/// The remarks beside the result are warnings. One in its place is an error.
pub fn read(paths: &[PathBuf], progress: &AtomicU64) -> Result<(Observed, Vec<Remark>), Remark> {
    let remark = |path: &Path, text: String| Remark { path: path.to_owned(), text };
    let unreadable = |path: &Path, error: io::Error| remark(path, format!("cannot be read: {error}"));
    let (mut inputs, mut seen) = (Vec::new(), Vec::new());
    for path in paths {
        let real = dunce::canonicalize(path).unwrap_or_else(|_| path.clone());
        if !seen.contains(&real) {
            inputs.push((path, Input::open(path, progress).map_err(|error| unreadable(path, error))?));
            seen.push(real);
        }
    }
    // The names of rotated logs often sort with the newest first, and a `destroy` must come after its broadcast.
    if inputs.iter().all(|(_, input)| input.start.is_some()) {
        inputs.sort_by_key(|(_, input)| input.start);
    }

    let (mut ledger, mut warnings) = (Ledger::default(), Vec::new());
    for (path, input) in inputs {
        match input.for_each_block(|block| ledger.take(block)) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                warnings.push(remark(path, "it is cut short; the part before the cut is counted".to_owned()));
            }
            outcome => outcome.map_err(|error| unreadable(path, error))?,
        }
    }
    let has_sizes = ledger.has_sizes();
    let observed = ledger.close();
    let first = paths.first().map_or(Path::new(""), |path| path);
    if observed.sites.is_empty() {
        let advice = match has_sizes {
            true => "This may be an executor's log; give the driver's, with the level INFO for SparkContext",
            false => "Give the driver's log, as text or gzip, from a run at the level INFO",
        };
        return Err(remark(first, format!("no line says `Created broadcast`. {advice}")));
    }
    if observed.without_size > 0 {
        let text = format!(
            "no size is logged for {} of the broadcasts, which count as 0 bytes; MemoryStore logs it at the level INFO",
            observed.without_size
        );
        warnings.push(remark(first, text));
    }
    Ok((observed, warnings))
}
