//! Code that runs later or elsewhere: lambdas, local `def`s and classes, and what they capture.

use std::rc::Rc;

use super::graph_builder::GraphBuilder;
use super::names::{Binding, IMPLICIT, Variable};
use super::{Body, Lowering, Value};
use crate::ir::{Callee, Graph, Input, Place, Step, Var, Via};
use crate::model::{Family, Ty};
use crate::source::Span;
use crate::syntax::ItemKind;
use crate::syntax::tree::{Binder, Class, Expr, Function, Kind, Let};

type Captured<'p> = Vec<(&'p str, Binding)>;

pub struct LocalFunction<'p> {
    /// The `def`, the lambda or the class.
    pub expr: &'p Expr,
    /// What its free names mean, from its definition on.
    captured: Option<Captured<'p>>,
    graph: Built<'p>,
}

#[derive(Clone)]
enum Built<'p> {
    No,
    /// It is being built, so a call of it is a recursion.
    Begun,
    Yes(Rc<Graph<'p>>),
}

/// How the function that is given a closure runs it.
#[derive(Clone, Copy, PartialEq)]
pub enum Runs {
    Sometime,
    /// Once a micro-batch, on the driver, with a batch of this family.
    EachBatch {
        batch: Family,
        keeps_result: bool,
    },
}

pub(super) fn function_of(expr: &Expr) -> Option<&Function> {
    if let Kind::Def(function) | Kind::Lambda(function) = &expr.peeled().kind { Some(function) } else { None }
}

