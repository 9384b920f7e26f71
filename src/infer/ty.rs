//! As much of a value's type as the source shows, and what each part of that rests on.

use std::sync::Arc;

use crate::model::{Family, details, trusted};
use crate::semantic::{Owner, Symbols, TypeKind};
use crate::syntax::tree::Type;

/// Type arguments nested deeper than this are forgotten.
const MAX_DEPTH: usize = 4;

/// What an answer rests on. A finding takes any answer, and a safe fix takes no guess.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// It is declared, or follows from declarations and the method table.
    #[default]
    Known,
    /// It is only likely, as that a value called `sc` is a context.
    Guessed,
}

/// When a collection computes its elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strictness {
    /// Every collection of its type has computed them, as a `List` has.
    Strict,
    /// This one has, as `Seq(1, 2)` has, but another of its type may be a stream.
    StrictAsMade,
    #[default]
    PerhapsLazy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shape<'p> {
    #[default]
    Unknown,
    /// The type of `null`, of a `throw`, and of the elements of `Nil`. It fits any other.
    Nothing,
    /// A type of the method table.
    Of(Family),
    /// A collection whose elements are the pairs of a map.
    Map,
    /// A `Try`: an option whose `get` can throw.
    Attempt,
    /// What `withFilter` makes of a value of this family: it is lazy, but its `map` is not.
    Filtered(Family),
    /// An RDD, with the fingerprint of the expression that gave its partitioner.
    Partitioned(u64),
    Tuple,
    Function,
    /// An instance of a class of the project, or one of its objects.
    Class(Owner<'p>),
    /// An instance of a library's class that the table does not have, or of an anonymous class.
    Library {
        is_closeable: bool,
        takes_values: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ty<'p> {
    pub shape: Shape<'p>,
    pub basis: Basis,
    pub strictness: Strictness,
    /// It is an instance of its very class, and of no subclass.
    pub is_exact: bool,
    /// Its element, the parts of a tuple, or the parameters and then the result of a function.
    parts: Option<Arc<[Ty<'p>]>>,
}

/// The type parameters of a method, with the types that one call gives them.
pub type Bindings<'p> = [(&'p str, Ty<'p>)];

impl<'p> Ty<'p> {
    pub const UNKNOWN: Self = Ty::new(Shape::Unknown);
    pub const NOTHING: Self = Ty::new(Shape::Nothing);
    pub const SCALAR: Self = Ty::new(Shape::Of(Family::Scalar));
    pub const LIBRARY: Self = Ty::new(Shape::Library { is_closeable: false, takes_values: false });

    pub const fn new(shape: Shape<'p>) -> Self {
        Ty { shape, basis: Basis::Known, strictness: Strictness::PerhapsLazy, is_exact: false, parts: None }
    }

    pub fn of(family: Family) -> Self {
        if family == Family::Unknown { Ty::UNKNOWN } else { Ty::new(Shape::Of(family)) }
    }

    fn with_parts(self, parts: impl IntoIterator<Item = Ty<'p>>) -> Self {
        let shallow = |part: Ty<'p>| if part.depth() < MAX_DEPTH { part } else { Ty::UNKNOWN };
        Ty { parts: Some(parts.into_iter().map(shallow).collect()), ..self }
    }

    /// This type with other elements. Whoever has a collection may put in any value of their type.
    pub fn with_element(self, element: Ty<'p>) -> Self {
        let has_elements = self.family().has_elements() || self.family().is_work();
        if has_elements && element.shape != Shape::Unknown {
            self.with_parts([element.widened()])
        } else {
            Ty { parts: None, ..self }
        }
    }

    pub fn with_strictness(self, strictness: Strictness) -> Self {
        Ty { strictness, ..self }
    }

    pub fn exact(self) -> Self {
        Ty { is_exact: true, ..self }
    }

    pub fn containing(family: Family, element: Ty<'p>) -> Self {
        Ty::of(family).with_element(element)
    }

    pub fn tuple(parts: impl IntoIterator<Item = Ty<'p>>) -> Self {
        Ty::new(Shape::Tuple).with_parts(parts)
    }

    pub fn function(parameters: Vec<Ty<'p>>, result: Ty<'p>) -> Self {
        Ty::new(Shape::Function).with_parts(parameters.into_iter().chain([result]))
    }

    /// The table's type called `class`, whose elements are of type `element`.
    pub fn known(family: Family, class: &str, element: Ty<'p>) -> Self {
        let ty = match details::shape(class) {
            Some(details::Shape::Map) if family == Family::Collection => {
                Ty::new(Shape::Map).with_element(element)
            }
            Some(details::Shape::Try) => Ty::new(Shape::Attempt).with_element(element),
            Some(details::Shape::PerhapsView) if element.is_plain_data() => Ty::of(family),
            _ => Ty::containing(family, element),
        };
        if trusted::is_strict_class(class) { ty.with_strictness(Strictness::Strict) } else { ty }
    }

    /// The type of an instance of `class`.
    pub fn instance(symbols: &Symbols<'p>, class: Owner<'p>) -> Self {
        match symbols.kind_of_class(class) {
            TypeKind::Known(family, _) => Ty::of(family),
            _ => Ty::new(Shape::Class(class)),
        }
    }

    /// What `ty` means in `owner`, where it is written.
    pub fn written(symbols: &Symbols<'p>, owner: Owner<'p>, ty: &'p Type, bindings: &Bindings<'p>) -> Self {
        Ty::written_within(symbols, owner, ty, bindings, MAX_DEPTH)
    }

    fn written_within(
        symbols: &Symbols<'p>,
        owner: Owner<'p>,
        ty: &'p Type,
        bindings: &Bindings<'p>,
        depth: usize,
    ) -> Self {
        if let Some((_, bound)) =
            bindings.iter().find(|(name, _)| *name == ty.name && ty.qualifier.is_empty())
        {
            return bound.clone();
        }
        let resolved = symbols.resolve_type(owner, ty);
        let arguments = resolved.arguments.iter().map(|ty| match depth {
            0 => Ty::UNKNOWN,
            _ => Ty::written_within(symbols, resolved.owner, ty, bindings, depth - 1),
        });
        match &resolved.kind {
            TypeKind::Tuple => Ty::tuple(arguments),
            TypeKind::Function => Ty::new(Shape::Function).with_parts(arguments),
            TypeKind::Known(Family::Graph, _) => Ty::of(Family::Graph),
            // The type arguments of a subclass, such as `VertexRDD[Int]`, are not those of its elements.
            TypeKind::Known(family, class) if family.is_work() && !trusted::names_its_elements(class) => {
                Ty::of(*family)
            }
            TypeKind::Known(family, class) => Ty::known(*family, class, Ty::element_of(arguments.collect())),
            TypeKind::Class(class) => Ty::new(Shape::Class(*class)),
            TypeKind::Library(path) if !trusted::is_a_top_type(path.name()) => Ty::new(Shape::Library {
                is_closeable: trusted::may_be_closeable(path.name()),
                takes_values: trusted::evaluates_arguments(path.written()),
            }),
            _ => Ty::UNKNOWN,
        }
    }

    /// The elements of a collection that has these type arguments. Those of a map are its pairs.
    pub fn element_of(mut arguments: Vec<Ty<'p>>) -> Self {
        if arguments.len() > 1 { Ty::tuple(arguments) } else { arguments.pop().unwrap_or_default() }
    }

    pub fn resting_on(self, basis: Basis) -> Self {
        Ty { basis: self.basis.max(basis), ..self }
    }

    pub fn guessed(self) -> Self {
        self.resting_on(Basis::Guessed)
    }

    /// This type, unless it is a guess.
    pub fn sure(&self) -> Ty<'p> {
        if self.basis == Basis::Known { self.clone() } else { Ty::UNKNOWN }
    }

    /// The type of any value that may take this one's place, as in a `var` or an override.
    pub fn widened(self) -> Self {
        let strictness =
            if self.strictness == Strictness::Strict { Strictness::Strict } else { Strictness::PerhapsLazy };
        let widened = Ty { strictness, is_exact: false, ..self.clone() };
        if self.shape == Shape::Tuple {
            widened.with_parts(self.parts().iter().cloned().map(Ty::widened))
        } else {
            widened
        }
    }

    pub fn parts(&self) -> &[Ty<'p>] {
        self.parts.as_deref().unwrap_or_default()
    }

    fn depth(&self) -> usize {
        self.parts().iter().map(|part| 1 + part.depth()).max().unwrap_or(0)
    }

    /// It or some part of it passes `test`.
    pub fn has(&self, test: &impl Fn(&Ty<'p>) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.has(test))
    }

    pub fn has_handle(&self) -> bool {
        self.has(&|part| part.family() == Family::Broadcast)
    }

    pub fn family(&self) -> Family {
        match self.shape {
            Shape::Of(family) => family,
            Shape::Map => Family::Collection,
            Shape::Attempt => Family::Option,
            Shape::Filtered(_) => Family::Iterator,
            Shape::Partitioned(_) => Family::Rdd,
            _ => Family::Unknown,
        }
    }

    pub fn class(&self) -> Option<Owner<'p>> {
        if let Shape::Class(class) = self.shape { Some(class) } else { None }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.shape, Shape::Unknown | Shape::Nothing)
    }

    pub fn is_library(&self) -> bool {
        matches!(self.shape, Shape::Library { .. })
    }

    pub fn is_function(&self) -> bool {
        self.shape == Shape::Function
    }

    fn part_if(&self, has_it: bool, part: Option<&Ty<'p>>) -> Ty<'p> {
        part.filter(|_| has_it).cloned().unwrap_or_default().resting_on(self.basis)
    }

    pub fn element(&self) -> Ty<'p> {
        self.part_if(self.family() != Family::Unknown, self.parts().first())
    }

    /// The type of `_1` for index 0, and so on.
    pub fn part(&self, index: usize) -> Ty<'p> {
        self.part_if(self.shape == Shape::Tuple, self.parts().get(index))
    }

    /// What a call of a value of this type gives, if it is a function.
    pub fn result(&self) -> Ty<'p> {
        self.part_if(self.is_function(), self.parts().last())
    }

    pub fn parameters(&self) -> Vec<Ty<'p>> {
        let parameters = self.parts().split_last().map_or(&[][..], |(_, parameters)| parameters);
        parameters.iter().map(|it| self.part_if(self.is_function(), Some(it))).collect()
    }

    /// A value of this type is taken to hold no broadcast. A `Seq[Int]` could still be a stream that does.
    pub fn is_plain_data(&self) -> bool {
        match (self.family(), self.parts()) {
            (Family::Scalar, _) => true,
            // A collection of pairs may be the lazy view that `mapValues` returns.
            (Family::Collection, [element]) if element.shape == Shape::Tuple => false,
            (Family::Collection | Family::Option, [element]) => element.is_plain_data(),
            (_, parts) => self.shape == Shape::Tuple && parts.iter().all(Ty::is_plain_data),
        }
    }

    /// This type, or `other` where this one says nothing.
    pub fn or(self, other: Ty<'p>) -> Ty<'p> {
        if self.is_unknown() {
            other
        } else if self.family() == other.family()
            && self.family() != Family::Unknown
            && self.element().is_unknown()
        {
            self.with_element(other.element())
        } else {
            self
        }
    }

    /// The type of a value that comes from either of two branches. Where they differ, the one that may hold a
    /// broadcast is taken, as a guess.
    pub fn join(self, other: Ty<'p>) -> Ty<'p> {
        let shape = match (self.shape, other.shape) {
            (Shape::Nothing, _) => return other,
            (_, Shape::Nothing) => return self,
            (first, second) if first == second => first,
            _ if self.family() == other.family() && self.family() != Family::Unknown => {
                Shape::Of(self.family())
            }
            _ if self.is_plain_data() && !other.is_plain_data() => return other.guessed(),
            _ if other.is_plain_data() => return self.guessed(),
            _ => return self.or(other).guessed(),
        };
        let joined = Ty {
            basis: self.basis.max(other.basis),
            strictness: self.strictness.max(other.strictness),
            is_exact: self.is_exact && other.is_exact,
            ..Ty::new(shape)
        };
        if joined.family() != Family::Unknown {
            joined.with_element(self.element().join(other.element()))
        } else if self.parts.is_some() && self.parts().len() == other.parts().len() {
            joined.with_parts(
                self.parts().iter().cloned().zip(other.parts().iter().cloned()).map(|(a, b)| a.join(b)),
            )
        } else {
            joined
        }
    }
}
