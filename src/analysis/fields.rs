//! Decides whether a field already holds a broadcast when a method assigns it.
//!
//! The method alone cannot tell: `def open() = table = sc.broadcast(…)` is right if it runs once.

use super::analyzer::Analyzer;
use super::verdict::Subject;
use crate::ir::{Callees, Graph, Ty};
use crate::model::control::{self, Test};
use crate::model::{details, guesses};
use crate::semantic::{Declaration, Definition, Locals, Member, Owner, Term};
use crate::source::Span;
use crate::syntax::ItemKind;
use crate::syntax::tree::{Expr, Function, Kind, Literal, Type};

pub fn is_assigned_again<'p>(
    analyzer: &Analyzer<'p>,
    owner: Owner<'p>,
    graph: &Graph<'p>,
    made: &Subject<'p>,
    field: &str,
) -> bool {
    let Some(site) = made.site.map(|site| &graph.sites[site]) else { return false };
    let (conditions, assigned) = guards(graph, site.span);
    // Someone else was given the new one, and may release it.
    let is_shared = made.outcome.exits.iter().any(|exit| exit.state.handed_on && !exit.state.failing)
        && made.outcome.exposed;
    if is_shared || conditions.iter().any(|condition| is_latch(condition, &assigned)) {
        return false;
    }
    let definition = match analyzer.symbols().resolve_term(owner, site.span.start, field) {
        Term::Members(_, members) => members.first().copied(),
        _ => None,
    };
    if graph.repeats(site) || definition.is_some_and(starts_full) {
        return true;
    }
    let Some(function) = graph.function.filter(|function| !graph.entry_point && !function.name.is_empty())
    else {
        return false;
    };
    // `if (table == null || stale)` lets a later call through.
    let is_refresh = |condition: &&Expr| {
        condition.as_call().is_some_and(|call| {
            control::test(&call.name, call.arity()) == Some(Test::Or)
                && call.receiver.iter().chain(call.first_argument()).any(|side| is_latch(side, &[field]))
        })
    };
    conditions.iter().any(is_refresh)
        || match times_called(analyzer, owner, function) {
            0 => is_meant_to_repeat(function, definition),
            times => times > 1,
        }
}

/// The field's initialiser is a call with arguments, so it is taken to give a broadcast.
fn starts_full(field: Member) -> bool {
    let Definition::Let(binding) = field.definition else { return false };
    binding.value.as_ref().and_then(Expr::as_call).is_some_and(|call| call.arity() > 0)
}

/// With no call in sight, all there is to go by is how the method is written: for several threads, or by its verb.
fn is_meant_to_repeat(function: &Function, field: Option<Member>) -> bool {
    let takes_lock =
        |expr: &Expr| matches!(&expr.kind, Kind::Call(call) if details::is_synchronized(&call.name));
    field.is_some_and(|field| field.modifiers().volatile)
        || function.body.iter().any(|body| body.find(takes_lock).is_some())
        || guesses::is_refresh(&function.name)
}

/// The conditions of the `if`s that come before `span` or lie around it, and the names that the function assigns.
fn guards<'p>(graph: &Graph<'p>, span: Span) -> (Vec<&'p Expr>, Vec<&'p str>) {
    let (mut conditions, mut assigned) = (Vec::new(), Vec::new());
    for body in &graph.body {
        body.walk(&mut |expr| {
            match &expr.kind {
                Kind::If { condition, then, .. } if expr.span.start < span.start => {
                    let leaves =
                        || then.find(|part| matches!(part.kind, Kind::Return(_) | Kind::Throw(_))).is_some();
                    conditions.extend((expr.span.contains(span) || leaves()).then_some(&**condition));
                }
                Kind::Assign { target, .. } => assigned.extend(target.last_name()),
                _ => {}
            }
            true
        });
    }
    (conditions, assigned)
}

