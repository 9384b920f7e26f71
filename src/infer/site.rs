//! One view of a call, a selection and a bare name.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::model::control::APPLY;
use crate::model::details;
use crate::semantic::Owner;
use crate::source::Span;
use crate::syntax::tree::{Argument, Call, Expr, Kind, Role};
use crate::syntax::with_stack;

/// A call, a selection or a bare name.
#[derive(Clone, Copy)]
pub struct CallSite<'p> {
    /// The method that is called: the name in the source, or `apply` on what that name gave.
    pub name: &'p str,
    pub call: Option<&'p Call>,
    pub expr: &'p Expr,
    /// Where a finding about it points.
    pub span: Span,
    /// It stands for the `apply` on the value that the name gave, as in `table(key)`.
    pub is_applied: bool,
}

impl<'p> CallSite<'p> {
    pub fn of(expr: &'p Expr, owner: Owner<'p>) -> Option<Self> {
        let (name, call) = match &expr.kind {
            Kind::Name(name) => (name, None),
            Kind::Call(call) => (&call.name, Some(&**call)),
            _ => return None,
        };
        Some(CallSite { name, call, expr, span: expr.focus(owner.file.text()), is_applied: false })
    }

    /// The same arguments, given to the value that its name means.
    pub fn applied(self) -> Self {
        CallSite { name: APPLY, is_applied: true, ..self }
    }

    pub fn receiver(self) -> Option<&'p Expr> {
        self.call?.receiver.as_ref()
    }

    pub fn lists(self) -> &'p [Vec<Argument>] {
        self.call.map_or(&[], |call| &call.lists)
    }

    pub fn arguments(self) -> impl DoubleEndedIterator<Item = &'p Expr> {
        self.lists().iter().flatten().map(|argument| &argument.value)
    }

    pub fn first_argument(self) -> Option<&'p Expr> {
        self.arguments().next()
    }

    /// It has no arguments and no type arguments.
    pub fn is_bare(self) -> bool {
        self.call.is_none_or(|call| call.lists.is_empty() && call.types.is_empty())
    }

    /// It is a `stop` that is told to leave the Spark context running, as in `ssc.stop(stopSparkContext = false)`.
    pub fn keeps_context(self) -> bool {
        let mut arguments = self.lists().iter().flatten();
        let stops = arguments.find(|it| it.name.as_deref().is_none_or(|name| name == details::STOPS_CONTEXT));
        stops.is_some_and(|it| it.value.as_flag() == Some(false))
    }

    /// The number of arguments in its first list.
    pub fn arity(self) -> usize {
        self.call.map_or(0, Call::arity)
    }

    pub fn role(self) -> Role {
        self.call.filter(|call| call.name == self.name).map_or(Role::Plain, |call| call.role)
    }

    /// The variable or field that its result is bound to.
    pub fn binding(self) -> Option<&'p str> {
        self.call?.binding.as_deref()
    }
}

/// `_1` is the part of a tuple at index 0, and so on.
pub fn tuple_index(name: &str) -> Option<usize> {
    name.strip_prefix('_')?.parse::<usize>().ok()?.checked_sub(1)
}

/// A number that two expressions of `owner` share if they have the same names, calls and literals in the same order.
pub fn fingerprint(owner: Owner, expr: &Expr) -> u64 {
    let (expr, mut hasher) = (expr.peeled(), DefaultHasher::new());
    let own = match &expr.kind {
        Kind::Name(name) => name,
        Kind::Call(call) => &call.name,
        Kind::New(class) => class.parents.first().map_or("", |parent| &parent.name),
        Kind::Literal(_) | Kind::Text(..) => owner.file.slice(expr.span),
        _ => "",
    };
    own.hash(&mut hasher);
    with_stack(|| expr.each_child(&mut |child| fingerprint(owner, child).hash(&mut hasher)));
    hasher.finish()
}
