//! A file's outline, with each item parsed on first use.

use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::imports::{Import, imports, package_path};
use super::outline::{Item, ItemKind, Outline, Template, TemplateKind};
use super::scan::{self, Code};
use super::tidy::Indentation;
use super::tree::{Class, Expr, Kind};
use super::{ambiguity, cutter, heads, parser};
use crate::source::{FileId, Span};

pub type TemplateId = usize;
pub type ItemId = usize;

/// Where a file's items and their trees come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parsing {
    /// The outline cuts the file, and each item is parsed alone on first use.
    ByItem,
    /// One parse of the whole file gives both. It is slow, and serves as a check of the other way.
    Whole,
}

pub struct File {
    /// The file of the project that it is, or that it stands in for.
    pub id: Option<FileId>,
    parsing: Parsing,
    unclosed: Option<Span>,
    comments: Vec<Span>,
    magic_cells: Vec<Span>,
    text: String,
    realigned: Option<String>,
    shows_scala_3: OnceLock<bool>,
    outline: Outline,
    parsed: Vec<OnceLock<Vec<Expr>>>,
    signatures: Vec<OnceLock<Vec<Expr>>>,
    ambiguities: OnceLock<Vec<OnceLock<Option<Span>>>>,
    headers: Vec<OnceLock<Class>>,
    scopes: Vec<Scope>,
    names: OnceLock<Names>,
    imports: Vec<Span>,
    phrases: Mutex<FxHashMap<&'static str, bool>>,
}

/// What the clauses of one template bring into scope. Each part is read on first use.
#[derive(Default)]
struct Scope {
    packages: OnceLock<Box<[String]>>,
    imports: OnceLock<Box<[(usize, Import)]>>,
}

struct Names {
    /// The items that may define each name.
    members: FxHashMap<Box<str>, SmallVec<[ItemId; 2]>>,
    /// The classes and objects of each name.
    classes: FxHashMap<Box<str>, SmallVec<[TemplateId; 2]>>,
    /// The file itself, its packages and its package objects.
    packages: Vec<TemplateId>,
    /// The items that may define a type.
    types: Vec<ItemId>,
}

impl Names {
    fn of(text: &str, outline: &Outline) -> Names {
        let key = |span: Span| Box::from(text[span.range()].trim_matches('`'));
        let (mut members, mut classes) =
            (FxHashMap::<_, SmallVec<_>>::default(), FxHashMap::<_, SmallVec<_>>::default());
        members.reserve(outline.items.len());
        for (id, item) in outline.items.iter().enumerate() {
            for &name in &item.names {
                let items = members.entry(key(name)).or_default();
                items.extend((items.last() != Some(&id)).then_some(id));
            }
        }
        for (id, template) in outline.templates.iter().enumerate() {
            if template.kind != TemplateKind::Package {
                classes.entry(key(template.name)).or_default().push(id);
            }
        }
        let is_package = |&id: &TemplateId| {
            matches!(outline.templates[id].kind, TemplateKind::Package | TemplateKind::PackageObject)
        };
        let has_type = |&id: &ItemId| {
            let Item { kind, span, .. } = outline.items[id];
            kind == ItemKind::Import
                && !text[span.range()].starts_with("import")
                && text[span.range()].contains("type")
        };
        let packages = (0..outline.templates.len()).filter(is_package).collect();
        Names { members, classes, packages, types: (0..outline.items.len()).filter(has_type).collect() }
    }
}

fn indentation(outline: &Outline) -> Indentation {
    match outline {
        Outline { braceless: true, .. } => Indentation::Significant,
        Outline { ragged: true, .. } => Indentation::Ragged,
        _ => Indentation::Unknown,
    }
}

fn filled<T>(values: Vec<T>) -> Vec<OnceLock<T>> {
    values.into_iter().map(OnceLock::from).collect()
}

fn unfilled<T>(count: usize) -> Vec<OnceLock<T>> {
    std::iter::repeat_with(OnceLock::new).take(count).collect()
}

impl File {
    pub fn new(text: String) -> File {
        File::with_parsing(text, Parsing::ByItem)
    }

    /// A file that cannot be parsed whole is parsed by item. So is one whose dialect must be guessed, since that guess is
    /// made for each item.
    pub fn with_parsing(text: String, parsing: Parsing) -> File {
        let Code { text, realigned, comments, magic_cells, unclosed } = Code::of(text);
        let laid_out = realigned.as_ref().unwrap_or(&text);
        let outline = cutter::outline(laid_out);
        let is_ambiguous = || ambiguity::ambiguous_statement(laid_out, Span::new(0, text.len())).is_some();
        let whole = match parsing {
            Parsing::ByItem => None,
            Parsing::Whole if outline.braceless || !is_ambiguous() => {
                parser::whole_file(laid_out, indentation(&outline))
            }
            Parsing::Whole if ambiguity::has_scala_3_syntax(laid_out) => {
                parser::whole_file(laid_out, Indentation::Significant)
            }
            Parsing::Whole => None,
        };
        let (parsing, outline, parsed, headers) = match whole {
            Some(whole) => (Parsing::Whole, whole.outline, filled(whole.statements), filled(whole.headers)),
            None => {
                let (parsed, headers) = (unfilled(outline.items.len()), unfilled(outline.templates.len()));
                (Parsing::ByItem, outline, parsed, headers)
            }
        };
        let imports =
            outline.items.iter().filter(|item| item.kind == ItemKind::Import).map(|item| item.span).collect();
        File {
            id: None,
            parsing,
            unclosed,
            comments,
            magic_cells,
            text,
            realigned,
            shows_scala_3: OnceLock::new(),
            signatures: unfilled(outline.items.len()),
            ambiguities: OnceLock::new(),
            scopes: outline.templates.iter().map(|_| Scope::default()).collect(),
            outline,
            parsed,
            headers,
            names: OnceLock::new(),
            imports,
            phrases: Mutex::default(),
        }
    }

