//! Tells a clean-up method that a fix may call: one that releases its object's own broadcasts, and does nothing else.
//!
//! The fix adds a call that the program never made, so any other effect would be new. Only these statements pass:
//!
//! - `field.destroy()` or `field.unpersist()` on a `val` that is given the result of `sc.broadcast`;
//! - such a method of the same object, or of a `val` that is given a new object;
//! - a line for the log;
//! - `if (field != null)` around them, or `if (!closed)` with a private flag that no other code names.

use crate::model::control::{self, Test};
use crate::model::{Idiom, details};
use crate::semantic::{Definition, Member, Owner, Symbols, Term, TypeKind};
use crate::syntax::tree::{Binder, Call, Expr, Kind, Literal, Role, TextKind, Verb};
use crate::syntax::{ItemKind, words};

/// A clean-up is followed through so many methods.
const MAX_DEPTH: usize = 4;

/// The method `name` of an instance of just this `class` only releases.
pub fn is_plain_cleanup<'p>(symbols: &Symbols<'p>, class: Owner<'p>, name: &str) -> bool {
    Object { symbols, class, destroyed: Vec::new(), closed: Vec::new() }.method(name, 0)
}

/// One object, as its clean-up runs.
struct Object<'s, 'p> {
    symbols: &'s Symbols<'p>,
    class: Owner<'p>,
    /// The values of the fields whose broadcasts it has destroyed so far. To release one of them again would throw.
    destroyed: Vec<*const Expr>,
    /// The values of the fields whose objects it has cleaned up so far.
    closed: Vec<*const Expr>,
}

fn has_only_literals(call: &Call) -> bool {
    call.arguments().all(|argument| argument.value.as_literal().is_some())
}

/// The value that the constructor gives to a `val`.
fn value_of(field: Member<'_>) -> Option<&Expr> {
    let Definition::Let(binding) = field.definition else { return None };
    binding.value.as_ref().filter(|_| binding.binder == Binder::Val && binding.pattern.name().is_some())
}

