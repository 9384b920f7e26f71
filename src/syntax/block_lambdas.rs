//! Finds the lambdas that stand as statements, whose body is the rest of their block.
//!
//! ```scala
//! rows.map { row: Row =>
//!   val id = row.getInt(0)
//!   id + 1
//! }
//! ```
//!
//! Scala 2 lets such a lambda have a typed parameter without brackets, and definitions after its arrow. The grammar
//! takes both only now and then, so [`tidy`](super::tidy) rewrites them.

use super::keywords::{is_arrow, is_definer, needs_more};
use super::layout::Tokens;
use super::scan::is_word_byte;

/// Its fields are indices of tokens.
pub struct BlockLambda {
    /// The parameter's name, if a colon and a type follow it.
    pub typed_name: Option<usize>,
    pub arrow: usize,
    /// An opening brace stands right before it.
    pub opens_block: bool,
}

pub fn block_lambdas(tokens: &Tokens) -> Vec<BlockLambda> {
    let mut found = Vec::<BlockLambda>::new();
    // The open brackets. While a pattern is read, its `case` stands in place of the brace around it.
    let mut open = vec!["{"];
    // The last arrow that statements follow.
    let mut arrow = None;
    // The brace that opens a class's body, after which `name: Type =>` is a self type.
    let mut class_body = None;
    for index in 0..tokens.all.len() {
        let last = open.len() - 1;
        let is_in_head = found.last().is_some_and(|lambda| index <= lambda.arrow);
        let starts_statement = index > 0 && (arrow == Some(index - 1) || tokens.starts_statement(index));
        if open[last] == "{"
            && starts_statement
            && !is_in_head
            && class_body != Some(index - 1)
            && let Some(lambda) = tokens.lambda_at(index)
        {
            arrow = Some(lambda.arrow);
            found.push(lambda);
        }
        match tokens[index].word {
            "class" | "trait" | "object" | "enum" | "new" => {
                class_body = tokens.body_after(index).or(class_body)
            }
            bracket @ ("(" | "[" | "{") => open.push(bracket),
            ")" | "]" | "}" if last > 0 => _ = open.pop(),
            "case" if open[last] == "{" && !is_definer(tokens[index + 1].word) => open[last] = "case",
            word if is_arrow(word) && open[last] == "case" => {
                open[last] = "{";
                arrow = Some(index);
            }
            _ => {}
        }
    }
    found
}

impl Tokens<'_> {
    fn is_name(&self, index: usize) -> bool {
        let word = self[index].word;
        let is_word = word.bytes().next().is_some_and(|first| is_word_byte(first) || first == b'`');
        is_word && !is_arrow(word) && !needs_more(word) && !is_definer(word)
    }

    fn starts_statement(&self, index: usize) -> bool {
        let last = self[index - 1].word;
        let may_end = || self.is_name(index - 1) || last.ends_with([')', ']', '}', '"', '\'']);
        matches!(last, "{" | ";") || (self[index].starts_line() && may_end())
    }

    /// The token after the one at `index`, or after its whole group if it is an opening bracket.
    fn after(&self, index: usize) -> usize {
        let mut depth = 0;
        let is_last = |&at: &usize| {
            match self[at].word {
                "(" | "[" => depth += 1,
                ")" | "]" => depth -= 1,
                // No parameter or type that matters here has braces, and the search must stay short.
                "{" => depth = 0,
                _ => {}
            }
            depth <= 0
        };
        (index..self.all.len()).find(is_last).map_or(self.all.len(), |last| last + 1)
    }

    /// The brace that ends the header which starts at `keyword`.
    fn body_after(&self, keyword: usize) -> Option<usize> {
        let mut at = keyword + 1;
        while self[at].word != "{" {
            let word = self[at].word;
            if matches!(word, "" | ")" | "}" | ";" | "=" | "new") || is_definer(word) {
                return None;
            }
            at = self.after(at);
            let goes_on = matches!(word, "extends" | "with")
                || matches!(self[at].word, "extends" | "with" | "(" | "{" | "[");
            if self[at].starts_line() && !goes_on {
                return None;
            }
        }
        Some(at)
    }

    /// The lambda whose head starts at `start`: `x =>`, `(x, y) =>` or `implicit x: T =>`.
    fn lambda_at(&self, start: usize) -> Option<BlockLambda> {
        let name = start + usize::from(self[start].word == "implicit");
        let lambda =
            |typed_name, arrow| BlockLambda { typed_name, arrow, opens_block: self[start - 1].word == "{" };
        if !self.is_name(name) && self[name].word != "(" {
            return None;
        }
        let next = self.after(name);
        if is_arrow(self[next].word) {
            return Some(lambda(None, next));
        } else if self[next].word != ":" || !self.is_name(name) {
            return None;
        }
        let mut arrow = next + 1;
        while !is_arrow(self[arrow].word) {
            if self[arrow].starts_line()
                || matches!(self[arrow].word, "=" | ";" | ":" | "{" | "}" | ")" | "case")
            {
                return None;
            }
            arrow = self.after(arrow);
        }
        // In Scala 3, `withRows: rows =>` at the end of a line calls `withRows`. A type has a capital or a path.
        let mut written = (next + 1..arrow).map(|index| self[index].word);
        let is_type = written.clone().any(|word| word.starts_with(char::is_uppercase) || word == ".");
        let is_call = self[arrow + 1].starts_line() && (!is_type || written.any(|word| word == ":"));
        (arrow > next + 1 && !is_call).then(|| lambda(Some(name), arrow))
    }
}
