//! Guesses whether indentation means anything in a piece of code, as it does in Scala 3.
//!
//! Code that both dialects accept is taken for Scala 3 only where two statements stand under one head.

use super::keywords::{is_arrow, is_definer, is_modifier, joins_lines, opens_definition};
use super::layout::{Tokens, margin_before};
use super::scan::{self, Token};

/// In a file that is [ragged](super::outline::Indentation::Ragged), statements that line up may do so by chance.
pub fn uses_indentation(code: &Tokens, is_ragged: bool) -> bool {
    code.all.windows(2).any(|pair| suggests_scala_3(pair[0].word, &pair[1]))
        || has_indented_statements(code, is_ragged)
}

/// Whether two tokens are a pair such as `for x`, `match case` or `= val`. Scala 2 has one only where a soft keyword is
/// a name, or a line is broken oddly.
fn suggests_scala_3(last: &str, token: &Token) -> bool {
    let next = token.word;
    let defines = || is_definer(next) || next == "given" || (is_modifier(next) && next != "implicit");
    match last {
        "then" => true,
        "do" => next != "{",
        "extension" => matches!(next, "(" | "["),
        "match" | "catch" => next == "case",
        "=" | "else" | "try" | "finally" | "yield" | "with" => defines(),
        "while" | "if" => !matches!(next, "(" | "{") && token.starts_line(),
        "for" => !matches!(next, "(" | "{"),
        ":" => token.starts_line() && next != "@" && (defines() || next == "case"),
        _ => false,
    }
}

/// What is known of the code inside one open bracket.
#[derive(Default)]
struct Level<'t> {
    bracket: &'t str,
    /// The indentation of its last line.
    indent: usize,
    /// The indentation of a head, and of the block under it that the last line is in.
    block: Option<(usize, usize)>,
    /// The keyword of the last definition.
    definer: &'t str,
    /// A definition or a pattern has begun, so the next colon comes before a type.
    awaits_type: bool,
}

/// Whether a line ends in a colon that no type follows, or in the arrow of `xs.map: x =>`, or two statements stand
/// at one deeper level under a line that ends in `=`, `:`, `else`, `try` or `finally`.
///
/// ```scala
/// val total =
///   log("summing")
///   rows.sum()
/// ```
fn has_indented_statements(code: &Tokens, is_ragged: bool) -> bool {
    let mut levels = vec![Level { indent: margin_before(code.text, code[0].span.start), ..Level::default() }];
    let mut first = "";
    for (index, token) in code.all.iter().enumerate().skip(1) {
        let last = code[index - 1].word;
        match last {
            "(" | "[" | "{" => {
                let indent = levels[levels.len() - 1].indent;
                levels.push(Level { bracket: last, indent, ..Level::default() });
            }
            ")" | "]" | "}" if levels.len() > 1 => _ = levels.pop(),
            _ => {}
        }
        let Some(level) = levels.last_mut() else { continue };
        let opens_block = last == ":" && !level.awaits_type && matches!(level.bracket, "" | "{");
        match last {
            "def" | "val" | "var" => (level.definer, level.awaits_type) = (last, true),
            "case" => level.awaits_type = true,
            _ if last == "=" || is_arrow(last) => level.awaits_type = false,
            _ => {}
        }
        let Some(indent) = token.indent() else { continue };
        // What follows `if (…)` is its body, however it is indented.
        let is_control = matches!(first, "if" | "for" | "while" | "else");
        first = token.word;
        let is_colon_lambda =
            last == "=>" && code.word_before(index, 3) == ":" && code.word_before(index, 5) == ".";
        let starts_statement = first.starts_with(char::is_alphabetic) && !joins_lines(first);
        let follows_statement = last == ")" && level.indent == indent && !is_control;
        match level.block {
            _ if is_colon_lambda || (opens_block && indent > level.indent) => return true,
            _ if is_ragged => {}
            _ if matches!(last, "=" | ":" | "else" | "try" | "finally") && indent > level.indent => {
                level.block = Some((level.indent, indent));
            }
            Some((head, block)) if block == indent && follows_statement && starts_statement => {
                if !is_stray_definition(code.text, token, level.definer, head) {
                    return true;
                }
                level.block = None;
            }
            Some((_, block)) if indent < block => level.block = None,
            _ => {}
        }
        level.indent = indent;
    }
    false
}

/// Whether the line that starts with `first` is a definition of Scala 2 that is indented too far. It stands under a
/// head that has the keyword `definer` and is indented by `head`.
///
/// ```scala
/// def total =
///   rows.sum()
///   def count = rows.size
/// ```
///
/// Scala 3 would read it as part of a block, but nobody ends a block in a method, or a `val`'s block in any definition.
pub fn is_stray_definition(text: &str, first: &Token, definer: &str, head: usize) -> bool {
    let defines = |token: &Token| opens_definition(token.word, scan::token(text, token.span.end).word);
    if !defines(first) {
        return false;
    }
    let depth = first.span.start - text[..first.span.start].rfind('\n').map_or(0, |line_end| line_end + 1);
    let block =
        scan::outer_tokens(text, first.span.end).take_while(|it| it.indent().is_none_or(|at| at > head));
    let last_line = block.filter(|it| it.indent().is_some_and(|at| at <= depth)).last().unwrap_or(*first);
    defines(&last_line) && (definer != "def" || !matches!(last_line.word, "val" | "var" | "lazy"))
}
