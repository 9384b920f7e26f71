//! The answers for one body: the type of each expression, and what each name and call means.

use rustc_hash::FxHashMap;

use super::{Basis, CallSite, Ty};
use crate::model::control::Control;
use crate::model::{Family, Method};
use crate::semantic::{Body, LocalId, Locals, Member, Owner, SyntaxId};
use crate::syntax::Import;
use crate::syntax::tree::{Expr, Verb};

/// What a name or a call starts from.
#[derive(Clone, Copy)]
pub enum Head<'p> {
    /// A local variable, function or class.
    Local,
    /// A member of the value at this path, as after `import sc._`. The path may start at a local.
    Imported(Option<LocalId>, &'p [String]),
    /// A member of this object, or of the instance of this class around the code.
    Instance(Owner<'p>),
    /// A function or an object of a library, or a constructor.
    Static,
    /// A bare name with no definition in sight. A library's parent class, a local class or a shell gives it.
    Unseen,
    Super,
    /// A method or a field of the value of this expression.
    Receiver(&'p Expr),
}

/// What a call does.
#[derive(Clone)]
pub enum Target<'p> {
    /// `sc.broadcast(…)`
    Acquire,
    Release(Verb),
    /// `.value`
    Read,
    /// The configuration describes it.
    Configured,
    Control(Control),
    Row(Method),
    Operator,
    /// `Seq(…)` or `Array.fill(…)`: a method of the companion of one of the table's collections.
    Collection {
        class: Box<str>,
        family: Family,
        method: Box<str>,
    },
    /// A method of the project.
    Method(Member<'p>),
    /// One of these overloads.
    Overloads(Vec<Member<'p>>),
    Field(Member<'p>),
    /// A local function or class.
    Local(LocalId),
    /// An object of the project, as a value.
    Object(Owner<'p>),
    /// `new C(…)`, or `C(…)` for a case class.
    Constructor(Owner<'p>),
    /// A case class's `copy`. The class may be unknown.
    Copy(Option<Owner<'p>>),
    /// A part of a tuple, or a selection on a value whose class is not known, which is taken for a field.
    Part,
    /// A value that holds nothing.
    Constant,
    /// The receiver's type is not known, and the call is taken for a local collection's.
    GuessedLocal(Method),
    /// The same, where an RDD may have the method too.
    GuessedEither {
        local: Method,
        distributed: Option<Method>,
    },
    GuessedAction(Method),
    /// The same, taken for a method that builds lazy work.
    GuessedWork(Method),
    Unknown,
}

/// One method that is called.
#[derive(Clone)]
pub struct Resolution<'p> {
    /// Its own name, which an import may have changed.
    pub name: &'p str,
    pub target: Target<'p>,
    /// What the choice of `target` rests on.
    pub basis: Basis,
    pub receiver: Ty<'p>,
    pub result: Ty<'p>,
    /// The method is not run here, but made into a function.
    pub is_value: bool,
    /// It is a `persist` or a `cache` of Spark's, on a value of this family. The family may be unknown.
    pub caches: Option<Family>,
    /// For a library's function, whether the library is one that takes no argument by name.
    pub takes_values: Option<bool>,
}

/// A name, a call or a `new`.
pub struct Resolved<'p> {
    pub head: Head<'p>,
    pub call: Resolution<'p>,
    /// The `apply` on the value that the name gave, as in `shared.value(key)`.
    pub applied: Option<Box<Resolution<'p>>>,
    /// The locals whose imported members may include the name.
    pub importers: Box<[LocalId]>,
}

pub struct Typed<'p> {
    pub owner: Owner<'p>,
    pub body: Body<'p>,
    pub locals: Locals<'p>,
    pub result: Ty<'p>,
    /// Every name, call and `new` but the plain reads of variables, innermost first.
    pub(super) calls: Vec<(&'p Expr, Resolved<'p>)>,
    pub(super) call_at: FxHashMap<SyntaxId, usize>,
    /// The types of the other expressions.
    pub(super) types: FxHashMap<SyntaxId, Ty<'p>>,
    pub(super) local_types: FxHashMap<LocalId, Ty<'p>>,
    /// The imports inside it.
    pub(super) imports: Vec<&'p Import>,
}

impl<'p> Resolved<'p> {
    /// The method whose result is the value of the whole expression.
    pub fn last(&self) -> &Resolution<'p> {
        self.applied.as_deref().unwrap_or(&self.call)
    }
}

impl<'p> Resolution<'p> {
    pub(super) fn new(name: &'p str, target: Target<'p>, receiver: Ty<'p>) -> Self {
        Resolution {
            name,
            target,
            basis: receiver.basis,
            receiver,
            result: Ty::UNKNOWN,
            is_value: false,
            caches: None,
            takes_values: None,
        }
    }

    /// It reads a value, so any arguments go to that value's `apply`.
    pub fn gives_a_value(&self) -> bool {
        matches!(self.target, Target::Field(_) | Target::Read)
    }

    /// The row of the table that it has, or that its name suggests.
    pub fn row(&self) -> Option<Method> {
        match self.target {
            Target::Row(row) | Target::GuessedAction(row) | Target::GuessedWork(row) => Some(row),
            _ => None,
        }
    }

    /// Executors run the functions that it is given. On a receiver of unknown type, only a name that no local
    /// collection has tells that.
    pub fn runs_tasks(&self) -> bool {
        let is_rdds = self.receiver.is_unknown() && crate::model::method(Family::Rdd, self.name, 1).is_some();
        let family = if is_rdds { Family::Rdd } else { self.receiver.family() };
        self.row().is_some_and(|row| row.runs_tasks(family))
    }
}

impl<'p> Typed<'p> {
    /// There is no answer for the plain read of a variable.
    pub fn resolved(&self, expr: &Expr) -> Option<&Resolved<'p>> {
        self.call_at.get(&SyntaxId::of(expr)).map(|&index| &self.calls[index].1)
    }

    pub fn resolution(&self, site: CallSite<'p>) -> Option<&Resolution<'p>> {
        self.resolved(site.expr).map(|it| if site.is_applied { it.last() } else { &it.call })
    }

    pub fn target(&self, expr: &Expr) -> Option<&Target<'p>> {
        self.resolved(expr).map(|it| &it.last().target)
    }

    pub fn calls(&self) -> impl Iterator<Item = (&'p Expr, &Resolved<'p>)> {
        self.calls.iter().map(|(expr, resolved)| (*expr, resolved))
    }

    pub fn ty(&self, expr: &Expr) -> Ty<'p> {
        let of_call = || self.resolved(expr).map(|it| &it.last().result);
        self.types.get(&SyntaxId::of(expr)).or_else(of_call).cloned().unwrap_or_default()
    }

    /// The type of a local, with what its assignments suggest.
    pub fn local_type(&self, local: LocalId) -> Ty<'p> {
        self.local_types.get(&local).cloned().unwrap_or_default()
    }

    /// The type of each local, and the result of each call.
    pub fn all_types(&self) -> impl Iterator<Item = &Ty<'p>> {
        self.local_types
            .values()
            .chain(self.calls.iter().flat_map(|(_, it)| [&it.call.result, &it.last().result]))
    }

    pub fn local_types(&self) -> impl Iterator<Item = &Ty<'p>> {
        self.local_types.values()
    }
}
