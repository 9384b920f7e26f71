//! Reads `import` and `package` clauses from their tokens, which is quicker than a parse.

use super::scan::{TokenKind, tokens_from};

/// One name that an `import` brings into scope, or all the members of one path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// What the names are taken from: `["scala", "util"]` for `import scala.util.Try`.
    pub path: Vec<String>,
    pub selector: Selector,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selector {
    /// `local` differs from `original` after `=>` or `as`.
    Name { original: String, local: String },
    /// `_`, `*` or `given`. It leaves out the names that the same braces rename or hide.
    Wildcard { except: Vec<String> },
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = tokens_from(text, 0).filter(|token| token.kind != TokenKind::Comment);
    code.map(|token| token.word.trim_matches('`'))
}

/// The `a.b` of the clause `package a.b`, if `text` starts with one.
pub fn package_path(text: &str) -> Option<String> {
    let mut words = words(text);
    words.next().filter(|&word| word == "package")?;
    let path = words.take_while(|&word| !matches!(word, ";" | "{" | ":"));
    let names: Vec<_> = path.filter(|&word| word != ".").collect();
    (!names.is_empty()).then(|| names.join("."))
}

/// What the `import` and `export` clauses at the start of `text` bring into scope.
pub fn imports(text: &str) -> Vec<Import> {
    read_imports(text, &["import", "export", ","])
}

/// The same for the first clause alone.
pub fn first_import(text: &str) -> Vec<Import> {
    read_imports(text, &[","])
}

/// Reads a path after the first word of `text`, and another for as long as one of `continuers` follows.
fn read_imports(text: &str, continuers: &[&str]) -> Vec<Import> {
    let mut words = words(text).peekable();
    let mut found = Vec::new();
    let mut has_path = matches!(words.next(), Some("import" | "export"));
    while has_path {
        let mut path = Vec::new();
        let listed = loop {
            match words.next() {
                None => return found,
                Some("{") => break words.by_ref().take_while(|&word| !matches!(word, "{" | "}")).collect(),
                Some(name) if words.next_if_eq(&".").is_some() => path.push(name.to_owned()),
                Some(name) if words.next_if_eq(&"as").is_some() => {
                    break words.next().map_or(vec![name], |alias| vec![name, "as", alias]);
                }
                Some(name) => break vec![name],
            }
        };
        found.extend(selectors(&listed).map(|selector| Import { path: path.clone(), selector }));
        words.next_if_eq(&";");
        has_path = words.next().is_some_and(|word| continuers.contains(&word));
    }
    found
}

/// The selectors between the braces of an import.
fn selectors<'w>(words: &'w [&str]) -> impl Iterator<Item = Selector> + 'w {
    let each = || words.split(|&word| word == ",");
    each().filter_map(move |selector| match *selector {
        ["_" | "*"] | ["given", ..] => {
            let renamed = each().filter(|other| other.len() == 3);
            Some(Selector::Wildcard { except: renamed.map(|other| other[0].to_owned()).collect() })
        }
        [_, _, "_"] => None,
        [original @ local] | [original, _, local] => {
            Some(Selector::Name { original: original.to_owned(), local: local.to_owned() })
        }
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(text: &str) -> Vec<String> {
        let describe = |import: Import| match import.selector {
            Selector::Name { original, local } => format!("{}.{original} as {local}", import.path.join(".")),
            Selector::Wildcard { except } => format!("{}.* but {except:?}", import.path.join(".")),
        };
        imports(text).into_iter().map(describe).collect()
    }

    #[test]
    fn renamed_and_hidden_names_are_left_out_of_a_wildcard() {
        assert_eq!(described("import a.b.{C => D, E => _, _}"), ["a.b.C as D", r#"a.b.* but ["C", "E"]"#]);
    }

    #[test]
    fn one_clause_may_have_several_paths_in_either_dialect() {
        assert_eq!(described("import a.`B`, c.*, d.E as F"), ["a.B as B", "c.* but []", "d.E as F"]);
    }
}
