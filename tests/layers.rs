//! The source keeps to the layers that `docs/architecture.md` gives it.

use std::fs;
use std::path::Path;

/// Each part may use those on its own row and above.
const LAYERS: [&[&str]; 15] = [
    &["source", "finding", "level"],
    &["syntax"],
    &["index"],
    &["model"],
    &["semantic"],
    &["infer"],
    &["ir"],
    &["analysis"],
    &["fix"],
    &["rules"],
    &["check"],
    &["project"],
    &["driver_log"],
    &["report"],
    &["server", "cli"],
];

fn layer(part: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&part))
}

/// The name, the part and the text of each file of a part.
fn sources() -> Vec<(String, String, String)> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for path in ignore::Walk::new(&top).map(|entry| entry.unwrap().into_path()) {
        let name = path.strip_prefix(&top).unwrap().with_extension("");
        let part = name.iter().next().unwrap_or_default().to_str().unwrap().to_owned();
        if path.extension().is_some_and(|it| it == "rs") && !["lib", "main", "fuzzing"].contains(&&*part) {
            assert!(layer(&part).is_some(), "`{part}` has no layer");
            found.push((name.display().to_string(), part, fs::read_to_string(&path).unwrap()));
        }
    }
    found
}

/// The files of the parts that `is_bound` picks which have one of `words` outside their comments and tests.
fn files_with(words: &[&str], is_bound: impl Fn(&str) -> bool) -> Vec<String> {
    let has_word = |text: &str| {
        let code = text.lines().take_while(|line| *line != "mod tests {");
        code.filter(|line| !line.trim_start().starts_with("//"))
            .any(|line| words.iter().any(|word| line.contains(word)))
    };
    let bound = sources()
        .into_iter()
        .filter(|(name, part, text)| is_bound(part) && !name.ends_with("tests") && has_word(text));
    bound.map(|(name, ..)| name).collect()
}

#[test]
fn each_part_knows_only_those_above_it() {
    for used in LAYERS.concat() {
        let path = format!("crate::{used}::");
        assert_eq!(files_with(&[&path], |part| layer(part) < layer(used)), [""; 0], "these use `{used}`");
    }
    assert!(!files_with(&["crate::syntax::"], |part| part == "ir").is_empty());
}

#[test]
fn only_syntax_imports_tree_sitter() {
    assert_eq!(files_with(&["tree_sitter"], |part| part != "syntax"), [""; 0]);
    assert!(!files_with(&["tree_sitter"], |part| part == "syntax").is_empty());
}

#[test]
fn nothing_down_to_check_touches_the_disk_or_the_terminal() {
    let words = ["std::fs", "std::io", "std::process", "println!"];
    assert_eq!(files_with(&words, |part| layer(part) <= layer("check")), [""; 0]);
    assert!(!files_with(&words, |part| part == "project").is_empty());
}
