//! What `--statistics` prints: how many findings each rule has, the most first.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::Report;
use crate::finding::Rule;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let count = |rule: Rule| report.diagnostics().filter(|(_, found)| found.rule == rule).count();
    let mut rows: Vec<_> =
        Rule::ALL.iter().map(|&rule| (count(rule), rule.name())).filter(|row| row.0 > 0).collect();
    rows.sort_by_key(|&(count, name)| (Reverse(count), name));
    let width = rows.first().map_or(0, |(most, _)| most.to_string().len());
    rows.iter().try_for_each(|(count, name)| writeln!(out, "{count:<width$} {name}"))
}
