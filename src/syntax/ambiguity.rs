//! Finds layout that Scala 2 and Scala 3 read differently.
//!
//! In Scala 3, all the lines that are indented under `val kept =` are its value. In Scala 2, only the first statement is.
//! Unless the file shows its dialect, either reading is a guess, and no fix may rest on it. The search errs towards
//! finding such a place.

use super::keywords::{is_arrow, is_modifier, joins_lines, needs_more};
use super::scan::{self, MAX_EMBEDDING, Token, TokenKind};
use super::tidy::Bodies;
use crate::source::Span;

/// What is known of the statements inside one open bracket.
#[derive(Default)]
struct Level {
    /// Line ends separate statements here, as they do not inside round brackets.
    has_statements: bool,
    /// The indentation of the statements here. Scala 3 opens a block only for a line that is deeper.
    margin: Option<usize>,
    /// The indentation of the block that Scala 3 has opened under the statement at hand.
    block: Option<usize>,
    /// The statement at hand has had a head such as `=`, so in Scala 2 a lambda ends with it.
    has_head: bool,
    /// A `case` has begun, and its arrow is still to come. Its guard has no body.
    in_pattern: bool,
}

/// The first token of the first statement in `span` that Scala 3 takes for a part of the statement above, and Scala 2
/// does not.
pub fn ambiguous_statement(text: &str, span: Span) -> Option<Span> {
    search(text, span, 0)
}

fn search(text: &str, span: Span, embedding: usize) -> Option<Span> {
    let before = &text[..span.start];
    let margin = before.len() - before.trim_end_matches([' ', '\t']).len();
    let mut levels = vec![Level { has_statements: true, margin: Some(margin), ..Level::default() }];
    let (mut bodies, mut previous) = (Bodies::default(), None::<Token>);
    for token in scan::tokens_from(&text[..span.end], span.start) {
        let word = &text[token.span.range()];
        if let (Some(previous), Some(level)) = (previous, levels.last_mut()) {
            let (last, gap) = (&text[previous.span.range()], &text[previous.span.end..token.span.start]);
            let follows_head = bodies.follows(last) || last == "return";
            let indent = gap.rfind('\n').map(|line_end| gap.len() - line_end - 1);
            let is_complete = last == ";" || (!follows_head && ends_statement(previous.kind, last));
            level.in_pattern |= last == "case" && !matches!(word, "class" | "object");
            // The `case` of a `for` ends at another arrow.
            level.in_pattern &= !matches!(last, "<-" | "←");
            if level.in_pattern && !is_arrow(last) {
                level.has_head = false;
            } else if is_arrow(last) && !level.has_head {
                // The body of a `case`, or of a block's lambda, is a block in both dialects.
                (level.margin, level.block, level.in_pattern) = (indent, None, false);
            } else if follows_head {
                level.has_head = true;
                level.block =
                    level.block.or(indent.filter(|&it| level.margin.is_none_or(|margin| it > margin)));
            } else if level.has_statements && last == "{" {
                level.margin = indent;
            } else if level.has_statements && is_complete && (indent.is_some() || last == ";") {
                let is_in_block = level.block.is_some_and(|block| indent.is_none_or(|it| it >= block));
                if starts_statement(token.kind, word) && is_in_block {
                    return Some(token.span);
                } else if starts_statement(token.kind, word) || word == "case" {
                    level.margin = level.margin.into_iter().chain(indent).min();
                    (level.block, level.has_head) = (None, false);
                } else if !is_in_block {
                    level.block = None;
                }
            }
        }
        match token.kind {
            TokenKind::Open => levels.push(Level { has_statements: word == "{", ..Level::default() }),
            TokenKind::Close if levels.len() > 1 => _ = levels.pop(),
            TokenKind::Text if embedding < MAX_EMBEDDING && word.contains('\n') => {
                let inside = |code| search(text, code, embedding + 1);
                if let Some(found) = scan::embedded(text, token.span).into_iter().find_map(inside) {
                    return Some(found);
                }
            }
            _ => {}
        }
        previous = Some(token);
    }
    None
}

fn ends_statement(kind: TokenKind, word: &str) -> bool {
    match kind {
        TokenKind::Word => !needs_more(word) && !is_modifier(word),
        TokenKind::Operator => word == "???",
        TokenKind::Open => false,
        _ => !matches!(word, "." | ","),
    }
}

fn starts_statement(kind: TokenKind, word: &str) -> bool {
    match kind {
        TokenKind::Word => !joins_lines(word),
        TokenKind::Operator => matches!(word, "!" | "-" | "~" | "@" | "???"),
        TokenKind::Close => false,
        _ => !matches!(word, "." | "," | ";" | "[" | "{"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(body: &str) -> Option<String> {
        let text = format!("def f = {{\n{body}\n}}");
        ambiguous_statement(&text, Span::new(0, text.len())).map(|span| text[span.range()].to_owned())
    }

    #[test]
    fn a_second_statement_under_any_head_is_ambiguous() {
        for body in [
            "  val a =\n    first()\n    second()",
            "  val a =\n    n += 1\n    second",
            "  val a =\n    first(); second()",
            "  val a =\n    xs\n      .map(f)\n    second()",
            "  val a = (x: Int) =>\n    first()\n    second()",
            "  val z = 1\n    val a =\n    first()\n    second()",
            "  if (c)\n    first()\n    second()",
            "  if (c) x else\n    first\n    second",
            "  while (c)\n    first()\n    second()",
            "  for (x <- xs)\n    first()\n    second()",
            "  for (x <- xs) yield\n    first()\n    second()",
            "  try a finally\n    first()\n    second()",
            "  x match {\n    case 1 =>\n      val a =\n        first()\n        second()\n  }",
            "  s\"\"\"${\n    val a =\n      first()\n      second()\n  }\"\"\"",
        ] {
            assert_eq!(found(body).as_deref(), Some("second"), "{body}");
        }
    }

    #[test]
    fn usual_layout_is_not() {
        for body in [
            "  val a =\n    first()\n  second()",
            "  val a =\n    xs\n      .map(f) ++\n    ys\n  second()",
            "  val a =\n    if (c)\n      x\n    else\n      y\n  second()",
            "  val a =\n    try {\n      x\n      y\n    }\n    finally z\n  second()",
            "  val a =\n    f(x,\n    y)\n  second()",
            "  val a = 1\n      first()\n   second()",
            "  xs.map { x =>\n    first()\n    second()\n  }",
            "  x match {\n    case 1 if (c) =>\n      val a =\n        first()\n      second()\n    case 2 =>\n      a\n      b\n  }",
            "  for {\n    a <-\n      xs\n    b <- ys\n  } yield a",
        ] {
            assert_eq!(found(body), None, "{body}");
        }
    }
}
