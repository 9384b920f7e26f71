//! Finds comments and blanks them, so that nothing that searches the code can find them.

use super::{MAX_EMBEDDING, line_end, literals, notebook, past, table_of};
use crate::source::Span;

/// A text with blanks in place of all that is not Scala code. Every offset is as in the source.
#[derive(PartialEq)]
pub struct Code {
    pub text: String,
    /// The text as layout is read from it, if a comment stands before the code of some line. A blanked comment would
    /// count as indentation, so here the line end above has moved past it.
    realigned: Option<String>,
    /// In order. A script's shell header is the first, and each `@` between its stages is one too.
    pub comments: Vec<Span>,
    /// The `// MAGIC %scala` cells of a notebook.
    pub magic_cells: Vec<Span>,
    /// The opening of the first comment or literal that is never closed.
    pub unclosed: Option<Span>,
}

impl Code {
    pub fn of(text: String) -> Code {
        let mut bytes = text.into_bytes();
        let mut search = Search::over(&bytes);
        let mut magic_cells = Vec::new();
        for lines in notebook::scala_cells(&bytes, &search.comments) {
            notebook::unwrap(&mut bytes, lines);
            magic_cells.push(lines[0].cover(lines[lines.len() - 1]));
        }
        if !magic_cells.is_empty() {
            search = Search::over(&bytes);
        }
        for comment in &mut search.comments {
            comment.end = comment.start + bytes[comment.range()].trim_ascii_end().len();
        }
        let margins: Vec<_> = search.comments.iter().filter_map(|&comment| margin(&bytes, comment)).collect();
        search.comments.iter().for_each(|comment| blank(&mut bytes[comment.range()]));
        // A lone quote keeps the syntax error in its item, and lets the lines below be read as code.
        if let Some(line) = search.open_literal {
            blank(&mut bytes[line.range()]);
            bytes[line.start] = b'"';
        }
        search.comments.shrink_to_fit();
        let text = String::from_utf8(bytes).expect("only whole characters were blanked");
        let realigned = realign(&text, &margins);
        Code { text, realigned, comments: search.comments, magic_cells, unclosed: search.unclosed }
    }

    /// The text from which indentation is read.
    pub fn laid_out(&self) -> &str {
        self.realigned.as_ref().unwrap_or(&self.text)
    }
}

fn is_blank(byte: &&u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn blanks_from(text: &[u8], start: usize) -> Span {
    Span::new(start, start + text[start..].iter().take_while(is_blank).count())
}

/// Where the blanks start that end at `end`.
fn before_blanks(text: &[u8], end: usize) -> usize {
    end - text[..end].iter().rev().take_while(is_blank).count()
}

fn starts_line(text: &[u8], at: usize) -> bool {
    at == 0 || text[at - 1] == b'\n'
}

/// The indentation of the last line of `comment`, if nothing else comes before the comment on that line.
fn margin(text: &[u8], comment: Span) -> Option<Span> {
    let start = match memchr::memrchr(b'\n', &text[comment.range()]) {
        Some(line_end) => comment.start + line_end + 1,
        None => before_blanks(text, comment.start),
    };
    starts_line(text, start).then(|| blanks_from(text, start))
}

/// Moves each of `margins`, with the line end before it, past the blanked comments and up to the code of its line. So
/// `  /* first */ run()` is indented by two. `None` if no such line has code.
fn realign(text: &str, margins: &[Span]) -> Option<String> {
    let (text, mut realigned) = (text.as_bytes(), None);
    for margin in margins {
        let code = blanks_from(text, margin.end).end;
        if !matches!(text.get(code), None | Some(b'\r' | b'\n')) {
            let bytes = realigned.get_or_insert_with(|| text.to_vec());
            bytes[margin.start.saturating_sub(1)..code].fill(b' ');
            bytes[code - margin.len() - 1] = b'\n';
            bytes[code - margin.len()..code].copy_from_slice(&text[margin.range()]);
        }
    }
    realigned.map(|bytes| String::from_utf8(bytes).expect("only blanks were moved"))
}

fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = if *byte == b'\n' { b'\n' } else { b' ' });
}

/// The comments of `text`.
pub fn comments(text: &str) -> Vec<Span> {
    Code::of(text.to_owned()).comments
}

/// `text` with blanks in place of its comments, its shell header and the marks of a notebook's Scala cells.
pub fn without_comments(text: String) -> String {
    Code::of(text).text
}

