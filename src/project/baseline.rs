//! The baseline: findings that were there before the linter was, known by everything but their position.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::content::{self, is_stand_in};
use super::paths::{Marker, Root, folder_of, locate, relative, repository, slashed};
use super::{Problem, rule_named, write};
use crate::finding::{Diagnostic, Rule};
use crate::source::Source;

const VERSION: u64 = 1;

/// One finding. Two alike are two entries.
#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(deny_unknown_fields)]
struct Entry {
    path: String,
    function: Option<String>,
    broadcast: Option<String>,
    rule: RuleName,
    /// The start of the code pointed at, without blanks. It only tells which of several alike is the new one.
    #[serde(default)]
    code: String,
}

#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(try_from = "String", into = "&str")]
struct RuleName(Rule);

impl TryFrom<String> for RuleName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        rule_named(&name).map(Self)
    }
}

impl From<RuleName> for &str {
    fn from(rule: RuleName) -> Self {
        rule.0.name()
    }
}

type Identity<'e> = (RuleName, Option<&'e str>, Option<&'e str>);

impl Entry {
    fn of(path: &str, source: &Source, diagnostic: &Diagnostic) -> Entry {
        // The text that a fix works on spells malformed bytes differently from the text that is checked.
        let plain = |text: &str| text.replace(is_stand_in, "\u{FFFD}");
        let code: String =
            source.slice(diagnostic.span).chars().filter(|c| !c.is_whitespace()).take(60).collect();
        Entry {
            path: path.to_owned(),
            function: diagnostic.function.as_deref().map(plain),
            broadcast: diagnostic.broadcast.as_ref().and_then(|origin| origin.name.as_deref()).map(plain),
            rule: RuleName(diagnostic.rule),
            code: plain(&code),
        }
    }

    fn identity(&self) -> Identity<'_> {
        (self.rule, self.function.as_deref(), self.broadcast.as_deref())
    }
}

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
    anchor: Anchor,
    by_path: FxHashMap<String, Vec<Entry>>,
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
            Problem::at(
                path,
                error.line(),
                format!("not a baseline: {}", error.to_string().replace(&place, "")),
            )
        };
        let Header { version } = serde_json::from_str(&text).map_err(invalid)?;
        if version != VERSION {
            let line = text.lines().position(|line| line.contains("\"version\"")).unwrap_or(0) + 1;
            let cause =
                format!("the baseline has version {version}, and this program reads version {VERSION}");
            return Err(Problem::at(path, line, cause));
        }
        let mut by_path: FxHashMap<String, Vec<Entry>> = FxHashMap::default();
        for entry in serde_json::from_str::<Stored>(&text).map_err(invalid)?.findings {
            by_path.entry(entry.path.clone()).or_default().push(entry);
        }
        Ok(Baseline { anchor: Anchor::of(path)?, by_path })
    }

    /// Drops the findings that are on record for `file`, one for each entry.
    pub fn drop_known(&self, file: &Path, source: &Source, diagnostics: &mut Vec<Diagnostic>) {
        if diagnostics.is_empty() {
            return;
        }
        let Some(entries) = self.by_path.get(&self.anchor.key(file)) else { return };
        let mut alike: FxHashMap<Identity, usize> = FxHashMap::default();
        let mut same_code: FxHashMap<(Identity, &str), usize> = FxHashMap::default();
        for entry in entries {
            *alike.entry(entry.identity()).or_default() += 1;
            *same_code.entry((entry.identity(), &entry.code)).or_default() += 1;
        }

        let found: Vec<Entry> =
            diagnostics.iter().map(|diagnostic| Entry::of("", source, diagnostic)).collect();
        let take = |left: Option<&mut usize>| left.filter(|left| **left > 0).map(|left| *left -= 1).is_some();
        let unchanged: Vec<bool> = found
            .iter()
            .map(|it| {
                take(same_code.get_mut(&(it.identity(), &it.code))) && take(alike.get_mut(&it.identity()))
            })
            .collect();
        let known: Vec<bool> = found
            .iter()
            .zip(unchanged)
            .map(|(it, same)| same || take(alike.get_mut(&it.identity())))
            .collect();
        // Version 0.1.0 took the `table` of `f(table = sc.broadcast(x))` for the broadcast's name.
        let mut was_named = |it: &Entry| {
            let is_same = |entry: &&Entry| {
                (entry.rule, &entry.function, &entry.code) == (it.rule, &it.function, &it.code)
            };
            it.broadcast.is_none()
                && entries.iter().filter(is_same).any(|entry| take(alike.get_mut(&entry.identity())))
        };
        let mut known: Vec<bool> =
            found.iter().zip(known).map(|(it, known)| known || was_named(it)).collect();
        // One entry of a former rule covers all the findings that have taken the place of its own.
        let mut covered = Vec::new();
        for ((it, diagnostic), known) in found.iter().zip(diagnostics.iter()).zip(&mut known) {
            let Some(former) = diagnostic.replaces.filter(|_| !*known) else { continue };
            let identity = (RuleName(former.rule), it.function.as_deref(), it.broadcast.as_deref());
            *known = covered.contains(&(former.rule, former.span)) || take(alike.get_mut(&identity));
            covered.extend(known.then_some((former.rule, former.span)));
        }
        let mut known = known.into_iter();
        diagnostics.retain(|_| known.next() == Some(false));
    }
}

/// Writes a baseline of the given files' findings: sorted, and one on a line, for small diffs.
pub fn record<'f>(
    path: &Path,
    files: impl Iterator<Item = (&'f Path, &'f Source, &'f [Diagnostic])>,
) -> Result<(), Problem> {
    let anchor = Anchor::of(path)?;
    let mut entries = Vec::new();
    for (file, source, diagnostics) in files {
        let key = anchor.key(file);
        entries.extend(diagnostics.iter().map(|diagnostic| Entry::of(&key, source, diagnostic)));
    }
    entries.sort();
    let lines: Vec<String> = entries
        .iter()
        .map(|entry| format!("\n    {}", serde_json::to_string(entry).expect("an entry is plain strings")))
        .collect();
    let text = format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n", lines.join(","));
    write::create(path, text.as_bytes())
}
