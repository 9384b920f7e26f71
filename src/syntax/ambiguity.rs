//! Finds layout that Scala 2 and Scala 3 read differently.
//!
//! In Scala 3, all the lines that are indented under `val kept =` are its value. In Scala 2, only the first statement is.
//! Unless the file shows its dialect, either reading is a guess, and no fix may rest on it. The search errs towards
//! finding such a place.

use super::keywords::{is_arrow, is_definer, is_modifier, joins_lines, needs_more};
use super::layout::{Bodies, Tokens, margin_before};
use super::scan::{self, MAX_EMBEDDING, Token, TokenKind};
use crate::source::Span;

/// What is known of the statements inside one open bracket.
#[derive(Default)]
struct Level {
    /// Line ends separate statements here, as they do not inside round brackets or the head of a `for`.
    has_statements: bool,
    /// The indentation of the statements here. Scala 3 opens a block only for a line that is deeper.
    margin: Option<usize>,
    /// The indentation of the block that Scala 3 has opened under the statement at hand.
    block: Option<usize>,
    /// The statement at hand has had a head such as `=`, so in Scala 2 a lambda ends with it.
    has_head: bool,
    /// A `case` has begun, and its arrow is still to come. Its guard has no body.
    in_pattern: bool,
    /// The last token is a word that serves as an infix operator, so its operand is still to come.
    is_infix: bool,
    /// A method or a class is being declared, so a bracket on the next line holds more parameters.
    in_header: bool,
}

/// The first token of the first statement in `span` that Scala 3 takes for a part of the statement above, and Scala 2
/// does not.
///
/// If the code `is_scala_2`, a statement that starts with a word or a round bracket does not count, since the parser
/// reads that as Scala 2 does. One that starts with an operator or a brace still does.
pub fn ambiguous_statement(text: &str, span: Span, is_scala_2: bool) -> Option<Span> {
    search(text, span, is_scala_2, 0)
}

fn search(text: &str, span: Span, is_scala_2: bool, embedding: usize) -> Option<Span> {
    let margin = Some(margin_before(text, span.start));
    let mut levels = vec![Level { has_statements: true, margin, ..Level::default() }];
    let (mut bodies, mut last) = (Bodies::default(), Token::END);
    for token in scan::tokens_from(&text[..span.end], span.start) {
        if last.kind != TokenKind::End
            && levels.last_mut()?.is_ambiguous(text, &last, &token, bodies.follows(last.word))
            && !(is_scala_2 && (token.kind == TokenKind::Word || token.word == "("))
        {
            return Some(token.span);
        }
        match token.kind {
            TokenKind::Open => levels
                .push(Level { has_statements: token.word == "{" && last.word != "for", ..Level::default() }),
            TokenKind::Close if levels.len() > 1 => _ = levels.pop(),
            TokenKind::Text if embedding < MAX_EMBEDDING && token.word.contains('\n') => {
                let inside = |code| search(text, code, is_scala_2, embedding + 1);
                if let Some(found) = scan::embedded(text, token.span).into_iter().find_map(inside) {
                    return Some(found);
                }
            }
            _ => {}
        }
        last = token;
    }
    None
}

fn may_end_statement(&Token { kind, word, .. }: &Token) -> bool {
    match kind {
        TokenKind::Word => word == "return" || !(needs_more(word) || is_modifier(word)),
        TokenKind::Operator => word == "???",
        TokenKind::Open => false,
        _ => !matches!(word, "." | ","),
    }
}

fn may_start_statement(last: &str, token: &Token) -> bool {
    match (token.kind, token.word) {
        (TokenKind::Word, word) => !joins_lines(word) || word == "derives",
        (TokenKind::Operator, word) => matches!(word, "!" | "-" | "+" | "~" | "@" | "???"),
        // A block goes on with the line above, unless a blank line is between them.
        (_, "{") => last == ";" || token.line_ends() > 1,
        (kind, word) => kind != TokenKind::Close && !matches!(word, "." | "," | ";" | "["),
    }
}

impl Level {
    /// Takes each pair of tokens in turn, and says whether the dialects differ on it. A head is a token that a body
    /// follows.
    fn is_ambiguous(&mut self, text: &str, previous: &Token, token: &Token, follows_head: bool) -> bool {
        let (last, word, indent) = (previous.word, token.word, token.indent());
        let deeper = indent.filter(|&it| self.margin.is_none_or(|margin| it > margin));
        let is_complete = last == ";" || (!follows_head && !self.is_infix && may_end_statement(previous));
        let is_operand = is_complete && !matches!(last, ";" | "return") && !is_definer(last);
        self.is_infix = is_operand && indent.is_none() && token.kind == TokenKind::Word && word != "_";
        self.in_header = matches!(last, "def" | "class") || (self.in_header && !matches!(last, "=" | "}"));
        self.in_pattern |= last == "case" && !matches!(word, "class" | "object");
        if self.in_pattern && !is_arrow(last) {
            self.has_head = false;
        } else if is_arrow(last) && !self.has_head {
            // The body of a `case`, or of a block's lambda, is a block in both dialects.
            (self.margin, self.block, self.in_pattern) = (indent, None, false);
        } else if follows_head {
            (self.has_head, self.block) = (true, self.block.into_iter().chain(deeper).min());
        } else if self.in_header && word == "(" {
            return false;
        } else if self.has_statements && last == "{" {
            self.margin = indent;
        } else if self.has_statements && is_complete && (indent.is_some() || last == ";") {
            let is_in_block = self.block.is_some_and(|block| indent.is_none_or(|it| it >= block));
            let is_spaced = text[token.span.end..].starts_with(char::is_whitespace);
            let starts_statement = may_start_statement(last, token);
            // Scala 3 joins these to the line above: a leading operator, and a deeper bracket or result.
            let is_joined = (token.kind == TokenKind::Operator && word != "???" && is_spaced)
                || (deeper.is_some() && (word == "(" || last == "return"));
            if starts_statement && (is_in_block || (is_joined && last != ";")) {
                return true;
            } else if starts_statement || word == "case" {
                self.margin = self.margin.into_iter().chain(indent).min();
                (self.block, self.has_head, self.in_header) = (None, false, false);
            } else if !is_in_block {
                self.block = None;
            }
        }
        false
    }
}

