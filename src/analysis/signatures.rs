//! Tells from a signature alone that a function can give its caller no broadcast, which saves parsing its body.
//!
//! It errs towards yes: a type counts as free of a handle only if the table shows what it is.

use crate::index::{Files, Library, Search};
use crate::model::{self, Family};
use crate::syntax::tree::{Function, Type};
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

    /// The function may return a handle, or pass one to a function that it is given.
    pub fn may_give_handle(&self, signature: &Function) -> bool {
        let parameters = signature.parameters.iter().map(|parameter| parameter.declared.as_ref());
        signature.result.as_ref().is_none_or(|result| self.may_have_handle(result))
            || parameters.flatten().any(|declared| self.may_take_handle(declared))
    }

    fn may_have_handle(&self, ty: &Type) -> bool {
        let in_arguments =
            || with_stack(|| ty.arguments.iter().any(|argument| self.may_have_handle(argument)));
        match (ty.name.as_str(), model::class(&ty.name)) {
            _ if self.names.contains(&ty.name) => true,
            (Type::TUPLE | Type::FUNCTION, _) => in_arguments(),
            (_, Some(Family::Collection | Family::Option | Family::Iterator | Family::Cell)) => {
                in_arguments()
            }
            (_, Some(family)) => family == Family::Broadcast,
            // An object of one of the project's classes may own a broadcast.
            (_, None) => true,
        }
    }

    /// A lambda may stand for a trait, whose one method then names the handle's type in the trait's own file.
    fn may_take_handle(&self, ty: &Type) -> bool {
        match model::class(&ty.name) {
            _ if ty.name == Type::FUNCTION => self.may_have_handle(ty),
            _ if ty.name == Type::TUPLE => false,
            Some(_) => false,
            _ => {
                let files = self.search.project.defining_template(&ty.name);
                let names_handle =
                    |&file| self.names.iter().any(|name| self.search.project.may_name(file, name));
                files.is_empty()
                    || ty.arguments.iter().any(|it| self.may_have_handle(it))
                    || files.iter().any(names_handle)
            }
        }
    }
}

/// A value of this type may be an RDD, a Dataset or a Graph, or have one as an element.
pub(super) fn may_be_work(ty: &Type) -> bool {
    model::class(&ty.name) != Some(Family::Scalar)
}
