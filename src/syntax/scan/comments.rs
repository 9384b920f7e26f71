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
        let (mut prefixes, mut last_end) = (Vec::new(), 0);
        for comment in &mut search.comments {
            comment.end = comment.start + bytes[comment.range()].trim_ascii_end().len();
            Prefix::note(&mut prefixes, &bytes, *comment, std::mem::replace(&mut last_end, comment.end));
            blank(&mut bytes[comment.range()]);
        }
        // A lone quote keeps the syntax error in its item, and lets the lines below be read as code.
        if let Some(line) = search.open_literal {
            blank(&mut bytes[line.range()]);
            bytes[line.start] = b'"';
        }
        search.comments.shrink_to_fit();
        let text = String::from_utf8(bytes).expect("only whole characters were blanked");
        let realigned = (!prefixes.is_empty()).then(|| Prefix::realign(&prefixes, &text));
        Code { text, realigned, comments: search.comments, magic_cells, unclosed: search.unclosed }
    }

    /// The text from which indentation is read.
    pub fn laid_out(&self) -> &str {
        self.realigned.as_ref().unwrap_or(&self.text)
    }
}

/// The start of a line on which only blanks and comments come before the code.
struct Prefix {
    /// The blanks before the first comment, which are the line's indentation.
    margin: Span,
    /// Where the code starts.
    end: usize,
}

impl Prefix {
    /// Adds `comment` to the prefix of its last line, if it is a part of one. The comment before it ends at `last_end`.
    fn note(prefixes: &mut Vec<Prefix>, text: &[u8], comment: Span, last_end: usize) {
        let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
        let blanks_from = |at: usize| Span::new(at, at + text[at..].iter().take_while(is_blank).count());
        let end = blanks_from(comment.end).end;
        let is_followed = !matches!(text.get(end), None | Some(b'\r' | b'\n'));
        let earlier = prefixes.pop_if(|last| last.end == comment.start);
        if !is_followed {
            return;
        }
        let margin = match (memchr::memrchr(b'\n', &text[comment.range()]), earlier) {
            (Some(line_end), _) => blanks_from(comment.start + line_end + 1),
            (None, Some(earlier)) => earlier.margin,
            (None, None) => {
                let start =
                    comment.start - text[last_end..comment.start].iter().rev().take_while(is_blank).count();
                if start > 0 && text[start - 1] != b'\n' {
                    return;
                }
                Span::new(start, comment.start)
            }
        };
        prefixes.push(Prefix { margin, end });
    }

    fn realign(prefixes: &[Prefix], text: &str) -> String {
        let mut bytes = text.as_bytes().to_vec();
        for &Prefix { margin, end } in prefixes {
            bytes[margin.start.saturating_sub(1)..end].fill(b' ');
            bytes[end - margin.len() - 1] = b'\n';
            bytes[end - margin.len()..end].copy_from_slice(&text.as_bytes()[margin.range()]);
        }
        String::from_utf8(bytes).expect("only blanks were moved")
    }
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
    let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
    if !matches!(text[at + 1..].iter().find(|byte| !is_blank(byte)), None | Some(b'\r' | b'\n' | b'/')) {
        return false;
    }
    let (mut start, mut comments) = (at, comments.iter().rev());
    loop {
        start -= text[..start].iter().rev().take_while(is_blank).count();
        match comments.next() {
            Some(comment) if comment.end == start => start = comment.start,
            _ => return start == 0 || text[start - 1] == b'\n',
        }
    }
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
