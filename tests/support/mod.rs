//! What the tests of the analysis share: the corpus, a way to check many texts at once, and dice.

pub mod batch;
pub mod cases;
pub mod dice;

/// Fails with the first few of `faults`, and how many there are.
#[track_caller]
pub fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{} faults:\n\n{}", faults.len(), faults[..faults.len().min(40)].join("\n"));
}

/// The whole of `text`, as tree-sitter reads it.
pub fn parse(text: &str) -> tree_sitter::Tree {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_scala::LANGUAGE.into()).unwrap();
    parser.parse(text, None).unwrap()
}
