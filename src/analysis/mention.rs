//! How the code that calls a factory shows it: by the factory's name or, for an `apply`, by that of a class or a value.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::analyzer::Analyzer;
use crate::index::{Files, OpenFile, Part, Search};
use crate::ir::{Callees, Ty};
use crate::model::control::APPLY;
use crate::semantic::{Member, Owner};
use crate::syntax::{File, TemplateKind};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mention {
    /// The call has this name: the function's own, or for `Table.apply` the object's.
    Call(String),
    /// The call is `value(…)`, and the value comes from a member of this name.
    Value(String),
    /// The call is `value(…)`, and the value's class has this name, somewhere in the file.
    Class(String),
}

impl Mention {
    pub fn of(member: Member) -> Mention {
        match member.signature().map_or("", |signature| &signature.name) {
            APPLY => Mention::of_applied(member.owner),
            name => Mention::Call(name.to_owned()),
        }
    }

    fn of_applied(owner: Owner) -> Mention {
        let name = owner.name().to_owned();
        if owner.kind() == TemplateKind::Class { Mention::Class(name) } else { Mention::Call(name) }
    }

    pub fn name(&self) -> &str {
        let (Mention::Call(name) | Mention::Value(name) | Mention::Class(name)) = self;
        name
    }

    /// The parts of each file that have this mention, spelt as `name`.
    pub fn users<'p, F: Files>(
        &self,
        search: &Search<'p, F>,
        name: &str,
    ) -> Vec<(&'p OpenFile, BTreeSet<Part>)> {
        let is_broadcast = name == "broadcast";
        let files = if is_broadcast { search.calling_broadcast() } else { search.naming(name) };
        let parts = |open: &OpenFile| match (self, open.places(name)) {
            _ if is_broadcast => open.parts_at(open.possible_calls()),
            (Mention::Class(_), places) if !places.is_empty() => open.parts(),
            (_, places) => open.parts_at(places),
        };
        files.into_par_iter().map(|open| (open, parts(open))).collect()
    }
}

/// Each `apply` that `part` gives a further name, with that name. A subclass does so, and so does a field or a method
/// whose type has the `apply`.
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
            let ty = analyzer.type_of(member);
            for ty in [ty.element().clone(), ty] {
                if let Ty::Class(class) = ty {
                    classes.push((class, Mention::Value(name.to_owned())));
                }
            }
        }
    }
    let applies = |(class, mention): (Owner<'p>, Mention)| {
        analyzer.symbols.members(class, APPLY).into_iter().map(move |apply| (apply, mention.clone()))
    };
    classes.into_iter().flat_map(applies).collect()
}
