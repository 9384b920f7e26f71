//! What the proof knows of a value: its type where that is sure, and the broadcasts that it may hold.

use std::rc::Rc;

use smallvec::SmallVec;

use super::store::FrameId;
use crate::model::Family;
use crate::semantic::{LibraryPath, Member, Owner};
use crate::syntax::tree::Expr;

/// Values nested deeper than this are widened, so that there are only finitely many.
const MAX_DEPTH: usize = 5;

/// One of the places at which the member under proof makes a broadcast.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BroadcastId(pub usize);

/// A sorted set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Broadcasts(SmallVec<[BroadcastId; 2]>);

impl Broadcasts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = BroadcastId> + '_ {
        self.0.iter().copied()
    }

    pub fn with(&self, other: &Broadcasts) -> Broadcasts {
        if other.is_empty() { self.clone() } else { self.iter().chain(other.iter()).collect() }
    }
}

impl FromIterator<BroadcastId> for Broadcasts {
    fn from_iter<I: IntoIterator<Item = BroadcastId>>(ids: I) -> Self {
        let mut ids: SmallVec<_> = ids.into_iter().collect();
        ids.sort_unstable();
        ids.dedup();
        Broadcasts(ids)
    }
}

/// A node of the tree, compared by its address.
#[derive(Clone, Copy)]
pub struct Node<'p>(pub &'p Expr);

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Value<'p> {
    pub shape: Shape<'p>,
    /// The broadcasts that its own code or lineage needs, apart from what its parts hold.
    pub needs: Broadcasts,
    /// The broadcasts that a closure in its plan names on every path. No plan that was built before them equals it.
    pub in_plan: Broadcasts,
}

#[derive(Clone, Default, PartialEq)]
pub enum Shape<'p> {
    /// There is no such value: the code throws, or the collection is empty.
    #[default]
    Never,
    Null,
    /// A number, a string or `()`.
    Scalar,
    Handle(Handle<'p>),
    Tuple(Rc<[Value<'p>]>),
    /// A value of the method table: an RDD, a collection, a column.
    Known {
        family: Family,
        evaluation: Evaluation,
        element: Rc<Value<'p>>,
    },
    /// A lambda, a local `def`, or an argument that is passed by name.
    Closure {
        code: Node<'p>,
        frame: FrameId,
    },
    /// A method of the project, as a function.
    Method(Rc<Method<'p>>),
    /// A function of which only the result is known.
    Returning(Rc<Value<'p>>),
    Instance(Instance<'p>),
    /// A package, or a library's object or instance that the table does not have.
    Library(LibraryPath),
    /// Anything, which may have these handles in it.
    Unknown(Broadcasts),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evaluation {
    /// Every collection of its type is strict.
    Strict,
    /// This one is strict, but its type admits lazy ones, so another in its place may not be.
    StrictAsMade,
    /// It may compute its elements only when they are read.
    Lazy,
}

/// Whose broadcast a handle may be, besides the member's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ownership {
    Own,
    OwnOrNull,
    /// It may be the caller's, or a field's.
    Foreign,
}

impl Ownership {
    /// What is left once `Option(…)` has taken null out.
    pub fn without_null(self) -> Ownership {
        if self == Ownership::OwnOrNull { Ownership::Own } else { self }
    }
}

#[derive(Clone, PartialEq)]
pub struct Handle<'p> {
    pub of: Broadcasts,
    pub ownership: Ownership,
    pub content: Rc<Value<'p>>,
}

/// An object of one of the project's classes. One that was given a holder is [`Shape::Unknown`] instead.
#[derive(Clone, Copy, PartialEq)]
pub struct Instance<'p> {
    pub class: Owner<'p>,
    /// It is no instance of a subclass.
    pub is_exact: bool,
}

pub struct Method<'p> {
    pub receiver: Value<'p>,
    pub member: Member<'p>,
}

impl PartialEq for Method<'_> {
    fn eq(&self, other: &Self) -> bool {
        let address = |method: &Self| method.member.signature().map(std::ptr::from_ref);
        self.receiver == other.receiver && address(self) == address(other)
    }
}

impl<'p> From<Shape<'p>> for Value<'p> {
    fn from(shape: Shape<'p>) -> Self {
        Value { shape, ..Value::default() }
    }
}

impl<'p> Value<'p> {
    pub fn scalar() -> Self {
        Shape::Scalar.into()
    }

    /// A value of unknown type that holds nothing.
    pub fn unknown() -> Self {
        Value::widen([])
    }

