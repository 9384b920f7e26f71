//! Knows which code is evaluated at once and which has no effect, so that an edit keeps the order of evaluation.
//!
//! Every answer errs towards "no", which costs a fix and never changes a result.

use super::Writer;
use crate::ir::Callee;
use crate::model::{self, Effect, Family, trusted};
use crate::semantic::{Definition, Member};
use crate::syntax::tree::{
    Binder, BlockStyle, Call, Expr, Function, Kind, Let, Parameter, Passing, Pattern, Role, TextKind,
};
use crate::syntax::with_stack;

/// What evaluating an expression does, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purity {
    Constant,
    /// It has no effect, and no other code can change which value it gives.
    Stable,
    /// It has no effect, but what it gives depends on when it runs.
    Reads,
    Effect,
}

/// A `val` or a `var` that evaluates its value once, where it stands.
pub fn is_eager(statement: &Expr, text: &str) -> bool {
    let Kind::Let(binding) = &statement.kind else { return false };
    let head = &text[..binding.value.as_ref().map_or(0, |value| value.span.start - statement.span.start)];
    let is_given = crate::syntax::words(head).any(|word| matches!(&head[word.range()], "given" | "inline"));
    binding.binder != Binder::Lazy && !is_given && !matches!(binding.pattern, Pattern::Each(_))
}

fn takes_by_value(parameters: &[Parameter], list: usize) -> bool {
    // The defaults of an earlier list are evaluated first, and a list past the last belongs to the result.
    parameters.iter().any(|parameter| parameter.list == list)
        && parameters.iter().all(|it| it.passing != Passing::ByName && (it.list >= list || !it.optional))
}

