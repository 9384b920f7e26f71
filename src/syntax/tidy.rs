//! Rewrites layout that the grammar misreads, without moving any code: every offset stays as it is.
//!
//! The grammar takes indentation as Scala 3 does, so in loosely indented Scala 2 it ends blocks early, or lets them
//! swallow what follows. Code that shows no sign of Scala 3's syntax therefore loses its indentation, and each
//! body joins the line of its head. In all code, a line that starts with the `{` or `[` of the line above is joined to it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::block_lambdas::block_lambdas;
use super::dialect::uses_indentation;
use super::keywords::{is_soft_modifier, opens_definition};
use super::layout::{Bodies, Tokens};
use super::outline::Indentation;
use super::scan::{self, MAX_EMBEDDING, Token, TokenKind};
use crate::source::Span;

/// Text for the parser, with what lowering must know to undo the rewriting.
#[derive(Default)]
pub struct Tidied {
    pub text: String,
    /// Where a lambda's `name: Type` stood before its type was blanked, by the offset of the name.
    pub typed_names: FxHashMap<usize, Span>,
    /// The offsets of the zeros that stand in for a lambda's first statement.
    pub fillers: FxHashSet<usize>,
}

pub fn tidy(text: &str, indentation: Indentation) -> Tidied {
    let mut tidying = Tidying { bytes: text.as_bytes().to_vec(), tidied: Tidied::default() };
    tidying.code(&Tokens::of(text, Span::new(0, text.len())), indentation, 0);
    let Tidying { bytes, mut tidied } = tidying;
    tidied.text = String::from_utf8(bytes).expect("only whole tokens were replaced");
    tidied
}

struct Tidying {
    bytes: Vec<u8>,
    tidied: Tidied,
}

impl Tidying {
    /// `embedding` counts the literals around `code`.
    fn code(&mut self, code: &Tokens, indentation: Indentation, embedding: usize) {
        let flattens = indentation != Indentation::Significant
            && !uses_indentation(code, indentation == Indentation::Ragged);
        self.gaps(code, flattens);
        self.class_headers(code);
        self.lambdas(code, flattens);
        self.false_keywords(code);
        let indentation = if flattens { indentation } else { Indentation::Significant };
        let literals =
            code.all.iter().filter(|token| token.kind == TokenKind::Text && embedding < MAX_EMBEDDING);
        for inner in literals.flat_map(|literal| scan::embedded(code.text, literal.span)) {
            if code.text[inner.range()].starts_with('{') {
                self.code(&Tokens::of(code.text, inner), indentation, embedding + 1);
            }
        }
    }

    fn gap_before(&mut self, token: &Token) -> &mut [u8] {
        &mut self.bytes[token.span.start - token.gap.len()..token.span.start]
    }

    /// Joins lines, and takes their indentation away if `flattens`.
    fn gaps(&mut self, code: &Tokens, flattens: bool) {
        let (mut bodies, mut in_import) = (Bodies::default(), false);
        for pair in code.all.windows(2) {
            let (last, next, line_ends) = (pair[0].word, pair[1].word, pair[1].line_ends());
            let awaits_body = bodies.follows(last) && flattens && !matches!(next, "}" | "case");
            let takes_block = last.ends_with([')', ']'])
                || (last.ends_with(char::is_alphabetic) && !matches!(last, "then" | "do"));
            let gap = self.gap_before(&pair[1]);
            in_import |= last == "import";
            if in_import && next == "{" && line_ends > 0 && last != "." {
                // A block under `import a.b` is a statement, and no list of selectors.
                gap[0] = b';';
            } else if awaits_body || next == "[" || (next == "{" && line_ends == 1 && takes_block) {
                gap.fill(b' ');
            } else if line_ends > 0 && flattens {
                let blanks = gap.len() - line_ends;
                gap[..blanks].fill(b' ');
                gap[blanks..].fill(b'\n');
            }
            in_import &= line_ends == 0 && last != ";";
        }
    }

    /// Joins a class's parameters to the line above. On a line of their own, the grammar may take them for a tuple.
    ///
    /// ```scala
    /// class Model
    ///   private (weights: Vector)
    /// ```
    fn class_headers(&mut self, code: &Tokens) {
        for keyword in code.all.iter().filter(|token| token.word == "class") {
            let header = scan::outer_tokens(code.text, keyword.span.end)
                .take_while(|token| !matches!(token.word, "class" | "extends" | "{" | ":" | ";"));
            header
                .filter(Token::starts_line)
                .take_while(|token| token.line_ends() == 1 && opens_parameters(code.text, token.span.start))
                .for_each(|token| self.gap_before(&token).fill(b' '));
        }
    }

    /// The grammar finds keywords in `'val`, `inline"…"`, `f(using = x)` and a variable named `extension`. Each gets
    /// a capital for its last letter. Lowering reads names from the text as it was written. It does not know the
    /// symbol `'*`, which becomes `'x`.
    fn false_keywords(&mut self, code: &Tokens) {
        for (index, &Token { word, span, .. }) in code.all.iter().enumerate() {
            let (last, next) = (code.word_before(index, 1), code[index + 1].word);
            let is_name = match word {
                _ if last == "'" => true,
                "using" => next == "=",
                "extension" => last != "end" && !matches!(next, "(" | "["),
                _ => is_soft_modifier(word) && word != "case" && next.starts_with('"'),
            };
            if is_name {
                self.bytes[span.end - 1].make_ascii_uppercase();
            } else if word.starts_with('\'') && !word.ends_with('\'') {
                self.bytes[span.start + 1..span.end].fill(b'x');
            }
        }
    }

    /// `x: T => val y = …` becomes `x =>0; val y = …`. Lowering gives the lambda its type and the rest of the block.
    fn lambdas(&mut self, code: &Tokens, flattens: bool) {
        for lambda in block_lambdas(code) {
            let mut arrow = code[lambda.arrow].span;
            let (next, second) = (code[lambda.arrow + 1], code[lambda.arrow + 2].word);
            let is_implicit_lambda = next.word == "implicit" && !opens_definition(second, "");
            let lacks_expression = matches!(next.word, "}" | "case")
                || (opens_definition(next.word, second) && !is_implicit_lambda);
            let needs_filler = lacks_expression && !lambda.opens_block && flattens;
            if let Some(name) = lambda.typed_name.map(|name| code[name].span) {
                self.tidied.typed_names.insert(name.start, name.cover(code[lambda.arrow - 1].span));
                self.bytes[name.end..arrow.start].fill(b' ');
                if needs_filler {
                    self.bytes[arrow.range()].fill(b' ');
                    arrow = Span::new(name.end, name.end + 2);
                    self.bytes[arrow.range()].copy_from_slice(b"=>");
                }
            }
            if needs_filler && next.span.start >= arrow.end + 2 {
                self.bytes[arrow.end..arrow.end + 2].copy_from_slice(b"0;");
                self.tidied.fillers.insert(arrow.end);
            }
        }
    }
}

/// Whether a constructor's parameters start at `at`, perhaps after its annotations and modifiers.
fn opens_parameters(text: &str, at: usize) -> bool {
    let mut last = "";
    for Token { word, gap, .. } in scan::outer_tokens(text, at) {
        // An annotation's own arguments touch its name, as in `@Since("1.0")`.
        let is_argument = gap.is_empty() && !matches!(last, "" | "private" | "protected" | "[" | "(");
        match word {
            "(" if !is_argument => return true,
            "(" | "[" | "private" | "protected" | "@" | "." => {}
            _ if matches!(last, "@" | ".") => {}
            _ => break,
        }
        last = word;
    }
    false
}
