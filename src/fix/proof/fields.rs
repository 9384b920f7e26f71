//! Proves that the broadcast in a field can still be unpersisted: no method destroys it and leaves it there.
//!
//! Every member of the file that names the field is evaluated, with the field as the one broadcast to follow.

use super::evaluator::{Evaluator, Sources};
use super::obstacle::{Obstacle, Reason};
use super::record::Record;
use super::store::{Frame, address};
use crate::ir::Calls;
use crate::semantic::{Definition, Locals, Member, Owner, Symbols, Term};
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind, Literal, Role, Verb};
use crate::syntax::{ItemKind, words};

/// The field that `name`, `this.name` or `Object.name` is.
fn field_of<'p>(symbols: &Symbols<'p>, owner: Owner<'p>, target: &'p Expr) -> Option<Member<'p>> {
    let (name, offset) = (target.last_name()?, target.span.start);
    let members = match target.as_call().and_then(|call| call.receiver.as_ref()) {
        Some(Expr { kind: Kind::This, .. }) => symbols.members(owner, name),
        Some(object) => match symbols.resolve_term(owner, offset, object.as_name()?) {
            Term::Object(object) => symbols.members(object, name),
            _ => return None,
        },
        None => match symbols.resolve_term(owner, offset, name) {
            Term::Members(_, members) => members,
            _ => return None,
        },
    };
    members.first().copied()
}

fn evaluate<'p>(
    symbols: &Symbols<'p>,
    calls: &Calls,
    field: &Sources,
    owner: Owner<'p>,
    statement: &'p Expr,
) -> Record {
    let function = if let Kind::Def(function) = &statement.kind { Some(&**function) } else { None };
    let locals = function.map_or_else(|| Locals::of_members(&[statement]), Locals::of_function);
    let mut evaluator = Evaluator::new(
        symbols,
        calls,
        field,
        Frame::root(owner, locals, (address(statement), statement.span)),
    );
    let is_settled = evaluator.settle(|evaluator| match function {
        Some(function) => evaluator.run_for_any_caller(function, statement),
        None => evaluator.members(&[statement]),
    });
    if !is_settled {
        evaluator.record.obstruct_all(statement.span, &Reason::Limit);
    }
    evaluator.record
}

/// The statement right after the one with the `destroy` at `span`, or after an `if` around it, empties the field.
fn is_cleared_after(member: &Expr, span: Span, name: &str) -> bool {
    let clears = |statement: &Expr| match &statement.kind {
        Kind::Assign { target, value } => {
            target.last_name() == Some(name)
                && (value.as_literal() == Some(Literal::Null) || value.as_name() == Some("None"))
        }
        _ => false,
    };
    let has_pair = |expr: &Expr| match &expr.kind {
        Kind::Block(block) => block.statements.windows(2).any(|pair| {
            let is_short = pair[0]
                .find(|part| matches!(&part.kind, Kind::Block(inner) if inner.statements.len() > 1))
                .is_none();
            pair[0].span.contains(span) && is_short && clears(&pair[1])
        }),
        _ => false,
    };
    member.find(has_pair).is_some()
}

pub fn obstacle<'p>(
    symbols: &Symbols<'p>,
    calls: &Calls,
    owner: Owner<'p>,
    target: &'p Expr,
    assignment: Span,
) -> Option<Obstacle> {
    let at = |span, reason| Some(Obstacle { span, reason, gives_handle: true });
    let (Some(name), Some(field)) = (target.last_name(), field_of(symbols, owner, target)) else {
        return at(assignment, Reason::Unmodelled);
    };
    let (source, mut is_shared) = match field.definition {
        Definition::Let(binding) => (address(binding), false),
        // Its first value is the caller's.
        Definition::Parameter(parameter) => (address(parameter), true),
        Definition::Def(..) => return at(assignment, Reason::Unmodelled),
    };
    let file = owner.file;
    is_shared |= !std::ptr::eq(field.owner.file, file)
        || (!field.modifiers().private && symbols.is_called_elsewhere(name));
    let (sources, mut other_destroy) = (Sources::Field(source), None);
    for (id, item) in file.items().iter().enumerate().filter(|(_, item)| item.kind != ItemKind::Import) {
        let text = file.slice(item.span);
        let has_word = |wanted: &str| {
            text.contains(wanted) && words(text).any(|word| text[word.range()].trim_matches('`') == wanted)
        };
        let may_stop = item.owner == field.owner.template && (has_word("stop") || has_word("close"));
        if !text.contains(name) && !has_word(Verb::Destroy.name()) && !may_stop {
            continue;
        }
        for statement in file.statements(id) {
            if matches!(statement.kind, Kind::Broken(_)) {
                return at(statement.span, Reason::Unmodelled);
            }
            let record = evaluate(symbols, calls, &sources, Owner { file, template: item.owner }, statement);
            let is_main = matches!(&statement.kind, Kind::Def(function) if function.entry_point);
            if let Some(&stop) = record.stops.first().filter(|_| may_stop && !is_main) {
                return at(stop, Reason::Stopped);
            }
            let uses = &record.uses[0];
            let mut destroys = uses.releases.iter().filter(|release| release.verb == Verb::Destroy);
            if let Some(left) = destroys.find(|release| !is_cleared_after(statement, release.span, name)) {
                return at(left.span, Reason::Destroyed);
            }
            is_shared |=
                uses.obstacles.iter().any(|obstacle| obstacle.gives_handle) || record.is_field_given_another;
            let is_other = |expr: &Expr| {
                matches!(&expr.kind, Kind::Call(call) if call.role == Role::Release(Verb::Destroy))
                    && !uses.releases.iter().any(|release| release.span.contains(expr.span))
            };
            let other = statement.find(is_other).map(|expr| expr.span);
            // Its receiver has no known type, so it may be an object that has the field.
            let selects_field =
                |expr: &Expr| expr.as_call().is_some_and(|call| call.name == name && call.receiver.is_some());
            is_shared |= other.is_some() && statement.find(selects_field).is_some();
            other_destroy = other_destroy.or(other);
        }
    }
    match other_destroy {
        Some(span) if is_shared => at(span, Reason::Destroyed),
        None if is_shared && symbols.is_called_elsewhere(Verb::Destroy.name()) => {
            at(assignment, Reason::Shared)
        }
        _ => None,
    }
}
