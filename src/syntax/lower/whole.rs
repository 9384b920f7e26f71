//! Takes a file's templates and items from one parse of all of it, so that they can be compared with the outline's.

use super::{Lowering, Node, field, fields, part, parts};
use crate::source::Span;
use crate::syntax::outline::{Item, ItemKind, MAX_NESTING, Outline, Template, TemplateKind};
use crate::syntax::tree::{Class, Expr};

/// An outline with the tree of each item and of each template's header.
#[derive(Default)]
pub struct WholeFile {
    pub outline: Outline,
    pub statements: Vec<Vec<Expr>>,
    pub headers: Vec<Class>,
}

impl WholeFile {
    fn add_template(&mut self, template: Template, header: Class) -> usize {
        self.outline.templates.push(template);
        self.headers.push(header);
        self.headers.len() - 1
    }
}

fn template_kind(node: Node) -> Option<TemplateKind> {
    match node.kind() {
        "class_definition" | "trait_definition" | "enum_definition" => Some(TemplateKind::Class),
        "object_definition" => Some(TemplateKind::Object),
        "package_object" => Some(TemplateKind::PackageObject),
        "package_clause" if field(node, "body").is_some() => Some(TemplateKind::Package),
        _ => None,
    }
}

impl Lowering<'_> {
    pub fn whole_file(&mut self, root: Node) -> WholeFile {
        let mut file = WholeFile::default();
        let template = Template::new(TemplateKind::Package, Span::default(), Span::default(), None);
        let top = file.add_template(template, Class::default());
        self.members(root, top, 0, &mut file);
        file
    }

    fn members(&mut self, body: Node, owner: usize, nesting: usize, file: &mut WholeFile) {
        for node in parts(body) {
            match template_kind(node) {
                Some(kind) if nesting < MAX_NESTING => self.template(node, kind, owner, nesting, file),
                _ => {
                    let statements = self.statements(vec![node]);
                    file.outline.add_item(self.item(node, owner, &statements));
                    file.statements.push(statements);
                }
            }
        }
    }

    fn template(
        &mut self,
        node: Node,
        kind: TemplateKind,
        owner: usize,
        nesting: usize,
        file: &mut WholeFile,
    ) {
        let body = field(node, "body");
        let end = body.map_or(node.end_byte(), |body| body.start_byte());
        let name = field(node, "name").map(|name| self.span(name)).unwrap_or_default();
        let mut template = Template::new(kind, name, self.trimmed(node.start_byte()..end), Some(owner));
        template.span = self.span(node);
        if let Some(self_type) = body.and_then(|body| part(body, "self_type")) {
            let arrow = part(self_type, "=>").unwrap_or(self_type);
            template.self_type = self.trimmed(self_type.start_byte()..arrow.start_byte());
        }
        let header = if kind == TemplateKind::Package { Class::default() } else { self.header(node) };
        let id = file.add_template(template, header);
        if let Some(body) = body {
            file.outline.braceless |= part(body, ":").is_some();
            self.members(body, id, nesting + 1, file);
        }
    }

    fn item(&self, node: Node, owner: usize, statements: &[Expr]) -> Item {
        let kind = match node.kind() {
            "function_definition" | "function_declaration" | "extension_definition" => ItemKind::Def,
            "val_definition" | "var_definition" | "val_declaration" | "var_declaration"
            | "given_definition" => ItemKind::Value,
            "import_declaration" | "export_declaration" | "package_clause" | "type_definition" => {
                ItemKind::Import
            }
            _ => ItemKind::Statement,
        };
        let definitions =
            if node.kind() == "extension_definition" { fields(node, "body") } else { vec![node] };
        let mut todo: Vec<_> = definitions
            .iter()
            .flat_map(|&definition| [fields(definition, "name"), fields(definition, "pattern")].concat())
            .collect();
        let defined: Vec<_> = statements.iter().flat_map(Expr::defined_names).collect();
        let mut names = Vec::new();
        while let Some(next) = todo.pop() {
            if next.kind().ends_with("identifier") && defined.contains(&self.word(next)) {
                names.push(self.span(next));
            }
            todo.extend(parts(next));
        }
        names.sort();
        let place = |sign| Some(self.span(part(*definitions.first()?, sign)?).start);
        Item {
            kind,
            span: self.span(node),
            owner,
            names: names.into(),
            equals: place("="),
            colon: place(":"),
        }
    }
}
