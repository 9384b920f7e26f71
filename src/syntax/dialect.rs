//! Guesses whether indentation means anything in a piece of code, as it does in Scala 3.
//!
//! Code that both dialects accept is taken for Scala 3 only where two statements stand under one head.

use super::keywords::{is_arrow, is_definer, is_modifier, joins_lines, opens_definition};
use super::scan::{self, Token, TokenKind};
use crate::source::Span;

/// `code` holds the tokens of `text`. In a file that is [ragged](super::outline::Outline::ragged), statements that line up
/// may do so by chance.
pub fn uses_indentation(text: &str, code: &[Span], is_ragged: bool) -> bool {
    let shows_it = |pair: &[Span]| {
        let ends_line = text[pair[0].end..pair[1].start].contains('\n');
        shows_scala_3(&text[pair[0].range()], &text[pair[1].range()], ends_line.then_some(LineEnd))
    };
    code.windows(2).any(shows_it) || has_indented_statements(text, code, is_ragged)
}

/// A line ends between two tokens.
struct LineEnd;

/// Scala 2 has such a pair of tokens only where a soft keyword is a name, or a line is broken oddly.
fn shows_scala_3(last: &str, next: &str, between: Option<LineEnd>) -> bool {
    let defines = is_definer(next) || next == "given" || (is_modifier(next) && next != "implicit");
    match last {
        "then" => true,
        "do" => next != "{",
        "extension" => matches!(next, "(" | "["),
        "match" | "catch" => next == "case",
        "=" | "else" | "try" | "finally" | "yield" | "with" => defines,
        "while" | "if" => !matches!(next, "(" | "{") && between.is_some(),
        "for" => !matches!(next, "(" | "{"),
        ":" => between.is_some() && next != "@" && (defines || next == "case"),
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
fn has_indented_statements(text: &str, code: &[Span], is_ragged: bool) -> bool {
    let word = |index: usize| &text[code[index].range()];
    let before = &text[..code.first().map_or(0, |first| first.start)];
    let indent = before.len() - before.trim_end_matches([' ', '\t']).len();
    let mut levels = vec![Level { indent, ..Level::default() }];
    let mut first = "";
    for index in 1..code.len() {
        let (last, gap) = (word(index - 1), &text[code[index - 1].end..code[index].start]);
        match last {
            "(" | "[" | "{" => levels.push(Level {
                bracket: last,
                indent: levels[levels.len() - 1].indent,
                ..Level::default()
            }),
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
        let Some(line_end) = gap.rfind('\n') else { continue };
        let indent = gap.len() - line_end - 1;
        // What follows `if (…)` is its body, however it is indented.
        let is_control =
            matches!(std::mem::replace(&mut first, word(index)), "if" | "for" | "while" | "else");
        let is_colon_lambda =
            last == "=>" && index > 3 && word(index - 3) == ":" && word(index - 5.min(index)) == ".";
        let starts_statement = first.starts_with(char::is_alphabetic) && !joins_lines(first);
        match level.block {
            _ if is_colon_lambda || (opens_block && indent > level.indent) => return true,
            _ if is_ragged => {}
            _ if matches!(last, "=" | ":" | "else" | "try" | "finally") && indent > level.indent => {
                level.block = Some((level.indent, indent));
            }
            Some((head, block))
                if block == indent
                    && level.indent == indent
                    && !is_control
                    && starts_statement
                    && last == ")" =>
            {
                if !is_stray_definition(
                    text,
                    code[index].start,
                    Head { indent: head, definer: level.definer },
                ) {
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

/// A definition whose right-hand side starts on a later line.
#[derive(Clone, Copy)]
pub struct Head<'t> {
    pub indent: usize,
    /// `def`, `val` or `var`.
    pub definer: &'t str,
}

/// Whether the line that starts at `start`, deeper than `head`, is a definition of Scala 2 that is indented too far.
/// Scala 3 would read it as part of a block, but nobody ends a block in a method, or a `val`'s block in any definition.
pub fn is_stray_definition(text: &str, start: usize, head: Head) -> bool {
    let word = |token: Token| &text[token.span.range()];
    let defines = |token: Token| {
        opens_definition(word(token), scan::token(text.as_bytes(), token.span.end).map_or("", word))
    };
    let Some(mut last_line) = scan::token(text.as_bytes(), start).filter(|&first| defines(first)) else {
        return false;
    };
    let depth = start - text[..start].rfind('\n').map_or(0, |line_end| line_end + 1);
    let mut at = last_line.span.end;
    while let Some(token) = scan::token(text.as_bytes(), at) {
        match text[at..token.span.start].bytes().rev().position(|byte| byte == b'\n') {
            _ if token.kind == TokenKind::Close => break,
            Some(indent) if indent <= head.indent => break,
            Some(indent) if indent <= depth => last_line = token,
            _ => {}
        }
        at = match token.kind {
            TokenKind::Open => scan::group_end(text.as_bytes(), token.span.start).unwrap_or(text.len()),
            _ => token.span.end,
        };
    }
    defines(last_line) && (head.definer != "def" || !matches!(word(last_line), "val" | "var" | "lazy"))
}
