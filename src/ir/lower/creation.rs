//! Making a broadcast, telling Spark's `broadcast` from others, and releasing one.

use super::closures::Runs;
use super::graph_builder::Quiet;
use super::{Lowering, Value};
use crate::ir::{AliasKind, Op, Path, Site, SiteKind, Step, Var, Via};
use crate::model::{self, Family, Ty};
use crate::source::Span;
use crate::syntax::tree::{Call, Expr, Kind, Role, Verb};

/// Libraries with a `broadcast` of their own.
const OTHER_LIBRARIES: [&str; 4] = ["org.apache.flink", "akka.", "org.apache.pekko", "breeze."];

impl<'p> Lowering<'_, 'p> {
    pub(super) fn create(&mut self, call: &'p Call, expr: &'p Expr) -> Value<'p> {
        self.is_sparks.insert(call.name_span, true);
        let values = self.quietly(Quiet::Everything, |this| this.arguments(call, Runs::Sometime));
        // Several arguments make a tuple; a second list has the class tag.
        let content = match &values[..call.arity()] {
            [only] => only.clone(),
            parts => self.tuple(parts, expr.span),
        };
        let span = self.focus(expr);
        let to = self.temporary();
        // What is broadcast may itself hold another broadcast.
        if let Some(input) = content.via(Via::Perhaps) {
            self.builder.emit(Op::Flow { to, from: vec![input] }, span);
        }
        self.add_site(
            SiteKind::Call,
            vec![(Path::new(), AliasKind::Handle)],
            to,
            call.binding.as_deref(),
            span,
        );
        Value { var: Some(to), ty: Ty::containing(Family::Broadcast, content.ty) }
    }

    pub(super) fn add_site(
        &mut self,
        kind: SiteKind,
        aliases: Vec<(Path<'p>, AliasKind)>,
        to: Var,
        name: Option<&'p str>,
        span: Span,
    ) {
        let node = self.builder.emit(Op::Create { to }, span);
        let known = self.builder.assumed.iter().rev().take(8).chain(&self.builder.flags).copied().collect();
        let (in_loop, in_finally) = (self.builder.current_loop(), self.builder.in_finally.clone());
        self.builder.graph.sites.push(Site { kind, node, span, name, in_loop, in_finally, aliases, known });
    }

    pub(super) fn release(
        &mut self,
        handle: Value<'p>,
        verb: Verb,
        call: &'p Call,
        expr: &'p Expr,
    ) -> Value<'p> {
        self.quietly(Quiet::Everything, |this| this.arguments(call, Runs::Sometime));
        if let Some(var) = handle.var {
            self.builder.emit(Op::Release(var, verb), self.focus(expr));
        }
        // Something of unknown type may be an RDD, whose `unpersist` returns it.
        let via = Via::Unwrap(Step::Field(verb.name()));
        let returns_itself = verb == Verb::Unpersist && handle.ty.family() == Family::Unknown;
        self.flow(handle.via(via).filter(|_| returns_itself), Ty::Unknown, expr.span)
    }

    /// A bare `broadcast(x)` is Spark's only in a context's own class, or where a context's members are imported.
    pub(super) fn is_inside_context(&self, call: &Call) -> bool {
        let is_context = |name: &str| model::class(name) == Some(Family::Context);
        let imports_context =
            || ["import sc._", "import sc.*", "import sc.broadcast"].iter().any(|i| self.owner.file.says(i));
        call.arity() == 1
            && (self.callees.symbols().ancestor_names(self.owner).into_iter().any(is_context)
                || (imports_context() && !self.owner.file.says("functions")))
    }

    /// Notes the `broadcast` calls of code that gets no graph, because none of them may be a context's.
    pub(super) fn pass_over(&mut self, code: &'p Expr) {
        code.walk(&mut |expr| {
            if let Kind::Call(call) = &expr.kind
                && call.role == Role::Broadcast
            {
                self.is_sparks.entry(call.name_span).or_insert(false);
            }
            true
        });
    }

    /// It is not plainly the join hint.
    pub(super) fn may_be_context(&self, call: &Call) -> bool {
        debug_assert_eq!(call.role, Role::Broadcast);
        match &call.receiver {
            Some(receiver) => call.arity() > 0 && receiver.last_name() != Some("functions"),
            None => self.is_inside_context(call),
        }
    }

    /// What a receiver of unknown type is, going by the names that Spark's users give their contexts.
    pub(super) fn family_by_name(&self, receiver: &Expr, call: &Call) -> Option<Family> {
        let name = match &receiver.peeled().kind {
            Kind::Call(getter) if getter.name == "get" || getter.name == "value" => {
                getter.receiver.as_ref()?.last_name()?
            }
            Kind::Call(function) => &function.name,
            _ => receiver.as_name()?,
        };
        let is_camel = |suffix: &str| name.ends_with(suffix) || name.ends_with(&suffix.to_uppercase());
        let name = name.trim_start_matches('_').to_lowercase();
        let file = self.owner.file;
        let is_foreign =
            || !file.says("org.apache.spark") && OTHER_LIBRARIES.iter().any(|other| file.says(other));
        let is_creation = call.role == Role::Broadcast && call.arity() == 1;
        let family = match name.as_str() {
            "sc" | "jsc" => Family::Context,
            _ if name.ends_with("sparkcontext") || name.ends_with("sparkctx") => Family::Context,
            "ssc" | "streamingcontext" => Family::Streaming,
            // Only a context has `broadcast`, so for that call a weaker hint will do.
            _ if is_creation
                && (name.ends_with("context")
                    || name.ends_with("ctx")
                    || name.starts_with("spark")
                    || is_camel("Sc")) =>
            {
                return (file.says("park") && !is_foreign()).then_some(Family::Context);
            }
            "spark" | "sparksession" | "sqlcontext" | "hivecontext" => Family::Session,
            _ => return None,
        };
        (!is_creation || !is_foreign()).then_some(family)
    }
}
