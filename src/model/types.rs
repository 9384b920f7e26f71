//! As much of a value's type as the source shows.

use std::rc::Rc;

use super::table::{self, Family};
use crate::syntax::tree::Type;

/// Type arguments nested deeper than this are forgotten.
const MAX_DEPTH: usize = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ty<'s> {
    #[default]
    Unknown,
    /// A type of the method table, with the type of its elements where that is known.
    Of(Family, Option<Rc<Ty<'s>>>),
    Tuple(Rc<[Ty<'s>]>),
    /// A function, with its result.
    Function(Rc<Ty<'s>>),
    /// An instance of a class that the table does not have.
    Class(&'s str),
    /// An object or a package.
    Object(&'s str),
}

impl<'s> Ty<'s> {
    pub const SCALAR: Self = Ty::Of(Family::Scalar, None);

    pub fn of(family: Family) -> Self {
        if family == Family::Unknown { Ty::Unknown } else { Ty::Of(family, None) }
    }

    pub fn containing(family: Family, element: Ty<'s>) -> Self {
        match family {
            _ if element == Ty::Unknown || element.depth() >= MAX_DEPTH => Ty::of(family),
            Family::Collection | Family::Option | Family::Iterator | Family::Broadcast => {
                Ty::Of(family, Some(Rc::new(element)))
            }
            _ => Ty::of(family),
        }
    }

    pub fn tuple(parts: impl Iterator<Item = Ty<'s>>) -> Self {
        Ty::Tuple(parts.map(|part| if part.depth() < MAX_DEPTH { part } else { Ty::Unknown }).collect())
    }

    pub fn named(name: &'s str) -> Self {
        match table::class(name) {
            Some(family) => Ty::of(family),
            // One or two letters name a type parameter.
            None if name.len() <= 2 || matches!(name, "Any" | "AnyRef" | "Object" | "Nothing") => Ty::Unknown,
            None => Ty::Class(name),
        }
    }

    pub fn declared(ty: &'s Type) -> Self {
        Ty::declared_within(ty, MAX_DEPTH)
    }

    fn declared_within(ty: &'s Type, depth: usize) -> Self {
        let inner = |ty| if depth == 0 { Ty::Unknown } else { Ty::declared_within(ty, depth - 1) };
        match (ty.name.as_str(), &ty.arguments[..]) {
            (Type::TUPLE, parts) => Ty::tuple(parts.iter().map(inner)),
            (Type::FUNCTION, parts) => Ty::Function(Rc::new(parts.last().map(inner).unwrap_or_default())),
            (name, arguments) => Ty::applied(name, arguments.iter().map(inner).collect()),
        }
    }

    /// `name[arguments]`. The elements of a map are its pairs.
    pub fn applied(name: &'s str, mut arguments: Vec<Ty<'s>>) -> Self {
        match Ty::named(name) {
            // These are the types that a view goes by, so plain elements prove nothing.
            ty if matches!(name, "Iterable" | "Traversable") && arguments.iter().all(Ty::is_plain_data) => ty,
            Ty::Of(family, _) if arguments.len() > 1 => {
                Ty::containing(family, Ty::tuple(arguments.into_iter()))
            }
            Ty::Of(family, _) => Ty::containing(family, arguments.pop().unwrap_or_default()),
            other => other,
        }
    }

    fn depth(&self) -> usize {
        match self {
            Ty::Of(_, Some(inner)) | Ty::Function(inner) => 1 + inner.depth(),
            Ty::Tuple(parts) => 1 + parts.iter().map(Ty::depth).max().unwrap_or(0),
            _ => 0,
        }
    }

    pub fn family(&self) -> Family {
        if let Ty::Of(family, _) = self { *family } else { Family::Unknown }
    }

    pub fn element(&self) -> Ty<'s> {
        if let Ty::Of(_, Some(element)) = self { Ty::clone(element) } else { Ty::Unknown }
    }

    /// The type of `_1` for index 0, and so on.
    pub fn part(&self, index: usize) -> Ty<'s> {
        if let Ty::Tuple(parts) = self { parts.get(index).cloned().unwrap_or_default() } else { Ty::Unknown }
    }

    /// No value of this type can hold a broadcast.
    pub fn is_plain_data(&self) -> bool {
        match self {
            Ty::Of(Family::Scalar, _) => true,
            // A `Map` may be the lazy view that `mapValues` returns.
            Ty::Of(Family::Collection, Some(element)) if matches!(**element, Ty::Tuple(_)) => false,
            Ty::Of(Family::Collection | Family::Option, Some(element)) => element.is_plain_data(),
            Ty::Tuple(parts) => parts.iter().all(Ty::is_plain_data),
            _ => false,
        }
    }

    /// This type, or `other` where this one is unknown.
    pub fn or(self, other: Ty<'s>) -> Ty<'s> {
        match &self {
            Ty::Unknown => other,
            Ty::Of(family, None) if *family == other.family() => other,
            _ => self,
        }
    }
}
