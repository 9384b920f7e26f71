//! Decides whether code that has no holder may stop the context, after which any release throws.
//!
//! The evaluation notes each `stop` that it meets. Besides, every name that [`super::stoppers`] has counts as one,
//! unless a rule has cleared it. If a function value may stop the context, so does all code that is not read.

use super::evaluator::{Evaluator, Side};
use super::functions::Passed;
use super::store::address;
use super::types;
use super::value::{Shape, Value};
use crate::model::{self, trusted};
use crate::semantic::{Declaration, Definition, LocalId, Member, Owner, may_reach_word};
use crate::source::Span;
use crate::syntax::ItemKind;
use crate::syntax::tree::{Binder, Expr, Kind};

fn stops_or_closes(word: &str) -> bool {
    trusted::may_stop(word) || trusted::may_close(word)
}

fn has_context(passed: &Passed) -> bool {
    passed.iter().flatten().any(Value::has_context)
}

/// Which words count: `close` is too common to, unless the code was given a context.
fn stop_words(passed: &Passed) -> fn(&str) -> bool {
    if has_context(passed) { stops_or_closes } else { trusted::may_stop }
}

impl<'p> Evaluator<'_, 'p> {
    /// Notes `expr`, which has just been evaluated, if it may mean code that stops the context.
    pub fn check_for_a_stop(&mut self, expr: &'p Expr) {
        let (Some(stoppers), Side::Driver) = (self.stoppers, self.side) else { return };
        let is_cleared = self.cleared.remove(&address(expr));
        if (stoppers.is_anywhere && matches!(expr.kind, Kind::Call(_)))
            || (!is_cleared && stoppers.has_expr(expr, self.owner().file))
        {
            self.note_stop(expr.span);
        }
    }

    /// `expr` is a row of the table, or something else whose own rule notes any stop.
    pub fn clear(&mut self, expr: &'p Expr) {
        self.cleared.insert(address(expr));
    }

    /// Clears a use of `members`, if neither they, their overrides nor the making of their object may stop.
    pub fn clear_members(&mut self, members: &[Member<'p>], name: &str, expr: &'p Expr) {
        let Some(stoppers) = self.stoppers.filter(|it| it.has_expr(expr, self.owner().file)) else { return };
        let may_stop = |member: &Member<'p>| {
            let overrides = self.symbols.overrides(member.owner, *member, name).members;
            stoppers.has_name(member.owner.name(), member.owner.file)
                || overrides.iter().chain([member]).any(|it| stoppers.has_member(it.owner, name))
        };
        if !members.iter().any(may_stop) {
            self.clear(expr);
        }
    }

    /// A local stops the context if to use it may run code of its definition that does. A `def` is read instead.
    pub fn check_local_for_a_stop(&mut self, local: LocalId, value: &Value<'p>, expr: &'p Expr) {
        self.clear(expr);
        let (Some(stoppers), Declaration::Statement(definition)) =
            (self.stoppers, self.current().locals.get(local).declaration)
        else {
            return;
        };
        let is_lazy = !matches!(definition.binder(), Some(Binder::Val | Binder::Var));
        let is_inert = value.shape == Shape::Scalar
            || value.has_context()
            || trusted::waits_for_an_action(value.family());
        if matches!(definition.kind, Kind::Def(_)) || (!is_lazy && is_inert) {
            return;
        }
        if is_lazy {
            self.run_unread(expr.span);
        }
        let is_within = |stop: &Span| self.current().entry.is_none() && definition.span.contains(*stop);
        if (is_lazy && self.record.stops.iter().any(is_within)) || stoppers.has_local(definition) {
            self.note_stop(expr.span);
        }
    }

    /// The code at `span` runs code that is not read, which may call any function value.
    pub fn run_unread(&mut self, span: Span) {
        if self.side == Side::Driver && self.stoppers.is_some_and(|it| it.has_function) {
            self.note_stop(span);
        }
    }

    /// The method's body is worth evaluating. In Spark's own source nearly every body leads to some `stop`, so there
    /// only those that are given a context, stand in this file or have the word are read.
    pub fn is_read_for_a_stop(&self, method: Member<'p>, passed: &Passed<'p>) -> bool {
        !model::is_sparks_package(method.owner.package())
            || has_context(passed)
            || std::ptr::eq(method.owner.file, self.owner().file)
            || method.words().any(stops_or_closes)
    }

    /// An override of the method may stop the context, or the method itself may close it under a wider type.
    pub fn stops_unseen(&self, method: Member<'p>, passed: &Passed<'p>) -> bool {
        let (Some(signature), true) = (method.signature(), self.is_read_for_a_stop(method, passed)) else {
            return false;
        };
        let overrides = self.symbols.overrides(method.owner, method, &signature.name).members;
        let is_hidden = passed.iter().zip(&signature.parameters).any(|(value, parameter)| {
            let declared =
                parameter.declared.as_ref().map(|ty| types::declared(self.symbols, method.owner, ty));
            value.as_ref().is_some_and(Value::has_context) && !declared.is_some_and(|it| it.has_context())
        });
        let mut bodies = overrides.into_iter().chain(is_hidden.then_some(method));
        bodies.any(|body| may_reach_word(body.owner.file, body.text(), stop_words(passed)))
    }

    pub fn constructor_may_stop(&self, class: Owner<'p>, passed: &Passed<'p>) -> bool {
        let items = class.items().iter().map(|&item| &class.file.items()[item]);
        let mut code = items.filter(|item| matches!(item.kind, ItemKind::Value | ItemKind::Statement));
        !model::is_sparks_package(class.package())
            && code.any(|item| may_reach_word(class.file, class.file.slice(item.span), stop_words(passed)))
    }

    /// The field is a `lazy val` or a function, so its code runs when it is used, and that code may stop the context.
    pub fn field_may_stop(&self, field: Member<'p>) -> bool {
        let Definition::Let(binding) = field.definition else { return false };
        binding.value.as_ref().is_some_and(|code| {
            let runs_later = binding.binder == Binder::Lazy || code.as_lambda().is_some();
            runs_later
                && code
                    .find(|part| part.as_call().is_some_and(|call| trusted::may_stop(&call.name)))
                    .is_some()
        })
    }
}
