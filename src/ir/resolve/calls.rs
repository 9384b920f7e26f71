//! Decides what a call is: a row of the method table, a function of the project, a guess, or unknown.

use super::{CallSite, Resolver};
use crate::ir::{Step, Ty};
use crate::model::control::{self, APPLY, COPY, Control};
use crate::model::{self, Effect, Family, Method, details};
use crate::semantic::{LibraryPath, Member, Owner, Term, TypeKind};
use crate::syntax::TemplateKind;
use crate::syntax::tree::{Expr, Role, Verb};

/// What a call does.
pub enum Target<'p> {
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
        class: String,
        family: Family,
        method: String,
    },
    /// The overloads of a method of the project.
    Methods(Vec<Member<'p>>),
    /// A value of the project.
    Field(Member<'p>),
    /// `Name(…)`: a constructor, or one of the companion's `apply`s.
    Apply {
        class: Owner<'p>,
        methods: Vec<Member<'p>>,
    },
    /// A case class's `copy`. The class may be unknown.
    Copy(Option<Owner<'p>>),
    /// A selection on a value whose class is not known, taken for a field.
    Part(Step<'p>),
    /// A value that holds nothing.
    Constant(Ty<'p>),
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

impl<'p> Resolver<'_, 'p> {
    /// `target`, unless `[calls]` describes the method. A row of the table wins over that, and a guess does not.
    fn or_configured(self, target: Target<'p>, site: CallSite<'p>) -> Target<'p> {
        let is_listed =
            site.call.is_some_and(|call| call.name == site.name) && self.callees.calls().describes(site.name);
        let is_tabled =
            matches!(target, Target::Acquire | Target::Release(_) | Target::Read | Target::Row(_));
        if is_listed && !is_tabled { Target::Configured } else { target }
    }

    /// What the call of a definition that needs no receiver is.
    pub fn static_target(self, term: &Term<'p>, site: CallSite<'p>) -> Target<'p> {
        let target = match term {
            Term::Members(class, members) => match self.row_in_spark(*class, site) {
                Some(target) => target,
                None if details::is_logging(site.name) => Target::Row(Method::INSPECT),
                None => members_target(members.clone()),
            },
            Term::Constructor(class) => Target::Apply { class: *class, methods: Vec::new() },
            Term::Object(object) => {
                let methods = self.symbols().members(*object, APPLY);
                match self.symbols().companion_class(*object) {
                    Some(class) => Target::Apply { class, methods },
                    None => Target::Methods(methods),
                }
            }
            Term::Library(path) => self.library_target(path, site),
            Term::Unknown => Target::Unknown,
        };
        self.or_configured(target, site)
    }

    /// In Spark's own source, the table speaks for the members that it has.
    fn row_in_spark(self, class: Owner<'p>, site: CallSite<'p>) -> Option<Target<'p>> {
        if class.kind() == TemplateKind::Class {
            let is_context = site.role() == Role::Broadcast && self.family_of(class) == Some(Family::Context);
            return is_context.then_some(Target::Acquire);
        }
        let row = model::object_method(class.name(), site.name, site.arity())?;
        model::is_defined_by_spark(Family::Session, class.package()).then_some(Target::Row(row))
    }

    fn library_target(self, path: &LibraryPath, site: CallSite<'p>) -> Target<'p> {
        let last = |qualifier: &'_ str| qualifier.rsplit_once('.').map_or(0, |(before, _)| before.len() + 1);
        let (qualifier, arity) = (path.qualifier(), site.arity());
        let (package, object, name) = match path.name() {
            object if object.starts_with(char::is_uppercase) => (qualifier, object, APPLY),
            name => (qualifier[..last(qualifier)].trim_end_matches('.'), &qualifier[last(qualifier)..], name),
        };
        let object = if control::is_manager(package, object) { control::MANAGER } else { object };
        let is_modelled = model::is_modelled_package(package);
        let family = model::class(object)
            .filter(|&family| is_modelled && family.has_elements() && family != Family::Cell);
        let is_value =
            name == APPLY && site.call.is_none_or(|call| call.lists.is_empty() && call.types.is_empty());
        if let Some(control) = control::control(object, name, arity) {
            return Target::Control(control);
        } else if is_value {
            return family.map_or(Target::Unknown, |family| Target::Constant(Ty::of(family)));
        } else if let Some(row) = model::object_method(object, name, arity) {
            return Target::Row(row);
        } else if let Some(family) = family {
            return Target::Collection { class: object.to_owned(), family, method: name.to_owned() };
        } else if name == APPLY
            && is_modelled
            && let Some(family) = model::class(object)
        {
            return Target::Row(Method { effect: Effect::Other, result: family });
        } else if site.receiver().is_some() || name == APPLY || !model::is_modelled_package(qualifier) {
            return Target::Unknown;
        }
        if site.role() == Role::Broadcast && self.family_of(self.owner) == Some(Family::Context) {
            return Target::Acquire;
        }
        let mut rows = [Family::Predef, Family::Functions].into_iter();
        rows.find_map(|family| model::method(family, name, arity)).map_or(Target::Unknown, Target::Row)
    }

    /// The family of the table that a class of the project is or extends.
    fn family_of(self, class: Owner<'p>) -> Option<Family> {
        let own = self.symbols().kind_of_class(class);
        let mut kinds = [own].into_iter().chain(self.symbols().outside_parents(class));
        kinds.find_map(|kind| if let TypeKind::Known(family, _) = kind { Some(family) } else { None })
    }

    /// The type by which a receiver is looked up: its own, what its class extends, or what its name suggests.
    pub fn receiver_type(self, ty: Ty<'p>, receiver: Option<&'p Expr>, site: CallSite<'p>) -> Ty<'p> {
        let family = match (&ty, receiver) {
            (Ty::Class(class), _) if self.symbols().members(*class, site.name).is_empty() => {
                self.family_of(*class)
            }
            (Ty::Class(class), _) if site.role() == Role::Broadcast => self.family_of(*class),
            (Ty::Unknown, Some(receiver)) => self.family_by_name(receiver, site),
            _ => None,
        };
        family.map_or(ty, Ty::of)
    }

    /// What the call is, on a receiver whose [`Resolver::receiver_type`] is `ty`.
    pub fn target(self, ty: &Ty<'p>, site: CallSite<'p>) -> Target<'p> {
        self.or_configured(self.member_target(ty, site), site)
    }

    fn member_target(self, ty: &Ty<'p>, site: CallSite<'p>) -> Target<'p> {
        let (name, arity, family) = (site.name, site.arity(), ty.family());
        if let Ty::Class(class) = *ty {
            let members = self.symbols().members(class, name);
            if !members.is_empty() {
                return members_target(members);
            } else if name == COPY && class.header().modifiers.case {
                return Target::Copy(Some(class));
            }
        }
        // A value of unknown type that holds the handle is the handle, so these rows hold for it too.
        let of_handle = model::method(Family::Broadcast, name, arity);
        let row = match family {
            Family::Unknown => of_handle,
            _ => model::method_of(family, name, arity),
        };
        match (row.map(|row| row.effect), site.role()) {
            (Some(Effect::Acquire), _) => return Target::Acquire,
            (Some(Effect::Release), Role::Release(verb)) => return Target::Release(verb),
            (Some(Effect::Read), _) => return Target::Read,
            (Some(Effect::Release), _) => return Target::Unknown,
            _ => {}
        }
        match row {
            _ if family == Family::Unknown => self.guess(ty, site),
            Some(row) => Target::Row(row),
            None if model::is_operator(name) => Target::Operator,
            None if family == Family::Scalar && site.arguments().all(|it| it.as_literal().is_some()) => {
                Target::Constant(Ty::Unknown)
            }
            None => self.unlisted(ty, site),
        }
    }
}

fn members_target(members: Vec<Member>) -> Target {
    match members.first() {
        Some(&member) if member.signature().is_none() => Target::Field(member),
        _ => Target::Methods(members),
    }
}
