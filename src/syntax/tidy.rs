//! Rewrites layout that the grammar misreads, without moving any code: every offset stays as it is.
//!
//! The grammar takes indentation as Scala 3 does, so in loosely indented Scala 2 it ends blocks early, or lets them
//! swallow what follows. Code that shows no sign of Scala 3's syntax therefore loses its indentation, and each
//! body joins the line of its head. In all code, a line that starts with the `{` or `[` of the line above is joined to it.

use rustc_hash::FxHashMap;

use super::block_lambdas::block_lambdas;
use super::dialect::uses_indentation;
use super::keywords::{is_soft_modifier, opens_definition};
use super::scan::{self, MAX_EMBEDDING, TokenKind};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Indentation {
    /// It means what it does in Scala 3.
    Significant,
    /// It is guessed from the code whether it means anything.
    Unknown,
    /// The members of some class stand at three or more depths, so only Scala 3's own syntax shows that it means anything.
    Ragged,
}

/// Text for the parser, with what lowering must know to undo the rewriting.
#[derive(Default)]
pub struct Tidied {
    pub text: String,
    /// Where a lambda's `name: Type` stood before its type was blanked, by the offset of the name.
    pub typed_names: FxHashMap<usize, Span>,
    /// The offsets of the zeros that stand in for a lambda's first statement, in order.
    pub fillers: Vec<usize>,
}

pub fn tidy(text: &str, indentation: Indentation) -> Tidied {
    let mut tidying = Tidying { text, bytes: text.as_bytes().to_vec(), tidied: Tidied::default() };
    tidying.code(Span::new(0, text.len()), indentation, 0);
    tidying.tidied.fillers.sort_unstable();
    Tidied {
        text: String::from_utf8(tidying.bytes).expect("only whole tokens were replaced"),
        ..tidying.tidied
    }
}

struct Tidying<'t> {
    text: &'t str,
    bytes: Vec<u8>,
    tidied: Tidied,
}

impl Tidying<'_> {
    fn code(&mut self, span: Span, mut indentation: Indentation, embedding: usize) {
        let text = &self.text[..span.end];
        let tokens: Vec<_> = scan::tokens_from(text, span.start).collect();
        let code: Vec<_> = tokens.iter().map(|token| token.span).collect();
        let is_ragged = indentation == Indentation::Ragged;
        if indentation != Indentation::Significant && uses_indentation(text, &code, is_ragged) {
            indentation = Indentation::Significant;
        }
        self.gaps(&code, indentation);
        self.lambdas(&code, indentation);
        self.false_keywords(&code);
        for literal in
            tokens.iter().filter(|token| token.kind == TokenKind::Text && embedding < MAX_EMBEDDING)
        {
            for block in scan::embedded(text, literal.span)
                .into_iter()
                .filter(|code| text[code.range()].starts_with('{'))
            {
                self.code(block, indentation, embedding + 1);
            }
        }
    }

    fn gaps(&mut self, code: &[Span], indentation: Indentation) {
        let flattens = indentation != Indentation::Significant;
        let (mut bodies, mut header) = (Bodies::default(), ClassHeader::default());
        let mut in_import = false;
        for pair in code.windows(2) {
            let (last, next) = (&self.text[pair[0].range()], &self.text[pair[1].range()]);
            let awaits_body = bodies.follows(last) && flattens && !matches!(next, "}" | "case");
            let opens_parameters = || opens_parameters(self.text, pair[1].start);
            let gap = &mut self.bytes[pair[0].end..pair[1].start];
            let line_ends = gap.iter().filter(|&&byte| byte == b'\n').count();
            let takes_block = last.ends_with([')', ']'])
                || (last.ends_with(char::is_alphabetic) && !matches!(last, "then" | "do"));
            let takes_parameters = header.goes_on(last, line_ends, opens_parameters);
            in_import |= last == "import";
            if in_import && next == "{" && line_ends > 0 && last != "." {
                gap[0] = b';';
            } else if awaits_body
                || takes_parameters
                || next == "["
                || (next == "{" && line_ends == 1 && takes_block)
            {
                gap.fill(b' ');
            } else if line_ends > 0 && flattens {
                let blanks = gap.len() - line_ends;
                gap[..blanks].fill(b' ');
                gap[blanks..].fill(b'\n');
            }
            in_import &= line_ends == 0 && last != ";";
        }
    }

    /// The grammar finds keywords in `'val`, `inline"…"`, `f(using = x)` and a variable named `extension`. Each gets
    /// a capital for its last letter. Lowering reads names from the text as it was written. It does not know the
    /// symbol `'*`, which becomes `'x`.
    fn false_keywords(&mut self, code: &[Span]) {
        let word = |index: usize| code.get(index).map_or("", |span| &self.text[span.range()]);
        for (index, span) in code.iter().enumerate() {
            let (last, next) = (word(index.wrapping_sub(1)), word(index + 1));
            let is_name = match word(index) {
                _ if last == "'" => true,
                "using" => next == "=",
                "extension" => last != "end" && !matches!(next, "(" | "["),
                word => is_soft_modifier(word) && word != "case" && next.starts_with('"'),
            };
            if is_name {
                self.bytes[span.end - 1].make_ascii_uppercase();
            } else if word(index).starts_with('\'') && !word(index).ends_with('\'') {
                self.bytes[span.start + 1..span.end].fill(b'x');
            }
        }
    }

    /// `x: T => val y = …` becomes `x =>0; val y = …`. Lowering gives the lambda its type and the rest of the block.
    fn lambdas(&mut self, code: &[Span], indentation: Indentation) {
        let word = |index: usize| code.get(index).map_or("", |span| &self.text[span.range()]);
        for lambda in block_lambdas(self.text, code) {
            let mut arrow = code[lambda.arrow];
            let after = code.get(lambda.arrow + 1).map_or(arrow.end, |next| next.start);
            let next = word(lambda.arrow + 1);
            let is_implicit_lambda = next == "implicit" && !opens_definition(word(lambda.arrow + 2), "");
            let lacks_expression = matches!(next, "}" | "case")
                || (opens_definition(next, word(lambda.arrow + 2)) && !is_implicit_lambda);
            let needs_filler =
                lacks_expression && !lambda.opens_block && indentation != Indentation::Significant;
            if let Some(name) = lambda.typed_name {
                self.tidied.typed_names.insert(code[name].start, code[name].cover(code[lambda.arrow - 1]));
                self.bytes[code[name].end..arrow.start].fill(b' ');
                if needs_filler {
                    self.bytes[arrow.range()].fill(b' ');
                    arrow = Span::new(code[name].end, code[name].end + 2);
                    self.bytes[arrow.range()].copy_from_slice(b"=>");
                }
            }
            if needs_filler && after >= arrow.end + 2 {
                self.bytes[arrow.end..arrow.end + 2].copy_from_slice(b"0;");
                self.tidied.fillers.push(arrow.end);
            }
        }
    }
}

