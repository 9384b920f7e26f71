//! Proves that the broadcast in a field can still be unpersisted: no method destroys it and leaves it there.
//!
//! Every member of the file that names the field is evaluated, with the field as the one broadcast to follow.

use super::evaluator::{Evaluator, Sources};
use super::obstacle::{Obstacle, Reason};
use super::record::Record;
use super::store::{Frame, address};
use crate::ir::Calls;
use crate::model::{Idiom, trusted};
use crate::semantic::{Definition, Locals, Member, Owner, Symbols, Term, TypeKind};
use crate::source::Span;
use crate::syntax::tree::{Call, Expr, Kind, Literal, Role, Verb};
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

/// `expr` is the field `name` of the object at hand.
fn is_own_field(expr: &Expr, name: &str) -> bool {
    let is_this = |receiver: &Expr| matches!(receiver.kind, Kind::This);
    expr.last_name() == Some(name)
        && expr.as_call().is_none_or(|call| call.receiver.as_ref().is_some_and(is_this))
}

/// The `destroy` at `span` is all that a statement does to the object's own field, and the next statement empties it.
fn is_cleared_after(member: &Expr, span: Span, name: &str) -> bool {
    let destroys = |statement: &Expr| {
        let call = match &statement.kind {
            Kind::If { then, otherwise: None, .. } => then.as_call(),
            _ => statement.as_call(),
        };
        statement.span.contains(span)
            && call.and_then(|call| call.receiver.as_ref()).is_some_and(|it| is_own_field(it, name))
    };
    let clears = |statement: &Expr| match &statement.kind {
        Kind::Assign { target, value } => {
            is_own_field(target, name) && Content::of(value, member) >= Content::Null
        }
        _ => false,
    };
    let has_pair = |expr: &Expr| match &expr.kind {
        Kind::Block(block) => block.statements.windows(2).any(|pair| destroys(&pair[0]) && clears(&pair[1])),
        _ => false,
    };
    member.find(has_pair).is_some()
}

/// What a field is given.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    /// Anything, so also a broadcast that others have.
    Unknown,
    /// An option of a broadcast that has a name too, by which it may go elsewhere.
    Named,
    /// A broadcast that is made right there, bare or in an option.
    New,
    Null,
    None,
}

impl Content {
    fn of(value: &Expr, member: &Expr) -> Content {
        let option = value.as_call().filter(|call| trusted::wraps_in_option(&call.name));
        let inner = option.and_then(Call::first_argument).unwrap_or(value);
        let is_made = |expr: &Expr| expr.as_call().is_some_and(|call| call.role == Role::Broadcast);
        match (value.as_literal(), value.last_name()) {
            (Some(Literal::Null), _) => Content::Null,
            (_, Some(name)) if Idiom::of(name) == Idiom::Empty => Content::None,
            _ if is_made(inner) => Content::New,
            _ if option.is_some() && inner.as_name().is_some() && member.find(is_made).is_some() => {
                Content::Named
            }
            _ => Content::Unknown,
        }
    }

    /// What `member` assigns to a field called `name`, of any object.
    fn assigned_in(member: &Expr, name: &str) -> Vec<Content> {
        let mut found = Vec::new();
        member.walk(&mut |expr| {
            if let Kind::Assign { target, value } = &expr.kind
                && target.last_name() == Some(name)
            {
                found.push(Content::of(value, member));
            }
            // In Scala 2.12, `f(name = value)` assigns it if `f` has no such parameter.
            let arguments = expr.as_call().into_iter().flat_map(Call::arguments);
            let named =
                arguments.filter(|it| it.name.as_deref() == Some(name) && it.value.last_name() != Some(name));
            found.extend(named.map(|_| Content::Unknown));
            true
        });
        found
    }
}

/// An annotation may leave the field out of a copy, or give it a setter. And a constructor may call a method that
/// reads the field before it is set.
fn may_lack_its_first_value<'p>(symbols: &Symbols<'p>, field: Member<'p>, name: &str) -> bool {
    let (class, file) = (field.owner, field.owner.file);
    let Some(&own) = class.items().iter().find(|item| file.items_defining(name).contains(item)) else {
        return true;
    };
    let head = file.slice(file.items()[own].span).split('=').next().unwrap_or_default();
    let runs_a_method = |expr: &Expr| {
        let is_method = |name| symbols.members(class, name).iter().any(|it| it.signature().is_some());
        matches!(expr.kind, Kind::This) || expr.last_name().is_some_and(is_method)
    };
    let calls_early = |owner: &Owner<'p>| {
        let earlier = owner.items().iter().filter(|&&item| *owner != class || item < own);
        let code = earlier
            .filter(|&&item| matches!(owner.file.items()[item].kind, ItemKind::Value | ItemKind::Statement));
        code.flat_map(|&item| owner.file.statements(item)).any(|it| it.find(runs_a_method).is_some())
    };
    head.matches('@').count() > usize::from(field.modifiers().volatile)
        || symbols.ancestors(class).iter().any(calls_early)
}