    /// A value of unknown type that holds all that `parts` hold.
    pub fn widen<'v>(parts: impl IntoIterator<Item = &'v Value<'p>>) -> Self
    where
        'p: 'v,
    {
        let (mut handles, mut needs) = (Broadcasts::default(), Broadcasts::default());
        for part in parts {
            (handles, needs) = (handles.with(&part.handles()), needs.with(&part.held()));
        }
        Value::from(Shape::Unknown(handles)).needing(&needs)
    }

    pub fn known(family: Family, evaluation: Evaluation, element: Value<'p>) -> Self {
        match family {
            Family::Scalar => Value::scalar(),
            Family::Unknown => Value::widen([&element]),
            _ => Shape::Known { family, evaluation, element: Rc::new(element.bounded()) }.into(),
        }
    }

    pub fn tuple(parts: impl IntoIterator<Item = Value<'p>>) -> Self {
        Shape::Tuple(parts.into_iter().map(Value::bounded).collect()).into()
    }

    pub fn returning(result: Value<'p>) -> Self {
        Shape::Returning(Rc::new(result.bounded())).into()
    }

    /// An object of `class` or of a subclass, which holds nothing.
    pub fn instance_of(class: Owner<'p>) -> Self {
        let is_exact = class.kind() != crate::syntax::TemplateKind::Class;
        Shape::Instance(Instance { class, is_exact }).into()
    }

    pub fn needing(mut self, more: &Broadcasts) -> Self {
        self.needs = self.needs.with(more);
        self
    }

    fn parts(&self) -> &[Value<'p>] {
        match &self.shape {
            Shape::Tuple(parts) => parts,
            Shape::Known { element: inner, .. } | Shape::Returning(inner) => std::slice::from_ref(inner),
            Shape::Handle(handle) => std::slice::from_ref(&handle.content),
            Shape::Method(method) => std::slice::from_ref(&method.receiver),
            _ => &[],
        }
    }

    fn depth(&self) -> usize {
        self.parts().iter().map(|part| 1 + part.depth()).max().unwrap_or(0)
    }

    pub fn bounded(self) -> Self {
        if self.depth() < MAX_DEPTH { self } else { Value::widen([&self]) }
    }

    /// The broadcasts that whoever has this value can release.
    pub fn handles(&self) -> Broadcasts {
        let own = match &self.shape {
            Shape::Handle(Handle { of: handles, .. }) | Shape::Unknown(handles) => handles.clone(),
            _ => Broadcasts::default(),
        };
        self.parts().iter().fold(own, |all, part| all.with(&part.handles()))
    }

    /// Every broadcast that it may reach. A value that holds any is a *holder*.
    pub fn held(&self) -> Broadcasts {
        let own = if let Shape::Handle(handle) = &self.shape {
            self.needs.with(&handle.of)
        } else {
            self.needs.clone()
        };
        self.parts().iter().fold(own, |all, part| all.with(&part.held()))
    }

    pub fn is_holder(&self) -> bool {
        !self.held().is_empty()
    }

    pub fn family(&self) -> Family {
        match self.shape {
            Shape::Known { family, .. } => family,
            Shape::Scalar => Family::Scalar,
            Shape::Handle(_) => Family::Broadcast,
            _ => Family::Unknown,
        }
    }

    pub fn is_function(&self) -> bool {
        matches!(self.shape, Shape::Closure { .. } | Shape::Method(_) | Shape::Returning(_))
    }

    fn is_strict_only_as_made(&self) -> bool {
        matches!(self.shape, Shape::Known { evaluation: Evaluation::StrictAsMade, .. })
            || self.parts().iter().any(Value::is_strict_only_as_made)
    }

    pub fn has_function(&self) -> bool {
        self.is_function() || self.parts().iter().any(Value::has_function)
    }

    /// It is a context or a session, or has one in it.
    pub fn has_context(&self) -> bool {
        matches!(self.family(), Family::Context | Family::Session | Family::Streaming)
            || self.parts().iter().any(Value::has_context)
    }

    /// Nothing is known of its type.
    pub fn is_untyped(&self) -> bool {
        matches!(self.shape, Shape::Unknown(_) | Shape::Never | Shape::Null)
    }

