//! The classes of Scala's keywords that the outline and the layout go by.

pub fn is_modifier(word: &str) -> bool {
    matches!(
        word,
        "private" | "protected" | "override" | "final" | "sealed" | "abstract" | "implicit" | "lazy" | "@"
    )
}

/// These are modifiers only before a definition.
pub fn is_soft_modifier(word: &str) -> bool {
    matches!(word, "case" | "inline" | "transparent" | "open" | "opaque" | "infix")
}

pub fn is_definer(word: &str) -> bool {
    matches!(word, "def" | "val" | "var" | "class" | "object" | "trait" | "type" | "import" | "package")
}

/// Whether a definition starts with `word`, which `next` follows.
pub fn opens_definition(word: &str, next: &str) -> bool {
    is_modifier(word) || is_definer(word) || (is_soft_modifier(word) && is_definer(next))
}

pub fn is_arrow(word: &str) -> bool {
    matches!(word, "=>" | "⇒")
}

/// A line that starts with one of these goes on with the statement above.
pub fn joins_lines(word: &str) -> bool {
    matches!(word, "else" | "catch" | "finally" | "yield" | "match" | "extends" | "with" | "then" | "do")
        || matches!(word, "derives" | "case" | "forSome")
}

/// A statement cannot end in one of these.
pub fn needs_more(word: &str) -> bool {
    joins_lines(word)
        || matches!(word, "if" | "while" | "for" | "try" | "new" | "throw" | "return")
        || matches!(word, "def" | "val" | "var")
}

/// A name of ASCII letters, digits and underscores that is no keyword in either dialect, not even a soft one.
pub fn is_plain_name(word: &str) -> bool {
    let is_other_keyword =
        matches!(
            word,
            "_" | "this" | "super" | "null" | "true" | "false" | "macro" | "enum" | "export" | "given"
        ) || matches!(word, "using" | "extension" | "erased" | "tracked" | "into" | "as" | "end");
    word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !(is_other_keyword
            || needs_more(word)
            || is_definer(word)
            || is_modifier(word)
            || is_soft_modifier(word))
}
