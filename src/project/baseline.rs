//! The baseline: a file of the findings that were there before the linter was.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::entries::Entry;
use super::paths::{Marker, Root, folder_of, locate, relative, repository, slashed};
use super::{Problem, content, git, write};
use crate::finding::Diagnostic;
use crate::source::Source;

const VERSION: u64 = 1;

/// What the paths in a baseline file are relative to.
struct Anchor {
    root: Root,
    folder: PathBuf,
}

impl Anchor {
    fn of(baseline: &Path) -> Result<Anchor, Problem> {
        let location = locate(baseline).map_err(|error| Problem::unreadable(baseline, &error))?;
        Ok(Anchor { root: Root::of_file(&location), folder: folder_of(&location).to_owned() })
    }

    /// The same for a file whichever paths were named, and wherever the project is checked out.
    fn key(&self, file: &Path) -> String {
        let holds_both = self.root.marker != Marker::None && file.starts_with(&self.root.folder);
        let base = if holds_both { Some(self.root.folder.as_path()) } else { repository(folder_of(file)) };
        slashed(&relative(file, base.unwrap_or(&self.folder)))
    }
}

pub struct Baseline {
    /// Its real path, by which two projects know that they share it.
    pub location: PathBuf,
    anchor: Anchor,
    /// Sorted, so that those of one file stand together.
    pub entries: Vec<Entry>,
}

impl Baseline {
    pub fn load(path: &Path) -> Result<Baseline, Problem> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with `version` and `findings`")]
        struct Header {
            version: u64,
        }
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Stored {
            #[serde(rename = "version")]
            _version: u64,
            findings: Vec<Entry>,
        }

        if path.symlink_metadata().is_err() {
            return Err(Problem::new(path, "the baseline does not exist; make it with --write-baseline"));
        }
        let text = content::read_text(path)?;
        let invalid = |error: serde_json::Error| {
            let place = format!(" at line {} column {}", error.line(), error.column());
            let cause = error.to_string().replace(&place, "");
            Problem::at(path, error.line(), format!("not a baseline: {cause}"))
        };
        let Header { version } = serde_json::from_str(&text).map_err(invalid)?;
        if version != VERSION {
            let line = text.lines().position(|line| line.contains("\"version\"")).unwrap_or(0) + 1;
            let cause =
                format!("the baseline has version {version}, and this program reads version {VERSION}");
            return Err(Problem::at(path, line, cause));
        }
        let mut entries = serde_json::from_str::<Stored>(&text).map_err(invalid)?.findings;
        entries.sort();
        let location = dunce::canonicalize(path).map_err(|error| Problem::unreadable(path, &error))?;
        Ok(Baseline { location, anchor: Anchor::of(path)?, entries })
    }

    /// Where the entries of `file` are among all.
    pub fn range_of(&self, file: &Path) -> Range<usize> {
        let key = self.anchor.key(file);
        self.entries.partition_point(|it| it.path < key)..self.entries.partition_point(|it| it.path <= key)
    }

    /// The entries whose file is gone. `tops` are those of the projects that use the baseline.
    pub fn of_deleted_files(&self, tops: &BTreeSet<PathBuf>) -> Vec<usize> {
        let Anchor { root, folder } = &self.anchor;
        // From outside a repository, it may serve others too, and its paths do not say which.
        let is_outside = |top: &PathBuf| {
            repository(top).is_some() && (root.marker == Marker::None || !top.starts_with(&root.top))
        };
        if tops.iter().any(is_outside) {
            return Vec::new();
        }
        let starts: BTreeSet<_> = [&root.folder, &root.top, folder].into_iter().chain(tops).collect();
        let left_out = LazyCell::new(|| repository(&root.top).map(git::not_checked_out).unwrap_or_default());
        let is_deleted = |path: &str| {
            let places: Vec<_> = starts.iter().map(|start| start.join(path)).collect();
            // An entry cannot spell a name that is not UTF-8.
            !path.contains(char::REPLACEMENT_CHARACTER)
                && places.iter().all(|place| matches!(place.try_exists(), Ok(false)))
                && !places.iter().flat_map(|place| place.ancestors()).any(|above| left_out.contains(above))
        };
        (0..self.entries.len()).filter(|&index| is_deleted(&self.entries[index].path)).collect()
    }

    /// Writes the file again without these entries.
    pub fn drop_entries(&self, dropped: &BTreeSet<usize>) -> Result<(), Problem> {
        let kept = self.entries.iter().enumerate().filter(|(index, _)| !dropped.contains(index));
        save(&self.location, kept.map(|(_, entry)| entry))
    }
}

/// Writes a baseline of the given files' findings.
pub fn record(path: &Path, files: Vec<(&Path, &Source, &[Diagnostic])>) -> Result<(), Problem> {
    let anchor = Anchor::of(path)?;
    let mut entries = Vec::new();
    for (file, source, diagnostics) in files {
        let key = anchor.key(file);
        entries.extend(diagnostics.iter().map(|diagnostic| Entry::of(&key, source, diagnostic)));
    }
    entries.sort();
    save(path, entries.iter())
}

/// One entry on a line, for small diffs.
fn save<'e>(path: &Path, entries: impl Iterator<Item = &'e Entry>) -> Result<(), Problem> {
    let lines: Vec<String> = entries
        .map(|entry| format!("\n    {}", serde_json::to_string(entry).expect("an entry is plain strings")))
        .collect();
    let text = format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n", lines.join(","));
    write::create(path, text.as_bytes())
}
