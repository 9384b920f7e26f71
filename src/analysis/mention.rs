//! How the code that calls a factory shows it: by the factory's name or, for an `apply`, by that of a class or a value.

use rayon::prelude::*;

use super::analyzer::Analyzer;
use crate::index::{Files, OpenFile, Part, Search};
use crate::ir::Callees;
use crate::model::control::APPLY;
use crate::semantic::{Member, Owner};
use crate::syntax::{File, TemplateKind};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mention {
    /// The code has this name: the function's own, or for an `apply` that of an object or of a member that leads to it.
    Name(String),
    /// The call is `value(…)`, and the value's class has this name, somewhere in the file.
    Class(String),
}

impl Mention {
    pub fn of(member: Member) -> Mention {
        match member.signature().map_or("", |signature| &signature.name) {
            APPLY => Mention::of_applied(member.owner),
            name => Mention::Name(name.to_owned()),
        }
    }

    fn of_applied(owner: Owner) -> Mention {
        let name = owner.name().to_owned();
        if owner.kind() == TemplateKind::Class { Mention::Class(name) } else { Mention::Name(name) }
    }

    pub fn name(&self) -> &str {
        let (Mention::Name(name) | Mention::Class(name)) = self;
        name
    }

    /// The files that may have a mention that is spelt as `name`, each with its places there.
    pub fn places<'p, F: Files>(search: &Search<'p, F>, name: &str) -> Vec<(&'p OpenFile, Vec<usize>)> {
        let is_broadcast = name == "broadcast";
        let files = if is_broadcast { search.calling_broadcast() } else { search.naming(name) };
        let places = |open: &OpenFile| if is_broadcast { open.possible_calls() } else { open.places(name) };
        files.into_par_iter().map(|open| (open, places(open))).collect()
    }
}

/// Each `apply` that `part` gives a further name, with that name. A subclass does so, and so does a field or a method
/// whose type has the `apply` in any of its parts.
pub(super) fn names_for_apply<'p>(
    analyzer: &Analyzer<'p>,
    file: &'p File,
    part: Part,
) -> Vec<(Member<'p>, Mention)> {
    let mut classes = Vec::new();
    let (template, names): (_, Vec<_>) = match part {
        Part::Header(template) => {
            classes.push((Owner { file, template }, Mention::of_applied(Owner { file, template })));
            (template, file.header(template).parameters.iter().filter_map(|it| it.pattern.name()).collect())
        }
        Part::Item(item) => {
            let item = &file.items()[item];
            (item.owner, item.names.iter().map(|&name| file.slice(name).trim_matches('`')).collect())
        }
    };
    for name in names {
        for member in (Owner { file, template }).own_members(name) {
            let (owner, is_field) = (member.owner, member.signature().is_none());
            let own = if name == APPLY { Mention::of_applied(owner) } else { Mention::Name(name.to_owned()) };
            // A pattern takes the field of a case class by the class's name.
            let pattern =
                (is_field && owner.header().modifiers.case).then(|| Mention::Name(owner.name().to_owned()));
            for class in analyzer.type_of(member).classes() {
                classes.extend([own.clone()].into_iter().chain(pattern.clone()).map(|it| (class, it)));
            }
        }
    }
    let applies = |(class, mention): (Owner<'p>, Mention)| {
        analyzer.symbols.members(class, APPLY).into_iter().map(move |apply| (apply, mention.clone()))
    };
    classes.into_iter().flat_map(applies).collect()
}
