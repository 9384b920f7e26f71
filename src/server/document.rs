//! An open file: its unsaved text, and positions in it as the client counts them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types as lsp;
use url::Url;

use crate::finding::{Diagnostic, Findings, Rule, Severity};
use crate::project::{Root, locate};
use crate::report::{with_fix_kind, with_help};
use crate::source::{FileId, Source, Span};

const MARK: &str = "\u{FEFF}";

pub struct Document {
    /// As the client spelled it, since a client may know a file by no other spelling.
    pub uri: lsp::Uri,
    pub version: i32,
    /// It is empty for a buffer that is not a file, which has no root either.
    pub path: PathBuf,
    pub root: Option<Root>,
    pub text: Text,
    /// Those last published.
    pub findings: Findings,
    /// The other files that their labels are in.
    pub others: BTreeMap<FileId, (lsp::Uri, Text)>,
}

pub fn path_of(uri: &lsp::Uri) -> Option<PathBuf> {
    locate(&Url::parse(&uri.0).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()?).ok()
}

pub fn root_of(path: &Path) -> Option<Root> {
    path.parent().map(Root::of)
}

pub fn uri_of(path: &Path) -> Option<lsp::Uri> {
    Some(lsp::Uri(Url::from_file_path(path).ok()?.into()))
}

/// It is a library's source that Metals has unpacked or opened in its jar, or one of Metals' own files.
pub fn belongs_to_metals(uri: &lsp::Uri) -> bool {
    uri.0.starts_with("jar:") || uri.0.contains("/.metals/")
}

impl Document {
    pub fn new(uri: lsp::Uri, version: i32, text: Text) -> Document {
        let (path, findings) = (path_of(&uri).unwrap_or_default(), Findings::default());
        Document { root: root_of(&path), uri, version, path, text, findings, others: BTreeMap::new() }
    }

    /// It is among the helpers of the files of `root`.
    pub fn is_seen_from(&self, root: &Option<Root>) -> bool {
        root.as_ref().map_or(self.root.is_none(), |root| self.path.starts_with(&root.top))
    }

    pub fn published(&self, diagnostic: &Diagnostic) -> lsp::Diagnostic {
        let related = diagnostic.labels.iter().filter_map(|label| {
            let (uri, text) = match label.file {
                Some(file) => self.others.get(&file).map(|(uri, text)| (uri, text))?,
                None => (&self.uri, &self.text),
            };
            let location = lsp::Location { uri: uri.clone(), range: text.range(label.span) };
            Some(lsp::DiagnosticRelatedInformation { location, message: label.message.clone() })
        });
        lsp::Diagnostic {
            range: self.text.range(diagnostic.span),
            severity: Some(match diagnostic.severity {
                Severity::Error => lsp::DiagnosticSeverity::Error,
                Severity::Warning => lsp::DiagnosticSeverity::Warning,
                Severity::Note if diagnostic.is_quiet => lsp::DiagnosticSeverity::Hint,
                Severity::Note => lsp::DiagnosticSeverity::Information,
            }),
            code: Some(lsp::Code::String(diagnostic.rule.name().to_owned())),
            source: Some("broadcast-lint".to_owned()),
            message: with_help(&with_fix_kind(&diagnostic.message, diagnostic), diagnostic).into(),
            tags: (diagnostic.rule == Rule::UnusedSuppression).then(|| vec![lsp::DiagnosticTag::Unnecessary]),
            related_information: Some(related.collect()),
            ..lsp::Diagnostic::default()
        }
    }
}

/// What a column counts.
#[derive(Clone, Copy, Default)]
pub enum Unit {
    Byte,
    #[default]
    Utf16,
    Character,
}

impl Unit {
    fn count(self, text: &str) -> usize {
        match self {
            Unit::Byte => text.len(),
            Unit::Utf16 => text.encode_utf16().count(),
            Unit::Character => text.chars().count(),
        }
    }
}

pub struct Text {
    pub source: Arc<Source>,
    /// The byte order mark, if the client's text has one; `source` never does.
    mark: &'static str,
    unit: Unit,
    /// Unlike the compiler, the protocol ends a line at a lone carriage return too.
    line_starts: Vec<usize>,
}

impl Text {
    pub fn new(text: &str, unit: Unit) -> Self {
        let (mark, text) = text.strip_prefix(MARK).map_or(("", text), |rest| (MARK, rest));
        let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
        let later = ends.filter(|&at| !text[at..].starts_with("\r\n")).map(|at| at + 1);
        let line_starts = std::iter::once(0).chain(later).collect();
        Self { source: Arc::new(Source::new(text)), mark, unit, line_starts }
    }

    /// The server asks for whole texts, and takes a range from a client that sends one all the same.
    pub fn changed(&self, change: lsp::TextDocumentContentChangeEvent) -> Text {
        use lsp::TextDocumentContentChangeEvent as Change;
        match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => Text::new(&whole.text, self.unit),
            Change::TextDocumentContentChangePartial(part) => {
                let (old, span) = (self.source.text(), self.span(part.range));
                Text::new(&[self.mark, &old[..span.start], &part.text, &old[span.end..]].concat(), self.unit)
            }
        }
    }

    fn width_of_mark(&self, line: usize) -> usize {
        if line == 0 { self.unit.count(self.mark) } else { 0 }
    }

    pub fn range(&self, span: Span) -> lsp::Range {
        let [start, end] = [span.start, span.end].map(|offset| {
            let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
            let column = self.unit.count(&self.source.text()[self.line_starts[line]..offset]);
            lsp::Position { line: line as u32, character: (column + self.width_of_mark(line)) as u32 }
        });
        lsp::Range { start, end }
    }

    /// A position past the end of its line, or of the text, is that end.
    pub fn span(&self, range: lsp::Range) -> Span {
        let text = self.source.text();
        let [start, end] = [range.start, range.end].map(|position| {
            let line = position.line as usize;
            let Some(&start) = self.line_starts.get(line) else { return text.len() };
            let mut column = self.width_of_mark(line);
            for (at, character) in text[start..].char_indices() {
                if column >= position.character as usize || matches!(character, '\n' | '\r') {
                    return start + at;
                }
                column += self.unit.count(character.encode_utf8(&mut [0; 4]));
            }
            text.len()
        });
        Span::new(start.min(end), start.max(end))
    }
}
