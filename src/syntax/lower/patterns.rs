//! Lowers patterns and types.

use tree_sitter::Node;

use super::{Lowering, field, fields, parts};
use crate::syntax::tree::{Pattern, Type};
use crate::syntax::{with_stack, words};

impl Lowering<'_> {
    pub(super) fn pattern(&self, node: Node) -> Pattern {
        let all = |nodes: Vec<Node>| nodes.into_iter().map(|node| self.pattern(node)).collect::<Vec<_>>();
        let inner =
            || Box::new(field(node, "pattern").map_or(Pattern::Anything, |inner| self.pattern(inner)));
        let word = |name| field(node, name).map_or("", |part| self.word(part)).to_owned();
        let ty = || field(node, "type").map(|ty| self.ty(ty)).unwrap_or_default();
        with_stack(|| match node.kind() {
            "wildcard" | "repeat_pattern" | "given_pattern" => Pattern::Anything,
            "null_literal" => Pattern::Null,
            "identifier"
                if self.text[node.byte_range()].starts_with(|c: char| c.is_uppercase() || c == '`') =>
            {
                Pattern::Extract(self.word(node).to_owned(), Vec::new())
            }
            "identifier" => Pattern::named(self.word(node)),
            "identifiers" => {
                Pattern::Each(parts(node).into_iter().map(|name| Pattern::named(self.word(name))).collect())
            }
            "capture_pattern" => Pattern::Bind(word("name"), inner()),
            "typed_pattern" => Pattern::Typed(inner(), ty()),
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
                let text = &self.text[node.byte_range()];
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
