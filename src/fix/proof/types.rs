//! Turns declared types into values, and checks a value against the type that it is given.

use std::rc::Rc;

use super::value::{Broadcasts, Evaluation, Handle, Ownership, Shape, Value};
use crate::model::{Family, trusted};
use crate::semantic::{Owner, Symbols, TypeKind};
use crate::syntax::tree::Type;

/// Type arguments nested deeper than this are unknown.
const MAX_DEPTH: usize = 3;

/// Some value of type `ty`, as written in `owner`, that holds none of the broadcasts under proof.
pub fn declared<'p>(symbols: &Symbols<'p>, owner: Owner<'p>, ty: &'p Type) -> Value<'p> {
    declared_within(symbols, owner, ty, MAX_DEPTH)
}

fn declared_within<'p>(symbols: &Symbols<'p>, owner: Owner<'p>, ty: &'p Type, depth: usize) -> Value<'p> {
    let resolved = symbols.resolve_type(owner, ty);
    let argument = |ty| {
        if depth == 0 { Value::unknown() } else { declared_within(symbols, resolved.owner, ty, depth - 1) }
    };
    match resolved.kind {
        TypeKind::Tuple => Value::tuple(resolved.arguments.iter().map(argument)),
        TypeKind::Function => {
            Value::returning(resolved.arguments.last().map_or_else(Value::unknown, argument))
        }
        TypeKind::Known(family, name) => {
            let element = match resolved.arguments {
                [only] => argument(only),
                [key, value] if family == Family::Collection => {
                    Value::tuple([argument(key), argument(value)])
                }
                _ => Value::unknown(),
            };
            of_family(family, &name, element)
        }
        TypeKind::Class(class) => Value::instance_of(class),
        TypeKind::Library(path) if path.qualifier().is_empty() && !trusted::may_be_closeable(path.name()) => {
            Value::unknown()
        }
        TypeKind::Library(path) => Shape::Library(path).into(),
        TypeKind::Unknown => Value::unknown(),
    }
}

/// Some value of the table's type `name`.
pub fn of_family<'p>(family: Family, name: &str, element: Value<'p>) -> Value<'p> {
    if family == Family::Broadcast {
        let content = Rc::new(element.bounded());
        return Shape::Handle(Handle { of: Broadcasts::default(), ownership: Ownership::Foreign, content })
            .into();
    }
    let is_strict = family != Family::Iterator && trusted::is_strict_class(name);
    Value::known(family, if is_strict { Evaluation::Strict } else { Evaluation::Lazy }, element)
}

/// The type of something that is empty or null. It has no broadcast in it, and so nobody else's.
pub fn vacant<'p>(declared: &Value<'p>) -> Value<'p> {
    match &declared.shape {
        Shape::Handle(handle) => Shape::Handle(Handle { ownership: Ownership::Own, ..handle.clone() }).into(),
        Shape::Known { family, evaluation, element } => Value::known(*family, *evaluation, vacant(element)),
        Shape::Unknown(_) => Value::default(),
        _ => declared.clone(),
    }
}

/// A value of this family has its elements on the machine that has the value.
pub fn is_local(family: Family) -> bool {
    matches!(family, Family::Collection | Family::Iterator | Family::Option)
}

/// `value` cannot have the type of `declared` unless an implicit conversion gives it that type.
pub fn needs_conversion(value: &Value, declared: &Value) -> bool {
    match (&value.shape, &declared.shape) {
        (Shape::Known { family, .. }, Shape::Known { family: wanted, .. }) => {
            family != wanted && !(is_local(*family) && is_local(*wanted))
        }
        // A collection is a function of its indices or keys.
        (Shape::Known { family, .. }, Shape::Returning(_)) => !is_local(*family),
        (Shape::Known { .. } | Shape::Handle(_) | Shape::Tuple(_), Shape::Instance(_) | Shape::Scalar)
        | (Shape::Handle(_), Shape::Known { .. } | Shape::Returning(_) | Shape::Tuple(_))
        | (Shape::Known { .. } | Shape::Instance(_) | Shape::Scalar | Shape::Tuple(_), Shape::Handle(_))
        | (Shape::Scalar, Shape::Known { .. } | Shape::Instance(_) | Shape::Returning(_))
        | (Shape::Instance(_), Shape::Scalar) => true,
        // A lambda that stands for a trait has that trait's other methods too.
        (Shape::Instance(_), Shape::Known { .. })
        | (Shape::Closure { .. } | Shape::Method(_) | Shape::Returning(_), Shape::Instance(_)) => {
            value.is_holder()
        }
        _ => false,
    }
}

/// `value`, with what `declared` adds to its type. Nothing that it holds is lost.
pub fn refined<'p>(value: Value<'p>, declared: &Value<'p>) -> Value<'p> {
    match (&value.shape, &declared.shape) {
        (Shape::Never, _) => vacant(declared),
        (Shape::Null, _) => value.join(&vacant(declared)),
        (_, Shape::Unknown(_)) => value,
        (Shape::Scalar, Shape::Scalar) => Value::scalar(),
        (Shape::Unknown(_) | Shape::Library(_), _) if !value.is_holder() => declared.clone(),
        (Shape::Unknown(_), Shape::Known { family, evaluation, .. }) => {
            Value::known(*family, *evaluation, value.clone()).needing(&value.needs)
        }
        (
            Shape::Known { family, evaluation, element },
            Shape::Known { element: wanted, evaluation: admitted, .. },
        ) => {
            let at_least =
                if *admitted == Evaluation::Lazy { Evaluation::StrictAsMade } else { Evaluation::Strict };
            let typed =
                Value::known(*family, at_least.max(*evaluation), refined(Value::clone(element), wanted));
            Value { shape: typed.shape, ..value }
        }
        (Shape::Tuple(parts), Shape::Tuple(wanted)) if parts.len() == wanted.len() => {
            Value::tuple(parts.iter().zip(wanted.iter()).map(|(part, wanted)| refined(part.clone(), wanted)))
        }
        _ => value,
    }
}
