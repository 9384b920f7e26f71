//! Says what the source shows of a value's type. Where it shows nothing, every answer is "no".

use super::Writer;
use super::order::parameters;
use crate::ir::Callee;
use crate::model::{self, Family, trusted};
use crate::semantic::{Definition, Member, Owner, TypeKind};
use crate::syntax::tree::{Call, Expr, Kind, Let, Literal, Role, TextKind, Type};

/// A type is followed through so many names and operators.
const MAX_STEPS: usize = 8;

/// Where a name gets its type.
enum Origin<'p> {
    Declared(Owner<'p>, &'p Type),
    Value(&'p Expr),
}

fn origin_of<'p>(owner: Owner<'p>, binding: &'p Let) -> Option<Origin<'p>> {
    binding.pattern.name()?;
    match &binding.declared {
        Some(ty) => Some(Origin::Declared(owner, ty)),
        None => binding.value.as_ref().map(Origin::Value),
    }
}

impl<'p> Writer<'_, 'p> {
    /// It is a number, a string or a Boolean, whose operators are the language's own.
    pub(super) fn is_scalar(&self, expr: &'p Expr) -> bool {
        matches!(self.evident_type(expr, MAX_STEPS), Some(TypeKind::Known(Family::Scalar, _)))
    }

    /// To ask whether it is empty or valid, or for its size, runs none of the project's code.
    pub(super) fn is_computed(&self, expr: &'p Expr) -> bool {
        match self.evident_type(expr, MAX_STEPS) {
            Some(TypeKind::Known(Family::Collection, name)) => trusted::is_strict_class(&name),
            Some(TypeKind::Known(family, _)) => {
                matches!(family, Family::Scalar | Family::Option | Family::Broadcast)
            }
            _ => false,
        }
    }

    /// No type is a member of the value that `binding` names, as `graph.Node` is of `graph`.
    pub(super) fn has_no_type_members(&self, statement: &Expr, binding: &'p Let) -> bool {
        let origin = self.owner_at(statement.span.start).and_then(|here| origin_of(here, binding));
        match origin.and_then(|origin| self.type_from(origin, MAX_STEPS)) {
            Some(TypeKind::Known(..) | TypeKind::Tuple | TypeKind::Function) => true,
            Some(TypeKind::Class(class)) => {
                let has_types = |owner: &Owner| {
                    let says_type = |&item: &usize| {
                        let text = owner.file.slice(owner.file.items()[item].span);
                        crate::syntax::words(text).take(4).any(|word| &text[word.range()] == "type")
                    };
                    owner.items().iter().any(says_type)
                        || owner.file.templates().iter().any(|inner| inner.parent == Some(owner.template))
                };
                let is_marker = |parent: &TypeKind| matches!(parent, TypeKind::Library(it) if it.name() == "Serializable");
                !self.symbols.ancestors(class).iter().any(has_types)
                    && self.symbols.outside_parents(class).iter().all(is_marker)
            }
            _ => false,
        }
    }

    fn type_from(&self, origin: Origin<'p>, steps: usize) -> Option<TypeKind<'p>> {
        match origin {
            Origin::Declared(owner, ty) => Some(self.symbols.resolve_type(owner, ty).kind),
            Origin::Value(value) => self.evident_type(value, steps.checked_sub(1)?),
        }
    }

    fn evident_type(&self, expr: &'p Expr, steps: usize) -> Option<TypeKind<'p>> {
        let here = self.owner_at(expr.span.start)?;
        let origin = match &expr.kind {
            Kind::Literal(Literal::Null) => return None,
            Kind::Literal(_) | Kind::Text(TextKind::String, _) => return known(Family::Scalar),
            Kind::Lambda(_) => return Some(TypeKind::Function),
            Kind::Tuple(_) => return Some(TypeKind::Tuple),
            Kind::Call(call) => return self.type_of_call(expr, call, steps.checked_sub(1)?),
            Kind::Block(block) => Origin::Value(block.statements.last()?),
            Kind::Try(attempt) if attempt.cases.is_empty() => Origin::Value(&attempt.body),
            Kind::Typed(_, ty) => Origin::Declared(here, ty),
            Kind::New(class) if class.body.is_empty() && class.parents.len() == 1 => {
                Origin::Declared(here, &class.parents[0])
            }
            Kind::Name(name) => self.origin(here, expr, name)?,
            _ => return None,
        };
        self.type_from(origin, steps)
    }

    fn type_of_call(&self, expr: &'p Expr, call: &'p Call, steps: usize) -> Option<TypeKind<'p>> {
        if call.role == Role::Broadcast {
            return known(Family::Broadcast);
        }
        let result_of = |member: &Member<'p>| {
            let function = member.signature().filter(|it| it.type_parameters.is_empty())?;
            let lists = function.parameters.last().map_or(1, |last| last.list + 1);
            let result = function.result.as_ref().filter(|_| call.lists.len() <= lists)?;
            self.type_from(Origin::Declared(member.owner, result), steps)
        };
        if let Some(object) = call.receiver.as_ref().and_then(|it| self.object_named_by(it)) {
            let results: Vec<_> = self.symbols.members(object, &call.name).iter().map(result_of).collect();
            return results.first()?.clone().filter(|_| results.iter().all(|it| *it == results[0]));
        }
        match self.code.invoked(expr) {
            Some(Callee::Member(member)) => return result_of(member),
            Some(Callee::Local(_)) => return None,
            Some(Callee::Unknown) if self.symbols.defines_method(&call.name) => return None,
            _ => {}
        }
        let receiver = call.receiver.as_ref()?;
        let row = |family| model::method(family, &call.name, call.arity());
        let gives_scalar = |family| row(family).is_some_and(|method| method.result == Family::Scalar);
        let is_scalar = |it| matches!(self.evident_type(it, steps), Some(TypeKind::Known(Family::Scalar, _)));
        if trusted::is_arithmetic(&call.name) {
            let operands = call.arguments().map(|argument| &argument.value);
            return known(Family::Scalar).filter(|_| operands.chain([receiver]).all(is_scalar));
        }
        // A collection's `sum` has no brackets, and may be of any type.
        let is_action = !call.lists.is_empty() && gives_scalar(Family::Rdd);
        let is_size = trusted::is_getter(&call.name)
            && [Family::Collection, Family::Option, Family::Broadcast].into_iter().any(gives_scalar);
        if is_action || is_size || gives_scalar(Family::Unknown) {
            return known(Family::Scalar);
        }
        // Nothing that a context makes has a type for a member.
        row(Family::Context).and_then(|_| known(Family::Unknown))
    }

    fn object_named_by(&self, expr: &'p Expr) -> Option<Owner<'p>> {
        let name = expr.as_name().filter(|name| !self.is_declared_in_item(name, expr.span))?;
        let is_local = self.code.scopes(expr.span).iter().any(|it| self.definition_in(it, name).is_some());
        self.symbols.object(self.owner_at(expr.span.start)?, name).filter(|_| !is_local)
    }

    fn origin(&self, here: Owner<'p>, at: &Expr, name: &'p str) -> Option<Origin<'p>> {
        for scope in self.code.scopes(at.span).into_iter().rev() {
            if let Some(statement) = self.definition_in(scope, name) {
                let Kind::Let(binding) = &statement.kind else { return None };
                return origin_of(here, binding);
            }
            if let Some(parameter) = parameters(scope).iter().find(|it| it.pattern.names().contains(&name)) {
                return Some(Origin::Declared(here, parameter.declared.as_ref()?));
            }
            let may_bind = match &scope.kind {
                Kind::Match { cases, .. } => cases.iter().any(|it| it.pattern.names().contains(&name)),
                Kind::Try(attempt) => attempt.cases.iter().any(|it| it.pattern.names().contains(&name)),
                kind => matches!(kind, Kind::New(_) | Kind::Class(_)),
            };
            if may_bind {
                return None;
            }
        }
        match self.symbols.enclosing_members(here, name)[..] {
            [member] => match member.definition {
                Definition::Let(binding) if std::ptr::eq(member.owner.file, self.file) => {
                    origin_of(member.owner, binding)
                }
                _ => Some(Origin::Declared(member.owner, member.declared_type()?)),
            },
            _ => None,
        }
    }
}

fn known<'p>(family: Family) -> Option<TypeKind<'p>> {
    Some(TypeKind::Known(family, String::new()))
}
