//! Which members of a class its code reaches.

use rustc_hash::FxHashSet;

use crate::semantic::{Member, Owner, Symbols};
use crate::syntax::tree::Expr;

/// `names`, and all that the methods among them name in turn. `members` says what a name is in the class.
///
/// Only the methods in the file of `class` are followed.
pub fn members_reached<'p>(
    class: Owner<'p>,
    names: Vec<&'p str>,
    members: impl Fn(&str) -> Vec<Member<'p>>,
) -> Vec<&'p str> {
    let mut seen: FxHashSet<_> = names.iter().copied().collect();
    let (mut reached, mut next) = (names, 0);
    while let Some(&name) = reached.get(next) {
        next += 1;
        if class.file.items_defining(name).is_empty() {
            continue;
        }
        for function in members(name).into_iter().filter_map(Member::function) {
            let is_member =
                |name: &&str| function.parameters.iter().all(|parameter| parameter.name() != *name);
            let used = function.body.iter().flat_map(Expr::free_names).map(|(name, _)| name);
            reached.extend(used.filter(is_member).filter(|name| seen.insert(name)));
        }
    }
    reached
}

/// Those of the parameters `names` that the constructor of `class` uses: in its parents' arguments, its values and its
/// statements, and in the methods that those call. Any other is only kept in its field.
pub fn used_by_initializer<'p>(
    symbols: &Symbols<'p>,
    class: Owner<'p>,
    mut names: Vec<&'p str>,
) -> Vec<&'p str> {
    let mut code: Vec<&Expr> = class.header().arguments.iter().map(|argument| &argument.value).collect();
    code.extend(symbols.ancestors(class).iter().flat_map(|ancestor| ancestor.initializers()));
    let direct: Vec<_> = code.into_iter().flat_map(Expr::free_names).map(|(name, _)| name).collect();
    if !names.iter().all(|name| direct.contains(name)) {
        let reached = members_reached(class, direct, |name| symbols.members(class, name));
        names.retain(|name| reached.contains(name));
    }
    names
}
