//! Builds the graph of a function from its tree. This file has the entry points and the dispatch.

mod bindings;
mod calls;
mod closures;
mod collections;
mod conditions;
mod control;
mod creation;
mod evidence;
mod graph_builder;
mod guess;
mod inline;
mod invoke;
mod library;
mod names;
mod objects;
mod visits;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::closures::LocalFunction;
use self::graph_builder::GraphBuilder;
use self::names::{Binding, Scopes, Variable};
use super::{AliasKind, Callee, Graph, Input, Jump, Op, Path, Step, Var, Via};
use crate::model::{Family, Ty};
use crate::semantic::{Member, Owner, Symbols};
use crate::source::Span;
use crate::syntax::tree::{Expr, Function, Kind, Literal, Passing, TextKind, Verb};
use crate::syntax::with_stack;

/// What the configuration says of library methods, by name.
#[derive(Clone, Debug, Default)]
pub struct Calls {
    pub releases: Vec<String>,
    pub eager: Vec<String>,
    pub lazy: Vec<String>,
}

/// A broadcast that a function makes for its caller.
#[derive(Clone, Debug, PartialEq)]
pub enum ReturnEffect<'p> {
    /// Its result holds a fresh one, in these ways.
    Fresh(Vec<(Path<'p>, AliasKind)>),
    /// It passes one to the function in `parameter`, at `position`, and then releases it.
    Loan { parameter: usize, position: usize, verb: Verb },
}

/// What the builder must know of other functions. The analysis answers.
pub trait Callees<'p> {
    fn symbols(&self) -> &Symbols<'p>;

    fn calls(&self) -> &Calls;

    /// Some function of this name may have a [`ReturnEffect`].
    fn is_factory(&self, name: &str) -> bool;

    fn return_effects(&self, callee: &Callee<'p>) -> Vec<ReturnEffect<'p>>;

    /// The type of a field, or of a function's result.
    fn type_of(&self, member: Member<'p>) -> Ty<'p>;

    /// The function stops the context.
    fn stops(&self, callee: &Callee<'p>) -> bool;
}

/// What counts as a function.
#[derive(Clone)]
pub enum Body<'p> {
    Function(&'p Function),
    /// The body of an `App`, whose values are local.
    Program(Vec<&'p Expr>),
    /// The statements of a class or a script, whose values are fields.
    Initializer(Vec<&'p Expr>),
    /// A block that is passed to a function, as in `test("…") { … }`.
    Thunk(&'p Expr),
}

/// A function's graph, and those of the functions inside it.
pub struct Unit<'p> {
    pub graph: Rc<Graph<'p>>,
    pub nested: Vec<Rc<Graph<'p>>>,
    /// The word `broadcast` of each call that is not Spark's, in order, wherever in the function it stands.
    pub foreign_calls: Vec<Span>,
}

pub fn build<'p>(callees: &dyn Callees<'p>, owner: Owner<'p>, body: Body<'p>) -> Unit<'p> {
    let mut builder = Lowering::new(callees, owner);
    let name = match &body {
        Body::Function(function) if owner.name().is_empty() => function.name.clone(),
        Body::Function(function) => format!("{}.{}", owner.name(), function.name),
        _ if owner.name().is_empty() => "<script>".to_owned(),
        _ => owner.name().to_owned(),
    };
    let graph = builder.function(body, GraphBuilder::new(name), &[]);
    let mut foreign_calls: Vec<_> =
        builder.is_sparks.into_iter().filter(|&(_, is_sparks)| !is_sparks).map(|(call, _)| call).collect();
    foreign_calls.sort_unstable();
    Unit { graph, nested: builder.nested, foreign_calls }
}

/// The type of an expression that stands directly in `owner`.
pub fn type_of<'p>(callees: &dyn Callees<'p>, owner: Owner<'p>, expr: &'p Expr) -> Ty<'p> {
    Lowering::new(callees, owner).expr(expr).ty
}

/// The result of an expression. It has no variable if it cannot hold a broadcast.
#[derive(Clone, Default)]
struct Value<'p> {
    var: Option<Var>,
    ty: Ty<'p>,
}

impl<'p> Value<'p> {
    fn empty(ty: Ty<'p>) -> Self {
        Value { var: None, ty }
    }

    fn via(&self, via: Via<'p>) -> Option<Input<'p>> {
        self.var.map(|var| Input { var, via })
    }
}

/// Where the value of a branching expression goes.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    Nowhere,
    Into(Var),
    Result,
}

