//! A finding as it is known by everything but its position, and which of today's findings are known ones.

use std::collections::{BTreeMap, VecDeque};
use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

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
    rule: RuleName,
    /// The start of the code pointed at, without blanks. It only tells which of several alike is the new one.
    #[serde(default)]
    code: String,
    /// It hides a finding only if that runs no more often. Without the field, it hides one however often that runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    runs: Option<Frequency>,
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
    pub fn of(path: &str, source: &Source, diagnostic: &Diagnostic) -> Entry {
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
            runs: Some(diagnostic.runs),
        }
    }

    pub fn rule(&self) -> Rule {
        self.rule.0
    }

    /// How often a finding that it hides may run.
    fn limit(&self) -> Frequency {
        self.runs.unwrap_or(Frequency::Repeatedly)
    }

    fn identity(&self) -> Identity<'_> {
        (self.rule, self.function.as_deref(), self.broadcast.as_deref())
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
        let mut pairing =
            Pairing { known, found, taken: vec![false; known.len()], paired: vec![false; found.len()] };
        let exactly = |entry: &'e Entry| (entry.identity(), &entry.code);
        pairing.pair_by(exactly, |index| Some(exactly(&found[index])));
        pairing.pair_by(Entry::identity, |index| Some(found[index].identity()));
        pairing
    }

    /// Also pairs the entries in which an early build took the `table` of `f(table = sc.broadcast(x))` for the
    /// broadcast's name.
    pub fn with_misnamed(mut self) -> Self {
        let (found, nameless) = (self.found, |entry: &'e Entry| (entry.rule, &entry.function, &entry.code));
        self.pair_by(nameless, |index| found[index].broadcast.is_none().then(|| nameless(&found[index])));
        self
    }

    /// Gives each finding that has no entry yet a free one with the same key, whose code ran at least as often.
    fn pair_by<K: Hash + Eq>(
        &mut self,
        of_known: impl Fn(&'e Entry) -> K,
        of_found: impl Fn(usize) -> Option<K>,
    ) {
        let mut free: FxHashMap<K, BTreeMap<Frequency, VecDeque<usize>>> = FxHashMap::default();
        for (index, entry) in self.known.iter().enumerate().filter(|&(index, _)| !self.taken[index]) {
            free.entry(of_known(entry)).or_default().entry(entry.limit()).or_default().push_back(index);
        }
        for (index, paired) in self.paired.iter_mut().enumerate().filter(|(_, paired)| !**paired) {
            let alike = of_found(index).and_then(|key| free.get_mut(&key));
            let mut enough = alike.into_iter().flat_map(|it| it.range_mut(self.found[index].limit()..));
            if let Some(entry) = enough.find_map(|(_, entries)| entries.pop_front()) {
                (self.taken[entry], *paired) = (true, true);
            }
        }
    }
}
