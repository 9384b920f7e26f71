//! Notes what each call is, when a function is lowered for the sake of its calls.

use super::Lowering;
use crate::ir::resolve::{CallSite, Target};
use crate::ir::{Called, Callee, Extent, ResolvedCall, SiteKind, Ty, Var, inspect};
use crate::model::{Family, repetition};
use crate::syntax::tree::{Expr, Kind};

/// The site is the call as it is written, not an `apply` on its result or a `close` that lowering adds.
fn is_written(site: CallSite) -> bool {
    match &site.expr.kind {
        Kind::Name(name) => *name == site.name,
        Kind::Call(call) => call.name == site.name,
        _ => false,
    }
}

impl<'p> Lowering<'_, 'p> {
    /// `code` is a closure that must be lowered, and not just searched for what it captures.
    pub(super) fn needs_graph(&self, code: &'p Expr) -> bool {
        self.extent == Extent::Everything || inspect::handles_broadcasts(self.resolver(), code)
    }

    pub(super) fn record(&mut self, expr: &'p Expr, called: Called<'p>, receiver: Ty<'p>) {
        if self.extent == Extent::Everything {
            let call = ResolvedCall { called, receiver, is_value: false, captured_handles: Vec::new() };
            self.resolved.insert(expr, call);
        }
    }

    pub(super) fn record_target(&mut self, site: CallSite<'p>, target: &Target<'p>, receiver: &Ty<'p>) {
        let is_stream = receiver.family() == Family::DStream;
        self.has_streams |= is_stream || repetition::restores_stream(site.name, site.arity());
        if self.extent != Extent::Everything {
            return;
        }
        let called = match *target {
            Target::Methods(ref members) => Called::OneOf(members.clone()),
            // A field's own call is the `apply` that follows its read.
            _ if !is_written(site) && self.resolved.contains_key(&std::ptr::from_ref(site.expr)) => return,
            Target::Row(row) | Target::GuessedAction(row) | Target::GuessedWork(row) => Called::Row(row),
            Target::GuessedLocal(_) | Target::GuessedEither { .. } => Called::PerhapsCollection,
            Target::Collection { .. } => Called::Companion,
            Target::Release(_) => Called::Release,
            Target::Control(_) => Called::Control,
            Target::Unknown | Target::Part(_) | Target::Configured => Called::Unknown,
            _ => Called::Other,
        };
        self.record(site.expr, called, receiver.clone());
        if is_stream {
            let functions = site.arguments().filter(|argument| self.scopes.code_of(argument).is_some());
            let captured = functions.flat_map(|function| self.resolver().captures(function).vars);
            let variables = captured.map(|var| &self.out.variables[var]);
            let handles = variables.filter(|it| it.ty.family() == Family::Broadcast).filter_map(|it| it.name);
            let handles = handles.collect();
            self.resolved.entry(site.expr).and_modify(|call| call.captured_handles = handles);
        }
    }

    /// The overload that the call means has been chosen.
    pub(super) fn record_callee(&mut self, site: CallSite<'p>, callee: &Callee<'p>) {
        if let (Some(call), Callee::Member(member)) =
            (self.resolved.get_mut(&std::ptr::from_ref(site.expr)), callee)
            && matches!(call.called, Called::OneOf(_) | Called::Other)
        {
            call.called = Called::Method(*member);
        }
    }

    pub(super) fn record_value(&mut self, site: CallSite<'p>, callee: &Callee<'p>) {
        if !self.resolved.contains_key(&std::ptr::from_ref(site.expr)) {
            self.record(site.expr, Called::Other, Ty::Unknown);
        }
        self.record_callee(site, callee);
        self.resolved.entry(site.expr).and_modify(|call| call.is_value = true);
    }

    /// The call of a function or a constructor of the project has run, and `result` has its value.
    pub(super) fn record_result(&mut self, call: &'p Expr, result: Option<Var>) {
        if self.extent == Extent::Everything
            && !self.out.builder.graph.results.contains_key(&std::ptr::from_ref(call))
        {
            let to = result.unwrap_or_else(|| self.out.temporary());
            let site = self.out.site(SiteKind::Factory, to, None, self.focus(call));
            self.out.builder.graph.results.insert(call, site);
        }
    }
}
