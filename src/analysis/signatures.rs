//! Tells from a signature alone that a function can give its caller no broadcast, which saves parsing its body.
//!
//! It errs towards yes: a type counts as free of a handle only if the table or the project shows what it is.

use crate::index::{Files, Library, Search};
use crate::model::{self, Family};
use crate::semantic::{Owner, Symbols, TypeKind};
use crate::syntax::tree::{Function, Parameter, Type};
use crate::syntax::with_stack;

pub(super) struct HandleTypes<'s, 'p, F> {
    search: &'s Search<'p, F>,
    /// `Broadcast`, and every alias whose definition leads to it.
    names: Vec<String>,
}

impl<'s, 'p, F: Files> HandleTypes<'s, 'p, F> {
    pub fn new(search: &'s Search<'p, F>) -> Self {
        HandleTypes { search, names: search.spellings("Broadcast") }
    }

    /// The function may return a handle, or an object that owns one.
    pub fn may_return_handle<'a>(
        &self,
        symbols: &Symbols<'a>,
        owner: Owner<'a>,
        signature: &'a Function,
    ) -> bool {
        signature.result.as_ref().is_none_or(|result| {
            let is_object = model::class(&result.name).is_none()
                && !matches!(&*result.name, Type::TUPLE | Type::FUNCTION);
            is_object || self.may_have_handle(Some((symbols, owner)), result)
        })
    }

    /// The parameters of the function to which it may pass a handle.
    pub fn takers<'a>(&self, signature: &'a Function) -> Vec<&'a str> {
        let may_take = |it: &&Parameter| it.declared.as_ref().is_some_and(|ty| self.may_take_handle(ty));
        signature.parameters.iter().filter(may_take).map(Parameter::name).collect()
    }

    /// A value of this type may be a handle, or a container with one. An object in a container is not its receiver's
    /// to clean up, so a class of the project counts for none, where `scope` lets its name be resolved.
    fn may_have_handle<'a>(&self, scope: Option<(&Symbols<'a>, Owner<'a>)>, ty: &'a Type) -> bool {
        let in_arguments =
            || with_stack(|| ty.arguments.iter().any(|argument| self.may_have_handle(scope, argument)));
        let is_class = |(symbols, owner): (&Symbols<'a>, _)| {
            matches!(symbols.resolve_type(owner, ty).kind, TypeKind::Class(_))
        };
        match (ty.name.as_str(), model::class(&ty.name)) {
            _ if self.names.contains(&ty.name) => true,
            (Type::TUPLE | Type::FUNCTION, _) => in_arguments(),
            (_, Some(Family::Collection | Family::Option | Family::Iterator | Family::Cell)) => {
                in_arguments()
            }
            (_, Some(family)) => family == Family::Broadcast,
            (_, None) => !scope.is_some_and(is_class) || in_arguments(),
        }
    }

    /// A lambda may stand for a trait, whose one method then names the handle's type in the trait's own file.
    fn may_take_handle(&self, ty: &Type) -> bool {
        match model::class(&ty.name) {
            _ if ty.name == Type::FUNCTION => self.may_have_handle(None, ty),
            _ if ty.name == Type::TUPLE => false,
            Some(_) => false,
            _ => {
                let files = self.search.project.defining_template(&ty.name);
                let names_handle =
                    |&file| self.names.iter().any(|name| self.search.project.may_name(file, name));
                files.is_empty()
                    || ty.arguments.iter().any(|it| self.may_have_handle(None, it))
                    || files.iter().any(names_handle)
            }
        }
    }
}

/// A value of this type may be an RDD, a Dataset or a Graph, or have one as an element.
pub(super) fn may_be_work(ty: &Type) -> bool {
    model::class(&ty.name) != Some(Family::Scalar)
}
