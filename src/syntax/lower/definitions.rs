//! Lowers values and functions.

use super::{Lowering, Node, field, fields, part, parts};
use crate::syntax::tree::{
    Binder, Expr, Function, Kind, Let, Literal, Modifiers, Parameter, Passing, Pattern, Type, TypeParameter,
};

pub fn parameter_lists(function: Node) -> Vec<Node> {
    fields(function, "parameters").into_iter().filter(|list| list.kind() == "parameters").collect()
}

impl Lowering<'_> {
    fn has_modifier(&self, node: Node, modifier: &str) -> bool {
        part(node, "modifiers").is_some_and(|modifiers| part(modifiers, modifier).is_some())
    }

    pub(super) fn modifiers(&self, node: Node) -> Modifiers {
        let mut found = Modifiers::default();
        // The access of a class's constructor stands outside this list.
        for modifier in part(node, "modifiers").into_iter().flat_map(Node::children) {
            match modifier.kind() {
                "access_modifier" => {
                    let access: String = self.word(modifier).split_whitespace().collect();
                    (found.private, found.restricted) =
                        (matches!(&*access, "private" | "private[this]"), true);
                }
                "final" => found.is_final = true,
                "override" => found.overrides = true,
                "implicit" => found.implicit = true,
                _ => {}
            }
        }
        found.case = part(node, "case").is_some();
        found.volatile = node.children().any(|it| it.kind() == "annotation" && self.word(it) == "@volatile");
        found
    }

    pub(super) fn type_parameters(&self, node: Node) -> Vec<TypeParameter> {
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
        let names = fields(node, "name");
        let (pattern, mentions) = match field(node, "pattern") {
            Some(name) if name.kind().ends_with("identifier") => {
                (Pattern::named(self.word(name)), Vec::new())
            }
            Some(pattern) => (self.pattern(pattern), self.mentions(pattern)),
            None if names.len() > 1 => (
                Pattern::Each(names.into_iter().map(|name| Pattern::named(self.word(name))).collect()),
                Vec::new(),
            ),
            None => (Pattern::named(self.name(node)), Vec::new()),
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
        Kind::Let(Box::new(Let {
            pattern,
            mentions,
            declared,
            value,
            binder,
            modifiers: self.modifiers(node),
        }))
    }

    /// A `given` is an implicit value, or an implicit method if it has parameters.
    pub(super) fn given(&mut self, node: Node) -> Kind {
        let written = fields(node, "return_type");
        let body = field(node, "body");
        let value = match body {
            Some(body) if !body.kind().ends_with("template_body") => Some(self.whole(body)),
            None if written.len() < 2 && written.iter().all(|ty| ty.kind() != "applied_constructor_type") => {
                None
            }
            _ => {
                let start = written.first().map_or(node.start_byte(), Node::start_byte);
                let parents = parts(node).into_iter().filter(|part| part.start_byte() >= start).collect();
                let kind = Kind::New(Box::new(self.parents(parents)));
                Some(Expr { span: self.trimmed(start..node.end_byte()), kind })
            }
        };
        let declared = written.first().map(|&ty| self.ty(ty));
        let modifiers = Modifiers { implicit: true, ..self.modifiers(node) };
        let is_list = |part: &Node| matches!(part.kind(), "parameters" | "given_conditional");
        let mut parameters = self.parameters(parts(node).into_iter().filter(is_list).collect());
        if parameters.is_empty() {
            let pattern = Pattern::named(self.name(node));
            let mentions = Vec::new();
            return Kind::Let(Box::new(Let {
                pattern,
                mentions,
                declared,
                value,
                binder: Binder::Val,
                modifiers,
            }));
        }
        for parameter in &mut parameters {
            (parameter.modifiers.implicit, parameter.optional) = (true, true);
        }
        Kind::Def(Box::new(Function {
            name: self.name(node),
            span: self.span(node),
            parameters,
            type_parameters: self.type_parameters(node),
            modifiers,
            result: declared,
            body: value,
            ..Function::default()
        }))
    }

    /// Each method of an `extension` takes the receiver as a first list of parameters.
    pub(super) fn extension(&mut self, node: Node) -> Vec<Expr> {
        // The receiver's list is the one without `using`. The others are passed by the compiler, so they go last.
        let (implicit, receiver): (Vec<_>, Vec<_>) =
            fields(node, "parameters").into_iter().partition(|&list| part(list, "using").is_some());
        let mut members = Vec::new();
        for member in fields(node, "body") {
            if !member.kind().starts_with("function_") {
                members.extend(self.statements(vec![member]));
                continue;
            }
            let lists = [&receiver[..], &parameter_lists(member), &implicit].concat();
            let mut method = Function { extension: true, ..self.function(member, lists) };
            method.type_parameters.splice(..0, self.type_parameters(node));
            members.push(Expr { span: self.span(member), kind: Kind::Def(Box::new(method)) });
        }
        members
    }

    pub(super) fn function(&mut self, node: Node, lists: Vec<Node>) -> Function {
        let name = self.name(node);
        let annotated =
            parts(node).into_iter().any(|part| part.kind() == "annotation" && self.word(part) == "@main");
        Function {
            entry_point: annotated || name == "main",
            name,
            span: self.span(node),
            has_brackets: !lists.is_empty(),
            parameters: self.parameters(lists),
            type_parameters: self.type_parameters(node),
            modifiers: self.modifiers(node),
            result: field(node, "return_type").map(|ty| self.ty(ty)).or_else(|| self.procedure_result(node)),
            body: field(node, "body").map(|body| self.whole(body)),
            extension: false,
        }
    }

    /// `def f() { … }` returns `Unit`.
    fn procedure_result(&self, node: Node) -> Option<Type> {
        let is_procedure = field(node, "body").is_some() && part(node, "=").is_none();
        is_procedure.then(|| Type { name: "Unit".to_owned(), ..Type::default() })
    }

    pub(super) fn parameters(&mut self, lists: Vec<Node>) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        for (index, list) in lists.into_iter().enumerate() {
            let implicit = part(list, "implicit").or_else(|| part(list, "using")).is_some();
            for node in parts(list) {
                // `(using Context)` has a type and no name.
                let parameter = if node.kind().ends_with("parameter") {
                    self.parameter(node, index)
                } else {
                    Parameter {
                        declared: Some(self.ty(node)),
                        list: index,
                        ..Parameter::plain(Pattern::named(""))
                    }
                };
                let modifiers =
                    Modifiers { implicit: implicit || parameter.modifiers.implicit, ..parameter.modifiers };
                parameters.push(Parameter {
                    optional: parameter.optional || implicit,
                    modifiers,
                    ..parameter
                });
            }
        }
        parameters.shrink_to_fit();
        parameters
    }

    pub(super) fn parameter(&mut self, node: Node, list: usize) -> Parameter {
        let declared = field(node, "type");
        Parameter {
            pattern: Pattern::named(self.name(node)),
            mentions: Vec::new(),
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
}