    /// What one of its elements holds, once it is computed.
    pub fn element(&self) -> Value<'p> {
        match &self.shape {
            Shape::Known { element, .. } => Value::clone(element),
            Shape::Never | Shape::Null => Value::default(),
            _ => Value::widen([self]),
        }
    }

    /// An element as it is taken out. A collection that looks empty may have been filled by code that is not followed.
    pub fn taken_element(&self) -> Value<'p> {
        match self.element() {
            element if self.family() != Family::Collection || element.is_holder() => element,
            element => {
                let is_replaceable = element.is_strict_only_as_made();
                element
                    .erased(if is_replaceable { Evaluation::Lazy } else { Evaluation::Strict })
                    .join(&element)
            }
        }
    }

    /// `_1` for index 0, and so on.
    pub fn part(&self, index: usize) -> Value<'p> {
        match &self.shape {
            Shape::Tuple(parts) if index < parts.len() => parts[index].clone(),
            Shape::Never => Value::default(),
            _ => Value::widen([self]),
        }
    }

    /// A value that may be either.
    pub fn join(&self, other: &Value<'p>) -> Value<'p> {
        let shape = match (&self.shape, &other.shape) {
            (same, also) if same == also => same.clone(),
            (Shape::Never, shape) | (shape, Shape::Never) => shape.clone(),
            (Shape::Null, Shape::Handle(handle)) | (Shape::Handle(handle), Shape::Null) => {
                Shape::Handle(Handle {
                    ownership: handle.ownership.max(Ownership::OwnOrNull),
                    ..handle.clone()
                })
            }
            // A collection of handles that may be null cannot be released without a test of its own.
            (Shape::Null, Shape::Known { element: part, .. })
            | (Shape::Known { element: part, .. }, Shape::Null)
                if matches!(part.shape, Shape::Handle(_)) =>
            {
                return Value::widen([self, other]);
            }
            (Shape::Null, Shape::Tuple(_)) | (Shape::Tuple(_), Shape::Null) => {
                return Value::widen([self, other]);
            }
            (Shape::Null, shape) | (shape, Shape::Null) => shape.clone(),
            (Shape::Handle(first), Shape::Handle(second)) => Shape::Handle(Handle {
                of: first.of.with(&second.of),
                ownership: first.ownership.max(second.ownership),
                content: Rc::new(first.content.join(&second.content)),
            }),
            (Shape::Tuple(first), Shape::Tuple(second)) if first.len() == second.len() => Shape::Tuple(
                first.iter().zip(second.iter()).map(|(first, second)| first.join(second)).collect(),
            ),
            (
                Shape::Known { family, evaluation, element },
                Shape::Known { family: also, evaluation: other_evaluation, element: other_element },
            ) if family == also => Shape::Known {
                family: *family,
                evaluation: *evaluation.max(other_evaluation),
                element: Rc::new(element.join(other_element)),
            },
            (Shape::Returning(first), Shape::Returning(second)) => {
                Shape::Returning(Rc::new(first.join(second)))
            }
            (Shape::Instance(first), Shape::Instance(second)) if first.class == second.class => {
                Shape::Instance(Instance { class: first.class, is_exact: false })
            }
            _ => return Value::widen([self, other]),
        };
        let in_plan = match (&self.shape, &other.shape) {
            (Shape::Never, _) => other.in_plan.clone(),
            (_, Shape::Never) => self.in_plan.clone(),
            _ => self.in_plan.iter().filter(|id| other.in_plan.0.contains(id)).collect(),
        };
        Value { shape, needs: self.needs.with(&other.needs), in_plan }
    }

    /// Its type alone, for a value that was made by code that is not under proof.
    ///
    /// `at_least` is [`Evaluation::Lazy`] where another value of the same type may stand in its place.
    pub fn erased(&self, at_least: Evaluation) -> Value<'p> {
        match &self.shape {
            Shape::Scalar | Shape::Library(_) => self.shape.clone().into(),
            Shape::Handle(handle) => {
                let content = Rc::new(handle.content.erased(Evaluation::Lazy));
                Shape::Handle(Handle { of: Broadcasts::default(), ownership: Ownership::Foreign, content })
                    .into()
            }
            Shape::Tuple(parts) => Value::tuple(parts.iter().map(|part| part.erased(at_least))),
            Shape::Known { family, evaluation, element } => {
                Value::known(*family, at_least.max(*evaluation), element.erased(at_least))
            }
            Shape::Returning(result) => Value::returning(result.erased(at_least)),
            Shape::Closure { .. } | Shape::Method(_) => Value::returning(Value::unknown()),
            Shape::Instance(instance) => Value::instance_of(instance.class),
            Shape::Never | Shape::Null | Shape::Unknown(_) => Value::unknown(),
        }
    }
}
