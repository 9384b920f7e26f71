//! Lowers classes, objects, enums and `new`.

use super::{Lowering, Node};
use crate::syntax::tree::Class;
use crate::syntax::with_stack;

impl Lowering<'_> {
    /// A case of an `enum` is a case class or a case object.
    pub(super) fn class(&mut self, node: Node) -> Box<Class> {
        let mut class = self.parents(node.fields("extend").flat_map(Node::parts));
        class.name = self.name(node);
        class.parameters = self.parameters(node.fields("class_parameters"));
        class.type_parameters = self.type_parameters(node);
        class.modifiers = self.modifiers(node);
        class.modifiers.case |= node.kind.ends_with("enum_case");
        class.is_object = matches!(node.kind, "object_definition" | "simple_enum_case");
        node.fields("body").for_each(|body| self.add_body(&mut class, body));
        class
    }

    /// `nodes` are what follows `new` or `extends`, as in `Base(1) with Mixin { … }`.
    pub(super) fn parents<'n>(&mut self, nodes: impl Iterator<Item = Node<'n>>) -> Box<Class> {
        let mut class = Box::default();
        nodes.for_each(|node| self.add_parent(&mut class, node));
        class
    }

    fn add_parent(&mut self, class: &mut Class, node: Node) {
        with_stack(|| match node.kind {
            "arguments" => class.arguments.extend(self.arguments(node)),
            "template_body" | "with_template_body" | "refinement" | "structural_type" | "early_defs" => {
                self.add_body(class, node)
            }
            "compound_type" | "applied_constructor_type" => {
                node.parts().for_each(|part| self.add_parent(class, part))
            }
            "annotated_type" => node.parts().take(1).for_each(|part| self.add_parent(class, part)),
            _ => class.parents.push(self.ty(node)),
        })
    }

    fn add_body(&mut self, class: &mut Class, body: Node) {
        if let Some(name) = body.child("self_type").and_then(|own| own.parts().next()) {
            class.self_name = Some(self.word(name).to_owned());
        }
        class.body.extend(self.statements(body.parts()));
    }
}