#[derive(Default)]
struct Search {
    comments: Vec<Span>,
    unclosed: Option<Span>,
    /// The first line of the first literal that is never closed.
    open_literal: Option<Span>,
    nesting: Nesting,
}

/// How a block comment is ended. Each way is given up once it fails, which keeps the search linear.
#[derive(Default, PartialEq)]
enum Nesting {
    /// As Scala does it.
    #[default]
    Nested,
    /// At the first `*/`, as the writer of `/** Reads data/*.csv */` meant.
    Flat,
    /// With its line, since no `*/` is left.
    Line,
}

impl Search {
    fn over(text: &[u8]) -> Search {
        let mut search = Search::default();
        let header = shell_header_end(text);
        search.comments.extend(header.map(|end| Span::new(0, end)));
        search.code(text, header.unwrap_or(0), 0);
        search
    }

    fn code(&mut self, text: &[u8], mut at: usize, embedding: usize) {
        const NOTABLE: [bool; 256] = table_of(b"/\"'`<@");
        while let Some(skipped) = text[at..].iter().position(|&byte| NOTABLE[usize::from(byte)]) {
            at += skipped;
            at = match text[at] {
                b'/' if opens(text, at) => self.comment(text, at),
                b'"' | b'<' if literals::opens(text, at) => self.literal(text, at, embedding),
                b'\'' => literals::character_end(text, at),
                b'`' => literals::backquote_end(text, at),
                b'@' if separates_stages(text, at, &self.comments) => {
                    self.comments.push(Span::new(at, at + 1));
                    at + 1
                }
                _ => at + 1,
            };
        }
    }

    fn comment(&mut self, text: &[u8], start: usize) -> usize {
        let end = loop {
            let (end, next) = match self.nesting {
                Nesting::Nested => (end(text, start), Nesting::Flat),
                Nesting::Flat if text[start + 1] == b'*' => (past(text, start + 2, b"*/"), Nesting::Line),
                _ => break line_end(text, start),
            };
            if let Some(end) = end {
                break end;
            }
            self.unclosed.get_or_insert(Span::new(start, start + 2));
            self.nesting = next;
        };
        self.comments.push(Span::new(start, end));
        end
    }

    fn literal(&mut self, text: &[u8], start: usize, embedding: usize) -> usize {
        let before = self.comments.len();
        let end = literals::end(text, start, &mut |code| {
            if embedding < MAX_EMBEDDING && text[code.range()].contains(&b'/') {
                self.code(&text[..code.end], code.start, embedding + 1);
            }
        });
        end.unwrap_or_else(|| {
            self.comments.truncate(before);
            self.unclosed.get_or_insert(Span::new(start, start + 1));
            if self.open_literal.is_some() {
                return text.len();
            }
            self.open_literal.insert(Span::new(start, line_end(text, start))).end
        })
    }
}

/// Ammonite compiles a script in stages, between the lines that have only an `@`.
fn separates_stages(text: &[u8], at: usize, comments: &[Span]) -> bool {
    let mut start = before_blanks(text, at);
    let mut comments = comments.iter().rev();
    while let Some(comment) = comments.next().filter(|comment| comment.end == start) {
        start = before_blanks(text, comment.start);
    }
    starts_line(text, start)
        && matches!(text.get(blanks_from(text, at + 1).end), None | Some(b'\r' | b'\n' | b'/'))
}

/// A header runs from `#!` to a line that starts with `!#`, or else is one line. On Windows, `::` comes before both.
fn shell_header_end(text: &[u8]) -> Option<usize> {
    let closer: &[u8] = match text {
        [b'#', b'!', ..] => b"\n!#",
        [b':', b':', b'#', b'!', ..] => b"\n::!#",
        _ => return None,
    };
    Some(line_end(text, past(text, 0, closer).unwrap_or(0)))
}

pub fn opens(text: &[u8], at: usize) -> bool {
    text[at] == b'/' && matches!(text.get(at + 1), Some(b'/' | b'*'))
}

/// The end of the comment at `start`, if it has one.
pub fn end(text: &[u8], start: usize) -> Option<usize> {
    if text[start + 1] == b'/' {
        return Some(line_end(text, start));
    }
    let (mut at, mut depth) = (start + 2, 1);
    while depth > 0 {
        let skipped = memchr::memchr(b'/', &text[at..])?;
        let slash = at + skipped;
        at = slash + 1;
        if skipped > 0 && text[slash - 1] == b'*' {
            depth -= 1;
        } else if text.get(at) == Some(&b'*') {
            depth += 1;
            at += 1;
        }
    }
    Some(at)
}
