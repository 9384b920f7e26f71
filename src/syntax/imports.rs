//! Reads `import` and `package` clauses from their tokens, which is quicker than a parse.

use super::scan::tokens;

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
    tokens(text).map(|token| text[token.span.range()].trim_matches('`'))
}

/// The `a.b` of the clause `package a.b`, if `text` starts with one.
pub fn package_path(text: &str) -> Option<String> {
    let mut words = words(text);
    words.next().filter(|&word| word == "package")?;
    let path = words.take_while(|&word| !matches!(word, ";" | "{" | ":"));
    let names: Vec<_> = path.filter(|&word| word != ".").collect();
    (!names.is_empty()).then(|| names.join("."))
}

/// What the `import` clauses at the start of `text` bring into scope.
pub fn imports(text: &str) -> Vec<Import> {
    let mut words = words(text).peekable();
    let mut found = Vec::new();
    while words.next_if(|&word| matches!(word, "import" | "export" | ",")).is_some() {
        let mut path = Vec::new();
        while let Some(word) = words.next() {
            if word == "{" {
                let listed: Vec<_> = words.by_ref().take_while(|&word| word != "}").collect();
                found.extend(selectors(&listed).map(|selector| Import { path: path.clone(), selector }));
                break;
            } else if words.next_if_eq(&".").is_none() {
                let renamed = words.next_if_eq(&"as").and_then(|_| words.next());
                let listed: Vec<_> =
                    [word].into_iter().chain(renamed.into_iter().flat_map(|to| ["as", to])).collect();
                found.extend(selectors(&listed).map(|selector| Import { path: path.clone(), selector }));
                break;
            }
            path.push(word.to_owned());
        }
        words.next_if_eq(&";");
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
        [original] => Some(Selector::Name { original: original.to_owned(), local: original.to_owned() }),
        [original, _, local] => {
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
