//! Tells the `stop` or `close` of a context from that of a timer or a file, by what its file declares.

use rustc_hash::FxHashMap;

use crate::model::{Idiom, trusted};
use crate::syntax::tree::{Call, Expr, Kind, Type};
use crate::syntax::{File, words};

/// Remembers which names of which files may be contexts.
#[derive(Default)]
pub struct StopCalls<'p>(FxHashMap<(&'p str, *const File), Option<bool>>);

impl<'p> StopCalls<'p> {
    /// In the `own` file of the proof, a `stop` counts unless its receiver is of another class. Timers and servers have
    /// one too, so elsewhere it needs a sign of a context, as `close` does everywhere.
    pub fn is_stop(&mut self, call: &'p Call, file: &'p File, own: &File) -> bool {
        let mut may_be_context =
            |name| *self.0.entry((name, file)).or_insert_with(|| may_be_context(name, file));
        let mut has_sign = |operand: &Expr| {
            let text = file.slice(operand.span);
            let names = words(text).map(|word| &text[word.range()]);
            names
                .into_iter()
                .any(|name| trusted::may_name_a_session(name) || may_be_context(name) == Some(true))
        };
        let receiver = call.receiver.as_ref();
        if call.name == trusted::INTERRUPT {
            std::ptr::eq(file, own)
                || receiver.and_then(Expr::last_name).is_some_and(trusted::is_the_own_thread)
        } else if trusted::stops(&call.name) && std::ptr::eq(file, own) {
            receiver.and_then(Expr::last_name).and_then(may_be_context) != Some(false)
        } else if trusted::stops(&call.name) || trusted::may_close(&call.name) {
            receiver.is_some_and(has_sign)
        } else {
            let is_using = trusted::closes_its_argument(&call.name) || Idiom::of(&call.name) == Idiom::Apply;
            let is_using =
                is_using && receiver.and_then(Expr::last_name).is_none_or(trusted::closes_its_argument);
            is_using && call.first_argument().is_some_and(|it| it.as_lambda().is_none() && has_sign(it))
        }
    }
}

/// What the declarations of `name` in `file` say of it, if they say anything.
fn may_be_context(name: &str, file: &File) -> Option<bool> {
    let of_type = |ty: &Type| {
        let is_sure = trusted::is_a_context_class(&ty.name);
        (is_sure || !trusted::may_be_a_context_class(&ty.name)).then_some(is_sure)
    };
    let mut answers = Vec::new();
    let parameters = (0..file.templates().len())
        .filter(|&template| file.slice(file.templates()[template].header).contains(name))
        .flat_map(|template| &file.header(template).parameters);
    answers
        .extend(parameters.filter(|it| it.name() == name).map(|it| it.declared.as_ref().and_then(of_type)));
    let items = (0..file.items().len()).filter(|&item| file.slice(file.items()[item].span).contains(name));
    for statement in items.flat_map(|item| file.statements(item)) {
        statement.walk(&mut |expr| {
            match &expr.kind {
                Kind::Def(function) | Kind::Lambda(function) => {
                    let named = function.parameters.iter().filter(|it| it.name() == name);
                    answers.extend(named.map(|it| it.declared.as_ref().and_then(of_type)));
                    answers
                        .extend((function.name == name).then(|| function.result.as_ref().and_then(of_type)));
                }
                Kind::Let(binding) if binding.pattern.name() == Some(name) => {
                    let made = binding.value.as_ref().and_then(|value| match &value.kind {
                        Kind::New(class) => class.parents.first().and_then(of_type),
                        _ => value.last_name().is_some_and(trusted::yields_a_session).then_some(true),
                    });
                    answers.push(binding.declared.as_ref().and_then(of_type).max(made));
                }
                _ => {}
            }
            true
        });
    }
    let is_other = !answers.is_empty() && answers.iter().all(|answer| *answer == Some(false));
    if answers.contains(&Some(true)) { Some(true) } else { is_other.then_some(false) }
}