    /// `source` would give this same file. The source itself is not kept, which halves the memory of a helper.
    pub fn is_made_from(&self, source: &str) -> bool {
        source.len() == self.text.len() && {
            let Code { text, realigned, comments, magic_cells, unclosed } = Code::of(source.to_owned());
            (&text, &realigned, &comments, &magic_cells, unclosed)
                == (&self.text, &self.realigned, &self.comments, &self.magic_cells, self.unclosed)
        }
    }

    /// How it was parsed in fact.
    #[cfg(test)]
    pub fn parsing(&self) -> Parsing {
        self.parsing
    }

    /// The opening of the first comment or literal that is never closed. Where it ends is a guess, so what follows
    /// it may be misread.
    pub fn unclosed(&self) -> Option<Span> {
        self.unclosed
    }

    /// Whether `offset` is in a notebook's `// MAGIC %scala` cell. The source has that code as comments, so no edit
    /// that is laid out for code may be made there.
    pub fn is_magic(&self, offset: usize) -> bool {
        let next = self.magic_cells.partition_point(|cell| cell.end < offset);
        self.magic_cells.get(next).is_some_and(|cell| cell.start <= offset)
    }

    /// Where its comments were, in order.
    pub fn comments(&self) -> &[Span] {
        &self.comments
    }

