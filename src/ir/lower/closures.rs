//! The value of code that runs later or elsewhere: what it holds, and what running it may change.

use super::Lowering;
use super::functions::Runs;
use crate::infer::{Shape, Ty};
use crate::ir::inspect::{self, Side, Source};
use crate::ir::resolve::Captures;
use crate::ir::variables::Value;
use crate::ir::{Input, Op, Place, Precision, Step, Var, Via};
use crate::source::Span;
use crate::syntax::TemplateKind;
use crate::syntax::tree::Expr;

impl<'p> Lowering<'_, 'p> {
    /// The value of code that is kept for later: a lambda, an anonymous class, or an argument passed by name.
    pub(super) fn closure(&mut self, code: &'p Expr, runs: Runs) -> Value<'p> {
        self.analyse_apart(code, runs);
        self.capture(code, code.span)
    }

    /// The same for code that has its graph already. Whoever keeps a closure that releases a broadcast takes it over.
    pub(super) fn capture(&mut self, code: &'p Expr, span: Span) -> Value<'p> {
        let captures = self.resolver().captures(code);
        self.out.unsettle(&captures.vars, span);
        let code = if self.precision == Precision::Flow { &captures.code[..] } else { &[] };
        let released = code.iter().flat_map(|&code| inspect::released_by(self.resolver(), code));
        let released: Vec<_> = released.collect();
        if !released.is_empty() {
            self.out.emit(Op::HandOn(released), span);
        }
        self.holder(captures, span)
    }

    /// A value that holds all that `code` names.
    pub(super) fn holder_of(&mut self, code: &'p Expr, span: Span) -> Value<'p> {
        self.holder(self.resolver().captures(code), span)
    }

    fn holder(&mut self, captures: Captures<'p>, span: Span) -> Value<'p> {
        let mut inputs = Vec::new();
        for var in captures.vars {
            let variable = self.out.variables[var].clone();
            if variable.may_hold() {
                inputs.push(Input { var, via: Via::Capture });
            }
            if self.out.builder.graph.captured.contains(&var) {
                self.out.borrow(var.into(), &variable.ty, variable.name.unwrap_or_default());
            }
        }
        inputs.extend(self.scopes.implicits.iter().map(|&var| Input { var, via: Via::Perhaps }));
        inputs.extend(self.captured_members(captures.members));
        if captures.this {
            inputs.push(Input { var: Var::THIS, via: Via::Perhaps });
        }
        self.out.flow(inputs, Ty::new(Shape::Function), span)
    }

    /// What a closure that has these `names` holds of `this`: the fields among them, and those that the methods
    /// among them name. To call a method it keeps the whole instance too, which perhaps needs its other fields.
    pub(super) fn captured_members(&mut self, names: Vec<&'p str>) -> Vec<Input<'p>> {
        let names = inspect::members_reached(self.owner, names, |name| self.resolver().own_members(name));
        let (mut inputs, mut calls_method) = (Vec::new(), false);
        for name in names {
            match self.resolver().own_members(name).first() {
                Some(member) if member.signature().is_some() => {
                    calls_method |= member.owner.kind() == TemplateKind::Class;
                }
                Some(&field) => {
                    let ty = self.inference().type_of(field);
                    self.out.borrow(Place::from(Var::THIS).then(Step::Field(name)), &ty, name);
                }
                None => {}
            }
            inputs.push(Input { var: Var::THIS, via: Via::CaptureField(name) });
        }
        if calls_method {
            inputs.push(Input { var: Var::THIS, via: Via::Perhaps });
        }
        inputs
    }

    /// A value that perhaps holds what `sources` do.
    fn perhaps(&mut self, sources: &[Source<'p>], span: Span) -> Value<'p> {
        let mut inputs = Vec::new();
        for &source in sources {
            inputs.extend(match source {
                Source::Var(var) => Some(Input { var, via: Via::Perhaps }),
                Source::Given => None,
                Source::Field(name) => {
                    let field = Input { var: Var::THIS, via: Via::CaptureField(name) };
                    self.out.flow([field], Ty::UNKNOWN, span).via(Via::Perhaps)
                }
            });
        }
        self.out.flow(inputs, Ty::UNKNOWN, span)
    }

    /// The effects of `code` that someone may run on the driver: what it assigns, stores or starts perhaps holds
    /// what it captured.
    pub(super) fn may_run(&mut self, code: &'p Expr) {
        if self.precision != Precision::Flow {
            return;
        }
        let trace = inspect::trace(self.resolver(), code, Side::Driver);
        for (var, sources) in trace.stored {
            if !self.out.variables[var].ty.is_plain_data() {
                let stored = self.perhaps(&sources, code.span);
                self.out.store(self.out.variables.owners(var), &[stored], code.span);
            }
        }
        let escaped = self.perhaps(&trace.escaped, code.span);
        let inside = |&source| {
            if let Source::Var(var) = source { Some(Input { var, via: Via::Handles }) } else { None }
        };
        let given_back = self.out.flow(trace.given_back.iter().filter_map(inside), Ty::UNKNOWN, code.span);
        self.out.hand_on(&[escaped, given_back], code.span);
    }

    /// What `code`, a function or a by-name argument that runs on the driver, perhaps gives.
    pub(super) fn returned_by(&mut self, code: &'p Expr) -> Value<'p> {
        let trace = inspect::trace(self.resolver(), self.scopes.code_of(code).unwrap_or(code), Side::Driver);
        self.perhaps(&trace.returned, code.span)
    }

    /// What the results of `function`, whose value is `closure`, may hold as the elements of what is mapped with it.
    pub(super) fn results_of(
        &mut self,
        function: &'p Expr,
        closure: &Value<'p>,
        side: Side,
    ) -> Option<Input<'p>> {
        let results = match (self.scopes.code_of(function), closure.ty.result()) {
            _ if self.precision != Precision::Flow => return None,
            (Some(code), _) => {
                let trace = inspect::trace(self.resolver(), code, side);
                self.perhaps(&trace.returned, function.span)
            }
            (None, ty) if side == Side::Driver || ty.class().is_some() || ty.is_function() => {
                self.out.flow(closure.via(Via::Perhaps), ty, function.span)
            }
            (None, _) => return None,
        };
        results.via(Via::Wrap(Step::Element))
    }
}