/// `!ready`, or `model == null`, where the function sets that name: it lets the function through once.
fn is_latch(condition: &Expr, assigned: &[&str]) -> bool {
    let is_assigned = |expr: &Expr| expr.last_name().is_some_and(|name| assigned.contains(&name));
    let Some((call, operand)) = condition.as_call().and_then(|call| Some((call, call.receiver.as_ref()?)))
    else {
        return is_assigned(condition);
    };
    match (control::test(&call.name, call.arity()), call.first_argument()) {
        (Some(Test::Not | Test::Empty | Test::NotEmpty), _) => is_latch(operand, assigned),
        (Some(Test::Same | Test::Different), Some(other)) => {
            other.as_literal() == Some(Literal::Null) && is_assigned(operand)
        }
        _ => details::is_latch(&call.name) || is_assigned(condition),
    }
}

/// How often the file of `class` calls its `method`. A call in a loop or in a lambda counts twice.
fn times_called<'p>(analyzer: &Analyzer<'p>, class: Owner<'p>, method: &'p Function) -> usize {
    let (file, mut times) = (class.file, 0);
    for (id, item) in file.items().iter().enumerate() {
        // An item without the name has no call of it, and need not be parsed.
        if item.kind == ItemKind::Import || !file.slice(item.span).contains(&method.name) {
            continue;
        }
        let statements: Vec<_> = file.statements(id).iter().collect();
        let locals = Locals::of_members(&statements);
        let caller = Caller { analyzer, owner: Owner { file, template: item.owner }, locals: &locals };
        let is_call = |expr: &'p Expr| caller.calls(expr, class, method);
        for statement in statements {
            statement.walk(&mut |expr| {
                let repeats = matches!(expr.kind, Kind::While { .. } | Kind::Lambda(_));
                times += if repeats {
                    2 * usize::from(expr.find(is_call).is_some())
                } else {
                    usize::from(is_call(expr))
                };
                !repeats
            });
        }
    }
    times
}

/// Some code that may call the method.
struct Caller<'c, 'p> {
    analyzer: &'c Analyzer<'p>,
    owner: Owner<'p>,
    locals: &'c Locals<'p>,
}

impl<'p> Caller<'_, 'p> {
    /// `expr` calls `method`, which is a member of `class` or a local function in it.
    fn calls(&self, expr: &'p Expr, class: Owner<'p>, method: &'p Function) -> bool {
        let receiver = match &expr.kind {
            Kind::Call(call) if call.name == method.name => call.receiver.as_ref(),
            Kind::Name(name) if *name == method.name => None,
            _ => return false,
        };
        let symbols = self.analyzer.symbols();
        let members = match (receiver, self.locals.resolve(expr, &method.name)) {
            (None, Some(local)) => {
                return matches!(self.locals.get(local).declaration, Declaration::Statement(it) if it.span.contains(method.span));
            }
            (None, None) => match symbols.resolve_term(self.owner, expr.span.start, &method.name) {
                Term::Members(_, members) => members,
                _ => return false,
            },
            (Some(receiver), _) => match self.type_of(receiver) {
                Ty::Class(own) => symbols.members(own, &method.name),
                _ => return false,
            },
        };
        members.iter().any(|member| member.owner == class)
    }

    /// The type of a receiver, as far as its declaration shows it.
    fn type_of(&self, receiver: &'p Expr) -> Ty<'p> {
        let written =
            |ty: Option<&'p Type>| ty.map(|ty| Ty::written(self.analyzer.symbols(), self.owner, ty));
        let declared = match self.locals.named_by(receiver).map(|local| self.locals.get(local).declaration) {
            Some(Declaration::Parameter(parameter)) => written(parameter.declared.as_ref()),
            Some(Declaration::Statement(Expr { kind: Kind::Let(binding), .. })) => {
                written(binding.declared.as_ref())
                    .or_else(|| Some(crate::ir::type_of(self.analyzer, self.owner, binding.value.as_ref()?)))
            }
            Some(_) => None,
            None => Some(crate::ir::type_of(self.analyzer, self.owner, receiver)),
        };
        declared.unwrap_or_default()
    }
}