impl<'p> Writer<'_, 'p> {
    /// Whenever `parent` is evaluated, so is `child`: once, and at once.
    pub(super) fn is_strict(&self, parent: &'p Expr, child: &Expr) -> bool {
        let is = |other: &Expr| std::ptr::eq(other, child);
        match &parent.kind {
            Kind::Call(call) if call.receiver.as_ref().is_some_and(is) => !self.takes_receiver_by_name(call),
            Kind::Call(call) => {
                let list = call.lists.iter().position(|list| list.iter().any(|argument| is(&argument.value)));
                list.is_some_and(|list| self.is_strict_call(parent, call, list))
            }
            Kind::New(class) => {
                class.body.is_empty()
                    && class.parents.first().is_some_and(|ty| self.is_strict_constructor(parent, &ty.name))
            }
            Kind::Block(block) => block.style == BlockStyle::Implied && block.statements.len() == 1,
            Kind::Let(_) => is_eager(parent, self.file.slice(parent.span)),
            Kind::Tuple(_) | Kind::Typed(..) | Kind::Assign { .. } | Kind::Return(_) | Kind::Throw(_) => true,
            Kind::Text(kind, _) => *kind == TextKind::String,
            Kind::If { condition: first, .. } | Kind::Match { subject: first, .. } => is(first),
            _ => false,
        }
    }

    fn takes_receiver_by_name(&self, call: &Call) -> bool {
        call.name.starts_with("#:") || self.symbols.may_take_receiver_by_name(&call.name)
    }

    fn is_strict_call(&self, expr: &'p Expr, call: &'p Call, list: usize) -> bool {
        if let Some(function) = self.signature(expr) {
            return takes_by_value(&function.parameters, list);
        }
        if list > 0 || self.code.invoked(expr).is_some() {
            return false;
        }
        let is_bare = call.receiver.is_none();
        if is_bare && self.purity_of_definition(expr, &call.name).is_some() {
            return false;
        }
        (is_bare && self.is_strict_constructor(expr, &call.name)) || trusted::takes_values(&call.name)
    }

    fn is_strict_constructor(&self, expr: &Expr, name: &'p str) -> bool {
        let class = self.owner_at(expr.span.start).and_then(|here| self.symbols.class(here, name));
        class.is_some_and(|class| {
            let is_primary = class.items().iter().all(|&item| {
                class.file.items()[item].names.iter().all(|&name| class.file.slice(name) != "this")
            });
            is_primary && takes_by_value(&class.header().parameters, 0)
        })
    }

    /// The signature of the project's function that `expr` calls.
    pub(super) fn signature(&self, expr: &Expr) -> Option<&'p Function> {
        match self.code.invoked(expr) {
            Some(Callee::Member(member)) => member.signature(),
            Some(Callee::Local(local)) => local.function,
            Some(Callee::Unknown) | None => self.recursive_callee(expr),
        }
    }

    /// The graph does not follow a function's call of itself.
    fn recursive_callee(&self, expr: &Expr) -> Option<&'p Function> {
        let call = expr.as_call().filter(|call| call.receiver.is_none())?;
        let scopes = self.code.scopes(expr.span);
        let (depth, function) =
            scopes.iter().enumerate().rev().find_map(|(depth, scope)| match &scope.kind {
                Kind::Def(function) => Some((depth, &**function)),
                _ => None,
            })?;
        let is_overloaded =
            depth == 0 && self.symbols.members(self.owner_at(expr.span.start)?, &call.name).len() > 1;
        (function.name == call.name && !is_overloaded).then_some(function)
    }

    pub(super) fn purity(&self, expr: &'p Expr) -> Purity {
        let own = match &expr.kind {
            Kind::Literal(_) => Purity::Constant,
            Kind::This | Kind::Super => Purity::Stable,
            // Nothing runs until something calls it.
            Kind::Lambda(_) => return Purity::Stable,
            Kind::Name(name) => self.purity_of_name(expr, name),
            Kind::Call(call) => self.purity_of_call(expr, call),
            Kind::Tuple(_) | Kind::Typed(..) | Kind::Block(_) | Kind::If { .. } => Purity::Constant,
            Kind::Text(TextKind::String | TextKind::Column, _) => Purity::Reads,
            _ => Purity::Effect,
        };
        let mut worst = own;
        expr.each_child(&mut |child| {
            // A call may run the function that it is given.
            let part = child.as_lambda().and_then(|function| function.body.as_ref()).unwrap_or(child);
            if worst < Purity::Effect {
                worst = worst.max(with_stack(|| self.purity(part)));
            }
        });
        worst
    }

    fn purity_of_call(&self, expr: &'p Expr, call: &'p Call) -> Purity {
        let builds_work = |family| {
            model::method(family, &call.name, call.arity())
                .is_some_and(|method| matches!(method.effect, Effect::Lazy | Effect::Project))
        };
        // A collection calls what it is given, and only a lambda shows what that does.
        let is_given_a_function = model::method(Family::Collection, &call.name, call.arity()).is_some()
            && call.arguments().any(|argument| {
                argument.value.as_lambda().is_none() && argument.value.as_literal().is_none()
            });
        match self.code.invoked(expr) {
            _ if self.code.first_risk(expr.span).is_some() => Purity::Effect,
            Some(Callee::Member(member)) if call.lists.is_empty() => purity_of_member(*member),
            Some(Callee::Member(_) | Callee::Local(_)) => Purity::Effect,
            _ if call.lists.is_empty() && trusted::is_getter(&call.name) => Purity::Reads,
            _ if call.lists.is_empty() && !model::is_operator(&call.name) => self.purity_of_field(expr, call),
            Some(Callee::Unknown) => Purity::Effect,
            None if trusted::builds_a_value(&call.name) || matches!(call.name.as_str(), "&&" | "||") => {
                // An operand may be a mutable collection, which these read.
                let operands = call.receiver.iter().chain(call.arguments().map(|argument| &argument.value));
                if operands.into_iter().all(|operand| self.purity(operand) == Purity::Constant) {
                    Purity::Constant
                } else {
                    Purity::Reads
                }
            }
            None if is_given_a_function => Purity::Effect,
            None if call.role == Role::Broadcast => Purity::Reads,
            // A local collection has the names of an RDD's methods too, and reads its elements at once.
            None if builds_work(Family::Context) => Purity::Stable,
            None if [Family::Rdd, Family::Dataset, Family::Functions].into_iter().any(builds_work) => {
                Purity::Reads
            }
            None => Purity::Effect,
        }
    }

    /// `a.b`, where `a` is `this`, an object, or a value of one of the project's classes.
    fn purity_of_field(&self, expr: &'p Expr, call: &'p Call) -> Purity {
        let owner = || {
            let (here, receiver) = (self.owner_at(expr.span.start)?, call.receiver.as_ref()?);
            let Some(name) = receiver.as_name() else {
                return matches!(receiver.kind, Kind::This).then_some(here);
            };
            for scope in self.code.scopes(expr.span).into_iter().rev() {
                if let Some(statement) = self.definition_in(scope, name) {
                    let Kind::Let(binding) = &statement.kind else { return None };
                    return self.symbols.class(here, class_name(binding)?);
                }
                if let Some(parameter) = parameters(scope).iter().find(|it| it.name() == name) {
                    return self.symbols.class(here, &parameter.declared.as_ref()?.name);
                }
            }
            match self.symbols.enclosing_members(here, name).first() {
                Some(member) => match member.definition {
                    Definition::Let(binding) => self.symbols.class(member.owner, class_name(binding)?),
                    _ => self.symbols.class(member.owner, &member.declared_type()?.name),
                },
                None => self.symbols.object(here, name),
            }
        };
        let members = owner().map(|owner| self.symbols.members(owner, &call.name)).unwrap_or_default();
        members.into_iter().map(purity_of_member).max().unwrap_or(Purity::Effect)
    }

    fn purity_of_name(&self, expr: &'p Expr, name: &'p str) -> Purity {
        // An object's first use runs its initialiser, which is taken to touch nothing but the object.
        let unknown = if name.starts_with(char::is_uppercase) { Purity::Reads } else { Purity::Effect };
        self.purity_of_definition(expr, name).unwrap_or(unknown)
    }

    /// The statement that defines `name`, if `scope` is a block or a class.
    pub(super) fn definition_in(&self, scope: &'p Expr, name: &str) -> Option<&'p Expr> {
        let statements = match &scope.kind {
            Kind::Block(block) => &block.statements,
            Kind::New(class) | Kind::Class(class) => &class.body,
            _ => return None,
        };
        let each =
            |statement: &'p Expr| statement.defined_names().into_iter().map(move |name| (name, statement));
        let mut known = self.definitions.borrow_mut();
        known.entry(scope).or_insert_with(|| statements.iter().flat_map(each).collect()).get(name).copied()
    }

    /// What it does to evaluate the local or the member called `name`, if there is one.
    fn purity_of_definition(&self, at: &Expr, name: &'p str) -> Option<Purity> {
        for scope in self.code.scopes(at.span).into_iter().rev() {
            if let Some(statement) = self.definition_in(scope, name) {
                return Some(purity_of_binder(statement.binder()));
            }
            if let Some(parameter) = parameters(scope).iter().find(|it| it.pattern.names().contains(&name)) {
                return Some(if parameter.passing == Passing::ByName {
                    Purity::Effect
                } else {
                    Purity::Stable
                });
            }
            let cases = match &scope.kind {
                Kind::Match { cases, .. } => &cases[..],
                Kind::Try(attempt) => &attempt.cases,
                _ => &[],
            };
            let mut around = cases.iter().filter(|case| case.head.cover(case.body.span).contains(at.span));
            if around.any(|case| case.pattern.names().contains(&name)) {
                return Some(Purity::Stable);
            }
        }
        self.symbols
            .enclosing_members(self.owner_at(at.span.start)?, name)
            .into_iter()
            .map(purity_of_member)
            .max()
    }
}

