//! Reads a driver's log, and counts the broadcasts that each call site made and did not destroy.
//!
//! A log may be gigabytes, so it is streamed. Memory grows by 16 bytes a broadcast, and not with the lines.

mod event;
mod growth;
mod input;
mod ledger;
mod site;
mod time;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;

pub use self::growth::Growth;
use self::input::Input;
pub use self::ledger::{Counts, Ledger, Observed};
pub use self::site::{Maker, Site};

/// A log that could not be read.
pub struct Unreadable {
    pub path: PathBuf,
    pub error: io::Error,
}

/// Why the counts of one log may be off.
pub enum Flaw {
    /// Its gzip stream is cut short or damaged. The part before that is counted.
    Damaged(io::Error),
    /// It is one of several, and has no date by which to order it.
    Undated,
    /// It begins with the same bytes as this other log.
    Repeats(PathBuf),
}

/// Reads the logs as one, with `-` for standard input. `progress` counts the bytes taken from the files.
pub fn read(paths: &[PathBuf], progress: &AtomicU64) -> Result<(Observed, Vec<(PathBuf, Flaw)>), Unreadable> {
    let unreadable = |path: &Path, error| Unreadable { path: path.to_owned(), error };
    let (mut inputs, mut seen) = (Vec::new(), Vec::new());
    for path in paths {
        let real = dunce::canonicalize(path).unwrap_or_else(|_| path.clone());
        if !seen.contains(&real) {
            inputs.push((path, Input::open(path, progress).map_err(|error| unreadable(path, error))?));
            seen.push(real);
        }
    }
    inputs.retain(|(_, input)| !input.is_empty());

    let mut flaws = Vec::new();
    for (index, (path, input)) in inputs.iter().enumerate() {
        if let Some((twin, _)) = inputs[..index].iter().find(|(_, other)| other.begins_as(input)) {
            flaws.push((path.to_path_buf(), Flaw::Repeats(twin.to_path_buf())));
        } else if input.start.is_none() && inputs.len() > 1 {
            flaws.push((path.to_path_buf(), Flaw::Undated));
        }
    }
    let mut ledger = Ledger::default();
    for (path, input) in in_order_of_time(inputs) {
        let Err(error) = input.for_each_block(|block| ledger.count(block)) else { continue };
        match error.kind() {
            ErrorKind::UnexpectedEof | ErrorKind::InvalidInput => {
                flaws.push((path.clone(), Flaw::Damaged(error)))
            }
            _ => return Err(unreadable(path, error)),
        }
    }
    Ok((ledger.into_observed(), flaws))
}

/// The names of rotated logs often sort with the newest first, and a `destroy` must come after its broadcast. A log with
/// no date keeps its place.
fn in_order_of_time<P>(inputs: Vec<(P, Input<'_>)>) -> Vec<(P, Input<'_>)> {
    let (mut dated, undated): (Vec<_>, Vec<_>) =
        inputs.into_iter().enumerate().partition(|(_, (_, input))| input.start.is_some());
    dated.sort_by_key(|(_, (_, input))| input.start);
    for part in undated {
        dated.insert(part.0, part);
    }
    dated.into_iter().map(|(_, part)| part).collect()
}
