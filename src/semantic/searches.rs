//! Searches of the whole project for code that may run without being named. Each errs towards yes.

use super::definitions::{Member, Owner};
use super::resolve::Symbols;
use crate::syntax::tree::{Parameter, Passing};

/// A search opens so many files. Past that, its answer is yes.
const MAX_FILES: usize = 64;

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

    /// A method of this name may belong to a wrapper that takes its receiver by name.
    pub fn may_take_receiver_by_name(&self, name: &str) -> bool {
        self.any_method(name, |method| method.owner.header().parameters.first().is_some_and(is_by_name))
    }

    /// `class`, or one of its subclasses, may have a method called `name`.
    pub fn may_have_method(&self, class: Owner<'p>, name: &str) -> bool {
        !self.members(class, name).is_empty()
            || (!self.library.extending(class.name()).is_empty()
                && self.any_method(name, |method| self.ancestors(method.owner).contains(&class)))
    }
}

fn is_by_name(parameter: &Parameter) -> bool {
    parameter.passing == Passing::ByName
}

impl<'p> Member<'p> {
    /// This method, or one of its file that it names, at any depth, has a word that passes `test`.
    pub fn may_reach_word(self, test: impl Fn(&str) -> bool) -> bool {
        let file = self.owner.file;
        let (mut seen, mut todo) = (rustc_hash::FxHashSet::default(), vec![self.text()]);
        while let Some(text) = todo.pop() {
            for word in crate::syntax::words(text).map(|word| text[word.range()].trim_matches('`')) {
                if test(word) {
                    return true;
                }
                let named = file.items_defining(word).iter().filter(|&&item| seen.insert(item));
                todo.extend(named.map(|&item| file.slice(file.items()[item].span)));
            }
        }
        false
    }
}
