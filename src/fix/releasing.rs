//! Tells a statement that only releases broadcasts. Any other must not move into a `finally`, where it would also
//! run after a failure.

use crate::model::control::{self, Test};
use crate::model::{self, Family, details, trusted};
use crate::semantic::{Declaration, Definition, Locals, Member, Owner, Symbols, Term, TypeKind};
use crate::syntax::tree::{Binder, Call, Expr, Function, Kind, Literal, Passing, Role, TextKind, Type, Verb};

/// A release is followed through so many helpers.
const MAX_DEPTH: usize = 4;

pub fn only_releases<'p>(
    symbols: &Symbols<'p>,
    owner: Owner<'p>,
    locals: &Locals<'p>,
    statement: &'p Expr,
) -> bool {
    Code { symbols, owner, locals, depth: 0, object: None }.is_inert(statement)
}

/// The method `name` of an instance of just this `class` does nothing else, but log and clear its own fields.
pub fn method_only_releases<'p>(symbols: &Symbols<'p>, class: Owner<'p>, name: &str) -> bool {
    let code = Code { symbols, owner: class, locals: &Locals::default(), depth: 0, object: None };
    code.are_inert_on(class, name)
}

#[derive(Clone, Copy)]
struct Code<'s, 'p> {
    symbols: &'s Symbols<'p>,
    owner: Owner<'p>,
    locals: &'s Locals<'p>,
    depth: usize,
    /// The class of the object that is being cleaned up, if this is code of that object. Nothing uses it afterwards.
    object: Option<Owner<'p>>,
}

