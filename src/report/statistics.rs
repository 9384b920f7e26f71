//! What `--statistics` prints: how many findings each rule has, the most first, and how many of them have a fix.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::Report;
use crate::finding::{Rule, Safety};

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let of =
        |rule: Rule| report.diagnostics().map(|(_, found)| found).filter(move |found| found.rule == rule);
    let mut rows: Vec<_> =
        Rule::ALL.iter().map(|&rule| (of(rule).count(), rule)).filter(|row| row.0 > 0).collect();
    rows.sort_by_key(|&(count, rule)| (Reverse(count), rule.name()));
    let width = rows.first().map_or(0, |(most, _)| most.to_string().len());
    for (count, rule) in rows {
        write!(out, "{count:<width$} {}", rule.name())?;
        let fixable = |safety| of(rule).filter(|found| found.safety() == Some(safety)).count();
        match (fixable(Safety::Safe), fixable(Safety::Unsafe)) {
            (0, 0) => writeln!(out)?,
            (safe, risky) => writeln!(out, " (fixes: {safe} safe, {risky} unsafe)")?,
        }
    }
    Ok(())
}
