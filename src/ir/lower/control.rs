//! Blocks, branches, loops and `try`.

use super::graph_builder::{Frontier, Quiet};
use super::{Lowering, Target, Value};
use crate::ir::{Assumption, Fork, FrameKind, Jump, Op, Place, Step, Via};
use crate::model::{Family, Ty};
use crate::source::Span;
use crate::syntax::tree::{Case, Expr, Kind, Pattern, Try};
use crate::syntax::with_stack;

impl<'p> Lowering<'_, 'p> {
    /// Evaluates `expr`, and sends the value of each innermost tail expression to `target`.
    pub(super) fn into(&mut self, expr: &'p Expr, target: Target) -> Ty<'p> {
        with_stack(|| match &expr.kind {
            Kind::Block(block) => self.statements(&block.statements.iter().collect::<Vec<_>>(), target),
            Kind::If { condition, then, otherwise } => {
                self.branch(condition, then, otherwise.as_deref(), expr, target)
            }
            Kind::Match { subject, cases } => {
                let place = self.place(subject);
                let value = self.expr(subject);
                self.cases(cases, &value, place, Fork::Branch, expr.span, target)
            }
            Kind::Try(attempt) => self.attempt(attempt, expr.span, target),
            _ => {
                let value = self.expr(expr);
                self.send(&value, target, self.focus(expr));
                value.ty
            }
        })
    }

    pub(super) fn send(&mut self, value: &Value<'p>, target: Target, span: Span) {
        match (target, value.via(Via::Copy)) {
            (Target::Result, _) if self.builder.keeps_views_only && value.ty.family() != Family::Iterator => {
            }
            (Target::Result, _) => _ = self.builder.emit(Op::Yield(value.var), span),
            (Target::Into(to), Some(input)) => {
                _ = self.builder.emit(Op::Flow { to, from: vec![input] }, span)
            }
            _ => {}
        }
    }

    pub(super) fn statements(&mut self, statements: &[&'p Expr], target: Target) -> Ty<'p> {
        let (scope, flags) = (self.scopes.open(), self.variables.len());
        let block = self.builder.open_block();
        self.hoist(statements);
        let mut ty = Ty::SCALAR;
        for (index, statement) in statements.iter().enumerate() {
            self.builder.boundary(block, Span::at(statement.span.start));
            ty = self.into(statement, if index + 1 == statements.len() { target } else { Target::Nowhere });
        }
        if let Some(last) = statements.last() {
            self.builder.boundary(block, Span::at(last.span.end));
        }
        self.builder.flags.retain(|(flag, _)| (flag.0 as usize) < flags);
        self.scopes.close(scope);
        ty
    }

    fn branch(
        &mut self,
        condition: &'p Expr,
        then: &'p Expr,
        otherwise: Option<&'p Expr>,
        whole: &'p Expr,
        target: Target,
    ) -> Ty<'p> {
        let ways = self.condition(condition);
        let outer = self.builder.assumed.len();
        let head = whole.span.up_to(condition.span.end);

        self.builder.frontier = ways.yes;
        self.builder.assumed.extend(ways.yes_means);
        self.builder.fork(Fork::Branch, then.span, whole.span);
        let mut ty = self.into(then, target);
        self.builder.assumed.truncate(outer);

        let after_then = std::mem::replace(&mut self.builder.frontier, ways.no);
        match otherwise {
            Some(otherwise) => {
                self.builder.assumed.extend(ways.no_means);
                self.builder.fork(Fork::Branch, otherwise.span, whole.span);
                ty = joined(ty, self.into(otherwise, target));
                self.builder.assumed.truncate(outer);
            }
            None => self.builder.fork(Fork::Untaken, head, whole.span),
        }
        self.builder.frontier.extend(after_then);
        ty
    }

    /// A subject that no case matches is no exit, so its path ends here.
    fn cases(
        &mut self,
        cases: &'p [Case],
        subject: &Value<'p>,
        place: Option<Place<'p>>,
        fork: Fork,
        whole: Span,
        target: Target,
    ) -> Ty<'p> {
        let place = place.or_else(|| subject.var.map(Place::from));
        let absent = |this: &mut Self, span| {
            place
                .iter()
                .for_each(|place| _ = this.builder.emit(Op::Assume(Assumption::Absent(place.clone())), span));
        };
        let (mut after, mut ty) = (Frontier::new(), None);
        for case in cases {
            self.builder.emit(Op::Pass, case.head);
            let mut unmatched = self.builder.frontier.clone();
            let scope = self.scopes.open();
            if matches_only_absence(&case.pattern) {
                absent(self, case.head);
            }
            self.destructure(&case.pattern, subject.clone(), case.head);
            let refused = case.guard.as_ref().map(|guard| {
                let ways = self.condition(guard);
                self.builder.frontier = ways.yes;
                ways.no
            });
            self.builder.fork(fork, case.head, whole);
            let arm = self.into(&case.body, target);
            ty = Some(ty.map_or(arm.clone(), |ty| joined(ty, arm)));
            self.scopes.close(scope);
            if matches_anything(&case.pattern) {
                unmatched.clear();
            }
            after.extend(std::mem::replace(&mut self.builder.frontier, unmatched));
            if matches_all_presence(&case.pattern) {
                absent(self, case.head);
            }
            self.builder.frontier.extend(refused.unwrap_or_default());
        }
        self.builder.frontier = after;
        ty.unwrap_or_default()
    }

    fn attempt(&mut self, attempt: &'p Try, span: Span, target: Target) -> Ty<'p> {
        let first = self.builder.graph.nodes.len();
        let finally =
            attempt.finally.as_ref().map(|body| (self.builder.open_frame(FrameKind::Finally), body));
        let ty = if attempt.cases.is_empty() {
            self.into(&attempt.body, target)
        } else {
            self.catching(attempt, span, target)
        };
        if let Some((frame, body)) = finally {
            self.builder.close_frame();
            let completes = !self.builder.frontier.is_empty();
            self.builder.land(frame, Span::at(body.span.start));
            let outer = self.builder.in_finally.replace((frame, first..self.builder.graph.nodes.len()));
            self.into(body, Target::Nowhere);
            self.builder.in_finally = outer;
            self.builder.emit(Op::EndFinally(frame), Span::at(body.span.end));
            if !completes {
                self.builder.frontier.clear();
            }
        }
        ty
    }

    fn catching(&mut self, attempt: &'p Try, span: Span, target: Target) -> Ty<'p> {
        let names = || {
            attempt
                .cases
                .iter()
                .filter(|case| case.guard.is_none())
                .filter_map(|case| caught_type(&case.pattern))
        };
        let everything = names().any(|name| matches!(name, "Throwable" | "Exception" | "NonFatal"));
        let frame = self.builder.open_frame(FrameKind::Catch { everything });
        let outer = self.builder.caught.len();
        self.builder.caught.extend(names().map(|name| (frame, name)));
        let ty = self.into(&attempt.body, target);
        self.builder.caught.truncate(outer);
        self.builder.close_frame();

        let completed = std::mem::take(&mut self.builder.frontier);
        self.builder.land(frame, Span::at(attempt.body.span.end));
        let handled = self.cases(&attempt.cases, &Value::default(), None, Fork::Catch, span, target);
        self.builder.frontier.extend(completed);
        joined(ty, handled)
    }

    /// `Try { … }`: nothing in it counts as a failure, and a `throw` goes to its end.
    pub(super) fn wrapped_attempt(&mut self, body: &'p Expr, span: Span) -> Value<'p> {
        let frame = self.builder.open_frame(FrameKind::Catch { everything: true });
        let value = self.quietly(Quiet::Everything, |this| this.expr(body));
        let ty = Ty::containing(Family::Option, value.ty.clone());
        let value = self.flow(value.via(Via::Wrap(Step::Element)), ty, span);
        self.builder.close_frame();
        self.builder.land(frame, span);
        value
    }

    pub(super) fn breakable(&mut self, body: &'p Expr) {
        let frame = self.builder.open_frame(FrameKind::Breakable);
        self.into(body, Target::Nowhere);
        self.builder.close_frame();
        self.builder.land(frame, Span::at(body.span.end));
    }

    /// Outside any `breakable`, it leaves the function as a `throw` does.
    pub(super) fn break_out(&mut self, span: Span) {
        let graph = &self.builder.graph;
        let frame = graph
            .frames_from(self.builder.frame)
            .find(|&frame| graph.frames[frame].kind == FrameKind::Breakable);
        self.builder.jump(frame.map_or(Jump::Throw, Jump::To), span);
    }

    pub(super) fn repeat(&mut self, condition: &'p Expr, body: &'p Expr, body_first: bool, whole: &'p Expr) {
        self.builder.open_loop(whole.span, false);
        if body_first {
            self.into(body, Target::Nowhere);
        }
        let ways = self.condition(condition);
        self.builder.frontier = ways.yes;
        if !body_first {
            self.into(body, Target::Nowhere);
        }
        self.builder.close_loop(true);
        self.builder.frontier = ways.no;
        self.builder.fork(Fork::LoopEnd, condition.span, whole.span);
    }
}

/// The type of a value that comes from either of two branches. One that may hold a broadcast wins.
fn joined<'p>(first: Ty<'p>, second: Ty<'p>) -> Ty<'p> {
    match (first.is_plain_data(), second.is_plain_data()) {
        (true, false) => second,
        (false, true) => first,
        _ => first.or(second),
    }
}

fn matches_anything(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Anything => true,
        Pattern::Bind(_, inner) => matches_anything(inner),
        _ => false,
    }
}

fn matches_only_absence(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Null => true,
        Pattern::Extract(name, _) => matches!(name.as_str(), "None" | "Nil" | "Failure"),
        _ => false,
    }
}

fn matches_all_presence(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Extract(name, parts) => {
            matches!(name.as_str(), "Some" | "Success" | "::")
                && parts.iter().all(|part| matches_anything(part) || matches_all_presence(part))
        }
        Pattern::Typed(_, ty) => ty.name == "Broadcast",
        _ => false,
    }
}

/// The class that a pattern of a `catch` takes whole.
fn caught_type(pattern: &Pattern) -> Option<&str> {
    match pattern {
        Pattern::Anything => Some("Throwable"),
        Pattern::Bind(_, inner) => caught_type(inner),
        Pattern::Typed(_, ty) => Some(&ty.name),
        Pattern::Extract(name, _) => Some(name),
        _ => None,
    }
}