/// The name of a value's class, where its type or its constructor shows it.
fn class_name(binding: &Let) -> Option<&str> {
    binding.pattern.name()?;
    match (&binding.declared, &binding.value.as_ref()?.kind) {
        (Some(declared), _) => Some(&declared.name),
        (None, Kind::New(class)) if class.body.is_empty() => Some(&class.parents.first()?.name),
        (None, Kind::Call(call)) if call.receiver.is_none() => Some(&call.name),
        _ => None,
    }
}

pub fn parameters(scope: &Expr) -> &[Parameter] {
    match &scope.kind {
        Kind::Def(function) | Kind::Lambda(function) => &function.parameters,
        _ => &[],
    }
}

fn purity_of_binder(binder: Option<Binder>) -> Purity {
    match binder {
        Some(Binder::Val) => Purity::Stable,
        Some(Binder::Var) => Purity::Reads,
        Some(Binder::Lazy) | None => Purity::Effect,
    }
}

fn purity_of_member(member: Member) -> Purity {
    match member.definition {
        Definition::Let(binding) => purity_of_binder(Some(binding.binder)),
        Definition::Parameter(parameter) if parameter.passing == Passing::ByName => Purity::Effect,
        Definition::Parameter(parameter) if parameter.mutable => Purity::Reads,
        Definition::Parameter(_) => Purity::Stable,
        Definition::Def(..) => Purity::Effect,
    }
}
