//! The level of each finding: the defaults, and the settings that change them.

use std::collections::BTreeMap;
use std::path::Path;

use super::Globs;
use super::test_sources::TestSources;
use crate::finding::{Diagnostic, Rule, Severity};

/// `None` switches a rule off.
pub type RuleLevels = BTreeMap<Rule, Option<Severity>>;

/// One `[[overrides]]` of the configuration.
pub struct PathOverride {
    pub paths: Globs,
    pub rules: RuleLevels,
}

/// From the weakest to the strongest.
#[derive(Default)]
pub struct Levels {
    pub tests: TestSources,
    pub project: RuleLevels,
    pub by_path: Vec<PathOverride>,
    pub command_line: RuleLevels,
}

impl Levels {
    pub fn of_file(&self, file: &Path) -> FileLevels {
        let by_path = self.by_path.iter().filter(|it| it.paths.matches(file)).flat_map(|it| &it.rules);
        let mut set = self.project.clone();
        set.extend(by_path.chain(&self.command_line));
        FileLevels { set, is_test: self.tests.has(file) }
    }
}

pub struct FileLevels {
    set: RuleLevels,
    is_test: bool,
}

impl FileLevels {
    pub fn is_on(&self, rule: Rule) -> bool {
        self.set.get(&rule) != Some(&None)
    }

    /// Gives the finding its level. Returns false if its rule is off.
    pub fn apply(&self, diagnostic: &mut Diagnostic) -> bool {
        // A test's fixture stops the context, which frees every broadcast.
        let is_harmless = self.is_test && diagnostic.rule.is_leak();
        let rules = [diagnostic.rule].into_iter().chain(diagnostic.replaces.map(|former| former.rule));
        diagnostic.severity = match rules.filter_map(|rule| self.set.get(&rule)).next() {
            Some(None) => return false,
            Some(Some(level)) => *level,
            None if is_harmless => Severity::Note,
            None => diagnostic.severity,
        };
        if is_harmless && diagnostic.severity == Severity::Note {
            diagnostic.fix = None;
        }
        true
    }
}

/// The level that `word` names, or `None` if it is the word `neither`. The error lists the choices.
pub fn level_named(word: &str, neither: &str) -> Result<Option<Severity>, String> {
    let is = |name: &str| word.trim().eq_ignore_ascii_case(name);
    match [Severity::Note, Severity::Warning, Severity::Error].into_iter().find(|it| is(it.name())) {
        None if !is(neither) => Err(format!("\"error\", \"warning\", \"note\" or \"{neither}\"")),
        level => Ok(level),
    }
}
