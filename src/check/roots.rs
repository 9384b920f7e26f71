//! Says what counts as a function, for the parts of a file that were chosen to be analysed.
//!
//! How statements are grouped into functions is read from their trees, so it is the same however many are chosen.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::Analyzer;
use crate::index::Part;
use crate::semantic::{Body, Owner};
use crate::source::Span;
use crate::syntax::tree::{Broken, Expr, Kind};
use crate::syntax::{File, ItemId, ItemKind, TemplateId};

pub struct Root<'p> {
    pub owner: Owner<'p>,
    pub body: Result<Body<'p>, Unparsed>,
}

/// A function that has no tree.
pub struct Unparsed {
    /// The item that does not parse.
    pub item: ItemId,
    /// All the code that goes unanalysed because of it.
    pub code: Vec<Span>,
    pub why: Broken,
}

pub fn roots<'p>(analyzer: &Analyzer<'p>, file: &'p File, chosen: &BTreeSet<Part>) -> Vec<Root<'p>> {
    let mut roots = Vec::new();
    let mut classes: BTreeMap<TemplateId, Vec<ItemId>> = BTreeMap::new();
    for &part in chosen {
        match part {
            Part::Item(item) if file.items()[item].kind == ItemKind::Import => {}
            Part::Item(item) => classes.entry(file.items()[item].owner).or_default().push(item),
            // `class A(sc: SparkContext) extends B(sc.broadcast(…))` hands its broadcast to the parent.
            Part::Header(template) => roots.extend(file.header(template).arguments.iter().map(|argument| {
                Root { owner: Owner { file, template }, body: Ok(Body::Thunk(&argument.value)) }
            })),
        }
    }
    for (template, items) in classes {
        let owner = Owner { file, template };
        let bodies = if owner.is_app() { vec![program(owner)] } else { members(analyzer, owner, items) };
        roots.extend(bodies.into_iter().map(|body| Root { owner, body }));
    }
    roots
}

fn code(owner: Owner) -> impl Iterator<Item = ItemId> {
    owner.items().iter().copied().filter(move |&item| owner.file.items()[item].kind != ItemKind::Import)
}

fn broken(statement: &Expr) -> Option<Broken> {
    if let Kind::Broken(why) = statement.kind { Some(why) } else { None }
}

/// The whole body of an `App` is one function.
fn program(owner: Owner) -> Result<Body, Unparsed> {
    let file = owner.file;
    match code(owner).find_map(|item| Some((item, file.statements(item).iter().find_map(broken)?))) {
        Some((item, why)) => {
            Err(Unparsed { item, code: code(owner).map(|item| file.items()[item].span).collect(), why })
        }
        None => Ok(Body::program(owner)),
    }
}

/// Each `def` is a function, and so is each other statement. But a broadcast in a field concerns every
/// statement of its class, so with one of those they all are one function together.
fn members<'p>(
    analyzer: &Analyzer<'p>,
    owner: Owner<'p>,
    mut items: Vec<ItemId>,
) -> Vec<Result<Body<'p>, Unparsed>> {
    let file = owner.file;
    let makes_field = |it: &'p Expr| {
        it.binder().is_some()
            && analyzer.makes_one(&analyzer.inference().body(owner, &Body::Initializer(vec![it])))
    };
    let is_shared = items.iter().flat_map(|&item| file.statements(item)).any(makes_field);
    if is_shared {
        items.extend(code(owner).filter(|&item| file.items()[item].kind != ItemKind::Def));
        items.sort_unstable();
        items.dedup();
    }
    let (mut bodies, mut shared) = (Vec::new(), Vec::new());
    for item in items {
        for statement in file.statements(item) {
            match &statement.kind {
                Kind::Def(function) => bodies.push(Ok(Body::Function(function))),
                &Kind::Broken(why) => bodies.push(Err(Unparsed { item, code: vec![statement.span], why })),
                _ if is_shared => shared.push(statement),
                _ => bodies.push(Ok(Body::Initializer(vec![statement]))),
            }
        }
    }
    if !shared.is_empty() {
        bodies.push(Ok(Body::Initializer(shared)));
    }
    bodies
}
