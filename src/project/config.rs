//! Reading `broadcast-lint.toml`. Whatever is not understood is an error with its line.

use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::levels::{FailOn, PathOverride, RuleLevels, level_named};
use super::paths::{folder_of, locate};
use super::problem::unknown;
use super::{Globs, Problem, Settings, content};
use crate::check::{Calls, Dialect};
use crate::finding::{Rule, Severity};
use crate::source::Source;

pub const FILE_NAME: &str = "broadcast-lint.toml";

const TOP_KEYS: [&str; 8] =
    ["exclude", "fail-on", "baseline", "caches", "scala", "rules", "overrides", "calls"];

/// The settings that the file at `path` gives.
pub fn read(path: &Path) -> Result<Settings, Problem> {
    let source = Source::new(content::read_text(path)?);
    let location = locate(path).map_err(|error| Problem::unreadable(path, &error))?;
    parse(source.text(), folder_of(&location))
        .map_err(|Fault(offset, cause)| Problem::at(path, source.line(offset), cause))
}

/// An offset into the file, and what is wrong there.
struct Fault(usize, String);

type Value<'t> = Spanned<DeValue<'t>>;

fn fault<T>(place: &Spanned<T>, cause: impl Into<String>) -> Fault {
    Fault(place.span().start, cause.into())
}

fn parse(text: &str, folder: &Path) -> Result<Settings, Fault> {
    let top = DeTable::parse(text)
        .map_err(|error| Fault(error.span().unwrap_or_default().start, error.message().to_owned()))?;
    let mut settings = Settings::default();
    for (key, value) in top.get_ref() {
        let (name, content): (&str, _) = (key.get_ref(), value.get_ref());
        let must_be = |kind: &str| fault(value, format!("`{name}` must be {kind}"));
        match name {
            "exclude" => settings.excludes.push(globs(name, value, folder)?),
            "fail-on" => settings.fail_on = FailOn(level(name, value, "never")?),
            "baseline" => {
                let path = content.as_str().ok_or_else(|| must_be("a string in quotes"))?;
                settings.baseline_file = Some(folder.join(path));
            }
            "caches" => {
                settings.caches = content.as_bool().ok_or_else(|| must_be("true or false, without quotes"))?
            }
            "scala" => {
                settings.dialect = Some(dialect(&text[value.span()]).ok_or_else(|| must_be("2 or 3"))?)
            }
            "rules" => settings.levels = levels(value)?,
            "overrides" => settings.overrides = overrides(value, folder)?,
            "calls" => settings.calls = calls(value)?,
            _ => return Err(fault(key, unknown_key("key", name, TOP_KEYS))),
        }
    }
    Ok(settings)
}

/// A line added at the end of the file lands in the last table, which is the usual way to get here.
fn unknown_key<'k>(kind: &str, name: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    if TOP_KEYS.contains(&name) {
        format!("`{name}` belongs at the top of the file, above the first [table]")
    } else {
        unknown(kind, name, known)
    }
}

/// People write a version as `2`, `2.13` or `"2.13.14"`.
fn dialect(written: &str) -> Option<Dialect> {
    match written.trim_matches(['"', '\'']).split('.').next()? {
        "2" => Some(Dialect::Scala2),
        "3" => Some(Dialect::Scala3),
        _ => None,
    }
}

fn globs(key: &str, value: &Value, folder: &Path) -> Result<Globs, Fault> {
    let globs = strings(key, value)?;
    let texts: Vec<&str> = globs.iter().map(|glob| *glob.get_ref()).collect();
    Globs::new(folder, &texts).map_err(|(index, cause)| fault(&globs[index], cause))
}

fn overrides(list: &Value, folder: &Path) -> Result<Vec<PathOverride>, Fault> {
    let wrong = |place: &Value| fault(place, "write each override under `[[overrides]]`, with two brackets");
    let one = |entry: &Value| {
        let (mut paths, mut rules) = (None, None);
        for (key, value) in entry.get_ref().as_table().ok_or_else(|| wrong(entry))? {
            let name: &str = key.get_ref();
            match name {
                "paths" => paths = Some(globs(name, value, folder)?),
                "rules" => rules = Some(levels(value)?),
                _ => return Err(fault(key, unknown_key("key", name, ["paths", "rules"]))),
            }
        }
        let lacks = |key: &str| fault(entry, format!("this override has no `{key}`"));
        let paths = paths.ok_or_else(|| lacks("paths"))?;
        Ok(PathOverride { paths, rules: rules.ok_or_else(|| lacks("rules"))? })
    };
    list.get_ref().as_array().ok_or_else(|| wrong(list))?.iter().map(one).collect()
}

fn levels(rules: &Value) -> Result<RuleLevels, Fault> {
    let mut levels = RuleLevels::new();
    for (key, value) in table("rules", rules)? {
        let name: &str = key.get_ref();
        let rule = Rule::named(name)
            .ok_or_else(|| fault(key, unknown_key("rule", name, Rule::ALL.iter().map(|rule| rule.name()))))?;
        if levels.insert(rule, level(name, value, "off")?).is_some() {
            return Err(fault(key, format!("`{}` is set twice", rule.name())));
        }
    }
    Ok(levels)
}

fn calls(lists: &Value) -> Result<Calls, Fault> {
    let mut calls = Calls::default();
    for (key, value) in table("calls", lists)? {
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

fn strings<'v>(key: &str, value: &'v Value) -> Result<Vec<Spanned<&'v str>>, Fault> {
    let wrong = |place: &Value| fault(place, format!("`{key}` must be a list of strings: [\"a\", \"b\"]"));
    let items = value.get_ref().as_array().ok_or_else(|| wrong(value))?;
    let spanned = |item: &'v Value| Some(Spanned::new(item.span(), item.get_ref().as_str()?));
    items.iter().map(|item| spanned(item).ok_or_else(|| wrong(item))).collect()
}