impl<'p> Code<'_, 'p> {
    /// It has no effect but a release.
    fn is_inert(self, expr: &'p Expr) -> bool {
        let parts_are_inert = || {
            let mut all = true;
            expr.each_child(&mut |part| all = all && crate::syntax::with_stack(|| self.is_inert(part)));
            all
        };
        if let Some(is_inert) = self.object.and_then(|class| self.is_inert_in_object(class, expr)) {
            return is_inert;
        }
        match &expr.kind {
            Kind::Name(name) => self.is_inert_name(name, expr),
            Kind::Call(call) if call.receiver.is_none() => {
                self.is_inert_name(&call.name, expr) && parts_are_inert()
            }
            Kind::Call(call) => {
                match call.receiver.as_ref().and_then(|receiver| self.methods_of(receiver, &call.name)) {
                    Some(methods) => {
                        self.are_inert(&methods) && call.arguments().all(|it| self.is_inert(&it.value))
                    }
                    None => {
                        (matches!(call.role, Role::Release(_)) || trusted::leads_to_a_release(&call.name))
                            && parts_are_inert()
                    }
                }
            }
            Kind::Literal(_)
            | Kind::Block(_)
            | Kind::If { .. }
            | Kind::Lambda(_)
            | Kind::Tuple(_)
            | Kind::Typed(..) => parts_are_inert(),
            _ => false,
        }
    }

    /// The field of the object that `expr` reads, if that runs no code.
    fn own_field(self, class: Owner<'p>, expr: &'p Expr) -> Option<Member<'p>> {
        let is_own = match &expr.kind {
            Kind::Name(_) => self.locals.named_by(expr).is_none(),
            Kind::Call(call) => {
                call.lists.is_empty() && matches!(call.receiver, Some(Expr { kind: Kind::This, .. }))
            }
            _ => false,
        };
        let field = *self.symbols.members(class, expr.last_name().filter(|_| is_own)?).first()?;
        let is_stored = match field.definition {
            Definition::Let(binding) => binding.binder != Binder::Lazy,
            Definition::Parameter(parameter) => parameter.passing == Passing::Value,
            Definition::Def(..) => false,
        };
        is_stored.then_some(field)
    }

    /// The value with which the constructor fills the `val` that `expr` reads.
    fn made_for(self, class: Owner<'p>, expr: &'p Expr) -> Option<(Owner<'p>, &'p Expr)> {
        let field = self.own_field(class, expr)?;
        let Definition::Let(binding) = field.definition else { return None };
        binding.value.as_ref().filter(|_| binding.binder == Binder::Val).map(|value| (field.owner, value))
    }

    /// The answer for what only an object's own code may do. There is none for any other expression.
    fn is_inert_in_object(self, class: Owner<'p>, expr: &'p Expr) -> Option<bool> {
        let has_no_arguments = |call: &Call| call.arguments().next().is_none();
        match &expr.kind {
            // Any other field may be null, or may be something that the object was only lent.
            _ if self.own_field(class, expr).is_some() => {
                Some(self.made_for(class, expr).is_some_and(|(_, value)| value.as_call().is_some()))
            }
            Kind::If { condition, then, otherwise } => Some(
                self.holds_until_cleanup(class, condition, true)
                    && self.is_inert(then)
                    && otherwise.iter().all(|it| self.is_inert(it)),
            ),
            // An RDD or a Dataset has an `unpersist` too.
            Kind::Call(call) if call.role == Role::Release(Verb::Unpersist) => {
                let made = call.receiver.as_ref().and_then(|it| self.made_for(class, it)?.1.as_call());
                (!made.is_some_and(|it| it.role == Role::Broadcast)).then_some(false)
            }
            Kind::Assign { target, value } => {
                Some(self.own_field(class, target).is_some() && value.as_literal().is_some())
            }
            Kind::Text(TextKind::String, parts) => {
                Some(parts.iter().all(|part| self.own_field(class, part).is_some() || self.is_inert(part)))
            }
            Kind::Name(name)
                if self.locals.named_by(expr).is_none() && !self.symbols.members(class, name).is_empty() =>
            {
                Some(self.are_inert_on(class, name))
            }
            Kind::Call(call) => match call.receiver.as_ref().map(|it| (&it.kind, self.made_for(class, it))) {
                None | Some((Kind::This, _)) if !self.symbols.members(class, &call.name).is_empty() => {
                    let is_member = self.locals.resolve(expr, &call.name).is_none();
                    Some(is_member && has_no_arguments(call) && self.are_inert_on(class, &call.name))
                }
                None if details::is_logging(&call.name) => {
                    Some(call.arguments().all(|it| self.is_inert(&it.value)))
                }
                Some((_, Some((owner, Expr { kind: Kind::New(inner), .. })))) if inner.body.is_empty() => {
                    let TypeKind::Class(inner) =
                        self.symbols.resolve_type(owner, inner.parents.first()?).kind
                    else {
                        return None;
                    };
                    Some(has_no_arguments(call) && self.are_inert_on(inner, &call.name))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// `condition` has this `value` from the constructor on, until the code around it runs.
    fn holds_until_cleanup(self, class: Owner<'p>, condition: &'p Expr, value: bool) -> bool {
        let test =
            condition.as_call().and_then(|call| Some((control::test(&call.name, call.arity())?, call)));
        match test.and_then(|(test, call)| Some((test, call.receiver.as_ref()?, call.first_argument()))) {
            Some((Test::Not, flag, _)) => self.holds_until_cleanup(class, flag, !value),
            Some((Test::Different, field, Some(other))) => {
                value && other.as_literal() == Some(Literal::Null) && self.own_field(class, field).is_some() && self.is_inert(field)
            }
            Some(_) => false,
            None => self.own_field(class, condition).is_some_and(|flag| {
                let Definition::Let(binding) = flag.definition else { return false };
                let file = flag.owner.file;
                let assigns = |it: &Expr| matches!(&it.kind, Kind::Assign { target, .. } if target.last_name() == condition.last_name());
                let others = (0..file.items().len()).filter(|&it| !file.items()[it].span.contains(condition.span));
                binding.modifiers.private
                    && binding.value.as_ref().and_then(Expr::as_literal) == Some(Literal::Bool(value))
                    && others.flat_map(|item| file.statements(item)).all(|it| it.find(assigns).is_none())
            }),
        }
    }

    fn are_inert_on(self, class: Owner<'p>, name: &str) -> bool {
        let [method] = self.symbols.members(class, name)[..] else { return false };
        method.function().filter(|_| self.depth < MAX_DEPTH).is_some_and(|function| {
            let (locals, depth) = (&Locals::of_function(function), self.depth + 1);
            let code =
                Code { symbols: self.symbols, owner: method.owner, locals, depth, object: Some(class) };
            let defaults = function.parameters.iter().flat_map(|parameter| &parameter.default);
            defaults.chain(&function.body).all(|part| code.is_inert(part))
        })
    }

    fn is_inert_name(self, name: &'p str, user: &'p Expr) -> bool {
        let Some(local) = self.locals.resolve(user, name) else {
            return match self.symbols.resolve_term(self.owner, user.span.start, name) {
                Term::Members(_, members) => self.are_inert(&members),
                Term::Library(path) => {
                    matches!(model::class(path.name()), Some(Family::Collection | Family::Option))
                }
                _ => false,
            };
        };
        let deeper = Code { depth: self.depth + 1, ..self };
        let has_inert_body = |function: &'p Function| {
            self.depth < MAX_DEPTH && function.body.iter().all(|body| deeper.is_inert(body))
        };
        let is_called = matches!(&user.kind, Kind::Call(call) if !call.lists.is_empty());
        match self.locals.get(local).declaration {
            _ if !self.locals.namesakes(local).is_empty() => false,
            Declaration::Statement(Expr { kind: Kind::Def(function), .. }) => has_inert_body(function),
            Declaration::Statement(Expr { kind: Kind::Let(binding), .. }) => {
                match binding.value.as_ref().and_then(Expr::as_lambda) {
                    Some(function) => has_inert_body(function),
                    None => !is_called && binding.binder != Binder::Lazy,
                }
            }
            Declaration::Parameter(parameter) => {
                let is_function = parameter.declared.as_ref().is_some_and(|ty| ty.name == Type::FUNCTION);
                !is_called && !is_function && parameter.passing != Passing::ByName
            }
            _ => !is_called,
        }
    }

    /// The methods called `name` of the object of the project that `receiver` names.
    fn methods_of(self, receiver: &'p Expr, name: &str) -> Option<Vec<Member<'p>>> {
        let (Some(object), None) = (receiver.as_name(), self.locals.named_by(receiver)) else { return None };
        let Term::Object(object) = self.symbols.resolve_term(self.owner, receiver.span.start, object) else {
            return None;
        };
        Some(self.symbols.members(object, name))
    }

    fn are_inert(self, methods: &[Member<'p>]) -> bool {
        let is_inert = |method: &Member<'p>| {
            method.function().is_some_and(|function| {
                let locals = Locals::of_function(function);
                let code = Code {
                    symbols: self.symbols,
                    owner: method.owner,
                    locals: &locals,
                    depth: self.depth + 1,
                    object: None,
                };
                self.symbols.overrides(method.owner, *method, &function.name).is_empty()
                    && function.body.iter().all(|body| code.is_inert(body))
            })
        };
        self.depth < MAX_DEPTH && !methods.is_empty() && methods.iter().all(is_inert)
    }
}
