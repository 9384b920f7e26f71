//! What a fix must show before it calls an object's own clean-up method, or reaches into a case class.

use super::cleanups::is_plain_cleanup;
use super::plan::Anchor;
use super::proof::Reason;
use super::{Planner, Refusal};
use crate::ir::{Callee, Cleanup, Step};
use crate::semantic::TypeKind;
use crate::syntax::tree::{Expr, Function, Kind};

/// Its result type is written, or is that of the object which its last statement makes.
fn has_evident_type(factory: &Function) -> bool {
    let last = factory.body.as_ref().map(|body| match &body.kind {
        Kind::Block(block) => block.statements.last().unwrap_or(body),
        _ => body,
    });
    factory.result.is_some()
        || last.is_some_and(|last| match &last.kind {
            Kind::Call(call) => call.name.starts_with(char::is_uppercase),
            kind => matches!(kind, Kind::New(_)),
        })
}

impl<'p> Planner<'_, 'p> {
    /// Checks that the variable is sure to have the type of the object in it, so that its members compile.
    pub(super) fn check_object_type(&self, anchor: &Anchor<'p>) -> Result<(), Refusal> {
        if anchor.cleanup.is_none() && !anchor.path.iter().any(|step| matches!(step, Step::Field(_))) {
            return Ok(());
        }
        let (variable, class) =
            (self.proof().locals().get(anchor.local), self.proof().class_in(anchor.local));
        let is_class = |ty| matches!(self.symbols.resolve_type(self.owner, ty).kind, TypeKind::Class(it) if Some(it) == class);
        let is_made_here = |value: &&'p Expr| match (&value.kind, self.site_at(value)) {
            (Kind::New(_), Some(_)) => true,
            (Kind::Call(_), Some(site)) => {
                self.analysed.graph.factory_at(site).and_then(Callee::function).is_none_or(has_evident_type)
            }
            _ => false,
        };
        let is_typed = match variable.declared_type() {
            Some(declared) => is_class(declared),
            None => variable.initial_value().as_ref().is_some_and(is_made_here),
        };
        let reason = match class {
            None => "the linter does not follow all that its object does",
            Some(_) if !is_typed => "its variable may have a wider type than its object",
            Some(_) => return Ok(()),
        };
        Err(Refusal::new(anchor.declaration.span, reason))
    }

    /// Checks that the anchor's release is the one that `subject`, which the function makes, needs too.
    pub(super) fn check_same_cleanup(&self, subject: usize, anchor: &Anchor<'p>) -> Result<(), Refusal> {
        let reason = "its object needs more than one method to release all that it owns";
        let is_same = self.analysed.graph.sites[subject].cleanup == anchor.cleanup;
        is_same.then_some(()).ok_or_else(|| Refusal::new(anchor.declaration.span, reason))
    }

    /// The call of `cleanup`, as in `close()`, if it can stand in a `finally`.
    pub(super) fn cleanup_call(&self, cleanup: &Cleanup, anchor: &Anchor<'p>) -> Result<String, Refusal> {
        let refuse = |reason: &str| Refusal::new(anchor.declaration.span, reason);
        let call = cleanup
            .call
            .clone()
            .ok_or_else(|| refuse(&format!("`{}` needs arguments, or is not public", cleanup.name)))?;
        let is_inert = |class| is_plain_cleanup(self.symbols, class, &cleanup.name);
        let does_more = || refuse(&Reason::Cleanup(cleanup.name.clone()).clause());
        self.proof().class_in(anchor.local).is_some_and(is_inert).then_some(call).ok_or_else(does_more)
    }
}
