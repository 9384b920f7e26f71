//! Blocks, branches, jumps and `try`.

use super::Lowering;
use crate::infer::{Shape, Ty};
use crate::ir::builder::{Frontier, Quiet};
use crate::ir::emitter::Destination;
use crate::ir::variables::Value;
use crate::ir::{Assumption, Fork, FrameKind, Jump, Op, Place, Step, Var, Via};
use crate::model::Family;
use crate::model::control::{self, Extractor};
use crate::source::Span;
use crate::syntax::tree::{Case, Expr, Kind, Pattern, Try};
use crate::syntax::with_stack;

/// What the cases of a `match` or a `catch` are matched against.
#[derive(Default)]
struct Subject<'p> {
    value: Value<'p>,
    place: Option<Place<'p>>,
    /// The condition that it has an element, if it is an option.
    presence: Option<Var>,
    expr: Option<&'p Expr>,
}

impl<'p> Lowering<'_, 'p> {
    /// Evaluates `expr`, and sends the value of each innermost tail expression to `destination`.
    pub(super) fn expr_into(&mut self, expr: &'p Expr, destination: Destination) {
        with_stack(|| match &expr.kind {
            Kind::Block(block) => self.statements(&block.statements.iter().collect::<Vec<_>>(), destination),
            Kind::If { condition, then, otherwise } => {
                self.branch(condition, then, otherwise.as_deref(), expr.span, destination)
            }
            Kind::Match { subject, cases } => {
                let value = self.expr(subject);
                let place = self.resolver().place(subject).or_else(|| value.var.map(Place::from));
                let presence = (value.ty.family() == Family::Option).then(|| self.presence(subject));
                self.cases(
                    cases,
                    &Subject { value, place, presence, expr: Some(subject) },
                    Fork::Branch,
                    expr.span,
                    destination,
                )
            }
            Kind::Try(attempt) => {
                let body = |this: &mut Self| this.catching(attempt, expr.span, destination);
                match &attempt.finally {
                    Some(finally) => self.with_finally(finally.span, body, |this| {
                        this.expr_into(finally, Destination::Nowhere)
                    }),
                    None => body(self),
                }
            }
            _ => {
                let value = self.expr(expr);
                self.out.send(&value, destination, self.focus(expr));
            }
        })
    }

    pub(super) fn statements(&mut self, statements: &[&'p Expr], destination: Destination) {
        let (mark, first) = (self.scopes.open(), self.out.variables.next());
        let block = self.out.builder.open_block();
        self.hoist(statements);

        for (index, statement) in statements.iter().enumerate() {
            self.out.builder.boundary(block, Span::at(statement.span.start));
            self.expr_into(
                statement,
                if index + 1 == statements.len() { destination } else { Destination::Nowhere },
            );
        }
        if let Some(last) = statements.last() {
            self.out.builder.boundary(block, Span::at(last.span.end));
        }
        self.out.builder.flags.retain(|&(flag, _)| flag < first);
        self.scopes.close(mark);
    }

    /// Evaluates an argument that its callee may take by name. If it never returns, the call still may:
    ///
    /// ```scala
    /// val folder = sys.env.getOrElse("OUT", throw new IllegalStateException)
    /// ```
    pub(super) fn operand(&mut self, argument: &'p Expr) -> Value<'p> {
        let before = self.out.builder.frontier.clone();
        let value = self.expr(argument);
        if self.out.builder.frontier.is_empty() {
            self.out.builder.frontier = before;
        }
        value
    }

    /// Lowers code that runs only where `conditions` hold.
    pub(super) fn assuming<T>(
        &mut self,
        conditions: Vec<(Var, bool)>,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.out.builder.assumed.len();
        self.out.builder.assumed.extend(conditions);
        let lowered = lower(self);
        self.out.builder.assumed.truncate(outer);
        lowered
    }

    fn branch(
        &mut self,
        condition: &'p Expr,
        then: &'p Expr,
        otherwise: Option<&'p Expr>,
        whole: Span,
        destination: Destination,
    ) {
        let arm = |this: &mut Self, arm: &'p Expr, conditions| {
            this.out.builder.fork(Fork::Branch, arm.span, whole);
            this.assuming(conditions, |this| this.expr_into(arm, destination))
        };
        self.note_last_round(condition, [Some(then), otherwise]);
        let ways = self.condition(condition);
        self.out.builder.frontier = ways.yes;
        arm(self, then, ways.yes_means);
        let after_then = std::mem::replace(&mut self.out.builder.frontier, ways.no);
        match otherwise {
            Some(otherwise) => arm(self, otherwise, ways.no_means),
            None => self.out.builder.fork(Fork::Untaken, whole.up_to(condition.span.end), whole),
        }
        self.out.builder.frontier.extend(after_then);
    }

    /// A subject that no case matches is no exit, so its path ends here.
    fn cases(
        &mut self,
        cases: &'p [Case],
        subject: &Subject<'p>,
        fork: Fork,
        whole: Span,
        destination: Destination,
    ) {
        let assume = |this: &mut Self, assumption: Option<Assumption<'p>>, span| {
            assumption.into_iter().for_each(|assumption| _ = this.out.emit(Op::Assume(assumption), span));
        };
        let absent = |this: &mut Self, span| {
            assume(this, subject.place.clone().map(Assumption::Absent), span);
            assume(this, subject.presence.map(|presence| Assumption::Holds(presence, false)), span);
            if let (Some(attempt), Shape::Attempt) = (subject.expr, subject.value.ty.shape) {
                this.assume_failed(attempt, &subject.value.ty);
            }
        };
        let mut after = Frontier::new();
        for case in cases {
            self.out.emit(Op::Pass, case.head);
            let mut unmatched = self.out.builder.frontier.clone();
            let mark = self.scopes.open();
            let takes_any_element = self.matches_all_presence(&case.pattern);
            if matches_only_absence(&case.pattern) {
                absent(self, case.head);
            } else if takes_any_element {
                assume(self, subject.presence.map(|presence| Assumption::Holds(presence, true)), case.head);
            }
            self.destructure(case, &case.pattern, &subject.value, case.head);
            let refused = case.guard.as_ref().map(|guard| {
                self.note_last_round(guard, [Some(&case.body), None]);
                let ways = self.condition(guard);
                self.out.builder.frontier = ways.yes;
                ways.no
            });
            self.out.builder.fork(fork, case.head, whole);
            self.expr_into(&case.body, destination);
            self.scopes.close(mark);
            if matches_anything(&case.pattern) {
                unmatched.clear();
            }
            after.extend(std::mem::replace(&mut self.out.builder.frontier, unmatched));
            if takes_any_element {
                absent(self, case.head);
            }
            self.out.builder.frontier.extend(refused.unwrap_or_default());
        }
        self.out.builder.frontier = after;
    }

    fn matches_all_presence(&self, pattern: &'p Pattern) -> bool {
        match pattern {
            Pattern::Extract(name, parts) => {
                matches!(control::extractor(name), Some(Extractor::Element | Extractor::Cons))
                    && parts.iter().all(|part| matches_anything(part) || self.matches_all_presence(part))
            }
            Pattern::Typed(_, ty) => {
                self.inference().written(self.owner, Some(ty)).family() == Family::Broadcast
            }
            _ => false,
        }
    }

    /// Lowers `body`, and then `finally`, which stands at `span`, once for every way out of it.
    pub(super) fn with_finally<T>(
        &mut self,
        span: Span,
        body: impl FnOnce(&mut Self) -> T,
        finally: impl FnOnce(&mut Self),
    ) -> T {
        let first = self.out.builder.graph.nodes.len();
        let frame = self.out.builder.open_frame(FrameKind::Finally);
        let lowered = body(self);
        let builder = &mut self.out.builder;
        builder.close_frame();
        let completes = !builder.frontier.is_empty();
        builder.land(frame, Span::at(span.start));
        let outer = builder.in_finally.replace((frame, first..builder.graph.nodes.len()));
        finally(self);
        let builder = &mut self.out.builder;
        builder.in_finally = outer;
        builder.emit(Op::EndFinally(frame), Span::at(span.end));
        if !completes {
            builder.frontier.clear();
        }
        lowered
    }

    /// The body of a `try`, and its `catch` if it has one.
    fn catching(&mut self, attempt: &'p Try, span: Span, destination: Destination) {
        if attempt.cases.is_empty() {
            return self.expr_into(&attempt.body, destination);
        }
        let unguarded = attempt.cases.iter().filter(|case| case.guard.is_none());
        let names: Vec<_> = unguarded.filter_map(|case| caught_type(&case.pattern)).collect();
        let everything = names.iter().any(|name| control::catches_everything(name));
        let builder = &mut self.out.builder;
        let (frame, outer) = (builder.open_frame(FrameKind::Catch { everything }), builder.caught.len());
        builder.caught.extend(names.into_iter().map(|name| (frame, name)));
        self.expr_into(&attempt.body, destination);
        let builder = &mut self.out.builder;
        builder.caught.truncate(outer);
        builder.close_frame();

        let completed = std::mem::take(&mut builder.frontier);
        builder.land(frame, Span::at(attempt.body.span.end));
        self.cases(&attempt.cases, &Subject::default(), Fork::Catch, span, destination);
        self.out.builder.frontier.extend(completed);
    }

    /// `Try { … }`: nothing in it counts as a failure, and a `throw` goes to its end.
    pub(super) fn attempt(&mut self, span: Span, body: impl FnOnce(&mut Self) -> Value<'p>) -> Value<'p> {
        let frame = self.out.builder.open_frame(FrameKind::Catch { everything: true });
        let value = self.quietly(Quiet::Everything, body);
        let value = self.out.flow(
            value.via(Via::Wrap(Step::Element)),
            Ty::new(Shape::Attempt).with_element(value.ty.clone()),
            span,
        );
        self.out.builder.close_frame();
        self.out.builder.land(frame, span);
        value
    }

    pub(super) fn breakable(&mut self, body: &'p Expr) {
        let frame = self.out.builder.open_frame(FrameKind::Breakable);
        self.expr_into(body, Destination::Nowhere);
        self.out.builder.close_frame();
        self.out.builder.land(frame, Span::at(body.span.end));
    }

    pub(super) fn leave(&mut self, value: Option<&'p Expr>, span: Span) {
        let destination =
            if self.out.builder.graph.keeps_result { Destination::Result } else { Destination::Nowhere };
        value.into_iter().for_each(|value| self.expr_into(value, destination));
        self.out.builder.jump(Jump::Return, span);
    }

    /// Whoever catches an exception gets what it carries. One of a library's classes carries only a message.
    pub(super) fn raise(&mut self, thrown: &'p Expr) {
        let exception = self.quietly(Quiet::Everything, |this| this.expr(thrown));
        if !exception.ty.is_library() {
            self.out.hand_on(&[exception], thrown.span);
        }
    }

    pub(super) fn throw(&mut self, thrown: &'p Expr, span: Span) {
        self.raise(thrown);
        let jump = self.out.builder.catcher_of(thrown).map_or(Jump::Throw, Jump::To);
        self.out.builder.jump(jump, span);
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
        Pattern::Extract(name, _) => control::extractor(name) == Some(Extractor::Empty),
        _ => false,
    }
}

/// The class that a pattern of a `catch` takes whole.
fn caught_type(pattern: &Pattern) -> Option<&str> {
    match pattern {
        Pattern::Anything => Some(control::THROWABLE),
        Pattern::Bind(_, inner) => caught_type(inner),
        Pattern::Typed(_, ty) => Some(&ty.name),
        Pattern::Extract(name, _) => Some(name),
        _ => None,
    }
}