struct Lowering<'b, 'p> {
    callees: &'b dyn Callees<'p>,
    owner: Owner<'p>,
    /// The graph of the innermost function.
    builder: GraphBuilder<'p>,
    variables: Vec<Variable<'p>>,
    scopes: Scopes<'p>,
    functions: Vec<LocalFunction<'p>>,
    nested: Vec<Rc<Graph<'p>>>,
    /// The variable that stands for each condition, by its text and the variables in it.
    conditions: FxHashMap<(String, Vec<Var>), Var>,
    /// The temporary views and UDFs registered so far, by name.
    registered: FxHashMap<&'p str, Var>,
    /// What each `broadcast` call so far was judged to be, by the span of its name.
    is_sparks: FxHashMap<Span, bool>,
}

impl<'b, 'p> Lowering<'b, 'p> {
    fn new(callees: &'b dyn Callees<'p>, owner: Owner<'p>) -> Self {
        Lowering {
            callees,
            owner,
            builder: GraphBuilder::new(String::new()),
            variables: vec![Variable::default(), Variable::default()],
            scopes: Scopes::default(),
            functions: Vec::new(),
            nested: Vec::new(),
            conditions: FxHashMap::default(),
            registered: FxHashMap::default(),
            is_sparks: FxHashMap::default(),
        }
    }

