//! A finding as it is known by everything but its position, and which of today's findings are known ones.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::content::is_stand_in;
use super::rule_named;
use crate::finding::{Diagnostic, Rule};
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
        }
    }

    pub fn rule(&self) -> Rule {
        self.rule.0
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

    /// Also pairs what an earlier release would have recorded differently. `diagnostics` are the findings themselves.
    pub fn with_former_names(mut self, diagnostics: &[Diagnostic]) -> Self {
        let found = self.found;
        // Version 0.1.0 took the `table` of `f(table = sc.broadcast(x))` for the broadcast's name.
        let nameless = |entry: &'e Entry| (entry.rule, &entry.function, &entry.code);
        self.pair_by(nameless, |index| found[index].broadcast.is_none().then(|| nameless(&found[index])));

        // One entry of a former rule covers all the findings that have taken the place of its own.
        let former = |index: usize| diagnostics[index].replaces.map(|former| (former.rule, former.span));
        let mut first = FxHashMap::default();
        for index in (0..found.len()).filter(|&index| !self.paired[index]) {
            former(index).map(|former| first.entry(former).or_insert(index));
        }
        self.pair_by(Entry::identity, |index| {
            let (rule, _) = former(index).filter(|former| first[former] == index)?;
            let (_, function, broadcast) = found[index].identity();
            Some((RuleName(rule), function, broadcast))
        });
        for index in 0..found.len() {
            self.paired[index] |=
                former(index).and_then(|it| first.get(&it)).is_some_and(|&it| self.paired[it]);
        }
        self
    }

    /// Gives each finding that has no entry yet the first free one with the same key.
    fn pair_by<K: Hash + Eq>(
        &mut self,
        of_known: impl Fn(&'e Entry) -> K,
        of_found: impl Fn(usize) -> Option<K>,
    ) {
        let mut free: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
        for (index, entry) in self.known.iter().enumerate().filter(|&(index, _)| !self.taken[index]) {
            free.entry(of_known(entry)).or_default().push_back(index);
        }
        for (index, paired) in self.paired.iter_mut().enumerate().filter(|(_, paired)| !**paired) {
            if let Some(entry) = of_found(index).and_then(|key| free.get_mut(&key)?.pop_front()) {
                (self.taken[entry], *paired) = (true, true);
            }
        }
    }
}
