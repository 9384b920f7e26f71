//! A plain search for a word, for those who name or render an edit.

use memchr::memmem;

use crate::syntax::is_word_byte;

/// Where `word` stands in `text` as a whole word, in strings too. An empty word stands nowhere.
pub fn mentions<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let is_word_at =
        |at: Option<usize>| at.and_then(|at| text.as_bytes().get(at)).is_some_and(|&b| is_word_byte(b));
    memmem::find_iter(text.as_bytes(), word)
        .take_while(|_| !word.is_empty())
        .filter(move |&at| !is_word_at(at.checked_sub(1)) && !is_word_at(Some(at + word.len())))
}
