//! Reading `broadcast-lint.toml`. Whatever is not understood is an error with its line.

use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::levels::{PathOverride, RuleLevels, level_named};
use super::paths::{folder_of, locate};
use super::problem::unknown;
use super::{Globs, Problem, content};
use crate::check::Calls;
use crate::finding::{Rule, Severity};
use crate::source::Source;

pub const FILE_NAME: &str = "broadcast-lint.toml";

const TOP_KEYS: [&str; 7] = ["exclude", "fail-on", "baseline", "caches", "rules", "overrides", "calls"];

/// The lowest level of finding that fails a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailOn {
    Level(Severity),
    Never,
}

impl FailOn {
    pub fn is_met_by(self, severity: Severity) -> bool {
        matches!(self, FailOn::Level(level) if severity >= level)
    }
}

impl Default for FailOn {
    fn default() -> Self {
        FailOn::Level(Severity::Warning)
    }
}

#[derive(Default)]
pub struct Config {
    pub excludes: Globs,
    pub fail_on: Option<FailOn>,
    pub baseline: Option<PathBuf>,
    pub levels: RuleLevels,
    pub overrides: Vec<PathOverride>,
    pub calls: Calls,
    pub caches: bool,
}

impl Config {
    pub fn load(path: &Path) -> Result<Config, Problem> {
        let source = Source::new(content::read_text(path)?);
        let location = locate(path).map_err(|error| Problem::unreadable(path, &error))?;
        parse(source.text(), folder_of(&location))
            .map_err(|Fault(offset, cause)| Problem::at(path, source.line(offset), cause))
    }
}

/// An offset into the file, and what is wrong there.
struct Fault(usize, String);

type Value<'t> = Spanned<DeValue<'t>>;

fn fault<T>(place: &Spanned<T>, cause: String) -> Fault {
    Fault(place.span().start, cause)
}

fn parse(text: &str, folder: &Path) -> Result<Config, Fault> {
    let top = DeTable::parse(text)
        .map_err(|error| Fault(error.span().unwrap_or_default().start, error.message().to_owned()))?;
    let mut config = Config::default();
    for (key, value) in top.get_ref() {
        let name: &str = key.get_ref();
        match name {
            "exclude" => config.excludes = globs(name, value, folder)?,
            "fail-on" => {
                config.fail_on = Some(level(name, value, "never")?.map_or(FailOn::Never, FailOn::Level));
            }
            "baseline" => config.baseline = Some(folder.join(string(name, value)?)),
            "caches" => {
                config.caches = value
                    .get_ref()
                    .as_bool()
                    .ok_or_else(|| fault(value, "`caches` must be true or false, without quotes".into()))?;
            }
            "rules" => config.levels = levels(table(name, value)?)?,
            "overrides" => config.overrides = overrides(value, folder)?,
            "calls" => config.calls = calls(table(name, value)?)?,
            _ => return Err(fault(key, unknown_key("key", name, TOP_KEYS))),
        }
    }
    Ok(config)
}

/// A line added at the end of the file lands in the last table, which is the usual way to get here.
fn unknown_key<'k>(kind: &str, name: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    if TOP_KEYS.contains(&name) {
        format!("`{name}` belongs at the top of the file, above the first [table]")
    } else {
        unknown(kind, name, known)
    }
}

fn globs(key: &str, value: &Value, folder: &Path) -> Result<Globs, Fault> {
    let globs = strings(key, value)?;
    let texts: Vec<&str> = globs.iter().map(|glob| *glob.get_ref()).collect();
    Globs::new(folder, &texts).map_err(|(index, cause)| fault(&globs[index], cause))
}

