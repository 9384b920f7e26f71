//! What `broadcast-lint list` prints: every broadcast, as a table or as JSON.

use std::io::{self, Write};

use anstyle::Style;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::{FileReport, Report, printable, style};
use crate::finding::{Fate, Frequency, Listed};

/// A wider cell pushes its own row out of line, not the whole column.
const MAX_COLUMN: usize = 60;

fn rows<'r>(report: &Report<'r>) -> impl Iterator<Item = (&'r FileReport, &'r Listed)> {
    report.files.iter().flat_map(|file| file.findings.broadcasts.iter().map(move |listed| (file, listed)))
}

pub fn table(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    if report.broadcasts() == 0 {
        return Ok(());
    }
    let heading = ["BROADCAST", "FUNCTION", "REPEATS", "FATE", "LOCATION"].map(String::from);
    let mut table: Vec<([String; 5], [Style; 5])> = vec![(heading, [style::BOLD; 5])];
    for (file, listed) in rows(report) {
        let start = file.position(listed.origin.span.start);
        let cells = [
            listed.origin.name.as_deref().unwrap_or("(unnamed)"),
            &listed.function,
            match listed.runs {
                Frequency::Repeatedly => "yes",
                Frequency::Once => "no",
                Frequency::Unknown => "?",
            },
            listed.fate.in_words(),
            &format!("{}:{}:{}", file.paths.shown, start.line, start.column),
        ];
        let mut styles = [style::PLAIN; 5];
        if let Fate::Finding(rule) = listed.fate {
            styles[3] = style::of(rule.severity());
        }
        table.push((cells.map(|cell| printable(cell).into_owned()), styles));
    }

    let widths: [usize; 4] = std::array::from_fn(|column| {
        table.iter().map(|(cells, _)| cells[column].width()).filter(|&it| it <= MAX_COLUMN).max().unwrap_or(0)
    });
    for (cells, styles) in &table {
        for (column, (cell, style)) in cells.iter().zip(styles).enumerate() {
            let padding = widths.get(column).map_or(0, |width| width.saturating_sub(cell.width()) + 2);
            write!(out, "{style}{cell}{style:#}{:padding$}", "")?;
        }
        writeln!(out)?;
    }
    Ok(())
}

pub fn json(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let broadcasts = rows(report).map(|(file, listed)| {
        let start = file.position(listed.origin.span.start);
        let released = if let Fate::Field { is_released } = listed.fate { Some(is_released) } else { None };
        json!({
            "name": listed.origin.name,
            "function": listed.function,
            "repeats": listed.runs == Frequency::Repeatedly,
            "runs": listed.runs.name(),
            "fate": listed.fate.name(),
            "released": released,
            "path": file.paths.shown,
            "line": start.line,
            "column": start.column,
        })
    });
    let document = json!({
        "version": super::json::VERSION,
        "broadcasts": Value::from_iter(broadcasts),
        "summary": {"files": report.checked, "broadcasts": report.broadcasts()},
    });
    super::write_json(&document, out)
}
