//! Lines up the cells of a table for a terminal.

use std::io::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{printable, style};

/// A wider cell pushes its own row out of line, not the whole column.
const MAX_COLUMN: usize = 60;

pub type Cell = (String, Style);

pub fn plain(text: impl ToString) -> Cell {
    (text.to_string(), style::PLAIN)
}

/// The first `numeric` columns are aligned to the right.
pub fn write(
    heading: &[&str],
    numeric: usize,
    mut rows: Vec<Vec<Cell>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    rows.iter_mut().flatten().for_each(|(text, _)| *text = printable(text));
    rows.insert(0, heading.iter().map(|title| (title.to_string(), style::BOLD)).collect());
    let width = |column: usize| {
        rows.iter().map(|row| row[column].0.width()).filter(|&it| it <= MAX_COLUMN).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..heading.len() - 1).map(width).collect();
    for row in &rows {
        for (column, (text, style)) in row.iter().enumerate() {
            let (before, after) = match widths.get(column).map(|width| width.saturating_sub(text.width())) {
                Some(spare) if column < numeric => (spare, 2),
                Some(spare) => (0, spare + 2),
                None => (0, 0),
            };
            write!(out, "{:before$}{style}{text}{style:#}{:after$}", "", "")?;
        }
        writeln!(out)?;
    }
    Ok(())
}
