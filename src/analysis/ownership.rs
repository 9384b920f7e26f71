//! Whether a value can only be a broadcast that the function itself made.
//!
//! The dataflow says where a broadcast may go. To release a variable, one must also know that nothing else can be
//! in it: `val b = cached.getOrElse(sc.broadcast(x))` may be the caller's.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Graph, Step};
use crate::syntax::tree::{Expr, Kind, Literal, Pattern};

const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owned {
    Always,
    OrNull,
    /// It may be someone else's.
    No,
}

pub struct Ownership<'p> {
    /// Where each site's call ends.
    sites: FxHashSet<usize>,
    /// The `val` and `var` statements of each name, in order.
    declarations: FxHashMap<&'p str, Vec<&'p Expr>>,
    assignments: FxHashMap<&'p str, Vec<&'p Expr>>,
    returned: Vec<&'p Expr>,
    /// The answers so far: a `var` is asked about once for each of its assignments.
    variables: RefCell<FxHashMap<(*const Expr, String, usize), Owned>>,
}

impl<'p> Ownership<'p> {
    pub fn of(graph: &Graph<'p>) -> Self {
        let sites = graph.sites.iter().map(|site| site.span.end).collect();
        let mut this = Ownership {
            sites,
            declarations: FxHashMap::default(),
            assignments: FxHashMap::default(),
            variables: RefCell::default(),
            returned: graph.body.clone(),
        };
        for body in &graph.body {
            body.walk(&mut |expr| {
                match &expr.kind {
                    Kind::Let(_) => expr
                        .defined_names()
                        .into_iter()
                        .for_each(|name| this.declarations.entry(name).or_default().push(expr)),
                    Kind::Assign { target, .. } => target
                        .as_name()
                        .into_iter()
                        .for_each(|name| this.assignments.entry(name).or_default().push(expr)),
                    Kind::Return(Some(value)) => this.returned.push(value),
                    _ => {}
                }
                true
            });
        }
        this
    }

    /// The assignments to the `var` that `declaration` names, and perhaps to later ones of that name.
    pub fn assignments(&self, name: &str, declaration: &Expr) -> &[&'p Expr] {
        let Some(all) = self.assignments.get(name) else { return &[] };
        &all[all.partition_point(|assignment| assignment.span.start < declaration.span.end)..]
    }

    pub fn result(&self, path: &[Step]) -> Owned {
        self.worst(self.returned.iter().copied(), path, 0)
    }

    /// The part `path` of the variable `name`, which `declaration` declares.
    pub fn variable(&self, name: &str, declaration: &'p Expr, path: &[Step]) -> Owned {
        let key = (std::ptr::from_ref(declaration), name.to_owned(), path.len());
        *self.variables.borrow_mut().entry(key).or_insert_with(|| self.declared(name, declaration, path, 0))
    }

    fn declared(&self, name: &str, declaration: &'p Expr, path: &[Step], depth: usize) -> Owned {
        let Kind::Let(binding) = &declaration.kind else { return Owned::No };
        let path = match &binding.pattern {
            Pattern::Tuple(parts) => match parts.iter().position(|part| part.name() == Some(name)) {
                Some(index) => [&[Step::Index(index)], path].concat(),
                None => return Owned::No,
            },
            pattern if pattern.name() == Some(name) => path.to_vec(),
            _ => return Owned::No,
        };
        let is_var = binding.binder == crate::syntax::tree::Binder::Var;
        let assigned =
            self.assignments(name, declaration).iter().filter(|_| is_var).filter_map(|assignment| {
                match &assignment.kind {
                    Kind::Assign { value, .. } if value.as_name() != Some(name) => Some(&**value),
                    _ => None,
                }
            });
        // A name in the value of a `var` could lead back to it, so it is followed a few steps only.
        self.worst(
            binding.value.iter().chain(assigned),
            &path,
            depth + if is_var { MAX_DEPTH / 3 } else { 1 },
        )
    }

    fn worst(&self, values: impl Iterator<Item = &'p Expr>, path: &[Step], depth: usize) -> Owned {
        let mut worst = Owned::Always;
        for value in values {
            worst = worst.max(self.value(value, path, depth + 1));
            if worst == Owned::No {
                break;
            }
        }
        worst
    }

    fn value(&self, expr: &'p Expr, path: &[Step], depth: usize) -> Owned {
        let expr = expr.peeled();
        match (&expr.kind, path.split_first()) {
            _ if depth > MAX_DEPTH => Owned::No,
            (Kind::Call(_) | Kind::Name(_), _)
                if self.sites.contains(&expr.span.end)
                    && !matches!(&expr.kind, Kind::Call(call) if call.name_span.len() == 0) =>
            {
                Owned::Always
            }
            (Kind::Literal(Literal::Null), None) => Owned::OrNull,
            (Kind::Throw(_) | Kind::Return(_), _) => Owned::Always,
            (Kind::Name(name), Some((Step::Element, _))) if name == "None" || name == "Nil" => Owned::Always,
            (Kind::Name(name), _) => {
                let earlier = self.declarations.get(name.as_str()).map_or(&[][..], |all| {
                    &all[..all.partition_point(|one| one.span.end <= expr.span.start)]
                });
                earlier.last().map_or(Owned::No, |declaration| self.declared(name, declaration, path, depth))
            }
            (Kind::Block(block), _) => self.worst(block.statements.last().into_iter(), path, depth),
            (Kind::If { then, otherwise: Some(otherwise), .. }, _) => {
                self.worst([&**then, &**otherwise].into_iter(), path, depth)
            }
            (Kind::Match { cases, .. }, _) => self.worst(cases.iter().map(|case| &case.body), path, depth),
            (Kind::Try(attempt), _) => {
                self.worst(attempt.cases.iter().map(|case| &case.body).chain([&attempt.body]), path, depth)
            }
            (Kind::Tuple(parts), Some((Step::Index(index), rest))) if *index < parts.len() => {
                self.value(&parts[*index], rest, depth + 1)
            }
            (Kind::Call(call), Some((Step::Element, rest))) => {
                let last = call.arguments().last().map(|argument| &argument.value);
                let made = match call.name.as_str() {
                    "Some" | "Option" | "Seq" | "List" | "Array" | "Vector" => {
                        call.arguments().map(|argument| &argument.value).collect()
                    }
                    "map" | "tabulate" => match last.and_then(Expr::as_lambda) {
                        Some(lambda) => lambda.body.iter().collect(),
                        None => return Owned::No,
                    },
                    "fill" => last.into_iter().collect(),
                    "empty" => Vec::new(),
                    "toList" | "toArray" | "toVector" => {
                        return self.worst(call.receiver.iter(), path, depth);
                    }
                    _ => return Owned::No,
                };
                if self.worst(made.into_iter(), rest, depth) == Owned::Always {
                    Owned::Always
                } else {
                    Owned::No
                }
            }
            (Kind::Call(call), _) if matches!(call.name.as_str(), "synchronized" | "locally") => {
                self.worst(call.first_argument().into_iter(), path, depth)
            }
            _ => Owned::No,
        }
    }
}