    /// Its comments are blanked, and every offset is as in the source.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    pub fn templates(&self) -> &[Template] {
        &self.outline.templates
    }

    pub fn items(&self) -> &[Item] {
        &self.outline.items
    }

    /// Some class in it is opened by a colon.
    pub fn is_braceless(&self) -> bool {
        self.outline.braceless
    }

    pub fn template_name(&self, template: TemplateId) -> &str {
        self.slice(self.templates()[template].name).trim_matches('`')
    }

    /// `template`, and those around it.
    pub fn enclosing(&self, template: TemplateId) -> impl Iterator<Item = TemplateId> {
        std::iter::successors(Some(template), |&inner| self.templates()[inner].parent)
    }

    fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::of(&self.text, &self.outline))
    }

    pub fn items_defining(&self, name: &str) -> &[ItemId] {
        self.names().members.get(name).map_or(&[], SmallVec::as_slice)
    }

    pub fn templates_named(&self, name: &str) -> &[TemplateId] {
        self.names().classes.get(name).map_or(&[], SmallVec::as_slice)
    }

    pub fn items_defining_types(&self) -> &[ItemId] {
        &self.names().types
    }

    /// The templates whose members are a package's.
    pub fn package_templates(&self) -> &[TemplateId] {
        &self.names().packages
    }

    /// The item that holds `offset`.
    pub fn item_at(&self, offset: usize) -> Option<ItemId> {
        let after = self.items().partition_point(|item| item.span.start <= offset);
        after.checked_sub(1).filter(|&item| offset < self.items()[item].span.end)
    }

    /// The text of each import and package clause outside functions.
    pub fn imports(&self) -> impl Iterator<Item = &str> {
        self.imports.iter().map(|&span| self.slice(span))
    }

    /// Each import of `template`, with the offset from which it holds.
    pub fn imports_of(&self, template: TemplateId) -> &[(usize, Import)] {
        self.scopes[template].imports.get_or_init(|| {
            let items = self.templates()[template].items.iter().map(|&item| &self.items()[item]);
            let each = |span: Span| imports(self.slice(span)).into_iter().map(move |it| (span.end, it));
            items.filter(|item| item.kind == ItemKind::Import).flat_map(|item| each(item.span)).collect()
        })
    }

    /// The packages whose members `template` sees without an import, by their full names. The last is its own.
    pub fn packages_of(&self, id: TemplateId) -> &[String] {
        let template = &self.templates()[id];
        let outer = template.parent.map_or(&[][..], |parent| self.packages_of(parent));
        let clauses = || match template.kind {
            TemplateKind::PackageObject => vec![vec![self.template_name(id).to_owned()]],
            _ => {
                let paths =
                    template.items.iter().map(|&item| package_path(self.slice(self.items()[item].span)));
                let leading = paths.take_while(|path| !path.is_empty());
                [package_path(self.slice(template.header))].into_iter().chain(leading).collect()
            }
        };
        if matches!(template.kind, TemplateKind::Class | TemplateKind::Object) {
            return outer;
        }
        self.scopes[id].packages.get_or_init(|| {
            let mut packages: Vec<_> = outer.iter().filter(|it| !it.is_empty()).cloned().collect();
            for clause in clauses().into_iter().filter(|clause| !clause.is_empty()) {
                packages.push(Vec::from_iter(packages.last().cloned().into_iter().chain(clause)).join("."));
            }
            if packages.is_empty() { [String::new()].into() } else { packages.into() }
        })
    }

    /// Whether the code has `phrase` anywhere. The text is searched once.
    pub fn says(&self, phrase: &'static str) -> bool {
        *self
            .phrases
            .lock()
            .expect("searching cannot panic")
            .entry(phrase)
            .or_insert_with(|| self.text.contains(phrase))
    }

    /// The text from which indentation is read.
    fn laid_out(&self) -> &str {
        self.realigned.as_ref().unwrap_or(&self.text)
    }

    /// Some syntax in it is Scala 3's alone.
    pub fn shows_scala_3(&self) -> bool {
        self.is_braceless()
            || *self.shows_scala_3.get_or_init(|| ambiguity::has_scala_3_syntax(self.laid_out()))
    }

    /// A statement in the items around `code` whose place depends on the dialect, where the file does not show that.
    pub fn ambiguous_statement(&self, code: Span) -> Option<Span> {
        let first = self.items().partition_point(|item| item.span.end <= code.start);
        let found = (first..self.items().len())
            .take_while(|&id| self.items()[id].span.start < code.end)
            .find_map(|id| {
                // The cut after an item can itself rest on the guess, so the next item's first token is searched too.
                let item = &self.items()[id];
                let next = self.items().get(id + 1).filter(|next| next.owner == item.owner);
                let next = next.and_then(|next| scan::token(self.text.as_bytes(), next.span.start));
                let span = next.map_or(item.span, |next| item.span.cover(next.span));
                *self.ambiguities.get_or_init(|| unfilled(self.items().len()))[id]
                    .get_or_init(|| ambiguity::ambiguous_statement(self.laid_out(), span))
            });
        found.filter(|_| !self.shows_scala_3())
    }

    /// How the code at `span` is read. Where its own layout leaves that open, the rest of the file may settle it.
    fn indentation(&self, span: Span) -> Indentation {
        let is_ambiguous = || ambiguity::ambiguous_statement(self.laid_out(), span).is_some();
        if is_ambiguous() && self.shows_scala_3() {
            Indentation::Significant
        } else {
            indentation(&self.outline)
        }
    }

    fn parse(&self, span: Span) -> Vec<Expr> {
        parser::statements(self.laid_out(), span, self.indentation(span))
    }

    /// The same for a signature or a header, which has no statements whose layout could matter.
    fn parse_head(&self, span: Span) -> Vec<Expr> {
        parser::statements(self.laid_out(), span, indentation(&self.outline))
    }

    pub fn statements(&self, item: ItemId) -> &[Expr] {
        let Item { span, owner, .. } = self.items()[item];
        self.parsed[item].get_or_init(|| {
            let name = self.templates()[owner].name;
            if self.text[..name.start].trim_end().ends_with("enum") {
                parser::enum_members(self.laid_out(), span, self.indentation(span))
            } else {
                self.parse(span)
            }
        })
    }

    /// The same statements, though a lone `def` may lack its body, which saves parsing it.
    pub fn signatures(&self, id: ItemId) -> &[Expr] {
        let item = &self.items()[id];
        if self.parsing == Parsing::Whole || item.kind != ItemKind::Def || item.names.len() != 1 {
            return self.statements(id);
        }
        let head = item.span.up_to(item.equals.unwrap_or(item.span.end));
        let read = || match heads::signature(self.laid_out(), head) {
            Some(signature) => vec![signature],
            None if item.equals.is_some() => self.parse_head(head),
            None => Vec::new(),
        };
        match &self.signatures[id].get_or_init(read)[..] {
            [] => self.statements(id),
            signatures => signatures,
        }
    }

    /// The parameters and parents of a class; its body is left out.
    pub fn header(&self, id: TemplateId) -> &Class {
        self.headers[id].get_or_init(|| {
            let template = &self.templates()[id];
            if let Some(class) = heads::header(self.laid_out(), template.header) {
                return class;
            }
            let parsed = (template.kind != TemplateKind::Package).then(|| self.parse_head(template.header));
            match parsed.and_then(|mut statements| statements.pop()) {
                Some(Expr { kind: Kind::Class(class), .. }) => *class,
                _ => Class::default(),
            }
        })
    }

    /// The types that a trait's `self: A with B =>` names.
    pub fn self_types(&self, id: TemplateId) -> impl Iterator<Item = &str> {
        let text = self.slice(self.templates()[id].self_type);
        scan::words(text).skip(1).map(|word| &text[word.range()]).filter(|&word| word != "with")
    }
}
