//! The few lines of a file that one code frame shows, cut to length and made safe for a terminal.
//! The renderer is given these in place of the file, so a frame costs the same in any file.

use std::collections::BTreeMap;
use std::ops::Range;

use codespan_reporting::files::{Error, Files, Location};

use super::{FileText, printable};
use crate::source::Span;

/// A longer line is cut down to the surroundings of its labels. Both are in bytes.
const LONG_LINE: usize = 240;
const MARGIN: usize = 60;

pub struct Excerpt {
    name: String,
    text: String,
    /// The start of each line in `text`, and its number in the file.
    lines: Vec<(usize, usize)>,
    primary: Location,
    /// Where each of the given spans lies in `text`. One of several lines is cut to its first.
    pub ranges: Vec<Range<usize>>,
}

impl Excerpt {
    /// The first of `spans` is the one that the frame's heading points at.
    pub fn new(file: &FileText, spans: &[Span]) -> Self {
        let start = file.position(spans[0].start);
        let mut excerpt = Excerpt {
            name: printable(&file.paths.shown).into_owned(),
            text: String::new(),
            lines: Vec::new(),
            primary: Location { line_number: start.line, column_number: start.column },
            ranges: vec![0..0; spans.len()],
        };
        let mut by_line: BTreeMap<usize, Vec<(usize, Span)>> = BTreeMap::new();
        for (index, span) in spans.iter().enumerate() {
            by_line.entry(file.source.line(span.start)).or_default().push((index, *span));
        }
        for (number, labels) in by_line {
            // The renderer shows a single line between two labels, and a break in place of several.
            if let Some(&(_, previous)) = excerpt.lines.last() {
                for between in (previous + 1..number).take(2) {
                    excerpt.push_line(file, between, &[]);
                }
            }
            excerpt.push_line(file, number, &labels);
        }
        excerpt
    }

    fn push_line(&mut self, file: &FileText, number: usize, labels: &[(usize, Span)]) {
        let source = &file.source;
        let line = source.line_span(source.line_starts()[number - 1]);
        self.lines.push((self.text.len(), number));
        let mut done = line.start;
        for window in windows(source.text(), line, labels) {
            if window.start > done {
                self.text.push('…');
            }
            let base = self.text.len();
            let place = |at: usize| base + printable(&source.text()[window.start..at.min(window.end)]).len();
            for (index, span) in labels {
                if (window.start..=window.end).contains(&span.start.min(line.end)) {
                    self.ranges[*index] = place(span.start)..place(span.end);
                }
            }
            self.text.push_str(&printable(source.slice(window)));
            done = window.end;
        }
        self.text.push_str(if done < line.end { "…\n" } else { "\n" });
    }
}

/// The parts of `line` to show, in order and apart.
fn windows(text: &str, line: Span, labels: &[(usize, Span)]) -> Vec<Span> {
    if line.len() <= LONG_LINE {
        return vec![line];
    }
    let mut starts: Vec<usize> = labels.iter().map(|(_, span)| span.start.min(line.end)).collect();
    if starts.is_empty() {
        starts.push(line.start);
    }
    starts.sort_unstable();
    let mut windows: Vec<Span> = Vec::new();
    for start in starts {
        let window = surroundings(text, Span::at(start), line, MARGIN);
        match windows.last_mut() {
            Some(last) if window.start <= last.end => last.end = window.end,
            _ => windows.push(window),
        }
    }
    windows
}

/// `span` with about `margin` bytes more on each side, as far as `bounds` reach.
pub fn surroundings(text: &str, span: Span, bounds: Span, margin: usize) -> Span {
    let mut start = span.start.saturating_sub(margin).max(bounds.start);
    let mut end = (span.end + margin).min(bounds.end);
    while !text.is_char_boundary(start) {
        start -= 1;
    }
    while !text.is_char_boundary(end) {
        end += 1;
    }
    Span::new(start, end)
}

/// The excerpts of one finding, a file each.
pub struct Excerpts(pub Vec<Excerpt>);

impl<'e> Files<'e> for Excerpts {
    type FileId = usize;
    type Name = &'e str;
    type Source = &'e str;

    fn name(&'e self, file: usize) -> Result<&'e str, Error> {
        Ok(&self.0[file].name)
    }

    fn source(&'e self, file: usize) -> Result<&'e str, Error> {
        Ok(&self.0[file].text)
    }

    fn line_index(&'e self, file: usize, offset: usize) -> Result<usize, Error> {
        Ok(self.0[file].lines.partition_point(|&(start, _)| start <= offset) - 1)
    }

    fn line_number(&'e self, file: usize, index: usize) -> Result<usize, Error> {
        let lines = &self.0[file].lines;
        Ok(lines.get(index).ok_or(Error::LineTooLarge { given: index, max: lines.len() })?.1)
    }

    fn line_range(&'e self, file: usize, index: usize) -> Result<Range<usize>, Error> {
        let Excerpt { lines, text, .. } = &self.0[file];
        let start = |index: usize| lines.get(index).map_or(text.len(), |line| line.0);
        Ok(start(index)..start(index + 1))
    }

    /// The renderer asks this only for the heading.
    fn location(&'e self, file: usize, _offset: usize) -> Result<Location, Error> {
        Ok(self.0[file].primary)
    }
}
