//! A file's outline, with each item parsed on first use.

use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::imports::{Import, imports, package_path};
use super::outline::{Indentation, Item, ItemKind, Outline, Template, TemplateKind};
use super::scan::{self, Code};
use super::tree::{Class, Expr, Kind};
use super::{ambiguity, cutter, heads, parser};
use crate::source::{FileId, Span};

pub type TemplateId = usize;
pub type ItemId = usize;

/// Scala 3 may read a statement's indentation as a block, where Scala 2 does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Scala2,
    Scala3,
}

pub struct File {
    /// The file of the project that it is, or that it stands in for.
    pub id: Option<FileId>,
    /// What the user has said of the project. It counts only where the file's own syntax does not show Scala 3.
    pub dialect: Option<Dialect>,
    code: Code,
    outline: Outline,
    shows_scala_3: OnceLock<bool>,
    of_items: Vec<OfItem>,
    of_templates: Vec<OfTemplate>,
    names: OnceLock<Names>,
    phrases: Mutex<FxHashMap<&'static str, bool>>,
}

/// What has been read of one item. Each part is read on first use.
#[derive(Default)]
struct OfItem {
    statements: OnceLock<Vec<Expr>>,
    signatures: OnceLock<Vec<Expr>>,
    ambiguity: OnceLock<Option<Span>>,
}

/// What has been read of one template. Each part is read on first use.
#[derive(Default)]
struct OfTemplate {
    header: OnceLock<Class>,
    packages: OnceLock<Vec<String>>,
    imports: OnceLock<Box<[(usize, Import)]>>,
}

/// Tables that spare a search of the outline.
#[derive(Default)]
struct Names {
    /// The items that may define each name.
    members: FxHashMap<Box<str>, SmallVec<[ItemId; 2]>>,
    /// The classes and objects of each name.
    classes: FxHashMap<Box<str>, SmallVec<[TemplateId; 2]>>,
    /// The file itself, its packages and its package objects.
    packages: Vec<TemplateId>,
    /// The items that may define a type.
    types: Vec<ItemId>,
    /// The items of the kind [`ItemKind::Import`].
    imports: Vec<Span>,
}

impl Names {
    fn of(file: &File) -> Names {
        let mut names = Names::default();
        names.members.reserve(file.items().len());
        for (id, item) in file.items().iter().enumerate() {
            for &name in &item.names {
                let items = names.members.entry(file.slice(name).trim_matches('`').into()).or_default();
                if items.last() != Some(&id) {
                    items.push(id);
                }
            }
            if item.kind == ItemKind::Import {
                names.imports.push(item.span);
                if !file.slice(item.span).starts_with("import") && file.slice(item.span).contains("type") {
                    names.types.push(id);
                }
            }
        }
        for (id, template) in file.templates().iter().enumerate() {
            if template.kind != TemplateKind::Package {
                names.classes.entry(file.template_name(id).into()).or_default().push(id);
            }
            if matches!(template.kind, TemplateKind::Package | TemplateKind::PackageObject) {
                names.packages.push(id);
            }
        }
        names
    }
}

impl File {
    pub fn new(text: String) -> File {
        let code = Code::of(text);
        let outline = cutter::outline(code.laid_out());
        File {
            id: None,
            dialect: None,
            code,
            shows_scala_3: OnceLock::new(),
            of_items: outline.items.iter().map(|_| OfItem::default()).collect(),
            of_templates: outline.templates.iter().map(|_| OfTemplate::default()).collect(),
            outline,
            names: OnceLock::new(),
            phrases: Mutex::default(),
        }
    }

    /// `source` would give this same file. The source itself is not kept, which halves the memory of a helper.
    pub fn is_made_from(&self, source: &str) -> bool {
        source.len() == self.text().len() && Code::of(source.to_owned()) == self.code
    }

    /// The opening of the first comment or literal that is never closed. Where it ends is a guess, so what follows
    /// it may be misread.
    pub fn unclosed(&self) -> Option<Span> {
        self.code.unclosed
    }

    /// Whether `offset` is in a notebook's `// MAGIC %scala` cell. The source has that code as comments, so no edit
    /// that is laid out for code may be made there.
    pub fn is_magic(&self, offset: usize) -> bool {
        let next = self.code.magic_cells.partition_point(|cell| cell.end < offset);
        self.code.magic_cells.get(next).is_some_and(|cell| cell.start <= offset)
    }

    /// Where its comments were, in order.
    pub fn comments(&self) -> &[Span] {
        &self.code.comments
    }

    /// Its comments are blanked, and every offset is as in the source.
    pub fn text(&self) -> &str {
        &self.code.text
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.code.text[span.range()]
    }

    pub fn templates(&self) -> &[Template] {
        &self.outline.templates
    }

    pub fn items(&self) -> &[Item] {
        &self.outline.items
    }

    /// Some class in it is opened by a colon.
    pub fn is_braceless(&self) -> bool {
        self.outline.indentation == Indentation::Significant
    }

    pub fn template_name(&self, template: TemplateId) -> &str {
        self.slice(self.templates()[template].name).trim_matches('`')
    }

    /// `template`, and those around it.
    pub fn enclosing(&self, template: TemplateId) -> impl Iterator<Item = TemplateId> {
        std::iter::successors(Some(template), |&inner| self.templates()[inner].parent)
    }

    fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::of(self))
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
        self.names().imports.iter().map(|&span| self.slice(span))
    }

    /// Each import of `template`, with the offset from which it holds.
    pub fn imports_of(&self, template: TemplateId) -> &[(usize, Import)] {
        self.of_templates[template].imports.get_or_init(|| {
            let items = self.templates()[template].items.iter().map(|&item| &self.items()[item]);
            let each = |span: Span| imports(self.slice(span)).into_iter().map(move |it| (span.end, it));
            items.filter(|item| item.kind == ItemKind::Import).flat_map(|item| each(item.span)).collect()
        })
    }

    /// The packages whose members `template` sees without an import, by their full names. The last is its own.
    pub fn packages_of(&self, id: TemplateId) -> &[String] {
        let template = &self.templates()[id];
        let outer = template.parent.map_or(&[][..], |parent| self.packages_of(parent));
        if matches!(template.kind, TemplateKind::Class | TemplateKind::Object) {
            return outer;
        }
        self.of_templates[id].packages.get_or_init(|| {
            // `package a` and then `package b.c` open `a` and `a.b.c`.
            let mut packages: Vec<_> = outer.iter().filter(|it| !it.is_empty()).cloned().collect();
            let mut open = |name: &str| {
                packages.push(packages.last().map_or(name.to_owned(), |last| format!("{last}.{name}")));
            };
            if template.kind == TemplateKind::PackageObject {
                open(self.template_name(id));
            } else {
                let path = |span: Span| package_path(self.slice(span));
                let leading = template.items.iter().map_while(|&item| path(self.items()[item].span));
                path(template.header).into_iter().chain(leading).for_each(|name| open(&name));
            }
            if packages.is_empty() { vec![String::new()] } else { packages }
        })
    }

    /// Whether the code has `phrase` anywhere. The text is searched once.
    pub fn says(&self, phrase: &'static str) -> bool {
        let mut phrases = self.phrases.lock().expect("searching cannot panic");
        *phrases.entry(phrase).or_insert_with(|| self.text().contains(phrase))
    }

    /// The user says so, or some syntax in it is Scala 3's alone.
    pub fn shows_scala_3(&self) -> bool {
        self.is_braceless()
            || self.dialect == Some(Dialect::Scala3)
            || *self.shows_scala_3.get_or_init(|| ambiguity::has_scala_3_syntax(self.code.laid_out()))
    }

    /// A statement in the items around `code` whose place depends on the dialect, where the file does not show that.
    pub fn ambiguous_statement(&self, code: Span) -> Option<Span> {
        let first = self.items().partition_point(|item| item.span.end <= code.start);
        let mut ids = (first..self.items().len()).take_while(|&id| self.items()[id].span.start < code.end);
        let search = |id: ItemId| {
            // The cut after an item can itself rest on the guess, so the next item's first token is searched too.
            let item = &self.items()[id];
            let next = self.items().get(id + 1).filter(|next| next.owner == item.owner);
            let end = next.map_or(item.span.end, |next| scan::token(self.text(), next.span.start).span.end);
            ambiguity::ambiguous_statement(
                self.code.laid_out(),
                item.span.up_to(end),
                self.dialect == Some(Dialect::Scala2),
            )
        };
        let found = ids.find_map(|id| *self.of_items[id].ambiguity.get_or_init(|| search(id)));
        found.filter(|_| !self.shows_scala_3())
    }

    /// How the code at `span` is read. Where its own layout leaves that open, the rest of the file may settle it.
    pub(super) fn indentation_of(&self, span: Span) -> Indentation {
        let is_ambiguous = || ambiguity::ambiguous_statement(self.code.laid_out(), span, false).is_some();
        let is_settled = self.is_braceless() || (is_ambiguous() && self.shows_scala_3());
        if is_settled { Indentation::Significant } else { self.outline.indentation }
    }

    /// Parses a signature or a header, which has no statements whose layout could matter.
    fn parse_head(&self, span: Span) -> Vec<Expr> {
        parser::statements(self.code.laid_out(), span, self.outline.indentation)
    }

    pub fn statements(&self, item: ItemId) -> &[Expr] {
        let Item { span, owner, .. } = self.items()[item];
        self.of_items[item].statements.get_or_init(|| {
            let is_in_enum = self.text()[..self.templates()[owner].name.start].trim_end().ends_with("enum");
            let parse = if is_in_enum { parser::enum_members } else { parser::statements };
            parse(self.code.laid_out(), span, self.indentation_of(span))
        })
    }

    /// The same statements, though a lone `def` may lack its body, which saves parsing it.
    pub fn signatures(&self, id: ItemId) -> &[Expr] {
        let item = &self.items()[id];
        if item.kind != ItemKind::Def || item.names.len() != 1 {
            return self.statements(id);
        }
        let head = item.span.up_to(item.equals.unwrap_or(item.span.end));
        let read = || match heads::signature(self.code.laid_out(), head) {
            Some(signature) => vec![signature],
            None if item.equals.is_some() => self.parse_head(head),
            None => Vec::new(),
        };
        match &self.of_items[id].signatures.get_or_init(read)[..] {
            [] => self.statements(id),
            signatures => signatures,
        }
    }

    /// The parameters and parents of a class; its body is left out.
    pub fn header(&self, id: TemplateId) -> &Class {
        self.of_templates[id].header.get_or_init(|| {
            let template = &self.templates()[id];
            if let Some(class) = heads::header(self.code.laid_out(), template.header) {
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
