//! The level of each finding: the defaults, and the settings that change them.

use std::collections::BTreeMap;
use std::path::Path;

use super::Globs;
use super::test_sources::TestSources;
use crate::finding::{Diagnostic, Frequency, Rule, Severity};
use crate::level;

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

    /// A leak in a test has no fix while it is a note.
    pub fn fixes_leaks(&self) -> bool {
        !self.is_test || self.set.iter().any(|(rule, level)| rule.is_leak() && *level > Some(Severity::Note))
    }

    /// Gives the finding its level. Returns false if its rule is off.
    pub fn apply(&self, diagnostic: &mut Diagnostic) -> bool {
        let (rule, is_harmless) = (diagnostic.rule, self.is_test && diagnostic.rule.is_leak());
        diagnostic.severity = match self.set.get(&rule) {
            Some(None) => return false,
            Some(Some(level)) => *level,
            None => {
                let Some(default) = level::by_default(rule, diagnostic.is_collected, diagnostic.runs) else {
                    return false;
                };
                let level = if is_harmless { Severity::Note } else { default };
                if level < rule.severity() {
                    diagnostic.message += match diagnostic.runs {
                        _ if is_harmless => "; only a note, since a test stops its context",
                        Frequency::Once => "; only a note, since this code runs once",
                        _ => "; only a note, since nothing shows that this code repeats",
                    };
                }
                level
            }
        };
        if diagnostic.severity == Severity::Note {
            let is_idle_escape = rule == Rule::LazyEscape && diagnostic.runs != Frequency::Repeatedly;
            diagnostic.is_quiet = self.is_test || is_idle_escape;
            if is_harmless {
                diagnostic.fix = None;
            }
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
