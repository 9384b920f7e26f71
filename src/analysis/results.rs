//! Whether a value of a written type may have an RDD or a Dataset inside it.
//!
//! A trained model is often computed from a cache by code that is not followed, and so perhaps holds it. If the model's
//! class has only numbers in it, the cache does not leave with it. This is a guess. The proof of a fix follows
//! the cache again, without it.

use crate::model::Family;
use crate::model::caches::{WORK_TYPES, is_local_algebra};
use crate::semantic::{Owner, Symbols, TypeKind};
use crate::syntax::tree::{Kind, Type};
use crate::syntax::{ItemKind, words};

/// Fields are followed through so many classes. Past that, a value may hold work.
const MAX_CLASSES: usize = 3;

pub fn may_hold_work<'p>(symbols: &Symbols<'p>, owner: Owner<'p>, ty: &'p Type) -> bool {
    within(symbols, owner, ty, MAX_CLASSES)
}

fn within<'p>(symbols: &Symbols<'p>, owner: Owner<'p>, ty: &'p Type, classes: usize) -> bool {
    let resolved = symbols.resolve_type(owner, ty);
    let in_arguments = || ty.arguments.iter().any(|it| within(symbols, owner, it, classes));
    match &resolved.kind {
        TypeKind::Known(Family::Scalar, _) => false,
        TypeKind::Tuple | TypeKind::Known(Family::Collection | Family::Option, _) => {
            ty.arguments.is_empty() || in_arguments()
        }
        TypeKind::Class(class) if classes > 0 => in_arguments() || in_fields(symbols, *class, classes - 1),
        TypeKind::Library(path) => !is_local_algebra(path.name()),
        _ => true,
    }
}

fn in_fields<'p>(symbols: &Symbols<'p>, class: Owner<'p>, classes: usize) -> bool {
    let (file, parameters) = (class.file, &class.header().parameters);
    // With no parameters it is most likely a trait, whose subclasses stand beside it.
    if parameters.is_empty() {
        return words(file.text()).any(|word| WORK_TYPES.contains(&file.slice(word)));
    }
    let fields = class.items().iter().filter(|&&item| file.items()[item].kind != ItemKind::Def);
    let declared =
        fields.flat_map(|&item| file.signatures(item)).filter_map(|statement| match &statement.kind {
            Kind::Let(binding) => binding.declared.as_ref(),
            _ => None,
        });
    let mut types = parameters.iter().filter_map(|it| it.declared.as_ref()).chain(declared);
    types.any(|ty| within(symbols, class, ty, classes))
}
