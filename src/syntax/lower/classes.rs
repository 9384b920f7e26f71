//! Lowers classes, objects, enums and `new`.

use super::{Lowering, Node, field, fields, part, parts};
use crate::syntax::tree::{Class, Expr, Kind};

impl Lowering<'_> {
    pub(super) fn class(&mut self, node: Node) -> Class {
        let mut class = field(node, "extend").map(|clause| self.parents(parts(clause))).unwrap_or_default();
        class.name = self.name(node);
        class.parameters = self.parameters(fields(node, "class_parameters"));
        class.type_parameters = self.type_parameters(node);
        class.modifiers = self.modifiers(node);
        class.is_object = matches!(node.kind(), "object_definition" | "simple_enum_case");
        if let Some(body) = field(node, "body") {
            self.add_body(&mut class, body);
        }
        class
    }

    /// A case of an `enum` is a case class or a case object.
    pub(super) fn enum_case(&mut self, node: Node) -> Expr {
        let mut class = self.class(node);
        class.modifiers.case = true;
        Expr { span: self.span(node), kind: Kind::Class(Box::new(class)) }
    }

    pub(super) fn instance(&mut self, node: Node) -> Kind {
        Kind::New(Box::new(self.parents(parts(node))))
    }

    /// `nodes` are what follows `new` or `extends`.
    pub(super) fn parents(&mut self, mut nodes: Vec<Node>) -> Class {
        let mut class = Class::default();
        nodes.reverse();
        while let Some(next) = nodes.pop() {
            match next.kind() {
                "arguments" => class.arguments.extend(self.arguments(next)),
                "template_body" | "with_template_body" | "refinement" | "structural_type" | "early_defs" => {
                    self.add_body(&mut class, next)
                }
                "compound_type" | "applied_constructor_type" => nodes.extend(parts(next).into_iter().rev()),
                "annotated_type" => nodes.extend(parts(next).first()),
                _ => class.parents.push(self.ty(next)),
            }
        }
        class
    }

    fn add_body(&mut self, class: &mut Class, body: Node) {
        if let Some(own) = part(body, "self_type")
            && let [name, ..] = parts(own)[..]
        {
            class.self_name = Some(self.word(name).to_owned());
        }
        class.body.extend(self.statements(parts(body)));
    }
}
