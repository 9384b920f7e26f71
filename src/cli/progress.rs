//! A counter on standard error while a run is long, and only on a terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::report::units::size;

const QUIET_AT_FIRST: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Progress {
    pub read: AtomicUsize,
    pub checked: AtomicUsize,
    pub to_check: AtomicUsize,
    /// How many bytes of logs have been read, and how many there are, if that is known.
    pub log_read: AtomicU64,
    pub log_size: AtomicU64,
}

impl Progress {
    fn line(&self) -> String {
        match (self.log_read.load(Relaxed), self.log_size.load(Relaxed)) {
            (0, 0) => {}
            (read, total) if read > total => return format!("Reading the log: {}", size(read)),
            (read, total) => return format!("Reading the log: {} of {}", size(read), size(total)),
        }
        match self.to_check.load(Relaxed) {
            0 => format!("Reading files: {}", self.read.load(Relaxed)),
            total => format!("Analysing files: {} of {total}", self.checked.load(Relaxed)),
        }
    }
}

/// Runs `work`, and leaves the terminal's line blank afterwards.
pub fn showing<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    if !io::stderr().is_terminal() {
        return work(progress);
    }
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let (mut wait, mut width) = (QUIET_AT_FIRST, 0);
            while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let line = progress.line();
                (wait, width) = (TICK, width.max(line.len()));
                let _ = write!(io::stderr(), "\r{line:width$}");
            }
            if width > 0 {
                let _ = write!(io::stderr(), "\r{:width$}\r", "");
            }
        });
        work(progress)
    })
}