/// Follows a class's header up to its parents. The grammar may take parameters on a new line for a tuple.
#[derive(Default)]
struct ClassHeader {
    /// The brackets that are open in it, while it lasts.
    depth: Option<usize>,
}

impl ClassHeader {
    /// Takes each pair of tokens in turn, and tells whether a header goes on with parameters after this line end.
    fn goes_on(&mut self, last: &str, line_ends: usize, opens_parameters: impl Fn() -> bool) -> bool {
        self.depth = match (last, self.depth) {
            ("class", _) => Some(0),
            ("(" | "[", Some(depth)) => Some(depth + 1),
            (")" | "]", Some(depth)) => depth.checked_sub(1),
            ("extends" | "{" | "}" | ":" | ";", Some(0)) => None,
            (_, depth) => depth,
        };
        if self.depth != Some(0) || line_ends == 0 {
            return false;
        }
        let goes_on = line_ends == 1 && opens_parameters();
        self.depth = goes_on.then_some(0);
        goes_on
    }
}

/// Whether a constructor's parameters start at `at`, perhaps after its annotations and modifiers.
fn opens_parameters(text: &str, mut at: usize) -> bool {
    let mut last = "";
    while let Some(token) = scan::token(text.as_bytes(), at) {
        let word = &text[token.span.range()];
        // An annotation's own arguments touch its name.
        let is_argument = token.span.start == at && !matches!(last, "" | "private" | "protected" | "[" | "(");
        at = match word {
            "(" if !is_argument => return true,
            "(" | "[" => scan::group_end(text.as_bytes(), token.span.start).unwrap_or(text.len()),
            "private" | "protected" | "@" | "." => token.span.end,
            _ if matches!(last, "@" | ".") => token.span.end,
            _ => break,
        };
        last = word;
    }
    false
}

/// Tells the tokens after which Scala 3 would let an indented block start.
#[derive(Default)]
pub struct Bodies<'t> {
    /// The token before each open bracket, and each `do` that awaits its `while`.
    open: Vec<&'t str>,
    last: &'t str,
}

impl<'t> Bodies<'t> {
    /// Takes each token in turn.
    pub fn follows(&mut self, token: &'t str) -> bool {
        let before = std::mem::replace(&mut self.last, token);
        match token {
            "(" | "[" | "{" => self.open.push(before),
            "do" => self.open.push("do…"),
            ")" | "]" | "}" => {
                return match self.open.pop() {
                    Some("for") => true,
                    // A guard in a `for` has no body, and nor has the `while` of a `do`.
                    Some("if") => self.open.last() != Some(&"for"),
                    Some("while") => self.open.pop_if(|outer| *outer == "do…").is_none(),
                    _ => false,
                };
            }
            _ => {}
        }
        matches!(token, "=" | "=>" | "⇒" | "<-" | "←" | "else" | "try" | "finally" | "yield" | "do" | "throw")
    }
}