impl<'p> Object<'_, 'p> {
    fn method(&mut self, name: &str, depth: usize) -> bool {
        let [method] = self.symbols.members(self.class, name)[..] else { return false };
        let Some(function) = method.function().filter(|_| depth < MAX_DEPTH) else { return false };
        // A parameter could hide a field, and another result type could call a conversion.
        let hides = |name| !self.symbols.members(self.class, name).is_empty();
        let has_plain_parameters = (function.parameters.iter())
            .all(|it| it.default.as_ref().and_then(Expr::as_literal).is_some() && !hides(it.name()));
        has_plain_parameters
            && function.result.as_ref().is_none_or(|result| result.name == "Unit")
            && function.body.iter().all(|body| self.statement(body, method, depth))
    }

    fn statement(&mut self, statement: &'p Expr, method: Member<'p>, depth: usize) -> bool {
        match &statement.kind {
            Kind::Literal(_) => true,
            Kind::Block(block) => block.statements.iter().all(|it| self.statement(it, method, depth)),
            Kind::If { condition, then, otherwise: None } => {
                self.holds_at_first(condition, method, true) && self.statement(then, method, depth)
            }
            Kind::Assign { target, value } => {
                self.flag(target, method).is_some() && value.as_literal().is_some()
            }
            Kind::Name(name) => self.is_own(name, statement, method) && self.method(name, depth + 1),
            Kind::Call(call) => match &call.receiver {
                None if details::is_logging(&call.name) => {
                    let term = self.symbols.resolve_term(method.owner, statement.span.start, &call.name);
                    !matches!(term, Term::Members(..))
                        && call.arguments().all(|it| self.is_message(&it.value, method))
                }
                None | Some(Expr { kind: Kind::This, .. }) => {
                    self.is_own(&call.name, statement, method)
                        && has_only_literals(call)
                        && self.method(&call.name, depth + 1)
                }
                Some(receiver) => {
                    self.field(receiver, method).is_some_and(|field| self.release(field, call, method, depth))
                }
            },
            _ => false,
        }
    }

    /// `field.call`
    fn release(&mut self, field: Member<'p>, call: &'p Call, method: Member<'p>, depth: usize) -> bool {
        let Some(value) = value_of(field) else { return false };
        let made = std::ptr::from_ref(value);
        match (&value.kind, call.role) {
            (_, Role::Release(verb)) if self.is_broadcast(field) => {
                let is_live = !self.destroyed.contains(&made);
                self.destroyed.extend((verb == Verb::Destroy).then_some(made));
                let parameters = method.signature().into_iter().flat_map(|it| &it.parameters);
                let is_parameter =
                    |value: &Expr| parameters.clone().any(|it| value.as_name() == Some(it.name()));
                is_live
                    && call.arguments().all(|it| it.value.as_literal().is_some() || is_parameter(&it.value))
            }
            (Kind::New(object), _) if object.body.is_empty() && !self.closed.contains(&made) => {
                let [parent] = &object.parents[..] else { return false };
                let TypeKind::Class(class) = self.symbols.resolve_type(field.owner, parent).kind else {
                    return false;
                };
                self.closed.push(made);
                let mut inner =
                    Object { symbols: self.symbols, class, destroyed: Vec::new(), closed: Vec::new() };
                has_only_literals(call) && inner.method(&call.name, depth + 1)
            }
            _ => false,
        }
    }

    fn is_broadcast(&self, field: Member<'p>) -> bool {
        let is_made = |value: &Expr| matches!(&value.kind, Kind::Call(call) if call.role == Role::Broadcast);
        let is_broadcast = |ty| super::static_type::is_broadcast(self.symbols, field.owner, ty);
        value_of(field).is_some_and(is_made) && field.declared_type().is_none_or(is_broadcast)
    }

    /// In `method`, the name is a member of this object, and not of one around it.
    fn is_own(&self, name: &str, user: &Expr, method: Member<'p>) -> bool {
        let term = self.symbols.resolve_term(method.owner, user.span.start, name);
        matches!(term, Term::Members(through, _) if through == method.owner)
    }

    /// The field that `expr` reads. A subclass may have a private one of the same name, so there must be just one.
    fn field(&self, expr: &'p Expr, method: Member<'p>) -> Option<Member<'p>> {
        let name = match &expr.kind {
            Kind::Name(name) => name,
            Kind::Call(call) if matches!(call.receiver, Some(Expr { kind: Kind::This, .. })) => &call.name,
            _ => return None,
        };
        let ancestors = self.symbols.ancestors(self.class);
        let all: Vec<_> = ancestors.iter().flat_map(|it| it.own_members(name)).collect();
        let [field] = all[..] else { return None };
        (expr.last_name().is_some() && self.is_own(name, expr, method)).then_some(field)
    }

    /// The first value of a private `var` that no code but `method` names.
    fn flag(&self, expr: &'p Expr, method: Member<'p>) -> Option<bool> {
        let (flag, name) = (self.field(expr, method)?, expr.last_name()?);
        let Definition::Let(binding) = flag.definition else { return None };
        let Literal::Bool(value) = binding.value.as_ref()?.as_literal()? else { return None };
        let file = flag.owner.file;
        let is_unrelated = |item: usize| {
            let (span, kind) = (file.items()[item].span, file.items()[item].kind);
            let text = file.slice(span);
            // The words only spare parsing the rest.
            span.contains(expr.span)
                || kind == ItemKind::Import
                || words(text).all(|word| &text[word.range()] != name)
                || file.statements(item).iter().all(|it| it.find(|it| it.last_name() == Some(name)).is_none())
        };
        (binding.modifiers.private && (0..file.items().len()).all(is_unrelated)).then_some(value)
    }

    /// `condition` has this `value` from the constructor on, until the clean-up runs.
    fn holds_at_first(&self, condition: &'p Expr, method: Member<'p>, value: bool) -> bool {
        let test =
            condition.as_call().and_then(|call| Some((control::test(&call.name, call.arity())?, call)));
        match test.and_then(|(test, call)| Some((test, call.receiver.as_ref()?, call.first_argument()))) {
            Some((Test::Not, flag, _)) => self.holds_at_first(flag, method, !value),
            Some((Test::Different, field, Some(other))) => {
                value
                    && other.as_literal() == Some(Literal::Null)
                    && self.field(field, method).is_some_and(|field| self.is_broadcast(field))
            }
            Some(_) => false,
            None => self.flag(condition, method) == Some(value),
        }
    }

    /// A string with nothing in it but the `id` of a broadcast, so that to build it runs none of the project's code.
    fn is_message(&self, message: &'p Expr, method: Member<'p>) -> bool {
        let is_id = |call: &'p Call| {
            let field = call.receiver.as_ref().and_then(|receiver| self.field(receiver, method));
            Idiom::of(&call.name) == Idiom::Describe && field.is_some_and(|field| self.is_broadcast(field))
        };
        match &message.kind {
            Kind::Text(TextKind::String, parts) => parts.iter().all(|part| part.as_call().is_some_and(is_id)),
            kind => matches!(kind, Kind::Literal(_)),
        }
    }
}
