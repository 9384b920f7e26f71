//! Lowers values, functions and classes.

use tree_sitter::Node;

use super::{Lowering, field, fields, part, parts};
use crate::syntax::tree::{
    Binder, Class, Expr, Function, Kind, Let, Literal, Modifiers, Parameter, Passing, Pattern, Type,
    TypeParameter,
};

impl Lowering<'_> {
    fn has_modifier(&self, node: Node, modifier: &str) -> bool {
        part(node, "modifiers").is_some_and(|modifiers| part(modifiers, modifier).is_some())
    }

    fn modifiers(&self, node: Node) -> Modifiers {
        let access = part(node, "modifiers").and_then(|modifiers| part(modifiers, "access_modifier"));
        let access: String =
            access.map(|access| self.word(access).split_whitespace().collect()).unwrap_or_default();
        Modifiers {
            private: matches!(access.as_str(), "private" | "private[this]"),
            is_final: self.has_modifier(node, "final"),
            implicit: self.has_modifier(node, "implicit"),
            case: part(node, "case").is_some(),
        }
    }

    fn type_parameters(&self, node: Node) -> Vec<TypeParameter> {
        let mut found: Vec<TypeParameter> = Vec::new();
        let mut todo = part(node, "type_parameters").map(parts).unwrap_or_default();
        todo.reverse();
        while let Some(next) = todo.pop() {
            match (next.kind(), found.last_mut()) {
                ("identifier", _) => {
                    found.push(TypeParameter { name: self.word(next).to_owned(), bound: None })
                }
                ("upper_bound", Some(last)) => last.bound = field(next, "type").map(|ty| self.ty(ty)),
                ("covariant_type_parameter" | "contravariant_type_parameter", _) => {
                    todo.extend(parts(next).into_iter().rev())
                }
                _ => {}
            }
        }
        found
    }

    pub(super) fn name(&self, node: Node) -> String {
        field(node, "name").map(|name| self.word(name).to_owned()).unwrap_or_default()
    }

    pub(super) fn binding(&mut self, node: Node) -> Kind {
        let pattern = match field(node, "pattern") {
            Some(name) if name.kind() != "identifier" => self.pattern(name),
            Some(name) => Pattern::named(self.word(name)),
            None => Pattern::named(self.name(node)),
        };
        let value = field(node, "value").map(|value| match value.kind() {
            "wildcard" => Expr { span: self.span(value), kind: Kind::Literal(Literal::Null) },
            _ => self.whole(value),
        });
        let binder = match node.kind() {
            "var_definition" | "var_declaration" => Binder::Var,
            _ if self.has_modifier(node, "lazy") => Binder::Lazy,
            _ => Binder::Val,
        };
        let declared = field(node, "type").map(|ty| self.ty(ty));
        Kind::Let(Box::new(Let { pattern, declared, value, binder, modifiers: self.modifiers(node) }))
    }

    pub(super) fn given(&mut self, node: Node) -> Kind {
        let value = field(node, "body").map(|body| match body.kind() {
            "template_body" | "with_template_body" => {
                let class = Class { body: self.statements(parts(body)), ..Class::default() };
                Expr { span: self.span(body), kind: Kind::New(Box::new(class)) }
            }
            _ => self.whole(body),
        });
        let declared = field(node, "return_type").map(|ty| self.ty(ty));
        let pattern = Pattern::named(self.name(node));
        let modifiers = Modifiers { implicit: true, ..Modifiers::default() };
        Kind::Let(Box::new(Let { pattern, declared, value, binder: Binder::Val, modifiers }))
    }

    /// Each method of an `extension` takes the receiver as a first list of parameters.
    pub(super) fn extension(&mut self, node: Node) -> Vec<Expr> {
        let receiver: Vec<_> = field(node, "parameters").into_iter().collect();
        let methods =
            fields(node, "body").into_iter().filter(|method| method.kind() == "function_definition");
        methods
            .map(|method| Expr {
                span: self.span(method),
                kind: Kind::Def(Box::new(self.function(method, receiver.clone()))),
            })
            .collect()
    }

    pub(super) fn function<'n>(&mut self, node: Node<'n>, mut lists: Vec<Node<'n>>) -> Function {
        let extension = !lists.is_empty();
        lists.extend(fields(node, "parameters").into_iter().filter(|list| list.kind() == "parameters"));
        let name = self.name(node);
        let annotated =
            parts(node).into_iter().any(|part| part.kind() == "annotation" && self.word(part) == "@main");
        Function {
            entry_point: annotated || name == "main",
            name,
            span: self.span(node),
            parameters: self.parameters(lists),
            type_parameters: self.type_parameters(node),
            modifiers: self.modifiers(node),
            result: field(node, "return_type").map(|ty| self.ty(ty)).or_else(|| self.procedure_result(node)),
            body: field(node, "body").map(|body| self.whole(body)),

            extension,
        }
    }

    /// `def f() { … }` returns `Unit`.
    fn procedure_result(&self, node: Node) -> Option<Type> {
        let is_procedure = field(node, "body").is_some() && part(node, "=").is_none();
        is_procedure.then(|| Type { name: "Unit".to_owned(), ..Type::default() })
    }

    fn parameters(&mut self, lists: Vec<Node>) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        for (index, list) in lists.into_iter().enumerate() {
            let implicit = part(list, "implicit").or_else(|| part(list, "using")).is_some();
            for node in parts(list).into_iter().filter(|node| node.kind().ends_with("parameter")) {
                let parameter = self.parameter(node, index);
                let modifiers =
                    Modifiers { implicit: implicit || parameter.modifiers.implicit, ..parameter.modifiers };
                parameters.push(Parameter {
                    optional: parameter.optional || implicit,
                    modifiers,
                    ..parameter
                });
            }
        }
        parameters
    }

    pub(super) fn parameter(&mut self, node: Node, list: usize) -> Parameter {
        let declared = field(node, "type");
        Parameter {
            pattern: Pattern::named(self.name(node)),
            passing: match declared.map(|ty| ty.kind()) {
                Some("lazy_parameter_type") => Passing::ByName,
                Some("repeated_parameter_type") => Passing::Repeated,
                _ => Passing::Value,
            },
            declared: declared.map(|ty| self.ty(ty)),
            list,
            optional: field(node, "default_value").is_some(),
            default: field(node, "default_value").map(|value| self.whole(value)),
            modifiers: self.modifiers(node),
            mutable: part(node, "var").is_some(),
        }
    }

    pub(super) fn class(&mut self, node: Node) -> Class {
        let mut class = self.header(node);
        class.body.extend(field(node, "body").map(|body| self.statements(parts(body))).unwrap_or_default());
        class
    }

    /// A class without its body.
    pub(super) fn header(&mut self, node: Node) -> Class {
        let mut class = field(node, "extend").map(|clause| self.parents(clause)).unwrap_or_default();
        class.name = self.name(node);
        class.parameters = self.parameters(fields(node, "class_parameters"));
        class.type_parameters = self.type_parameters(node);
        class.modifiers = self.modifiers(node);
        class.is_object = node.kind() == "object_definition";
        class
    }

    pub(super) fn instance(&mut self, node: Node) -> Kind {
        Kind::New(Box::new(self.parents(node)))
    }

    /// What follows `new` or `extends`.
    fn parents(&mut self, node: Node) -> Class {
        let (mut class, mut todo) = (Class::default(), parts(node));
        todo.reverse();
        while let Some(part) = todo.pop() {
            match part.kind() {
                "arguments" => class.arguments.extend(self.arguments(part)),
                "template_body" | "refinement" | "structural_type" | "early_defs" => {
                    class.body.extend(self.statements(parts(part)));
                }
                "compound_type" | "applied_constructor_type" => todo.extend(parts(part).into_iter().rev()),
                _ => class.parents.push(self.ty(part)),
            }
        }
        class
    }
}
