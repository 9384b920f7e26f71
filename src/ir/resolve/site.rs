//! One view of a call, a selection and a bare name.

use crate::model::control::APPLY;
use crate::semantic::Owner;
use crate::source::Span;
use crate::syntax::tree::{Argument, Call, Expr, Kind, Role};

/// A call, a selection or a bare name.
#[derive(Clone, Copy)]
pub struct CallSite<'p> {
    /// The method that is called: the name in the source, or `apply` on what that name gave.
    pub name: &'p str,
    pub call: Option<&'p Call>,
    pub expr: &'p Expr,
    /// Where a finding about it points.
    pub span: Span,
}

impl<'p> CallSite<'p> {
    pub fn of(expr: &'p Expr, owner: Owner<'p>) -> Option<Self> {
        let (name, call) = match &expr.kind {
            Kind::Name(name) => (name, None),
            Kind::Call(call) => (&call.name, Some(&**call)),
            _ => return None,
        };
        Some(CallSite { name, call, expr, span: expr.focus(owner.file.text()) })
    }

    /// The same arguments, given to the value that its name means.
    pub fn applied(self) -> Self {
        CallSite { name: APPLY, ..self }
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
