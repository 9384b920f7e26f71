//! Picks the parts of a file that are worth analysing, and says what counts as a function.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::analysis::Factories;
use crate::index::{broadcast_calls, mentions};
use crate::ir::Body;
use crate::semantic::Owner;
use crate::source::Span;
use crate::syntax::tree::{Broken, Expr, Kind};
use crate::syntax::{File, ItemId, ItemKind, TemplateId, words};

pub struct Root<'p> {
    pub owner: Owner<'p>,
    pub body: Result<Body<'p>, Unparsed>,
}

/// A function that makes a broadcast and has no tree.
pub struct Unparsed {
    pub function: String,
    pub call: Span,
    pub why: Broken,
}

/// The first call of `broadcast` or of a factory in the code of `span`, comments and strings aside.
fn first_call(file: &File, factories: &Factories, span: Span) -> Option<Span> {
    let text = file.slice(span);
    let calls: BTreeSet<_> = broadcast_calls(text)
        .filter(|&at| text[..at].trim_end().ends_with('.'))
        .chain(factories.mentions(text).filter(|&at| !text[..at].trim_end().ends_with("def")))
        .collect();
    words(text)
        .find(|word| calls.contains(&word.start))
        .map(|word| Span::new(span.start + word.start, span.start + word.end))
}

fn unparsed(owner: Owner, factories: &Factories, items: &[ItemId]) -> Option<Unparsed> {
    let file = owner.file;
    let (item, why) = items.iter().find_map(|&item| match file.statements(item) {
        [Expr { kind: Kind::Broken(why), .. }] => Some((&file.items()[item], *why)),
        _ => None,
    })?;
    let call = items.iter().find_map(|&item| first_call(file, factories, file.items()[item].span))?;
    let own = item
        .names
        .first()
        .filter(|_| item.kind == ItemKind::Def && items.len() == 1)
        .map(|&name| file.slice(name));
    let names: Vec<_> = [owner.name()].into_iter().chain(own).filter(|name| !name.is_empty()).collect();
    let why = match why {
        Broken::Syntax(error) => Broken::Syntax(
            error.up_to(error.start + file.slice(error).find(['\r', '\n']).unwrap_or(error.len())),
        ),
        other => other,
    };
    Some(Unparsed {
        function: if names.is_empty() { "<script>".to_owned() } else { names.join(".") },
        call,
        why,
    })
}

/// The items that may make, release or be given a broadcast, by their class.
fn items_that_matter(
    file: &File,
    factories: &Factories,
    others: &FxHashSet<String>,
) -> BTreeMap<TemplateId, BTreeSet<ItemId>> {
    let text = file.text();
    // A broadcast that a function is given can only be misused after a helper destroys it, or the context stops.
    let destroying: BTreeSet<_> = mentions(text, "destroy").filter_map(|at| file.item_at(at)).collect();
    let functions =
        destroying.iter().map(|&item| &file.items()[item]).filter(|item| item.kind == ItemKind::Def);
    let own: FxHashSet<_> = functions.flat_map(|item| &item.names).map(|&name| file.slice(name)).collect();
    let may_misuse = |&item: &ItemId| {
        let text = file.slice(file.items()[item].span);
        words(text)
            .map(|word| &text[word.range()])
            .any(|word| word == "stop" || own.contains(word) || others.contains(word))
    };
    let mut given: BTreeSet<_> = mentions(text, "Broadcast").filter_map(|at| file.item_at(at)).collect();
    // A broadcast in a field is given to every method.
    let is_field = |at: usize| file.item_at(at).is_none_or(|item| file.items()[item].kind == ItemKind::Value);
    if !own.is_empty() && broadcast_calls(text).chain(mentions(text, "Broadcast")).any(is_field) {
        given.extend((0..file.items().len()).filter(|&item| file.items()[item].kind == ItemKind::Def));
    }
    // Without a receiver it is the join hint, unless this file extends a context or imports from one.
    let has_context = text.contains("import sc.")
        || file.templates().iter().any(|template| file.slice(template.header).contains("SparkContext"));
    let is_made = |&at: &usize| {
        let before = text[..at].trim_end_matches([' ', '\t']);
        has_context
            || before.ends_with(|c: char| c.is_alphanumeric() || c == ')')
            || before.trim_end().ends_with('.')
    };
    let places = broadcast_calls(text).filter(is_made).chain(factories.mentions(text));
    let mut items: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for item in places
        .filter_map(|at| file.item_at(at))
        .chain(destroying)
        .chain(given.into_iter().filter(may_misuse))
        .filter(|&item| file.items()[item].kind != ItemKind::Import)
    {
        items.entry(file.items()[item].owner).or_default().insert(item);
    }
    items
}

