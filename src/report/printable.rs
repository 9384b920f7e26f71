//! Keeps users' text from acting on a terminal, ending a line early or breaking XML.

/// Control characters but the tab, line separators, overrides of the writing direction, and non-characters.
fn is_unprintable(character: char) -> bool {
    (character.is_control() && character != '\t')
        || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}')
}

/// `text` on one line, with each unprintable character spelt out, as in `\n` or `\u{1b}`.
pub fn printable(text: &str) -> String {
    escape(text, is_unprintable)
}

/// The same for a format that has its own way to write a line end.
pub fn printable_lines(text: &str) -> String {
    escape(text, |character| is_unprintable(character) && !matches!(character, '\n' | '\r'))
}

fn escape(text: &str, must_escape: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if must_escape(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}
