//! Decides whether code that has no holder may stop the context, after which any release throws.
//!
//! The evaluation notes each `stop` that it meets. These are the tests for code that it does not evaluate.

use super::evaluator::Evaluator;
use super::functions::Passed;
use super::types;
use super::value::Value;
use crate::model::{self, trusted};
use crate::semantic::{Definition, Member, Owner, may_reach_word};
use crate::syntax::ItemKind;
use crate::syntax::tree::Binder;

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
    /// The method's body is worth evaluating. In Spark's own source nearly every body leads to some `stop`, so there
    /// only those that are given a context, stand in this file or have the word are read.
    pub fn is_read_for_a_stop(&self, method: Member<'p>, passed: &Passed<'p>) -> bool {
        !model::is_sparks_package(&method.owner.package())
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
        !model::is_sparks_package(&class.package())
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
