//! What the start of a name or a call refers to, and which place an expression names.

use super::{CallSite, Imported, Resolver, Signature};
use crate::ir::scopes::{Binding, FunctionId};
use crate::ir::{Place, Step, Ty, Var};
use crate::model::{details, guesses};
use crate::semantic::{Member, Owner, Term};
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind};

/// A dotted name that is longer than this is a chain of selections on a value.
const MAX_SEGMENTS: usize = 12;
/// A place is a variable and at most so many steps into it.
const MAX_STEPS: usize = 3;

/// What a name or a call starts from.
pub enum Head<'p> {
    Var(Var),
    Function(FunctionId),
    /// A member of a value, which an import brought into scope.
    Imported(Imported<'p>),
    /// A member of this local object, which an import brought into scope.
    OfObject(FunctionId),
    /// A definition of the project or of a library, reached without evaluating anything.
    Term(Term<'p>),
    /// `super.name`
    Super,
    /// A method or a field of the value of this expression.
    Receiver(&'p Expr),
}

/// `_1` is the first part of a tuple; any other name is a field.
pub fn step_to(name: &str) -> Step<'_> {
    let number = name.strip_prefix('_').and_then(|digits| digits.parse::<usize>().ok());
    number.and_then(|number| number.checked_sub(1)).map_or(Step::Field(name), Step::Index)
}

impl<'p> Resolver<'_, 'p> {
    pub fn head(self, site: CallSite<'p>) -> Head<'p> {
        match site.receiver() {
            Some(Expr { kind: Kind::Super, .. }) => Head::Super,
            Some(receiver) => match self.selected(receiver, site.name, MAX_SEGMENTS) {
                Some(Term::Library(path)) if !is_static(path.qualifier(), site.name) => {
                    Head::Receiver(receiver)
                }
                Some(Term::Unknown) | None => Head::Receiver(receiver),
                Some(term) => Head::Term(term),
            },
            None => match self.scopes.get(site.expr, site.name) {
                Some(Binding::Var(var)) => Head::Var(var),
                Some(Binding::Function(id)) => Head::Function(id),
                None => {
                    let term = self.term(site.expr, site.name);
                    let is_open = matches!(term, Term::Library(_) | Term::Unknown);
                    match self.imported(site) {
                        Some(imported) if is_open || imported.is_local => Head::Imported(imported),
                        _ => self.importing_object(site.name).map_or(Head::Term(term), Head::OfObject),
                    }
                }
            },
        }
    }

    /// What a name that is not local means in `user`.
    pub fn term(self, user: &Expr, name: &'p str) -> Term<'p> {
        match self.scopes.locals.resolve(user, name) {
            Some(_) => Term::Unknown,
            None => self.symbols().resolve_term(self.owner, user.span.start, name),
        }
    }

    /// What `prefix.name` means, if `prefix` is a path to an object or a package.
    fn selected(self, prefix: &'p Expr, name: &str, segments: usize) -> Option<Term<'p>> {
        let term = match &prefix.kind {
            Kind::Name(first) => self.term(prefix, first),
            Kind::Call(call) if call.lists.is_empty() && call.types.is_empty() && segments > 0 => {
                self.selected(call.receiver.as_ref()?, &call.name, segments - 1)?
            }
            _ => return None,
        };
        matches!(term, Term::Object(_) | Term::Library(_)).then(|| self.symbols().select(&term, name))
    }

    /// `class` is this code's own class or one around it, so `this` stands for it.
    pub fn encloses(self, class: Owner<'p>) -> bool {
        self.owner.enclosing().any(|outer| outer == class)
    }

    /// What the classes around this code define or inherit under `name`.
    pub fn own_members(self, name: &str) -> Vec<Member<'p>> {
        let mut found = self.owner.enclosing().map(|class| self.symbols().members(class, name));
        found.find(|members| !members.is_empty()).unwrap_or_default()
    }

    /// The overload of the local function `id` that can take the arguments of `site`.
    pub fn local_overload(self, id: FunctionId, site: CallSite<'p>) -> FunctionId {
        let others = self
            .scopes
            .locals
            .resolve(site.expr, site.name)
            .map_or(&[][..], |it| self.scopes.locals.namesakes(it));
        let others = others.iter().filter_map(|&other| match self.scopes.binding(other)? {
            Binding::Function(other) => Some(other),
            Binding::Var(_) => None,
        });
        let accepts = |&id: &FunctionId| {
            self.scopes
                .signature(id)
                .is_some_and(|function| Signature::new(self.owner, function).accepts(site.arity()))
        };
        std::iter::once(id).chain(others).find(accepts).unwrap_or(id)
    }

    /// The name and the type of the field at `index` of the case class whose pattern, at `at`, is called `name`.
    pub fn case_field(self, name: &str, index: usize, at: Span) -> Option<(&'p str, Ty<'p>)> {
        let class = match self.symbols().resolve_term(self.owner, at.start, name) {
            Term::Constructor(class) => class,
            Term::Object(companion) => self.symbols().companion_class(companion)?,
            _ => return None,
        };
        let field = class.header().parameters.get(index)?;
        Some((field.name(), Signature::of_constructor(class).type_of(self.symbols(), index)))
    }

    /// The variable or the field that `expr` names.
    pub fn place(self, expr: &'p Expr) -> Option<Place<'p>> {
        self.place_within(expr.peeled(), MAX_STEPS)
    }

    fn place_within(self, expr: &'p Expr, steps: usize) -> Option<Place<'p>> {
        if matches!(expr.kind, Kind::This) {
            return Some(Var::THIS.into());
        }
        let site = CallSite::of(expr, self.owner).filter(|site| site.lists().is_empty())?;
        let field = Place::from(Var::THIS).then(Step::Field(site.name));
        match self.head(site) {
            Head::Var(var) => Some(var.into()),
            Head::Imported(imported) => imported.place.map(|place| place.then(Step::Field(imported.name))),
            Head::Term(Term::Object(object)) if self.encloses(object) => Some(Var::THIS.into()),
            Head::Term(Term::Members(class, _)) if self.encloses(class) => Some(field),
            Head::Term(term) if self.is_unseen_field(&term, site) => Some(field),
            Head::Receiver(receiver) if steps > 0 => {
                let step = if details::is_get(site.name) { Step::Element } else { step_to(site.name) };
                Some(self.place_within(receiver.peeled(), steps - 1)?.then(step))
            }
            _ => None,
        }
    }

    /// The bare name has no definition in sight, and is taken for a field: a library's parent class, a local
    /// class or a shell gives it.
    pub fn is_unseen_field(self, term: &Term<'p>, site: CallSite<'p>) -> bool {
        let is_undefined = match term {
            Term::Library(path) => path.qualifier().is_empty(),
            _ => matches!(term, Term::Unknown),
        };
        is_undefined && site.receiver().is_none() && !guesses::names_object(site.name)
    }
}

/// `qualifier.name`, which the project does not define, is a library's object or one of its members.
fn is_static(qualifier: &str, name: &str) -> bool {
    guesses::names_object(qualifier.rsplit('.').next().unwrap_or_default())
        || name.starts_with(char::is_uppercase)
}