/// Some syntax in `text` is Scala 3's alone. A fix rests on this answer, so it errs towards no: Scala 2 may use
/// `then`, `given`, `using`, `enum` and `extension` as names.
pub fn has_scala_3_syntax(text: &str) -> bool {
    let code = Tokens::of(text, Span::new(0, text.len()));
    let word = |index: usize| code[index].word;
    let starts_line = |index: usize| code[index].starts_line();
    let is_type = |name: &str| name.starts_with(char::is_uppercase);
    let is_name = |name: &str| name.starts_with(char::is_alphabetic);
    let mut follows_bare_if = false;
    (0..code.all.len()).any(|at| {
        follows_bare_if = (follows_bare_if && !starts_line(at)) || (word(at) == "if" && word(at + 1) != "(");
        match [word(at), word(at + 1), word(at + 2), word(at + 3)] {
            // A symbol, an annotation or a selection has its name here.
            [_, next, ..] if matches!(code.word_before(at, 1), "'" | "@" | ".") && next != ":" => false,
            ["match" | "catch", "case", ..] => true,
            ["inline", "def", ..] | ["opaque", "type", ..] => !starts_line(at + 1),
            ["=" | ":" | "else" | "try" | "finally" | "yield", "val" | "var" | "def", ..] => true,
            ["for" | "while", next, ..] => !matches!(next, "(" | "{"),
            [last, "then", ..] => {
                follows_bare_if && (last == ")" || last.ends_with(char::is_alphanumeric)) && last != "if"
            }
            ["(", "using", name, ":"] => is_name(name),
            ["extension", "(", name, ":"] | ["given", name, ":", _] => starts_line(at) && is_name(name),
            ["given", name, "=" | "with", _] | ["enum", name, ":" | "{", _] => {
                starts_line(at) && is_type(name)
            }
            [_, ":", name, "=>"] => {
                code.word_before(at, 1) == "." && !is_type(name) && name != "_" && starts_line(at + 4)
            }
            _ => false,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(body: &str) -> Option<String> {
        let text = format!("def f = {{\n{body}\n}}");
        ambiguous_statement(&text, Span::new(0, text.len()), false).map(|span| text[span.range()].to_owned())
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
            "  val a =\n    if (c) return\n    second()",
            "  if (c) return\n    second",
            "  val a =\n      if (c) x else\n    first()\n    second()",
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
    fn a_statement_may_start_with_a_sign_or_a_block() {
        assert_eq!(found("  val a =\n    first()\n    +second").as_deref(), Some("+"));
        assert_eq!(found("  val a =\n    first()\n\n    { second }").as_deref(), Some("{"));
    }

    #[test]
    fn a_line_that_only_scala_3_joins_to_the_one_above_is_ambiguous() {
        assert_eq!(found("  val a = f\n    (x)").as_deref(), Some("("));
        assert_eq!(found("  val a = n\n  - 1").as_deref(), Some("-"));
    }

    #[test]
    fn only_what_scala_2_rejects_shows_scala_3() {
        for text in [
            "if n < 0 then a else b",
            "for x <- xs do f(x)",
            "def f =\n  val a = 1\n  a",
            "def f(using n: Int) = n",
            "given Int = 1",
            "enum Colour { case Red }",
            "extension (n: Int) def twice = n * 2",
            "xs.foreach: x =>\n  f(x)",
        ] {
            assert!(has_scala_3_syntax(text), "{text}");
        }
        for text in [
            "def extension(p: String) = f.extension(1)",
            "val x = given.getOrElse(1)",
            "x match { case a if\n  a > 0 => a.then(b) }",
            "x match { case a if a.then(b) => 1 }",
            "x match { case a.b: T =>\n  1 }",
            "val n = m.size :\n  Int",
            "if (c) do n -= 1 while (n > 0)",
            "val then = 1",
            "@inline def twice(n: Int) = n * 2",
            "@scala.inline def ?=>(n: Int) = n",
            "val s = '=\nval t = 1",
            "enum map { f }",
            "f(using = 1)",
        ] {
            assert!(!has_scala_3_syntax(text), "{text}");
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
            "  val a =\n    xs union\n      ys\n  second()",
            "  first()\n  (a, b)",
            "  def g(a: Int)\n      (b: Int) = a",
            "  xs.map { x =>\n    first()\n    second()\n  }",
            "  x match {\n    case 1 if (c) =>\n      val a =\n        first()\n      second()\n    case 2 =>\n      a\n      b\n  }",
            "  for {\n    a <-\n      xs\n    b <- ys\n  } yield a",
        ] {
            assert_eq!(found(body), None, "{body}");
        }
    }
}
