//! Gives values to names: `val`, `var`, patterns, fields and assignments.

use super::names::{Binding, IMPLICIT, Variable};
use super::{Lowering, Target, Value};
use crate::ir::{Op, Place, Step, Var, Via};
use crate::model::{Family, Ty};
use crate::source::Span;
use crate::syntax::tree::{Binder, Expr, Kind, Let, Literal, Pattern};
use crate::syntax::with_stack;

/// So many Boolean variables are followed at once.
const MAX_FLAGS: usize = 8;

fn truth(literal: Literal) -> Option<bool> {
    if let Literal::Bool(value) = literal { Some(value) } else { None }
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn local(&mut self, binding: &'p Let, statement: &'p Expr) {
        if self.local_function_value(binding) {
            return;
        }
        let value = self.initial_value(binding);
        let is_handle = value.ty.family() == Family::Broadcast;
        if binding.modifiers.implicit && !is_handle {
            self.make_ambient(&value, statement.span);
        }
        let code = binding
            .value
            .as_ref()
            .filter(|_| binding.binder == Binder::Lazy)
            .map(|code| self.holder_of(code, code.span));
        let Some(name) = binding.pattern.name() else {
            return self.declare_pattern(&binding.pattern, value, binding.binder == Binder::Var, statement);
        };
        let initial = binding.value.as_ref();
        let mutable = binding.binder == Binder::Var;
        let flag = initial.and_then(Expr::as_literal).filter(|_| mutable).and_then(truth);
        let shared = initial.is_some_and(|value| {
            self.outlives(value) || self.place(value).is_some_and(|p| self.builder.graph.is_input(p.var))
        });
        let var = self.declare(
            name,
            Variable { mutable, flag: flag.is_some(), shared, ..Variable::default() },
            value,
            statement.span,
        );
        self.describe(var, name, statement);
        if binding.modifiers.implicit && is_handle {
            self.scopes.bind(IMPLICIT, Binding::Var(var));
        }
        // A `lazy val` was evaluated above, for its effects. It holds its code too, which really runs at its first read.
        if let Some(input) = code.and_then(|code| code.via(Via::Wrap(Step::Thunk))) {
            self.variables[var.0 as usize].forced = Some(false);
            self.builder.emit(Op::Flow { to: var, from: vec![input] }, statement.span);
            self.builder.emit(Op::Expose(vec![var]), statement.span);
        }
        if let Some(value) = flag {
            self.builder.emit(Op::SetFlag(var, flag), statement.span);
            self.builder.flags.push((var, value));
            self.builder.flags.drain(..self.builder.flags.len().saturating_sub(MAX_FLAGS));
        }
    }

    /// Any later call may take an implicit value without naming it.
    pub(super) fn make_ambient(&mut self, value: &Value<'p>, span: Span) {
        self.builder.emit(Op::HandOn(value.var.into_iter().collect()), span);
    }

    fn initial_value(&mut self, binding: &'p Let) -> Value<'p> {
        let value = binding.value.as_ref().map(|value| self.expr(value)).unwrap_or_default();
        let declared = binding.declared.as_ref().map(Ty::declared);
        let ty = match declared {
            // `Iterable` or `Map` may stand for a view.
            Some(declared) if value.ty.family() == Family::Iterator => value.ty.or(declared),
            Some(Ty::Unknown) if binding.binder == Binder::Var => Ty::Unknown,
            Some(Ty::Class(_)) if value.ty.family() != Family::Unknown => value.ty,
            declared => declared.unwrap_or_default().or(value.ty),
        };
        Value { var: value.var, ty }
    }

    fn declare_pattern(
        &mut self,
        pattern: &'p Pattern,
        value: Value<'p>,
        mutable: bool,
        statement: &'p Expr,
    ) {
        self.destructure(pattern, value, statement.span);
        for name in pattern.names() {
            if let Some(Binding::Var(var)) = self.scopes.get(name) {
                self.variables[var.0 as usize].mutable = mutable;
                self.describe(var, name, statement);
            }
        }
    }

    fn describe(&mut self, var: Var, name: &'p str, statement: &'p Expr) {
        let usage = self.builder.graph.usages.entry(var).or_default();
        (usage.declaration, usage.mutable) =
            (Some((name, statement)), self.variables[var.0 as usize].mutable);
    }

    pub(super) fn declare(
        &mut self,
        name: &'p str,
        variable: Variable<'p>,
        value: Value<'p>,
        span: Span,
    ) -> Var {
        let var = self.variable(Variable { ty: value.ty.clone(), ..variable });
        if !value.ty.is_plain_data() {
            self.send(&value, Target::Into(var), span);
        }
        self.scopes.bind(name, Binding::Var(var));
        var
    }

    /// Binds the names of `pattern` to the parts of `value`.
    pub(super) fn destructure(&mut self, pattern: &'p Pattern, value: Value<'p>, span: Span) {
        let part = |this: &mut Self, pattern, via, ty| {
            let part = this.flow(value.via(via), ty, span);
            this.destructure(pattern, part, span);
        };
        with_stack(|| match pattern {
            Pattern::Anything | Pattern::Null | Pattern::Constant => {}
            Pattern::Bind(name, inner) => {
                self.declare(name, Variable::default(), value.clone(), span);
                self.destructure(inner, value.clone(), span);
            }
            Pattern::Typed(inner, ty) => {
                self.destructure(
                    inner,
                    Value { var: value.var, ty: Ty::declared(ty).or(value.ty.clone()) },
                    span,
                );
            }
            Pattern::Each(names) => names.iter().for_each(|name| self.destructure(name, value.clone(), span)),
            Pattern::Tuple(parts) => {
                for (index, inner) in parts.iter().enumerate() {
                    part(self, inner, Via::Unwrap(Step::Index(index)), value.ty.part(index));
                }
            }
            Pattern::Extract(name, parts) => {
                let class = self.callees.symbols().class(self.owner, name).filter(|_| !parts.is_empty());
                for (index, inner) in parts.iter().enumerate() {
                    match class.and_then(|class| class.header().parameters.get(index)) {
                        _ if name == "Some" || name == "Success" => {
                            part(self, inner, Via::Unwrap(Step::Element), value.ty.element());
                        }
                        Some(field) => {
                            let ty = field.declared.as_ref().map(Ty::declared).unwrap_or_default();
                            part(self, inner, Via::Unwrap(Step::Field(field.name())), ty);
                        }
                        None if name == "::" && index == 1 => part(self, inner, Via::Vague, value.ty.clone()),
                        None => part(self, inner, Via::Vague, value.ty.element()),
                    }
                }
            }
        });
    }

    /// The statements of a class or a script: each value goes into a field.
    pub(super) fn initializer(&mut self, statements: &[&'p Expr]) {
        let block = self.builder.open_block();
        for &statement in statements {
            self.builder.boundary(block, Span::at(statement.span.start));
            let Kind::Let(binding) = &statement.kind else {
                self.into(statement, Target::Nowhere);
                continue;
            };
            let from = self.initial_value(binding).var;
            let to = Place::from(Var::THIS).then(Step::Field(binding.pattern.name().unwrap_or_default()));
            match binding.pattern.name() {
                Some(_) if from.is_some() => _ = self.builder.emit(Op::Assign { to, from }, statement.span),
                _ => _ = self.builder.emit(Op::HandOn(from.into_iter().collect()), statement.span),
            }
        }
    }

    pub(super) fn assignment(&mut self, target: &'p Expr, value: &'p Expr, whole: &'p Expr) {
        let assigned = self.expr(value);
        if let Some(var) = self.local_var(target) {
            let variable = &mut self.variables[var.0 as usize];
            variable.ty = std::mem::take(&mut variable.ty).or(assigned.ty.clone());
            if assigned.ty.family() == Family::Iterator {
                variable.ty = assigned.ty.clone();
            }
            if variable.flag {
                return self.set_flag(var, value.as_literal().and_then(truth), whole.span);
            } else if variable.ty.is_plain_data() {
                return;
            }
        }
        let Some(place) = self.place(target) else {
            self.builder.emit(Op::HandOn(assigned.var.into_iter().collect()), whole.span);
            return;
        };
        if self.builder.graph.is_input(place.var) {
            self.borrow(place.clone(), &assigned.ty, target.last_name().unwrap_or_default());
        }
        if self.variables[place.var.0 as usize].shared && !place.path.is_empty() {
            self.builder.emit(Op::HandOn(assigned.var.into_iter().collect()), whole.span);
        }
        self.builder.emit(Op::Assign { to: place, from: assigned.var }, whole.span);
    }

    pub(super) fn set_flag(&mut self, flag: Var, value: Option<bool>, span: Span) {
        self.builder.flags.retain(|&(known, _)| known != flag);
        self.builder
            .assumed
            .iter_mut()
            .filter(|(known, _)| *known == flag)
            .for_each(|known| known.0 = Var::RESULT);
        self.builder.emit(Op::SetFlag(flag, value), span);
    }
}
