//! Applies one round of fixes to a text.

use std::sync::Arc;

use crate::finding::{Diagnostic, Fix};
use crate::source::{self, Span};

/// Applies the fix of each finding whose index is in `wanted`, unless it touches an earlier one.
///
/// Returns the new text, and the sorted indices of the findings whose fixes it has.
pub fn apply(text: &str, found: &[Diagnostic], wanted: &[usize]) -> (String, Vec<usize>) {
    let extent = |fix: &Fix| fix.edits.iter().map(|edit| edit.span).reduce(Span::cover).unwrap_or_default();
    let mut fixes: Vec<_> =
        wanted.iter().filter_map(|&index| Some((index, found[index].fix.as_ref()?))).collect();
    // Inner fixes go first: an outer one would shift what they indent.
    fixes.sort_by_cached_key(|(_, fix)| (extent(fix).end, extent(fix).len()));
    let (mut edits, mut applied, mut last) = (Vec::new(), Vec::new(), None::<&Arc<Fix>>);
    for (index, fix) in fixes {
        if last.is_none_or(|last| extent(fix).start > extent(last).end) {
            edits.extend(&fix.edits);
            last = Some(fix);
        }
        applied.extend(last.is_some_and(|last| Arc::ptr_eq(last, fix)).then_some(index));
    }
    applied.sort_unstable();
    (source::apply(text, Span::new(0, text.len()), edits), applied)
}
