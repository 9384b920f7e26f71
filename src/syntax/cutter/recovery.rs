//! Guesses where a group ends in a file whose brackets do not match, so that one error spoils one item.

use super::Cutter;
use crate::syntax::scan::{self, TokenKind};

impl Cutter<'_> {
    /// The end of the group that opens at `start`, in an item that is indented by `indent`. If its lines are
    /// indented, it ends before the next definition that is not. In any case a brace closes what is open inside it.
    pub(super) fn recovered_group_end(&self, start: usize, indent: usize) -> usize {
        let (mut at, mut open) = (start, Vec::new());
        let mut is_indented = None;
        for token in scan::tokens_from(self.text, start) {
            if let Some(depth) = token.indent()
                && at > start
            {
                let is_outside = match token.kind {
                    TokenKind::Close => depth < indent,
                    _ => {
                        let is_telling = *is_indented.get_or_insert(depth > indent) || !open.contains(&"{");
                        is_telling && depth <= indent && self.opens_definition(token)
                    }
                };
                if is_outside {
                    return at;
                }
            }
            match (token.kind, token.word) {
                (TokenKind::Open, bracket) => open.push(bracket),
                (_, "}") => match open.iter().rposition(|&bracket| bracket == "{") {
                    Some(brace) => open.truncate(brace),
                    None => return at,
                },
                (TokenKind::Close, _) => _ = open.pop_if(|bracket| *bracket != "{"),
                _ => {}
            }
            at = token.span.end;
            if open.is_empty() {
                break;
            }
        }
        at
    }
}
