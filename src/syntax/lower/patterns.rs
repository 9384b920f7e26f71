//! Lowers patterns and types.

use super::calls::plain_call;
use super::{Lowering, Node, field, fields, part, parts};
use crate::source::Span;
use crate::syntax::scan::tokens_from;
use crate::syntax::tree::{Expr, Kind, Modifiers, Pattern, Type};
use crate::syntax::{with_stack, words};

/// The pattern `given T` makes its value implicit.
pub fn given_modifiers(pattern: Node) -> Modifiers {
    Modifiers { implicit: pattern.kind() == "given_pattern", ..Modifiers::default() }
}

impl Lowering<'_> {
    /// In a pattern, a name with a capital or in backquotes is compared, and any other is bound.
    fn is_stable(&self, name: Node) -> bool {
        self.text[name.byte_range()].starts_with(|first: char| first.is_uppercase() || first == '`')
    }

    /// The extractors and stable identifiers of `pattern`, each as a name or a chain of selections.
    pub(super) fn mentions(&self, pattern: Node) -> Vec<Expr> {
        let (mut found, mut todo) = (Vec::new(), vec![pattern]);
        while let Some(node) = todo.pop() {
            let (paths, inner) = match node.kind() {
                "identifier" if self.is_stable(node) => (vec![node], Vec::new()),
                "stable_identifier" => (vec![node], Vec::new()),
                "identifiers" | "given_pattern" => continue,
                "case_class_pattern" => (fields(node, "type"), fields(node, "pattern")),
                "infix_pattern" => {
                    (fields(node, "operator"), [fields(node, "left"), fields(node, "right")].concat())
                }
                "typed_pattern" | "capture_pattern" => (Vec::new(), fields(node, "pattern")),
                _ => (Vec::new(), parts(node)),
            };
            found.extend(paths.into_iter().filter_map(|path| self.path(path)));
            todo.extend(inner);
        }
        found.sort_by_key(|mention| mention.span.start);
        found
    }

    fn path(&self, node: Node) -> Option<Expr> {
        let text = &self.written[..node.end_byte()];
        let names = tokens_from(text, node.start_byte()).filter(|token| token.word != ".");
        names.fold(None, |receiver, token| {
            let name = token.word.trim_matches('`');
            let name_span = self.trimmed(token.span.range());
            let kind = match receiver {
                None if name == "this" => Kind::This,
                None => Kind::Name(name.to_owned()),
                receiver => Kind::Call(plain_call(receiver, name, name_span)),
            };
            Some(Expr { span: Span::new(self.span(node).start, name_span.end), kind })
        })
    }

    /// The patterns that are embedded in XML or in an interpolated string, or that are given to named fields.
    fn embedded_patterns(&self, node: Node) -> Vec<Pattern> {
        let (mut found, mut todo) = (Vec::new(), parts(node));
        todo.reverse();
        while let Some(inner) = todo.pop() {
            match inner.kind() {
                "identifier" if field(node, "interpolator") == Some(inner) => {}
                "interpolated_string" | "interpolation" | "block" => {
                    todo.extend(parts(inner).into_iter().rev())
                }
                "named_pattern" => todo.extend(parts(inner).pop()),
                kind if kind.starts_with("xml_") && kind != "xml_pattern" => {}
                _ => found.push(self.pattern(inner)),
            }
        }
        found
    }

    pub(super) fn pattern(&self, node: Node) -> Pattern {
        let all = |nodes: Vec<Node>| nodes.into_iter().map(|node| self.pattern(node)).collect::<Vec<_>>();
        let inner =
            || Box::new(field(node, "pattern").map_or(Pattern::Anything, |inner| self.pattern(inner)));
        let word = |name| field(node, name).map_or("", |part| self.word(part)).to_owned();
        let ty = || field(node, "type").map(|ty| self.ty(ty)).unwrap_or_default();
        with_stack(|| match node.kind() {
            "wildcard" => Pattern::Anything,
            "given_pattern" => Pattern::Typed(Box::new(Pattern::Anything), Box::new(ty())),
            "repeat_pattern" => *inner(),
            "xml_pattern" | "interpolated_string_expression" | "named_tuple_pattern" => {
                Pattern::Extract(String::new(), self.embedded_patterns(node))
            }
            "case_class_pattern" if part(node, "named_pattern").is_some() => Pattern::Extract(
                String::new(),
                all(fields(node, "pattern").into_iter().filter_map(|named| parts(named).pop()).collect()),
            ),
            "null_literal" => Pattern::Null,
            "identifier" if self.is_stable(node) => Pattern::Extract(self.word(node).to_owned(), Vec::new()),
            "identifier" => Pattern::named(self.word(node)),
            "identifiers" => {
                Pattern::Each(parts(node).into_iter().map(|name| Pattern::named(self.word(name))).collect())
            }
            "capture_pattern" => Pattern::Bind(word("name"), inner()),
            "typed_pattern" => Pattern::Typed(inner(), Box::new(ty())),
            "tuple_pattern" => match parts(node)[..] {
                [only] => self.pattern(only),
                _ => Pattern::Tuple(all(parts(node))),
            },
            "case_class_pattern" => Pattern::Extract(ty().name, all(fields(node, "pattern"))),
            "infix_pattern" => Pattern::Extract(
                word("operator"),
                all([fields(node, "left"), fields(node, "right")].concat()),
            ),
            _ => Pattern::Constant,
        })
    }

    pub(super) fn ty(&self, node: Node) -> Type {
        let of = |name: &str, arguments: Vec<Node>| Type {
            span: self.span(node),
            qualifier: Vec::new(),
            name: name.to_owned(),
            arguments: arguments.into_iter().map(|argument| self.ty(argument)).collect(),
        };
        let inner = |part: Option<Node>| part.map(|part| self.ty(part)).unwrap_or_default();
        with_stack(|| match node.kind() {
            "type_identifier" | "identifier" => of(self.word(node), Vec::new()),
            "stable_type_identifier" | "projected_type" => {
                let text = &self.written[node.byte_range()];
                let mut qualifier: Vec<_> =
                    words(text).map(|word| text[word.range()].trim_matches('`').to_owned()).collect();
                qualifier.pop();
                Type { qualifier, ..inner(parts(node).pop()) }
            }
            "generic_type" => {
                let Type { qualifier, name, .. } = inner(field(node, "type"));
                Type { qualifier, ..of(&name, field(node, "type_arguments").map(parts).unwrap_or_default()) }
            }
            "repeated_parameter_type" => of("Seq", parts(node)),
            "tuple_type" if parts(node).len() > 1 => of(Type::TUPLE, parts(node)),
            "function_type" => {
                let parameters = field(node, "parameter_types").map(parts).unwrap_or_default();
                of(Type::FUNCTION, [parameters, fields(node, "return_type")].concat())
            }
            "lazy_parameter_type"
            | "annotated_type"
            | "compound_type"
            | "tuple_type"
            | "applied_constructor_type" => inner(parts(node).first().copied()),
            _ => of("", Vec::new()),
        })
    }
}
