//! Lowers patterns and types.

use super::calls::plain_call;
use super::{Lowering, Node};
use crate::source::Span;
use crate::syntax::scan::tokens_from;
use crate::syntax::tree::{Expr, Kind, Pattern, Type};
use crate::syntax::{with_stack, words};

impl Lowering<'_> {
    /// In a pattern, a name with a capital or in backquotes is compared, and any other is bound.
    fn is_stable(&self, name: Node) -> bool {
        self.tidied.text[name.bytes.range()].starts_with(|first: char| first.is_uppercase() || first == '`')
    }

    /// The extractors and stable identifiers of `pattern`, each as a name or a chain of selections.
    pub(super) fn mentions(&self, pattern: Node) -> Vec<Expr> {
        let of_part = |part: Node| match (pattern.kind, part.field) {
            ("case_class_pattern", "type") | ("infix_pattern", "operator") => Vec::from_iter(self.path(part)),
            ("typed_pattern" | "capture_pattern", field) if field != "pattern" => Vec::new(),
            _ => with_stack(|| self.mentions(part)),
        };
        match pattern.kind {
            "identifier" if !self.is_stable(pattern) => Vec::new(),
            "identifier" | "stable_identifier" => Vec::from_iter(self.path(pattern)),
            "identifiers" | "given_pattern" => Vec::new(),
            _ => pattern.parts().flat_map(of_part).collect(),
        }
    }

    fn path(&self, node: Node) -> Option<Expr> {
        let text = &self.written[..node.bytes.end];
        let names = tokens_from(text, node.bytes.start).filter(|token| token.word != ".");
        names.fold(None, |receiver, token| {
            let name = token.word.trim_matches('`');
            let name_span = self.trimmed(token.span);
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
        let of_part = |part: Node| match part.kind {
            "identifier" if part.field == "interpolator" => Vec::new(),
            "interpolated_string" | "interpolation" | "block" => with_stack(|| self.embedded_patterns(part)),
            "named_pattern" => self.patterns(part.parts().last()),
            kind if kind.starts_with("xml_") && kind != "xml_pattern" => Vec::new(),
            _ => vec![self.pattern(part)],
        };
        node.parts().filter(|part| part.field != "type").flat_map(of_part).collect()
    }

    fn patterns<'n>(&self, nodes: impl IntoIterator<Item = Node<'n>>) -> Vec<Pattern> {
        nodes.into_iter().map(|node| self.pattern(node)).collect()
    }

    pub(super) fn pattern(&self, node: Node) -> Pattern {
        let inner = || Box::new(node.field("pattern").map_or(Pattern::Anything, |inner| self.pattern(inner)));
        let ty = || self.declared(node).unwrap_or_default();
        with_stack(|| match node.kind {
            "wildcard" => Pattern::Anything,
            "null_literal" => Pattern::Null,
            "identifier" if self.is_stable(node) => Pattern::Extract(self.word(node).to_owned(), Vec::new()),
            "identifier" => Pattern::named(self.word(node)),
            "identifiers" => {
                Pattern::Each(node.parts().map(|name| Pattern::named(self.word(name))).collect())
            }
            "repeat_pattern" => *inner(),
            "capture_pattern" => Pattern::Bind(self.name(node), inner()),
            "typed_pattern" | "given_pattern" => Pattern::Typed(inner(), Box::new(ty())),
            "tuple_pattern" if node.parts().count() == 1 => self.patterns(node.parts()).remove(0),
            "tuple_pattern" => Pattern::Tuple(self.patterns(node.parts())),
            "case_class_pattern" if !node.has("named_pattern") => {
                Pattern::Extract(ty().name, self.patterns(node.fields("pattern")))
            }
            "case_class_pattern"
            | "named_tuple_pattern"
            | "xml_pattern"
            | "interpolated_string_expression" => {
                Pattern::Extract(String::new(), self.embedded_patterns(node))
            }
            "infix_pattern" => {
                let operator = node.field("operator").map_or("", |it| self.word(it)).to_owned();
                Pattern::Extract(operator, self.patterns(node.fields("left").chain(node.fields("right"))))
            }
            _ => Pattern::Constant,
        })
    }

    /// The type in the field `type` of `node`.
    pub(super) fn declared(&self, node: Node) -> Option<Type> {
        node.field("type").map(|ty| self.ty(ty))
    }

    /// The type `name[arguments]`, which is written at `node`.
    pub(super) fn applied<'n>(
        &self,
        node: Node,
        name: &str,
        arguments: impl IntoIterator<Item = Node<'n>>,
    ) -> Type {
        let arguments = arguments.into_iter().map(|argument| self.ty(argument)).collect();
        Type { span: self.span(node), qualifier: Vec::new(), name: name.to_owned(), arguments }
    }

    pub(super) fn ty(&self, node: Node) -> Type {
        let inner = |part: Option<Node>| part.map(|part| self.ty(part)).unwrap_or_default();
        let list = |name| node.fields(name).flat_map(Node::parts);
        with_stack(|| match node.kind {
            "type_identifier" | "identifier" => self.applied(node, self.word(node), []),
            "stable_type_identifier" | "projected_type" => {
                let text = &self.written[node.bytes.range()];
                let mut qualifier: Vec<_> =
                    words(text).map(|word| text[word.range()].trim_matches('`').to_owned()).collect();
                qualifier.pop();
                Type { qualifier, ..inner(node.parts().last()) }
            }
            "generic_type" => {
                let Type { qualifier, name, .. } = inner(node.field("type"));
                Type { qualifier, ..self.applied(node, &name, list("type_arguments")) }
            }
            "repeated_parameter_type" => self.applied(node, "Seq", node.parts()),
            "tuple_type" if node.parts().count() > 1 => self.applied(node, Type::TUPLE, node.parts()),
            "function_type" => {
                self.applied(node, Type::FUNCTION, list("parameter_types").chain(node.fields("return_type")))
            }
            "lazy_parameter_type"
            | "annotated_type"
            | "compound_type"
            | "tuple_type"
            | "applied_constructor_type" => inner(node.parts().next()),
            _ => self.applied(node, "", []),
        })
    }
}
