//! As much of a value's type as the source shows.

use std::rc::Rc;

use crate::model::Family;
use crate::model::details::{self, Shape};
use crate::semantic::{Owner, Symbols, TypeKind};
use crate::syntax::tree::Type;

/// Type arguments nested deeper than this are forgotten.
const MAX_DEPTH: usize = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ty<'p> {
    #[default]
    Unknown,
    /// A type of the method table, with the type of its elements where that is known.
    Of(Family, Option<Rc<Ty<'p>>>),
    /// A collection that is a map, with the type of its pairs.
    Map(Rc<Ty<'p>>),
    /// A `Try`: an option whose `get` can throw.
    Attempt(Rc<Ty<'p>>),
    /// What `withFilter` makes of a value of this type: it is lazy, but its `map` is not.
    Filtered(Rc<Ty<'p>>),
    /// An RDD, with the fingerprint of the expression that gave its partitioner.
    Partitioned(Rc<str>),
    Tuple(Rc<[Ty<'p>]>),
    /// A function, with its result.
    Function(Rc<Ty<'p>>),
    /// An instance of a class of the project, or one of its objects.
    Class(Owner<'p>),
    /// An instance of a library's class that the table does not have.
    Foreign,
}

impl<'p> Ty<'p> {
    pub const SCALAR: Self = Ty::Of(Family::Scalar, None);

    pub fn of(family: Family) -> Self {
        if family == Family::Unknown { Ty::Unknown } else { Ty::Of(family, None) }
    }

    pub fn containing(family: Family, element: Ty<'p>) -> Self {
        match family {
            _ if element == Ty::Unknown || element.depth() >= MAX_DEPTH => Ty::of(family),
            _ if family.has_elements() => Ty::Of(family, Some(Rc::new(element))),
            _ => Ty::of(family),
        }
    }

    pub fn tuple(parts: impl Iterator<Item = Ty<'p>>) -> Self {
        Ty::Tuple(parts.map(Ty::shallow).collect())
    }

    pub fn attempt(element: Ty<'p>) -> Self {
        Ty::Attempt(Rc::new(element.shallow()))
    }

    /// The table's type called `class`, whose elements are of type `element`.
    pub fn known(family: Family, class: &str, element: Ty<'p>) -> Self {
        match details::shape(class) {
            Some(Shape::Map) => Ty::Map(Rc::new(element.shallow())),
            Some(Shape::Try) => Ty::attempt(element),
            Some(Shape::PerhapsView) if element.is_plain_data() => Ty::of(family),
            _ => Ty::containing(family, element),
        }
    }

    /// The type of an instance of `class`.
    pub fn instance(symbols: &Symbols<'p>, class: Owner<'p>) -> Self {
        match symbols.kind_of_class(class) {
            TypeKind::Known(family, _) => Ty::of(family),
            _ => Ty::Class(class),
        }
    }

    /// What `ty` means in `owner`, where it is written.
    pub fn written(symbols: &Symbols<'p>, owner: Owner<'p>, ty: &'p Type) -> Self {
        Ty::written_within(symbols, owner, ty, MAX_DEPTH)
    }

    fn written_within(symbols: &Symbols<'p>, owner: Owner<'p>, ty: &'p Type, depth: usize) -> Self {
        let resolved = symbols.resolve_type(owner, ty);
        let inner = |ty| match depth {
            0 => Ty::Unknown,
            _ => Ty::written_within(symbols, resolved.owner, ty, depth - 1),
        };
        match &resolved.kind {
            TypeKind::Tuple => Ty::tuple(resolved.arguments.iter().map(inner)),
            TypeKind::Function => {
                Ty::Function(Rc::new(resolved.arguments.last().map(inner).unwrap_or_default()))
            }
            TypeKind::Known(family, _) if !family.has_elements() => Ty::of(*family),
            TypeKind::Known(family, class) => {
                Ty::known(*family, class, Ty::element_of(resolved.arguments.iter().map(inner).collect()))
            }
            TypeKind::Class(class) => Ty::Class(*class),
            TypeKind::Library(path) if !details::is_any(path.name()) => Ty::Foreign,
            _ => Ty::Unknown,
        }
    }

    /// The elements of a collection that has these type arguments. Those of a map are its pairs.
    pub fn element_of(mut arguments: Vec<Ty<'p>>) -> Self {
        if arguments.len() > 1 {
            Ty::tuple(arguments.into_iter())
        } else {
            arguments.pop().unwrap_or_default()
        }
    }

    fn shallow(self) -> Self {
        if self.depth() < MAX_DEPTH { self } else { Ty::Unknown }
    }

    /// The types right inside it.
    fn inner(&self) -> Option<&[Ty<'p>]> {
        match self {
            Ty::Of(_, Some(inner))
            | Ty::Function(inner)
            | Ty::Map(inner)
            | Ty::Attempt(inner)
            | Ty::Filtered(inner) => Some(std::slice::from_ref(inner)),
            Ty::Tuple(parts) => Some(parts),
            _ => None,
        }
    }

    fn depth(&self) -> usize {
        self.inner().map_or(0, |inner| 1 + inner.iter().map(Ty::depth).max().unwrap_or(0))
    }

    /// The classes of the project in all its parts.
    pub fn classes(&self) -> Vec<Owner<'p>> {
        match self {
            &Ty::Class(class) => vec![class],
            _ => self.inner().into_iter().flatten().flat_map(Ty::classes).collect(),
        }
    }

    pub fn family(&self) -> Family {
        match self {
            Ty::Of(family, _) => *family,
            Ty::Map(_) => Family::Collection,
            Ty::Attempt(_) => Family::Option,
            Ty::Filtered(_) => Family::Iterator,
            Ty::Partitioned(_) => Family::Rdd,
            _ => Family::Unknown,
        }
    }

    pub fn element(&self) -> Ty<'p> {
        match self {
            Ty::Of(_, Some(element)) | Ty::Map(element) | Ty::Attempt(element) => Ty::clone(element),
            Ty::Filtered(filtered) => filtered.element(),
            _ => Ty::Unknown,
        }
    }

    /// The type of `_1` for index 0, and so on.
    pub fn part(&self, index: usize) -> Ty<'p> {
        if let Ty::Tuple(parts) = self { parts.get(index).cloned().unwrap_or_default() } else { Ty::Unknown }
    }

    /// What a call of a value of this type gives, if it is a function.
    pub fn result(&self) -> Ty<'p> {
        if let Ty::Function(result) = self { Ty::clone(result) } else { Ty::Unknown }
    }

    /// No value of this type can hold a broadcast.
    pub fn is_plain_data(&self) -> bool {
        match self {
            Ty::Of(Family::Scalar, _) => true,
            // A collection of pairs may be the lazy view that `mapValues` returns.
            Ty::Of(Family::Collection, Some(element)) if matches!(**element, Ty::Tuple(_)) => false,
            Ty::Of(Family::Collection | Family::Option, Some(element)) | Ty::Attempt(element) => {
                element.is_plain_data()
            }
            Ty::Tuple(parts) => parts.iter().all(Ty::is_plain_data),
            _ => false,
        }
    }

    /// This type, or `other` where this one is unknown.
    pub fn or(self, other: Ty<'p>) -> Ty<'p> {
        match (&self, &other) {
            (Ty::Unknown, _) => other,
            (Ty::Of(family, None), _) if *family == other.family() => other,
            (Ty::Map(pairs), Ty::Map(_)) if **pairs == Ty::Unknown => other,
            _ => self,
        }
    }

    /// The type of a value that comes from either of two branches. One that may hold a broadcast wins.
    pub fn join(self, other: Ty<'p>) -> Ty<'p> {
        match (self.is_plain_data(), other.is_plain_data()) {
            (true, false) => other,
            (false, true) => self,
            _ if self != other && matches!(self, Ty::Partitioned(_)) => Ty::of(Family::Rdd),
            _ => self.or(other),
        }
    }
}
