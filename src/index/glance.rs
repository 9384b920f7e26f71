//! A glance at the lines around a mention, which spares most files an outline during the walk.
//! Each test may say yes too often, never no.

use super::mentions::{PASSES_ON, broadcast_calls, mentions};
use crate::syntax::is_word_byte;

/// With more mentions than this, an outline is quicker than a search for each.
const FEW: usize = 32;

fn line_before(text: &str, at: usize) -> &str {
    text[text[..at].rfind('\n').map_or(0, |end| end + 1)..at].trim_start()
}

fn last_word(text: &str) -> &str {
    &text[text.bytes().rposition(|byte| !is_word_byte(byte)).map_or(0, |before| before + 1)..]
}

/// `at` is in the brackets of a call whose result is not its argument.
fn is_argument(text: &str, at: usize) -> bool {
    let mut depth = 0_usize;
    for (open, byte) in text[..at].bytes().enumerate().rev().take(400) {
        match byte {
            b')' => depth += 1,
            b'(' if depth == 0 => {
                let callee = last_word(&text[..open]);
                return !callee.is_empty() && !PASSES_ON.contains(&callee);
            }
            b'(' => depth -= 1,
            // A block, a string or a comment may hide the brackets.
            b'{' | b'}' | b'"' | b'\'' | b'/' | b'*' => break,
            _ => {}
        }
    }
    false
}

/// Some broadcast that `text` makes may be returned or lent.
pub fn may_have_factory(text: &str) -> bool {
    let calls: Vec<_> = broadcast_calls(text).collect();
    let has_arrow = |at: usize| text[at..].lines().take(2).any(|line| line.contains("=>"));
    let stays = |&call: &usize| {
        let is_plain = |code: &str| code.bytes().all(|byte| is_word_byte(byte) || byte == b'.');
        match line_before(text, call).strip_prefix("val ").and_then(|rest| rest.split_once(" = ")) {
            Some((name, path)) if !name.is_empty() && is_plain(name) && is_plain(path) => {
                mentions(text, name).all(|at| {
                    text[at + name.len()..].starts_with('.')
                        || text[..at].ends_with("val ")
                        || is_argument(text, at)
                })
            }
            _ => is_argument(text, call),
        }
    };
    calls.len() > FEW
        || !calls.iter().all(stays)
        || mentions(text, "Broadcast").any(|at| text[at..].starts_with("Broadcast[") && has_arrow(at))
}

/// `text` may destroy a broadcast that it did not make.
pub fn may_destroy_another(text: &str) -> bool {
    let made: Vec<_> = broadcast_calls(text)
        .take(FEW)
        .filter_map(|call| line_before(text, call).strip_prefix("val ")?.split_once(" = "))
        .collect();
    let is_own = |at: usize| {
        let receiver = last_word(text[..at].strip_suffix('.').unwrap_or_default());
        let is_parameter =
            || mentions(text, receiver).any(|at| text[at + receiver.len()..].trim_start().starts_with(':'));
        made.iter().any(|&(name, _)| name == receiver) && !is_parameter()
    };
    mentions(text, "destroy").nth(FEW).is_some() || !mentions(text, "destroy").all(is_own)
}
