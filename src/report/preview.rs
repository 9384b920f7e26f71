//! The short diff of a fix that `human` shows. Changes of indentation are left out, since wrapping a block in
//! `try` moves every line of it.

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::excerpt::surroundings;
use super::printable;
use crate::source::{Edit, Source, Span, apply};

const MAX_ROWS: usize = 16;
/// So few unchanged lines between two changes are shown; they are often the releases themselves.
const SHORT_RUN: usize = 3;
/// In bytes: what is shown of a line, and what is taken from a long line on each side of an edit.
const WIDTH: usize = 200;
const MARGIN: usize = 120;

#[derive(Debug, PartialEq, Eq)]
pub enum Row {
    Kept(String),
    Removed(String),
    Added(String),
    /// Lines that stay, but for their indentation.
    Gap,
    /// There are more changes than a preview has room for.
    More,
}

pub fn rows(source: &Source, edits: &[Edit]) -> Vec<Row> {
    let region = region(source, edits[0].span.cover(edits[edits.len() - 1].span));
    let mut rows = changes(source.slice(region), &apply(source.text(), region, edits));
    if rows.len() > MAX_ROWS {
        rows.truncate(MAX_ROWS - 1);
        rows.push(Row::More);
    }
    rows
}

/// The lines of `edited`, with one more on each side. Of long lines it has only the part nearby.
fn region(source: &Source, edited: Span) -> Span {
    let starts = source.line_starts();
    let first = starts[source.line(edited.start).saturating_sub(2)];
    let last = starts.get(source.line(edited.end) + 1).copied().unwrap_or(source.text().len());
    let lines = Span::new(first, last);
    let is_long = lines.len() - edited.len() > 4 * WIDTH;
    if is_long { surroundings(source.text(), edited, lines, MARGIN) } else { lines }
}

/// Each change with the unchanged line before it, which says where it goes.
fn changes(old: &str, new: &str) -> Vec<Row> {
    let (mut old, mut new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    // While indentation still tells them apart, or a new `}` would be taken for the old one below it.
    while !old.is_empty() && old.last() == new.last() {
        old.pop();
        new.pop();
    }
    let [old_bare, new_bare] =
        [&old, &new].map(|lines| lines.iter().map(|line| line.trim()).collect::<Vec<_>>());
    let operations = capture_diff_slices(Algorithm::Myers, &old_bare, &new_bare);
    let mut rows = Vec::new();
    for (index, (tag, removed, added)) in operations.iter().map(DiffOp::as_tag_tuple).enumerate() {
        if tag != DiffTag::Equal {
            rows.extend(old[removed].iter().take(MAX_ROWS).map(|line| Row::Removed(shown(line))));
            rows.extend(new[added].iter().take(MAX_ROWS).map(|line| Row::Added(shown(line))));
        } else if index + 1 < operations.len() {
            let kept = if index > 0 && added.len() <= SHORT_RUN { added.len() } else { 1 };
            if index > 0 && added.len() > kept {
                rows.push(Row::Gap);
            }
            rows.extend(new[added.end - kept..added.end].iter().map(|line| Row::Kept(shown(line))));
        }
    }
    rows
}

fn shown(line: &str) -> String {
    let part = surroundings(line, Span::at(0), Span::new(0, line.len()), WIDTH);
    let cut = if part.end < line.len() { "…" } else { "" };
    format!("{}{cut}", printable(line[part.range()].trim_end()).replace('\t', "    "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn preview(text: &str, edits: Vec<Edit>) -> Vec<Row> {
        rows(&Source::new(text), &edits)
    }

    #[test]
    fn a_reindented_block_is_a_gap() {
        let body: String = (0..50).map(|n| format!("step({n})\n")).collect();
        let text = format!("val b = make()\n{body}");
        let indented: String = body.lines().map(|line| format!("  {line}\n")).collect();
        let edit =
            Edit::new(Span::new(15, text.len()), format!("try {{\n{indented}}} finally b.destroy()\n"));
        let expected = [
            Row::Kept("val b = make()".into()),
            Row::Added("try {".into()),
            Row::Gap,
            Row::Kept("  step(49)".into()),
            Row::Added("} finally b.destroy()".into()),
        ];
        assert_eq!(preview(&text, vec![edit]), expected);
    }

    #[test]
    fn a_new_brace_is_not_taken_for_an_old_one() {
        let edit = Edit::new(Span::new(2, 12), "  try run()\n  finally {\n    close()\n  }\n");
        let rows = preview("{\n  close()\n}\n", vec![edit]);
        assert_eq!(rows[rows.len() - 2..], [Row::Kept("    close()".into()), Row::Added("  }".into())]);
    }

    #[test]
    fn a_long_diff_is_cut() {
        let rows = preview("a\n", vec![Edit::new(Span::at(2), "b.destroy()\n".repeat(100))]);
        assert_eq!((rows.len(), rows.last()), (MAX_ROWS, Some(&Row::More)));
    }
}