pub fn obstacle<'p>(
    symbols: &Symbols<'p>,
    calls: &Calls,
    owner: Owner<'p>,
    (target, value): (&'p Expr, &'p Expr),
    assignment: Span,
) -> Option<Obstacle> {
    let at = |span, reason| Some(Obstacle::to_any_release(span, reason));
    let (Some(name), Some(field)) = (target.last_name(), field_of(symbols, owner, target)) else {
        return at(assignment, Reason::Unmodelled);
    };
    let (source, mut contents) = match field.definition {
        Definition::Let(binding) => (
            address(binding),
            vec![binding.value.as_ref().map_or(Content::Unknown, |it| Content::of(it, it))],
        ),
        Definition::Parameter(parameter) => (address(parameter), vec![Content::Unknown]),
        Definition::Def(..) => return at(assignment, Reason::Unmodelled),
    };
    let file = owner.file;
    let mut is_shared = !std::ptr::eq(field.owner.file, file) || !field.modifiers().private;
    let (sources, mut other_destroy, mut cleared) = (Sources::Field(source), None, None);
    for (id, item) in file.items().iter().enumerate().filter(|(_, item)| item.kind != ItemKind::Import) {
        let text = file.slice(item.span);
        let has_word = |wanted: &str| {
            text.contains(wanted) && words(text).any(|word| text[word.range()].trim_matches('`') == wanted)
        };
        let may_stop = item.owner == field.owner.template
            && words(text)
                .map(|word| &text[word.range()])
                .any(|word| trusted::may_stop(word) || trusted::may_close(word));
        if !text.contains(name) && !has_word(Verb::Destroy.name()) && !may_stop {
            continue;
        }
        for statement in file.statements(id) {
            if matches!(statement.kind, Kind::Broken(_)) {
                return at(statement.span, Reason::Unmodelled);
            }
            let record = evaluate(symbols, calls, &sources, Owner { file, template: item.owner }, statement);
            let is_main = matches!(&statement.kind, Kind::Def(function) if function.entry_point);
            if may_stop
                && !is_main
                && let Some(&stop) = record.stops.first()
            {
                return at(stop, Reason::Stopped);
            }
            let uses = &record.uses[0];
            let mut destroys = uses.releases.iter().filter(|release| release.verb == Verb::Destroy);
            if let Some(left) = destroys.find(|release| !is_cleared_after(statement, release.span, name)) {
                return at(left.span, Reason::Destroyed);
            }
            cleared = cleared.or(uses
                .releases
                .iter()
                .find(|release| release.verb == Verb::Destroy)
                .map(|release| release.span));
            contents.extend(Content::assigned_in(statement, name));
            is_shared |=
                statement.find(|expr| expr.last_name() == Some(name) && !is_own_field(expr, name)).is_some();
            is_shared |= uses.obstacles.iter().any(|obstacle| obstacle.gives_handle);
            let locals = Locals::of_members(&[statement]);
            let is_made_here = |receiver: &'p Expr| {
                let local = locals.named_by(receiver).map(|local| locals.get(local));
                let made = local
                    .filter(|local| local.assignments.is_empty())
                    .and_then(|local| local.initial_value());
                made.is_some_and(|made| Content::of(made, made) == Content::New)
                    && Content::assigned_in(statement, name).is_empty()
            };
            let is_other = |expr: &'p Expr| {
                matches!(&expr.kind, Kind::Call(call) if call.role == Role::Release(Verb::Destroy) && !call.receiver.as_ref().is_some_and(is_made_here))
                    && !uses.releases.iter().any(|release| release.span.contains(expr.span))
            };
            // After `import handle._`, a `destroy` needs no receiver.
            let is_bare = |expr: &Expr| {
                expr.last_name() == Some(Verb::Destroy.name())
                    && expr.as_call().is_none_or(|it| it.receiver.is_none())
            };
            let imported =
                || statement.find(|it| matches!(it.kind, Kind::Import(_))).and(statement.find(is_bare));
            let other = statement.find(is_other).or_else(imported).map(|expr| expr.span);
            other_destroy = other_destroy.or(other);
        }
    }
    let is_option = value.as_call().is_some_and(|call| trusted::wraps_in_option(&call.name));
    let is_given_null = contents.iter().any(|&content| matches!(content, Content::Null | Content::Unknown));
    if is_option && (is_given_null || may_lack_its_first_value(symbols, field, name)) {
        return at(assignment, Reason::MayBeNull);
    }
    // A copy of the object has the same broadcast, and empties only its own field.
    let is_copied = field.owner.header().modifiers.case
        || symbols
            .outside_parents(field.owner)
            .iter()
            .any(|parent| matches!(parent, TypeKind::Library(path) if trusted::may_be_copied(path.name())));
    is_shared |= is_copied || contents.iter().any(|&content| content < Content::New);
    match other_destroy.or(cleared) {
        Some(span) if is_shared || other_destroy.is_some() => at(span, Reason::Destroyed),
        None if is_shared && symbols.is_called_elsewhere(Verb::Destroy.name()) => {
            at(assignment, Reason::Shared)
        }
        _ => None,
    }
}