fn overrides(list: &Value, folder: &Path) -> Result<Vec<PathOverride>, Fault> {
    let wrong =
        |place: &Value| fault(place, "write each override under `[[overrides]]`, with two brackets".into());
    let one = |entry: &Value| {
        let (mut paths, mut rules) = (None, None);
        for (key, value) in entry.get_ref().as_table().ok_or_else(|| wrong(entry))? {
            let name: &str = key.get_ref();
            match name {
                "paths" => paths = Some(globs(name, value, folder)?),
                "rules" => rules = Some(levels(table(name, value)?)?),
                _ => return Err(fault(key, unknown_key("key", name, ["paths", "rules"]))),
            }
        }
        let lacks = |key: &str| fault(entry, format!("this override has no `{key}`"));
        Ok(PathOverride {
            paths: paths.ok_or_else(|| lacks("paths"))?,
            rules: rules.ok_or_else(|| lacks("rules"))?,
        })
    };
    list.get_ref().as_array().ok_or_else(|| wrong(list))?.iter().map(one).collect()
}

fn levels(rules: &DeTable) -> Result<RuleLevels, Fault> {
    let mut levels = RuleLevels::new();
    for (key, value) in rules {
        let name: &str = key.get_ref();
        let rule = Rule::named(name)
            .ok_or_else(|| fault(key, unknown_key("rule", name, Rule::ALL.iter().map(|rule| rule.name()))))?;
        if levels.insert(rule, level(name, value, "off")?).is_some() {
            return Err(fault(key, format!("`{}` is set twice", rule.name())));
        }
    }
    Ok(levels)
}

fn calls(lists: &DeTable) -> Result<Calls, Fault> {
    let mut calls = Calls::default();
    for (key, value) in lists {
        let name: &str = key.get_ref();
        let (list, opposite) = match name {
            "releases" => (&mut calls.releases, None),
            "eager" => (&mut calls.eager, Some(&calls.lazy)),
            "lazy" => (&mut calls.lazy, Some(&calls.eager)),
            _ => return Err(fault(key, unknown_key("key", name, ["releases", "eager", "lazy"]))),
        };
        for entry in strings(name, value)? {
            let method = entry.get_ref().trim().to_owned();
            if method.is_empty() || method.contains(['.', ',', '(', '[', ' ']) {
                let cause = format!("`{method}` is not a method's name; give the name alone, as in \"save\"");
                return Err(fault(&entry, cause));
            }
            if opposite.is_some_and(|opposite| opposite.contains(&method)) {
                return Err(fault(&entry, format!("`{method}` cannot be both eager and lazy")));
            }
            list.push(method);
        }
    }
    Ok(calls)
}

/// A severity, or `None` for the word `neither`.
fn level(key: &str, value: &Value, neither: &str) -> Result<Option<Severity>, Fault> {
    let word = value.get_ref().as_str();
    level_named(word.unwrap_or_default(), neither).map_err(|choices| {
        let found =
            word.map_or_else(|| format!("a TOML {}", value.get_ref().type_str()), |word| format!("{word:?}"));
        fault(value, format!("`{key}` must be {choices}, not {found}"))
    })
}

fn table<'v, 't>(key: &str, value: &'v Value<'t>) -> Result<&'v DeTable<'t>, Fault> {
    value.get_ref().as_table().ok_or_else(|| fault(value, format!("`{key}` must be a table: [{key}]")))
}

fn string<'v>(key: &str, value: &'v Value) -> Result<&'v str, Fault> {
    value.get_ref().as_str().ok_or_else(|| fault(value, format!("`{key}` must be a string in quotes")))
}

fn strings<'v>(key: &str, value: &'v Value) -> Result<Vec<Spanned<&'v str>>, Fault> {
    let wrong = |place: &Value| fault(place, format!("`{key}` must be a list of strings: [\"a\", \"b\"]"));
    let items = value.get_ref().as_array().ok_or_else(|| wrong(value))?;
    let spanned = |item: &'v Value| Some(Spanned::new(item.span(), item.get_ref().as_str()?));
    items.iter().map(|item| spanned(item).ok_or_else(|| wrong(item))).collect()
}
