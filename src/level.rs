//! The default level of a finding, which follows its consequence: a leak matters as much as its code runs often.
//!
//! The check, `explain`, SARIF's rule metadata and the test of the manual all read this one table.

use crate::finding::Severity::{Error, Note, Warning};
use crate::finding::{Frequency, Rule, Severity};

/// The levels of one kind of finding. `None` is no finding at all.
pub struct Row {
    pub rule: Rule,
    /// The row is for a cache that Spark's cleaner frees.
    pub is_collected: bool,
    /// In the order of [`COLUMNS`].
    pub levels: [Option<Severity>; 3],
}

pub const COLUMNS: [Frequency; 3] = [Frequency::Repeatedly, Frequency::Unknown, Frequency::Once];

const fn row(rule: Rule, levels: [Option<Severity>; 3]) -> Row {
    Row { rule, is_collected: false, levels }
}

/// A rule with no row has its own level however often its code runs.
const TABLE: [Row; 7] = [
    row(Rule::Leak, [Some(Error), Some(Error), Some(Note)]),
    row(Rule::LeakOnPath, [Some(Error), Some(Error), Some(Note)]),
    row(Rule::LeakOnOverwrite, [Some(Error), Some(Error), Some(Note)]),
    row(Rule::LeakOnException, [Some(Warning), Some(Warning), Some(Note)]),
    row(Rule::UnpersistOnly, [Some(Warning), Some(Note), Some(Note)]),
    row(Rule::CacheLeak, [Some(Warning), Some(Warning), None]),
    Row { is_collected: true, ..row(Rule::CacheLeak, [Some(Warning), Some(Note), None]) },
];

pub fn rows(rule: Rule) -> impl Iterator<Item = &'static Row> {
    TABLE.iter().filter(move |row| row.rule == rule)
}

/// The level of a finding of `rule` whose code `runs` so often, unless the user sets another.
pub fn by_default(rule: Rule, is_collected: bool, runs: Frequency) -> Option<Severity> {
    let row = rows(rule).find(|row| row.is_collected == is_collected);
    let column = COLUMNS.iter().position(|&column| column == runs);
    row.zip(column).map_or(Some(rule.severity()), |(row, column)| row.levels[column])
}

impl Row {
    /// "an RDD or a Graph", if its rule has several rows.
    pub fn subject(&self) -> Option<&'static str> {
        (rows(self.rule).count() > 1).then_some(if self.is_collected {
            "an RDD or a Graph"
        } else {
            "a Dataset"
        })
    }

    pub fn names(&self) -> [&'static str; 3] {
        self.levels.map(|level| level.map_or("none", Severity::name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rules_own_level_is_that_of_code_which_repeats() {
        assert!(TABLE.iter().all(|row| row.levels[0] == Some(row.rule.severity())));
    }
}
