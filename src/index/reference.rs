//! The relations of a file as its parse shows them, which the reference mode uses in place of the digest's.

use super::digest::{Key, Relation};
use crate::syntax::tree::{Class, Kind};
use crate::syntax::{File, ItemKind, TemplateKind};

pub(super) fn relations(file: &File) -> Vec<(Relation, Key)> {
    let mut relations = Vec::new();
    let parents = |class: &Class| -> Vec<_> {
        class.parents.iter().map(|parent| (Relation::Extends, Key::of(&parent.name))).collect()
    };
    let is_package = |id: usize| file.package_templates().contains(&id);
    for (id, template) in file.templates().iter().enumerate() {
        let name = Key::of(file.template_name(id));
        if template.kind == TemplateKind::PackageObject {
            relations.push((Relation::DefinesPackageObject, name));
        }
        if template.kind != TemplateKind::Package {
            relations.push((Relation::DefinesTemplate, name));
            relations.extend(
                template.parent.is_some_and(is_package).then_some((Relation::DefinesInPackage, name)),
            );
            relations.extend(parents(file.header(id)));
        }
    }
    for (id, item) in file.items().iter().enumerate() {
        // A function that does not parse still has its name.
        if item.kind == ItemKind::Def {
            let names = item.names.iter().map(|&name| Key::of(file.slice(name)));
            relations.extend(names.map(|name| (Relation::DefinesFunction, name)));
        }
        if is_package(item.owner) {
            let aliases = file.statements(id).iter().filter_map(|statement| match &statement.kind {
                Kind::TypeAlias(name, _) => Some(name.as_str()),
                _ => None,
            });
            let counts = item.kind == ItemKind::Def || file.packages_of(item.owner) != [""];
            let members = item.names.iter().filter(|_| counts).map(|&name| file.slice(name));
            relations.extend(members.chain(aliases).map(|name| (Relation::DefinesInPackage, Key::of(name))));
        }
        for statement in file.statements(id) {
            statement.walk(&mut |expr| {
                match &expr.kind {
                    Kind::Def(function) => {
                        relations.push((Relation::DefinesFunction, Key::of(&function.name)))
                    }
                    Kind::TypeAlias(name, _) => relations.push((Relation::DefinesTemplate, Key::of(name))),
                    Kind::Class(class) => {
                        relations.push((Relation::DefinesTemplate, Key::of(&class.name)));
                        relations.extend(parents(class));
                    }
                    Kind::New(class) if !class.body.is_empty() || class.parents.len() > 1 => {
                        relations.extend(parents(class));
                    }
                    _ => {}
                }
                true
            });
        }
    }
    relations
}
