//! Names for findings by which a CI system follows them from one commit to the next.

use std::hash::Hasher;

use fnv::FnvHasher;
use rustc_hash::FxHashMap;

use super::{FileReport, Report};
use crate::finding::Diagnostic;
use crate::project::slashed;

/// Each finding with a fingerprint that is unique in the report, and stays the same when lines move.
pub fn with_fingerprints(report: &Report) -> impl Iterator<Item = (&FileReport, &Diagnostic, String)> {
    let mut earlier: FxHashMap<u64, u64> = FxHashMap::default();
    report.diagnostics().map(move |(file, diagnostic)| {
        let name = diagnostic.broadcast.as_ref().and_then(|origin| origin.name.as_deref());
        let function = diagnostic.function.as_deref();
        let path = slashed(&file.in_repository);
        let mut hasher = FnvHasher::default();
        for part in [&path, diagnostic.rule.name(), function.unwrap_or(""), name.unwrap_or("")] {
            hasher.write(part.as_bytes());
            hasher.write(&[0]);
        }
        let alike = earlier.entry(hasher.finish()).or_default();
        hasher.write(&alike.to_le_bytes());
        *alike += 1;
        (file, diagnostic, format!("{:016x}", hasher.finish()))
    })
}
