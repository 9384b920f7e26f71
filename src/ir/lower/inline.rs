//! Runs a function argument as part of the calling function, and lowers the library's control flow.

use super::Lowering;
use super::functions::Runs;
use super::invoke::{Application, Passed};
use crate::infer::{CallSite, Position, Ty};
use crate::ir::builder::Quiet;
use crate::ir::emitter::Destination;
use crate::ir::variables::Value;
use crate::ir::{AliasKind, Assumption, FrameKind, Job, Jump, Op, Via, inspect};
use crate::model::Family;
use crate::model::control::{APPLY, Control};
use crate::source::Span;
use crate::syntax::tree::{Expr, Function};

impl<'p> Lowering<'_, 'p> {
    /// Evaluates a function argument ahead of the loop that calls it, unless it is a lambda or a local function.
    pub(super) fn prepare(&mut self, function: &'p Expr) -> Value<'p> {
        if self.scopes.code_of(function).is_some() { Value::default() } else { self.operand(function) }
    }

    /// Calls a function argument here and now. [`Lowering::prepare`] gave `prepared`.
    pub(super) fn apply(
        &mut self,
        function: &'p Expr,
        prepared: &Value<'p>,
        arguments: Vec<Value<'p>>,
    ) -> Value<'p> {
        if let Some(lambda) = function.as_lambda() {
            let result = self.out.temporary();
            self.inline(lambda, arguments, Destination::Into(result));
            return Value::new(result, self.typed.ty(function).result());
        } else if prepared.ty.is_plain_data() {
            // It is a method such as `println`, which keeps nothing.
            return Value::empty(Ty::SCALAR);
        }
        let site =
            CallSite { name: APPLY, call: None, expr: function, span: function.span, is_applied: true };
        let partial = prepared.var.and_then(|var| self.partial.get(&var)).cloned();
        let mut application = match (self.scopes.function_named(function), partial) {
            (Some(id), _) => self.of_local(id, site),
            (None, Some(partial)) => partial,
            (None, None) => Application::unknown(prepared.clone().into()),
        };
        let list = application.lists;
        let passed =
            |(index, value)| Passed { value, position: Position { list, index, name: None }, spread: false };
        application.passed.extend(arguments.into_iter().enumerate().map(passed));
        application.lists += 1;
        application.result = self.typed.ty(function).result();
        self.finish(application, site)
    }

    /// Runs the body of a lambda as part of this function. A `return` in it leaves this function.
    pub(super) fn inline(
        &mut self,
        lambda: &'p Function,
        arguments: Vec<Value<'p>>,
        destination: Destination,
    ) {
        self.scoped(|this| {
            let mut arguments = arguments.into_iter();
            for parameter in &lambda.parameters {
                let value = arguments.next().unwrap_or_default();
                this.destructure(parameter, &parameter.pattern, &value, Span::at(lambda.span.start));
            }
            lambda.body.iter().for_each(|body| this.expr_into(body, destination));
        })
    }

    /// The body of the `Try` at `site`. One that has run to its end, past a release, has succeeded: a handler that
    /// releases too does not run. Any other may still have failed, since its failures have no edges.
    fn attempted(&mut self, body: &'p Expr, site: CallSite<'p>) -> Value<'p> {
        let value = self.expr(body);
        if !inspect::released_by(self.resolver(), body).is_empty() {
            let succeeded = Assumption::Holds(self.presence(site.expr), true);
            self.out.emit(Op::Assume(succeeded), site.span);
        }
        value
    }

    /// A library function that decides whether and when its argument runs.
    pub(super) fn control(&mut self, control: Control, site: CallSite<'p>) -> Value<'p> {
        let span = site.expr.span;
        match (control, site.first_argument()) {
            (Control::Breakable, Some(body)) => self.breakable(body),
            (Control::Break, _) => {
                // Outside any `breakable`, it leaves the function as a `throw` does.
                let builder = &mut self.out.builder;
                let is_breakable = |&frame: &usize| builder.graph.frames[frame].kind == FrameKind::Breakable;
                let frame = builder.graph.frames_from(builder.frame).find(is_breakable);
                builder.jump(frame.map_or(Jump::Throw, Jump::To), span);
            }
            (Control::Unimplemented, _) => self.out.builder.frontier.clear(),
            (Control::Abort, _) => {
                self.arguments(site, Runs::Sometime);
                self.out.may_fail(site.span, Quiet::Calls);
                self.out.builder.frontier.clear();
            }
            (Control::Attempt, Some(body)) => return self.attempt(span, |this| this.attempted(body, site)),
            (Control::Using, _) => return self.using(site),
            (Control::UsingInAttempt, _) => return self.attempt(span, |this| this.using(site)),
            (Control::Manager, Some(body)) => return self.attempt(span, |this| this.manager(body, site)),
            (Control::When | Control::Unless, Some(test)) => {
                let ways = self.condition(test);
                return self.option_when(if control == Control::When { ways } else { ways.negated() }, site);
            }
            (Control::Fail, Some(thrown)) => self.raise(thrown),
            (Control::Keep, Some(kept)) => {
                let kept = self.expr(kept);
                return self.out.fresh(kept.via(Via::Vague), Ty::UNKNOWN, span);
            }
            (Control::ExpectFailure, Some(body)) => {
                let closure = self.closure(body, Runs::Sometime);
                self.out.expose(&[closure], span);
            }
            (Control::Background, Some(body)) => {
                let closure = self.closure(body, Runs::Sometime);
                self.may_run(body);
                let started =
                    self.out.flow(closure.via(Via::Build(AliasKind::Started)), Ty::of(Family::Future), span);
                self.out.run(started.var.into_iter().collect(), Job::Start, span);
                return started;
            }
            (_, None) => {}
        }
        Value::default()
    }
}
