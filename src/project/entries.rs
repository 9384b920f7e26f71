//! A finding as it is known by everything but its position, and which of today's findings are known ones.

use std::collections::{BTreeMap, VecDeque};
use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize};

use super::content::is_stand_in;
use super::rule_named;
use crate::finding::{Diagnostic, Frequency, Rule};
use crate::source::Source;

/// One finding. Two alike are two entries.
#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub path: String,
    function: Option<String>,
    broadcast: Option<String>,
    #[serde(deserialize_with = "rule_by_name")]
    pub rule: Rule,
    /// The start of the code pointed at, without blanks. It only tells which of several alike is the new one.
    #[serde(default)]
    code: String,
    /// It hides a finding only if that runs no more often. Without the field, it hides one however often that runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    runs: Option<Frequency>,
}

fn rule_by_name<'d, D: Deserializer<'d>>(name: D) -> Result<Rule, D::Error> {
    rule_named(&String::deserialize(name)?).map_err(serde::de::Error::custom)
}

impl Entry {
    pub fn of(path: &str, source: &Source, diagnostic: &Diagnostic) -> Entry {
        // The text that a fix works on spells malformed bytes differently from the text that is checked.
        let plain = |text: &str| text.replace(is_stand_in, "\u{FFFD}");
        let code: String =
            source.slice(diagnostic.span).chars().filter(|c| !c.is_whitespace()).take(60).collect();
        Entry {
            path: path.to_owned(),
            function: diagnostic.function.as_deref().map(plain),
            broadcast: diagnostic.broadcast.as_ref().and_then(|origin| origin.name.as_deref()).map(plain),
            rule: diagnostic.rule,
            code: plain(&code),
            runs: Some(diagnostic.runs),
        }
    }

    /// How often a finding that it hides may run.
    fn limit(&self) -> Frequency {
        self.runs.unwrap_or(Frequency::Repeatedly)
    }
}

/// Pairs the findings of one file with its known entries, one to one.
pub struct Pairing<'e> {
    known: &'e [Entry],
    found: &'e [Entry],
    /// By known entry: a finding has taken it.
    pub taken: Vec<bool>,
    /// By finding: it has an entry.
    pub paired: Vec<bool>,
}

impl<'e> Pairing<'e> {
    /// Unchanged code is paired first, so that of several alike the new one is left over.
    pub fn of(known: &'e [Entry], found: &'e [Entry]) -> Self {
        let pairing =
            Pairing { known, found, taken: vec![false; known.len()], paired: vec![false; found.len()] };
        pairing.by(|entry| (&entry.broadcast, &entry.code), |_| true).by(|entry| &entry.broadcast, |_| true)
    }

    /// Also pairs the entries in which an early build took the `table` of `f(table = sc.broadcast(x))` for the
    /// broadcast's name.
    pub fn with_misnamed(self) -> Self {
        self.by(|entry| &entry.code, |finding| finding.broadcast.is_none())
    }

    /// Gives each wanted finding that has no entry yet a free one with the same rule, function and `detail`, whose code
    /// ran at least as often.
    fn by<D: Hash + Eq>(mut self, detail: impl Fn(&'e Entry) -> D, is_wanted: fn(&Entry) -> bool) -> Self {
        let key = |entry: &'e Entry| (entry.rule, &entry.function, detail(entry));
        let mut free: FxHashMap<_, BTreeMap<Frequency, VecDeque<usize>>> = FxHashMap::default();
        for (index, entry) in self.known.iter().enumerate().filter(|&(index, _)| !self.taken[index]) {
            free.entry(key(entry)).or_default().entry(entry.limit()).or_default().push_back(index);
        }
        for (finding, paired) in self.found.iter().zip(&mut self.paired) {
            if !*paired
                && is_wanted(finding)
                && let Some(alike) = free.get_mut(&key(finding))
                && let Some(entry) = alike.range_mut(finding.limit()..).find_map(|(_, it)| it.pop_front())
            {
                (self.taken[entry], *paired) = (true, true);
            }
        }
        self
    }
}
