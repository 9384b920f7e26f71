//! Searches of the whole project for code that may run without being named. Each errs towards yes.

use rustc_hash::FxHashSet;

use super::definitions::{Member, Owner};
use super::resolve::Symbols;
use super::types::TypeKind;
use crate::model::control::CLOSE;
use crate::model::trusted;
use crate::syntax::tree::{Parameter, Passing};
use crate::syntax::{File, words};

/// A search opens so many files. Past that, its answer is yes.
const MAX_FILES: usize = 256;

impl<'p> Symbols<'p> {
    /// Some method of the project that is called `name` may pass `test`.
    fn any_method(&self, name: &str, test: impl Fn(Member<'p>) -> bool) -> bool {
        let files = self.library.defining_function(name);
        files.len() > MAX_FILES
            || self.open(files).into_iter().any(|file| {
                let owners = file
                    .items_defining(name)
                    .iter()
                    .map(|&item| Owner { file, template: file.items()[item].owner });
                owners.flat_map(|owner| owner.own_members(name)).any(&test)
            })
    }

    /// A method of this name may take an argument by name.
    pub fn may_take_argument_by_name(&self, name: &str) -> bool {
        self.any_method(name, |method| {
            method.signature().is_some_and(|it| it.parameters.iter().any(is_by_name))
        })
    }

    /// `class`, one of its parents or one of its subclasses may be `AutoCloseable`.
    pub fn may_be_closeable(&self, class: Owner<'p>) -> bool {
        let closes = |parent: &TypeKind| matches!(parent, TypeKind::Library(path) if trusted::may_be_closeable(path.name()));
        let of_heirs = self.find_overrides(class, CLOSE);
        !self.members(class, CLOSE).is_empty()
            || self.outside_parents(class).iter().any(closes)
            || !of_heirs.members.is_empty()
            || of_heirs.is_open
            || self.has_closeable_local_class()
    }

    /// A local or anonymous class in the file being checked has a `close` method.
    pub fn has_closeable_local_class(&self) -> bool {
        Owner { file: self.own, template: 0 }.has_local_definition(CLOSE)
    }
}

fn is_by_name(parameter: &Parameter) -> bool {
    parameter.passing == Passing::ByName
}

/// `code`, or a definition in `file` that it names, at any depth, has a word that passes `test`.
pub fn may_reach_word<'p>(file: &'p File, code: &'p str, test: impl Fn(&str) -> bool) -> bool {
    let (mut seen, mut todo) = (FxHashSet::default(), vec![code]);
    while let Some(text) = todo.pop() {
        for word in words(text).map(|word| text[word.range()].trim_matches('`')) {
            if test(word) {
                return true;
            }
            let named = file.items_defining(word).iter().filter(|&&item| seen.insert(item));
            todo.extend(named.map(|&item| file.slice(file.items()[item].span)));
        }
    }
    false
}