impl<'p> Lowering<'_, 'p> {
    /// A `def` or a class is in scope from the start of its block.
    pub(super) fn hoist(&mut self, statements: &[&'p Expr]) {
        for &statement in
            statements.iter().filter(|statement| matches!(statement.kind, Kind::Def(_) | Kind::Class(_)))
        {
            statement.defined_names().into_iter().for_each(|name| self.add_function(name, statement));
        }
    }

    fn add_function(&mut self, name: &'p str, expr: &'p Expr) {
        self.functions.push(LocalFunction { expr, captured: None, graph: Built::No });
        self.scopes.bind(name, Binding::Function(self.functions.len() - 1));
    }

    /// Binds `val f = x => …` as a local function, so that a call of it is followed.
    pub(super) fn local_function_value(&mut self, binding: &'p Let) -> bool {
        let lambda = binding.value.as_ref().filter(|value| {
            value.as_lambda().is_some() && binding.binder != Binder::Var && !binding.modifiers.implicit
        });
        let (Some(name), Some(lambda)) = (binding.pattern.name(), lambda) else { return false };
        let captured = self.captured(lambda);
        self.add_function(name, lambda);
        let id = self.functions.len() - 1;
        self.functions[id].captured = Some(captured);
        self.define(name, lambda);
        true
    }

    /// Reaches the definition of a local function or class.
    pub(super) fn define(&mut self, name: &str, expr: &'p Expr) {
        match self.scopes.get(name) {
            Some(Binding::Function(id))
                if std::ptr::eq(self.functions[id].expr, expr) && function_of(expr).is_some() =>
            {
                self.captured_by(id);
                if self.handles_broadcasts(expr) {
                    self.local_callee(id);
                } else {
                    self.pass_over(expr);
                }
            }
            _ => self.analyse_apart(expr, Runs::Sometime),
        }
        if self.text(expr.span).starts_with("implicit ") {
            let value = self.holder_of(expr, expr.span);
            self.make_ambient(&value, expr.span);
        }
    }

    fn captured(&mut self, expr: &'p Expr) -> Captured<'p> {
        let mut names: Vec<_> = expr.free_names().into_iter().map(|(name, _)| name).collect();
        names.extend(matches!(expr.kind, Kind::Def(_)).then_some(IMPLICIT));
        names.sort_unstable();
        names.dedup();
        let captured: Vec<_> =
            names.into_iter().filter_map(|name| Some((name, self.scopes.get(name)?))).collect();
        for &(_, binding) in &captured {
            if let Binding::Function(id) = binding {
                crate::syntax::with_stack(|| self.captured_by(id));
            }
        }
        captured
    }

    fn captured_by(&mut self, id: usize) -> Captured<'p> {
        if self.functions[id].captured.is_none() {
            self.functions[id].captured = Some(Vec::new());
            self.functions[id].captured = Some(self.captured(self.functions[id].expr));
        }
        self.functions[id].captured.clone().unwrap_or_default()
    }

    /// The variables among `captured`, and the local functions, with all that these capture in turn.
    fn reach(&self, captured: &[(&'p str, Binding)]) -> (Vec<Var>, Vec<&'p Expr>) {
        let (mut vars, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        let mut todo: Vec<_> = captured.iter().map(|&(_, binding)| binding).collect();
        let mut functions = Vec::new();
        while let Some(binding) = todo.pop() {
            match binding {
                Binding::Var(var) => vars.push(var),
                Binding::Function(id) if seen.insert(id) => {
                    functions.push(self.functions[id].expr);
                    todo.extend(self.functions[id].captured.iter().flatten().map(|&(_, binding)| binding));
                }
                Binding::Function(_) => {}
            }
        }
        vars.sort_unstable();
        vars.dedup();
        (vars, functions)
    }

    pub(super) fn captured_vars(&self, captured: &[(&'p str, Binding)]) -> Vec<Var> {
        self.reach(captured).0
    }

    pub(super) fn local_signature(&self, id: usize) -> Option<&'p Function> {
        function_of(self.functions[id].expr)
    }

    pub(super) fn local_callee(&mut self, id: usize) -> Callee<'p> {
        if let (Built::No, Some(function)) = (&self.functions[id].graph, self.local_signature(id)) {
            self.functions[id].graph = Built::Begun;
            let captured = self.captured_by(id);
            let mut builder = self.nested_builder(&function.name);
            builder.graph.repeats = false;
            let graph =
                crate::syntax::with_stack(|| self.function(Body::Function(function), builder, &captured));
            self.nested.push(Rc::clone(&graph));
            self.functions[id].graph = Built::Yes(graph);
        }
        if let Built::Yes(graph) = &self.functions[id].graph {
            Callee::Local(Rc::clone(graph))
        } else {
            Callee::Unknown
        }
    }

    fn nested_builder(&self, name: &str) -> GraphBuilder<'p> {
        let outer = &self.builder.graph;
        let mut builder = GraphBuilder::new(if name.is_empty() {
            outer.name.clone()
        } else {
            format!("{}.{name}", outer.name)
        });
        builder.graph.repeats = outer.repeats || self.builder.current_loop().is_some();
        builder.graph.entry_point = outer.entry_point && name.is_empty();
        builder
    }

    /// Builds the graphs of code that is not part of this one, if it concerns a broadcast.
    fn analyse_apart(&mut self, expr: &'p Expr, runs: Runs) {
        if !self.handles_broadcasts(expr) {
            return self.pass_over(expr);
        }
        let (mut builder, body) = match (&expr.peeled().kind, function_of(expr)) {
            (Kind::New(class) | Kind::Class(class), _) => return self.analyse_class(class, expr),
            (_, Some(function)) => (self.nested_builder(&function.name), Body::Function(function)),
            _ => (self.nested_builder(""), Body::Thunk(expr)),
        };
        if let Runs::EachBatch { batch, keeps_result } = runs {
            (builder.graph.repeats, builder.graph.keeps_result, builder.argument) =
                (true, keeps_result, Ty::of(batch));
            builder.runs_each_batch = true;
        }
        let captured = self.captured(expr);
        let graph = self.function(body, builder, &captured);
        self.nested.push(graph);
    }

    fn analyse_class(&mut self, class: &'p Class, expr: &'p Expr) {
        let scope = self.scopes.open();
        for parameter in &class.parameters {
            let ty = parameter.declared.as_ref().map(Ty::declared).unwrap_or_default();
            let var = self.variable(Variable { ty, ..Variable::default() });
            self.scopes.bind(parameter.name(), Binding::Var(var));
        }
        let (members, statements): (Vec<_>, Vec<_>) =
            class.body.iter().partition(|member| matches!(member.kind, Kind::Def(_)));
        members.into_iter().for_each(|member| self.analyse_apart(member, Runs::Sometime));
        let (builder, captured) = (self.nested_builder(&class.name), self.captured(expr));
        let graph = self.function(Body::Initializer(statements), builder, &captured);
        self.nested.push(graph);
        self.scopes.close(scope);
    }

    /// The value of code that is kept for later: a lambda, an anonymous class, or an argument passed by name.
    pub(super) fn closure(&mut self, expr: &'p Expr, runs: Runs) -> Value<'p> {
        self.analyse_apart(expr, runs);
        self.capture(expr, expr.span)
    }

    fn capture(&mut self, expr: &'p Expr, span: Span) -> Value<'p> {
        let captured = self.captured(expr);
        let (vars, functions) = self.reach(&captured);
        let flags: Vec<_> = vars.into_iter().filter(|var| self.variables[var.0 as usize].flag).collect();
        flags.into_iter().for_each(|flag| self.set_flag(flag, None, span));
        functions.into_iter().chain([expr]).for_each(|body| self.hand_on_released(body, span));
        self.holder_of(expr, span)
    }

    /// A value that holds all that `expr` names.
    pub(super) fn holder_of(&mut self, expr: &'p Expr, span: Span) -> Value<'p> {
        let captured = self.captured(expr);
        let (vars, mut bodies) = self.reach(&captured);
        bodies.push(expr);
        let may_hold = |var: &Var| self.variables[var.0 as usize].may_hold();
        let mut inputs: Vec<_> =
            vars.into_iter().filter(may_hold).map(|var| Input { var, via: Via::Capture }).collect();
        inputs.extend(self.named_var(IMPLICIT).map(|var| Input { var, via: Via::Perhaps }));
        let mut fields: Vec<_> =
            bodies.iter().flat_map(|body| body.free_names()).map(|(name, _)| name).collect();
        fields.sort_unstable();
        fields.dedup();
        fields.retain(|name| self.scopes.get(name).is_none());
        let file = self.owner.file;
        for &name in &fields {
            let says_broadcast = |&item: &usize| {
                file.items()[item].kind == ItemKind::Value
                    && file.slice(file.items()[item].span).contains("roadcast")
            };
            if file.items_defining(name).iter().any(says_broadcast) {
                self.borrow(
                    Place::from(Var::THIS).then(Step::Field(name)),
                    &self.field_type(name).unwrap_or_default(),
                    name,
                );
            }
        }
        for &(name, binding) in &captured {
            if let Binding::Var(var) = binding
                && self.builder.graph.captured.contains(&var)
            {
                self.borrow(var.into(), &self.variables[var.0 as usize].ty.clone(), name);
            }
        }
        inputs.extend(fields.into_iter().map(|name| Input { var: Var::THIS, via: Via::CaptureField(name) }));
        self.flow(inputs, Ty::Function(Rc::default()), span)
    }

    pub(super) fn named_var(&self, name: &str) -> Option<Var> {
        if let Binding::Var(var) = self.scopes.get(name)? { Some(var) } else { None }
    }

    pub(super) fn function_named(&self, expr: &Expr) -> Option<usize> {
        if let Binding::Function(id) = self.scopes.get(expr.as_name()?)? { Some(id) } else { None }
    }

    /// A local function as a value.
    pub(super) fn function_value(&mut self, id: usize, span: Span) -> Value<'p> {
        let captured = self.captured_by(id);
        let scope = self.scopes.open();
        captured.into_iter().for_each(|(name, binding)| self.scopes.bind(name, binding));
        let value = self.capture(self.functions[id].expr, span);
        self.scopes.close(scope);
        value
    }

    /// The bare name of a local function: a call if it takes nothing, else a value.
    pub(super) fn mention_function(&mut self, id: usize, expr: &'p Expr) -> Value<'p> {
        match &self.functions[id].expr.kind {
            Kind::Def(function)
                if function.parameters.iter().all(|parameter| parameter.optional)
                    && !self.text(expr.span).ends_with('_') =>
            {
                self.invoke_local(id, Vec::new(), None, expr)
            }
            Kind::Class(_) => Value { ty: Ty::Unknown, ..self.function_value(id, expr.span) },
            _ => self.function_value(id, expr.span),
        }
    }
}