pub fn roots<'p>(file: &'p File, factories: &Factories, destroyers: &FxHashSet<String>) -> Vec<Root<'p>> {
    let mut roots = Vec::new();
    for (template, chosen) in items_that_matter(file, factories, destroyers) {
        let owner = Owner { file, template };
        let kind = |item: ItemId| file.items()[item].kind;
        let statements =
            |items: &[ItemId]| items.iter().flat_map(|&item| file.statements(item)).collect::<Vec<_>>();
        let mut add =
            |items: &[ItemId], bodies: &dyn Fn() -> Vec<Body<'p>>| match unparsed(owner, factories, items) {
                Some(unparsed) => roots.push(Root { owner, body: Err(unparsed) }),
                None => roots.extend(bodies().into_iter().map(|body| Root { owner, body: Ok(body) })),
            };
        let code = || owner.items().iter().copied().filter(|&item| kind(item) != ItemKind::Import);
        let header = file.slice(file.templates()[template].header);
        if mentions(header, "App").next().is_some()
            && owner.header().parents.iter().any(|parent| parent.name == "App")
        {
            let all: Vec<_> = code().collect();
            add(&all, &|| vec![Body::Program(statements(&all))]);
            continue;
        }
        // A broadcast in a field concerns every statement of the class; any other concerns its own.
        let makes_field = chosen.iter().any(|&item| {
            kind(item) == ItemKind::Value && first_call(file, factories, file.items()[item].span).is_some()
        });
        let shared: Vec<_> = if makes_field {
            code().filter(|&item| kind(item) != ItemKind::Def).collect()
        } else {
            Vec::new()
        };
        let is_parsed =
            |&item: &ItemId| !matches!(file.statements(item), [Expr { kind: Kind::Broken(_), .. }]);
        let parsed: Vec<_> = shared.iter().copied().filter(is_parsed).collect();
        add(&parsed, &|| bodies(statements(&parsed)));
        for &item in chosen.iter().filter(|item| parsed.binary_search(item).is_err()) {
            add(&[item], &|| bodies(statements(&[item])));
        }
    }
    roots.extend(headers(file));
    roots
}

/// Each `def` is a function, and the other statements together are one.
fn bodies(statements: Vec<&Expr>) -> Vec<Body<'_>> {
    let (mut bodies, mut rest) = (Vec::new(), Vec::new());
    for statement in statements {
        match &statement.kind {
            Kind::Def(function) => bodies.push(Body::Function(function)),
            _ => rest.push(statement),
        }
    }
    bodies.extend((!rest.is_empty()).then_some(Body::Initializer(rest)));
    bodies
}

/// `class A(sc: SparkContext) extends B(sc.broadcast(…))` hands its broadcast to the parent.
fn headers(file: &File) -> impl Iterator<Item = Root<'_>> {
    let makes_one = |&template: &TemplateId| {
        broadcast_calls(file.slice(file.templates()[template].header)).next().is_some()
    };
    (0..file.templates().len()).filter(makes_one).flat_map(move |template| {
        let arguments = file.header(template).arguments.iter();
        arguments.map(move |argument| Root {
            owner: Owner { file, template },
            body: Ok(Body::Thunk(&argument.value)),
        })
    })
}
