//! Searches of the whole project for code that may run without being named. Each errs towards yes.

use rustc_hash::FxHashSet;

use super::definitions::{Member, Owner};
use super::resolve::Symbols;
use super::types::TypeKind;
use crate::model::trusted;
use crate::syntax::tree::{Binder, Expr, Kind, Parameter, Passing};
use crate::syntax::{File, ItemKind, TemplateKind, words};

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

    /// A method of this name may belong to a wrapper that takes its receiver by name.
    pub fn may_take_receiver_by_name(&self, name: &str) -> bool {
        self.any_method(name, |method| {
            let extension = method.signature().filter(|it| it.extension);
            let parameters = extension.map_or(&method.owner.header().parameters, |it| &it.parameters);
            parameters.first().is_some_and(is_by_name)
        })
    }

    /// The files that have `word`, and whose code the code of `user` may run. Only a test runs a test's code. In
    /// Spark's own source, where nearly every file leads to every other, only the user's file counts.
    pub fn files_naming(&self, user: Owner<'p>, word: &str) -> Vec<&'p File> {
        let is_test = |file: &File| file.imports().any(trusted::imports_a_test_framework);
        let is_sparks = crate::model::is_sparks_package(user.package());
        let mut files = if is_sparks { vec![user.file] } else { self.open(&self.library.calling(word)) };
        let sees_tests = is_test(user.file);
        files.retain(|file| file.text().contains(word) && (sees_tests || !is_test(file)));
        files
    }

    /// The project may define a class or an object of this name.
    pub fn defines_class(&self, name: &str) -> bool {
        self.open(self.library.defining_template(name))
            .iter()
            .any(|file| !file.templates_named(name).is_empty())
    }

    /// The project has an object of this name with a field that is no constant, and so may keep a function.
    pub fn has_state(&self, object: &str) -> bool {
        let is_constant = |statement: &Expr| match &statement.kind {
            Kind::Let(binding) => {
                binding.binder != Binder::Var && binding.value.as_ref().and_then(Expr::as_literal).is_some()
            }
            _ => false,
        };
        self.open(self.library.defining_template(object)).iter().any(|file| {
            let templates = file.templates_named(object).iter().map(|&it| &file.templates()[it]);
            let items = templates.filter(|it| it.kind == TemplateKind::Object).flat_map(|it| &it.items);
            let values = items.filter(|&&item| file.items()[item].kind == ItemKind::Value);
            !values.flat_map(|&item| file.statements(item)).all(is_constant)
        })
    }

    /// A type such as `(=> A) => B` is written in the file of `user`, or in one that defines a class or
    /// an object which this file names.
    pub fn has_by_name_function_type(&self, user: Owner<'p>) -> bool {
        let has_one = |file: &File| {
            let text = file.text();
            text.match_indices("=>").any(|(at, _)| text[..at].trim_end().ends_with(['(', ',']))
        };
        let text = user.file.text();
        let names: FxHashSet<_> = words(text).map(|word| &text[word.range()]).collect();
        let files: FxHashSet<_> =
            names.into_iter().flat_map(|name| self.library.defining_template(name)).copied().collect();
        has_one(user.file)
            || (!crate::model::is_sparks_package(user.package())
                && self.open(&Vec::from_iter(files)).into_iter().any(has_one))
    }

    /// `class`, or one of its subclasses, may be `AutoCloseable`.
    pub fn may_be_closeable(&self, class: Owner<'p>) -> bool {
        let closes = |parent: &TypeKind| matches!(parent, TypeKind::Library(path) if trusted::may_be_closeable(path.name()));
        !self.members(class, trusted::CLOSE).is_empty()
            || self.outside_parents(class).iter().any(closes)
            || self.own_owner().has_local_definition(trusted::CLOSE)
            || (!crate::model::is_sparks_package(class.package())
                && !self.library.extending(class.name()).is_empty()
                && self.any_method(trusted::CLOSE, |method| self.ancestors(method.owner).contains(&class)))
    }

    /// Some class with a `close` method may be one that Spark can broadcast, and has a parent that `fits`.
    pub fn has_serialisable_closeable(&self, fits: impl Fn(&TypeKind) -> bool) -> bool {
        let is_serialisable = |parent: &TypeKind| matches!(parent, TypeKind::Library(path) if trusted::is_serialisable(path.name()));
        self.own_owner().has_local_definition(trusted::CLOSE)
            || self.any_method(trusted::CLOSE, |method| {
                let parents = self.outside_parents(method.owner);
                parents.iter().any(&fits)
                    && (method.owner.header().modifiers.case || parents.iter().any(is_serialisable))
            })
    }

    fn own_owner(&self) -> Owner<'p> {
        Owner { file: self.own, template: 0 }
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
