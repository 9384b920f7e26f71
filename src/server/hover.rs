//! Hover: what becomes of a broadcast, and whether it is made again and again.

use gen_lsp_types as lsp;

use super::document::Text;
use crate::finding::{Findings, Frequency, Listed, MadeBy};
use crate::source::Span;
use crate::syntax::words;

/// The hover for the call at `position`, or for the name that the call's broadcast is given.
pub fn at(text: &Text, position: lsp::Position, findings: &Findings) -> Option<lsp::Hover> {
    let cursor = text.span(lsp::Range { start: position, end: position });
    let places = findings.broadcasts.iter().chain(&findings.caches).flat_map(|listed| {
        name_of(listed, text).into_iter().chain([listed.origin.span]).map(move |place| (place, listed))
    });
    let (place, listed) =
        places.filter(|(place, _)| place.contains(cursor)).min_by_key(|(place, _)| place.len())?;
    // Plain text, because a name in the source must not be read as Markdown.
    let content = lsp::MarkupContent { kind: lsp::MarkupKind::PlainText, value: describe(listed) };
    Some(lsp::Hover { contents: content.into(), range: Some(text.range(place)) })
}

/// The last mention of its name before the call, on the call's line or the two above.
fn name_of(listed: &Listed, text: &Text) -> Option<Span> {
    let (source, call, name) = (&text.source, listed.origin.span, listed.origin.name.as_deref()?);
    let from = source.line_starts()[source.line(call.start).saturating_sub(3)];
    let before = source.slice(Span::new(from, call.start));
    let word = words(before).filter(|word| before[word.range()].trim_matches('`') == name).last()?;
    Some(Span::new(from + word.start, from + word.end))
}

fn describe(listed: &Listed) -> String {
    let (named, unnamed, meaning) = match listed.made_by {
        MadeBy::Cache => ("Cache", "An unnamed cache", listed.fate.meaning_for_a_cache()),
        _ => ("Broadcast", "An unnamed broadcast", listed.fate.meaning()),
    };
    let subject = listed.origin.name.as_ref().map_or(unnamed.to_owned(), |it| format!("{named} {it}"));
    let repeats = match listed.runs {
        Frequency::Repeatedly => "yes. A loop or a stream makes it again and again",
        Frequency::Once => "no. It is made once in a run",
        Frequency::Unknown => "unknown. The project does not show how often this is called",
    };
    let fate = format!("{}. {meaning}", listed.fate.in_words());
    format!("{subject} in {}\nFate: {fate}.\nRepeats: {repeats}.", listed.function)
}