    fn text(&self, span: Span) -> &'p str {
        self.owner.file.slice(span)
    }

    fn focus(&self, expr: &Expr) -> Span {
        expr.focus(self.owner.file.text())
    }

    /// Builds `body` into `builder`, with the bindings that it captures in scope.
    fn function(
        &mut self,
        body: Body<'p>,
        builder: GraphBuilder<'p>,
        captured: &[(&'p str, Binding)],
    ) -> Rc<Graph<'p>> {
        let outer = std::mem::replace(&mut self.builder, builder);
        let registered = std::mem::take(&mut self.registered);
        let scope = self.scopes.open();
        for &(name, binding) in captured {
            self.scopes.bind(name, binding);
        }
        for var in self.captured_vars(captured) {
            self.builder.add_input(var, self.variables[var.0 as usize].mutable);
            self.builder.graph.captured.push(var);
        }
        match body {
            Body::Function(function) => self.function_body(function),
            Body::Thunk(expr) => {
                self.builder.graph.body = vec![expr];
                self.builder.graph.result = self.into(expr, Target::Result);
            }
            Body::Program(statements) => {
                self.builder.graph.entry_point = true;
                self.statements(&statements, Target::Nowhere);
                self.builder.graph.body = statements;
            }
            Body::Initializer(statements) => {
                self.builder.graph.initializer = true;
                self.initializer(&statements);
                self.builder.graph.body = statements;
            }
        }
        self.scopes.close(scope);
        self.registered = registered;
        Rc::new(std::mem::replace(&mut self.builder, outer).finish())
    }

    fn function_body(&mut self, function: &'p Function) {
        for parameter in &function.parameters {
            let ty = parameter
                .declared
                .as_ref()
                .map(Ty::declared)
                .unwrap_or_default()
                .or(std::mem::take(&mut self.builder.argument));
            let var = self.variable(Variable {
                ty: ty.clone(),
                by_name: parameter.passing == Passing::ByName,
                ..Variable::default()
            });
            self.builder.add_input(var, false);
            self.builder.graph.parameters.push(var);
            match parameter.pattern.name() {
                Some(name) => self.scopes.bind(name, Binding::Var(var)),
                None => self.destructure(&parameter.pattern, Value { var: Some(var), ty }, function.span),
            }
            if parameter.optional && self.variables[var.0 as usize].ty.family() == Family::Broadcast {
                self.scopes.bind(names::IMPLICIT, Binding::Var(var));
            }
            self.borrow_parameter(var, parameter.name());
        }
        let declared = function.result.as_ref().map(Ty::declared).unwrap_or_default();
        self.builder.graph.function = Some(function);
        self.builder.graph.entry_point |= function.entry_point;
        // A sequence of plain data may still be a stream or a view.
        self.builder.keeps_views_only = declared.is_plain_data();
        self.builder.graph.keeps_result &=
            (!declared.is_plain_data() || declared.family() == Family::Collection) && !function.entry_point;
        self.builder.graph.body = function.body.iter().collect();
        let target = if self.builder.graph.keeps_result { Target::Result } else { Target::Nowhere };
        // The next batch finds the variables outside as this one left them.
        let is_loop = self.builder.runs_each_batch && target == Target::Nowhere;
        if is_loop {
            self.builder.open_loop(function.span, false);
        }
        let inferred = function.body.as_ref().map(|body| self.into(body, target)).unwrap_or_default();
        if is_loop {
            self.builder.emit(Op::Pass, Span::at(function.span.end));
            let ends = self.builder.frontier.clone();
            self.builder.close_loop(true);
            self.builder.frontier = ends;
        }
        self.builder.graph.result = declared.or(inferred);
    }

    /// A new value that holds what `inputs` pass on.
    fn flow(&mut self, inputs: impl IntoIterator<Item = Input<'p>>, ty: Ty<'p>, span: Span) -> Value<'p> {
        let from: Vec<_> = inputs.into_iter().collect();
        if from.is_empty() || ty.is_plain_data() {
            return Value::empty(ty);
        }
        let to = self.temporary();
        self.builder.emit(Op::Flow { to, from }, span);
        Value { var: Some(to), ty }
    }

    fn expr(&mut self, expr: &'p Expr) -> Value<'p> {
        with_stack(|| match &expr.kind {
            Kind::Literal(Literal::Null) | Kind::Import(_) | Kind::TypeAlias(..) | Kind::Broken(_) => {
                Value::default()
            }
            Kind::Literal(_) => Value::empty(Ty::SCALAR),
            Kind::Name(name) => self.name(name, expr),
            Kind::This | Kind::Super => Value { var: Some(Var::THIS), ty: self.this_type() },
            Kind::Call(call) => self.call(call, expr),
            Kind::New(class) => self.instance(class, expr),
            Kind::Tuple(parts) => {
                let values: Vec<_> = parts.iter().map(|part| self.expr(part)).collect();
                self.tuple(&values, expr.span)
            }
            Kind::Text(_, parts) | Kind::Unmodelled(parts) => {
                parts.iter().for_each(|part| _ = self.expr(part));
                let is_column = matches!(expr.kind, Kind::Text(TextKind::Column, _));
                Value::empty(if is_column { Ty::of(Family::Column) } else { Ty::SCALAR })
            }
            Kind::Typed(inner, ty) => {
                let value = self.expr(inner);
                Value { ty: Ty::declared(ty).or(value.ty), ..value }
            }
            Kind::Lambda(_) => self.closure(expr, closures::Runs::Sometime),
            Kind::Block(block)
                if block.statements.len() == 1 && block.statements[0].defined_names().is_empty() =>
            {
                self.expr(&block.statements[0])
            }
            Kind::Block(_) | Kind::If { .. } | Kind::Match { .. } | Kind::Try(_) => {
                let var = self.temporary();
                let ty = self.into(expr, Target::Into(var));
                Value { var: Some(var), ty }
            }
            Kind::Return(_) | Kind::Throw(_) => {
                self.jump(expr);
                Value::default()
            }
            _ => {
                self.statement(expr);
                Value::empty(Ty::SCALAR)
            }
        })
    }

    fn statement(&mut self, expr: &'p Expr) {
        match &expr.kind {
            Kind::Let(binding) => self.local(binding, expr),
            Kind::Def(function) => self.define(&function.name, expr),
            Kind::Class(class) => self.define(&class.name, expr),
            Kind::Assign { target, value } => self.assignment(target, value, expr),
            Kind::While { condition, body, body_first } => self.repeat(condition, body, *body_first, expr),
            _ => {}
        }
    }

    fn jump(&mut self, expr: &'p Expr) {
        match &expr.kind {
            Kind::Throw(thrown) => {
                self.quietly(graph_builder::Quiet::Everything, |this| this.expr(thrown));
                let jump = self.builder.catcher_of(thrown).map_or(Jump::Throw, Jump::To);
                self.builder.jump(jump, expr.span);
            }
            Kind::Return(value) => {
                let target = if self.builder.graph.keeps_result { Target::Result } else { Target::Nowhere };
                value.iter().for_each(|value| _ = self.into(value, target));
                self.builder.jump(Jump::Return, expr.span);
            }
            _ => {}
        }
    }

    fn tuple(&mut self, parts: &[Value<'p>], span: Span) -> Value<'p> {
        let inputs =
            parts.iter().enumerate().filter_map(|(index, part)| part.via(Via::Wrap(Step::Index(index))));
        self.flow(inputs, Ty::tuple(parts.iter().map(|part| part.ty.clone())), span)
    }

    fn quietly<T>(&mut self, quiet: graph_builder::Quiet, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.builder.quiet;
        self.builder.quiet = outer.max(quiet);
        let built = build(self);
        self.builder.quiet = outer;
        built
    }
}
