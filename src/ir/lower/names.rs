//! Scopes, variables and fields: what a name means, and reading it.

use rustc_hash::FxHashMap;

use super::graph_builder::Quiet;
use super::{Lowering, Value};
use crate::ir::{Input, Job, Op, Path, Place, Step, Throws, Var, Via};
use crate::model::{self, Family, Ty};
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind};

/// The name under which the innermost implicit broadcast is bound as well. Any call may take it.
pub const IMPLICIT: &str = "<implicit>";

#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    Var(Var),
    /// A local `def`, class, or `val` that is a lambda.
    Function(usize),
}

#[derive(Clone, Default)]
pub struct Variable<'p> {
    pub ty: Ty<'p>,
    pub mutable: bool,
    pub by_name: bool,
    /// A `lazy val`, and whether it has been read.
    pub forced: Option<bool>,
    /// A `var` that starts as `true` or `false`.
    pub flag: bool,
    /// It may be another name for an object that outlives the function.
    pub shared: bool,
}

impl Variable<'_> {
    pub fn may_hold(&self) -> bool {
        self.by_name || self.forced.is_some() || !self.ty.is_plain_data()
    }
}

#[derive(Default)]
pub struct Scopes<'p> {
    bindings: FxHashMap<&'p str, Binding>,
    /// What each name meant before it was bound.
    shadowed: Vec<(&'p str, Option<Binding>)>,
}

impl<'p> Scopes<'p> {
    pub fn open(&self) -> usize {
        self.shadowed.len()
    }

    pub fn close(&mut self, scope: usize) {
        for (name, outer) in self.shadowed.drain(scope..).rev() {
            match outer {
                Some(binding) => self.bindings.insert(name, binding),
                None => self.bindings.remove(name),
            };
        }
    }

    pub fn bind(&mut self, name: &'p str, binding: Binding) {
        self.shadowed.push((name, self.bindings.insert(name, binding)));
    }

    pub fn get(&self, name: &str) -> Option<Binding> {
        self.bindings.get(name).copied()
    }
}

impl From<Var> for Place<'_> {
    fn from(var: Var) -> Self {
        Place { var, path: Path::new() }
    }
}

impl<'p> Place<'p> {
    pub(super) fn then(mut self, step: Step<'p>) -> Self {
        self.path.push(step);
        self
    }
}

/// By convention it names an object or a package, not a value.
pub fn is_object(name: &str) -> bool {
    name.starts_with(char::is_uppercase) || model::is_package(name)
}

/// `_1` is the first part of a tuple; any other name is a field.
pub fn step_to(name: &str) -> Step<'_> {
    let number = name.strip_prefix('_').and_then(|digits| digits.parse::<usize>().ok());
    number.and_then(|number| number.checked_sub(1)).map_or(Step::Field(name), Step::Index)
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn variable(&mut self, variable: Variable<'p>) -> Var {
        let var = Var(self.variables.len() as u32);
        self.variables.push(variable);
        self.builder.declare(var);
        var
    }

    pub(super) fn temporary(&mut self) -> Var {
        self.variable(Variable::default())
    }

    pub(super) fn local_var(&self, expr: &Expr) -> Option<Var> {
        if let Binding::Var(var) = self.scopes.get(expr.as_name()?)? { Some(var) } else { None }
    }

    /// The variable or the field that `expr` names.
    pub(super) fn place(&self, expr: &'p Expr) -> Option<Place<'p>> {
        let mut steps = Vec::new();
        let mut expr = expr.peeled();
        let root = loop {
            match &expr.kind {
                Kind::This => break Place::from(Var::THIS),
                Kind::Name(name) => match self.scopes.get(name) {
                    Some(Binding::Var(var)) => break var.into(),
                    Some(Binding::Function(_)) => return None,
                    None if name == self.owner.name() => break Var::THIS.into(),
                    None if is_object(name) && self.field_type(name).is_none() => return None,
                    None => break Place::from(Var::THIS).then(Step::Field(name)),
                },
                Kind::Call(call) if call.lists.is_empty() && steps.len() < 3 => {
                    steps.push(if call.name == "get" { Step::Element } else { step_to(&call.name) });
                    expr = call.receiver.as_ref()?.peeled();
                }
                _ => return None,
            }
        };
        Some(steps.into_iter().rev().fold(root, Place::then))
    }

    /// What is put into `expr` outlives the function, though no variable of its own shows that.
    pub(super) fn outlives(&self, expr: &'p Expr) -> bool {
        match self.place(expr) {
            Some(place) => {
                let is_input = self.builder.graph.is_input(place.var);
                self.variables[place.var.0 as usize].shared || (is_input && !place.path.is_empty())
            }
            None => expr.as_call().is_some_and(|call| match &call.receiver {
                // A field of an object, as in `Cache.tables`, or a part of something that outlives, as in `tables.get(key)`.
                Some(inner) => {
                    let is_field_of = |name: &str| {
                        call.lists.is_empty()
                            && name.starts_with(char::is_uppercase)
                            && model::class(name).is_none()
                    };
                    inner.as_name().is_some_and(is_field_of)
                        || (matches!(
                            call.name.as_str(),
                            "get" | "apply" | "getOrElseUpdate" | "computeIfAbsent"
                        ) && self.outlives(inner))
                }
                None => {
                    !is_object(&call.name)
                        && self.scopes.get(&call.name).is_none()
                        && self.field_type(&call.name).is_some_and(|ty| ty.family() == Family::Collection)
                        && !self.is_method(&call.name)
                }
            }),
        }
    }

    pub(super) fn name(&mut self, name: &'p str, expr: &'p Expr) -> Value<'p> {
        match self.scopes.get(name) {
            Some(Binding::Var(var)) => self.read(var, name, expr.span),
            Some(Binding::Function(function)) => self.mention_function(function, expr),
            None => self.nonlocal(name, expr),
        }
    }

    pub(super) fn read(&mut self, var: Var, name: &'p str, span: Span) -> Value<'p> {
        let Variable { ty, by_name, forced, .. } = self.variables[var.0 as usize].clone();
        if forced == Some(false) {
            self.variables[var.0 as usize].forced = Some(true);
            let code = self.flow([Input { var, via: Via::Code }], Ty::Unknown, span);
            self.builder.emit(Op::Run(code.var.into_iter().collect(), Job::Action), span);
        }
        if self.builder.graph.is_input(var) && !self.builder.graph.parameters.contains(&var) {
            self.borrow(var.into(), &ty, name);
        }
        let value = Value { var: (!ty.is_plain_data()).then_some(var), ty };
        if by_name {
            self.builder.emit_throwing(Op::Pass, span, Throws::Yes, Quiet::Calls);
        }
        if by_name || forced.is_some() {
            self.flow(value.via(Via::Force), value.ty.clone(), span)
        } else {
            value
        }
    }

    pub(super) fn borrow_parameter(&mut self, var: Var, name: &'p str) {
        let ty = self.variables[var.0 as usize].ty.clone();
        self.borrow(var.into(), &ty, name);
    }

    /// Notes that `place` may hold a broadcast when the function starts, if its type says so.
    pub(super) fn borrow(&mut self, place: Place<'p>, ty: &Ty<'p>, name: &'p str) {
        let place = match (ty.family(), ty.element().family()) {
            (Family::Broadcast, _) => place,
            (Family::Option, Family::Broadcast) => place.then(Step::Element),
            _ => return,
        };
        let graph = &mut self.builder.graph;
        if !graph.initializer && !graph.borrowed.iter().any(|(known, _)| *known == place) {
            graph.borrowed.push((place, name));
        }
    }
}
