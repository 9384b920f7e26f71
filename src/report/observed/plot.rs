//! Draws how the bytes that are not destroyed grew. A leak is a slope, and a working set is flat.

use std::io::{self, Write};

use crate::driver_log::Growth;
use crate::report::units::{duration, size};

const WIDTH: usize = 60;
const HEIGHT: u128 = 6;
/// One cell, filled by eighths.
const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub fn write(growth: &Growth, out: &mut dyn Write) -> io::Result<()> {
    let peaks = growth.peaks(WIDTH);
    let Some(&top) = peaks.iter().max().filter(|&&top| top > 0) else { return Ok(()) };
    writeln!(out, "\nNot destroyed, apart from Spark's own; {} at the end:", size(growth.last_total()))?;
    let label = size(top);
    for row in (0..HEIGHT).rev() {
        let bar = |&peak: &u64| {
            let eighths = (u128::from(peak) * HEIGHT * 8).div_ceil(u128::from(top));
            BARS[eighths.saturating_sub(row * 8).min(8) as usize]
        };
        let (left, axis) = if row == HEIGHT - 1 { (label.as_str(), '┤') } else { ("", '│') };
        let bars: String = peaks.iter().map(bar).collect();
        writeln!(out, "  {left:>0$} {axis}{1}", label.len(), bars.trim_end())?;
    }
    let span = growth.seconds().map_or("in the order of the log".to_owned(), duration);
    writeln!(out, "  {:>1$} └{2:─^WIDTH$}", "0", label.len(), format!(" {span} "))
}
