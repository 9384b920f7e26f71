//! Says whether a statement keeps its meaning inside a `try`, and whether a value keeps its type as the result of one.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::names::local_name;
use super::{Unwritable, Writer};
use crate::fix::locate::{Body, Container};
use crate::model::{self, trusted};
use crate::source::Span;
use crate::syntax::tree::{Binder, Call, Expr, Function, Kind, Pattern, Role};
use crate::syntax::{Import, TemplateKind, words};

/// Later statements may use it without naming it.
pub fn is_ambient(statement: &Expr) -> bool {
    match &statement.kind {
        Kind::Import(_) | Kind::TypeAlias(..) => true,
        Kind::Let(binding) => binding.modifiers.implicit,
        Kind::Def(function) => function.modifiers.implicit || function.extension,
        _ => false,
    }
}

/// A `val` or a `var` that evaluates its value once, where it stands.
pub fn is_eager(statement: &Expr, text: &str) -> bool {
    let Kind::Let(binding) = &statement.kind else { return false };
    let head = &text[..binding.value.as_ref().map_or(0, |value| value.span.start - statement.span.start)];
    let is_given = words(head).any(|word| matches!(&head[word.range()], "given" | "inline"));
    binding.binder != Binder::Lazy && !is_given && !matches!(binding.pattern, Pattern::Each(_))
}

impl<'p> Writer<'_, 'p> {
    /// The statement at `index` can stand in a `try` that starts at the statement `first`.
    pub(super) fn can_enter(&self, body: &Body<'p>, index: usize, first: usize) -> Result<(), Unwritable> {
        let (statement, mentions) = (body.statements[index], self.mentions(body));
        let is_used_earlier = |name: &&str| mentions.of_name(name).is_some_and(|uses| uses.first < first);
        // The text of a class may have other members between the statements.
        let follows_member = index > first && body.container == Container::Members && {
            let gap = Span::new(body.statements[index - 1].span.end, statement.span.start);
            words(self.source.slice(gap)).next().is_some()
        };
        let is_member = body.container == Container::Members
            && matches!(statement.kind, Kind::Def(_) | Kind::Let(_) | Kind::TypeAlias(..) | Kind::Import(_));
        let reason = match &statement.kind {
            Kind::Class(_) => "every `try` would take in a class",
            _ if is_member || follows_member => "every `try` would take in a member",
            Kind::Def(_) | Kind::Let(_) if statement.defined_names().iter().any(is_used_earlier) => {
                "every `try` would take in a definition that earlier code uses"
            }
            Kind::Def(_) | Kind::Let(_) if is_ambient(statement) && mentions.is_crossed(first) => {
                "every `try` would take in a definition that earlier code uses"
            }
            Kind::Import(imports) if imports.iter().any(|it| self.may_clash(body, it, index, first)) => {
                "every `try` would take in an import that may then clash with a local name"
            }
            _ => return self.can_be_tried(body, index),
        };
        Err(Unwritable::new(statement.span, reason))
    }

    /// The statement neither stops the context nor has a call that must stay in tail position.
    pub(super) fn can_be_tried(&self, body: &Body<'p>, index: usize) -> Result<(), Unwritable> {
        let statement = body.statements[index];
        let is_trivial = |later: &&Expr| matches!(later.kind, Kind::Literal(_) | Kind::Return(None));
        let last = body.statements[index + 1..].iter().all(is_trivial).then_some(statement);
        if self.code.has_stop(statement.span) {
            Err(Unwritable::new(statement.span, "every `try` would take in a `stop()`"))
        } else if let Some(call) = self.tail_call(statement, last) {
            Err(Unwritable::new(call.span, "every `try` would take in a tail call"))
        } else {
            Ok(())
        }
    }

    /// In its own block a definition wins over an import. Once the import is in an inner block, a use is ambiguous.
    /// A wildcard may bring in any name, but Spark's `implicits._` has only conversions and encoders.
    fn may_clash(&self, body: &Body<'p>, import: &'p Import, index: usize, first: usize) -> bool {
        let Some(imported) = local_name(import) else { return !model::imports_only_implicits(&import.path) };
        let mentions = self.mentions(body);
        let mut outside = body.statements[..first].iter().flat_map(|earlier| match &earlier.kind {
            Kind::Import(imports) => imports.iter().filter_map(local_name).collect(),
            _ => earlier.defined_names(),
        });
        self.afford(body.span(), first).is_err()
            || outside
                .any(|name| name == imported && mentions.of_name(name).is_some_and(|uses| uses.last > index))
    }

    /// A call of the enclosing function that is the value of `last`, or of a `return` in `statement`.
    pub(super) fn tail_call(&self, statement: &'p Expr, last: Option<&'p Expr>) -> Option<&'p Expr> {
        let is_outer = |scope: &&&Expr| !std::ptr::eq(**scope, statement);
        let scopes = self.code.scopes(statement.span);
        let function = scopes.iter().rev().filter(is_outer).find_map(|scope| match &scope.kind {
            Kind::Def(function) => Some(&**function),
            _ => None,
        })?;
        // The compiler has found each call of such a function to be a tail call, however it is written.
        let calls_itself = |expr: &Expr| {
            matches!(&expr.kind, Kind::Call(call) if call.name == function.name
                && call.receiver.as_ref().is_none_or(|it| matches!(it.peeled().kind, Kind::This)))
        };
        if self.says_tailrec(function)
            && let Some(call) = statement.find(calls_itself)
        {
            return Some(call);
        }
        let passes_value_on = |scope: &Expr| match &scope.kind {
            Kind::Call(call) => matches!(call.name.as_str(), "&&" | "||"),
            kind => {
                !matches!(kind, Kind::Lambda(_) | Kind::While { .. } | Kind::Let(_) | Kind::Assign { .. })
            }
        };
        let is_boundary = |scope: &&&Expr| matches!(scope.kind, Kind::Def(_) | Kind::Return(_));
        let around = scopes.iter().rev().skip_while(|scope| is_outer(scope)).skip(1);
        let is_tail = around.take_while(|scope| !is_boundary(scope)).all(|scope| passes_value_on(scope));
        let mut tails: Vec<_> = if is_tail { last.into_iter().collect() } else { Vec::new() };
        statement.walk(&mut |expr| {
            if let Kind::Return(Some(value)) = &expr.kind {
                tails.push(value);
            }
            !matches!(expr.kind, Kind::Def(_))
        });
        while let Some(tail) = tails.pop() {
            match &tail.kind {
                Kind::Name(name) if *name == function.name => return Some(tail),
                Kind::Call(call) if call.name == function.name => {
                    match call.receiver.as_ref().map(|it| &it.peeled().kind) {
                        None | Some(Kind::This) => return Some(tail),
                        Some(Kind::Super) => {}
                        // In `def count(rows: RDD[Int]) = rows.count()`, the call lacks the function's arguments.
                        Some(_) if call.arity() == 0 && function.parameters.iter().any(|it| !it.optional) => {
                        }
                        Some(Kind::Name(name)) if self.is_other_object(tail, name) => {}
                        Some(_) if self.may_be_final(function) => return Some(tail),
                        Some(_) => {}
                    }
                }
                // `other(…)` may be `other.apply(…)`.
                Kind::Call(_) if function.name == "apply" && self.says_tailrec(function) => {
                    return Some(tail);
                }
                Kind::Call(call) if matches!(call.name.as_str(), "&&" | "||") => {
                    tails.extend(call.first_argument())
                }
                // `(go(a))(b)` is one call with two lists.
                Kind::Call(call) if call.name == "apply" => tails.extend(&call.receiver),
                Kind::Typed(inner, _) => tails.push(inner),
                Kind::Block(block) => tails.extend(block.statements.last()),
                Kind::If { then, otherwise, .. } => {
                    tails.extend([then].into_iter().chain(otherwise).map(|branch| &**branch))
                }
                Kind::Match { cases, .. } => tails.extend(cases.iter().map(|case| &case.body)),
                Kind::Try(attempt) if attempt.finally.is_none() => {
                    tails.extend(attempt.cases.iter().map(|case| &case.body))
                }
                _ => {}
            }
        }
        None
    }

    /// `name` is one of the project's objects, and not one around `at`.
    fn is_other_object(&self, at: &Expr, name: &'p str) -> bool {
        let Some(here) = self.owner_at(at.span.start) else { return false };
        let is_around = |object| here.enclosing().any(|outer| outer == object);
        here.kind() == TemplateKind::Object
            && self.symbols.object(here, name).is_some_and(|object| !is_around(object))
    }

    fn says_tailrec(&self, function: &Function) -> bool {
        let end = function.body.as_ref().map_or(function.span.end, |body| body.span.start);
        let head = self.file.slice(function.span.up_to(end));
        words(head).any(|word| &head[word.range()] == "tailrec")
    }

    /// The compiler makes a loop of a tail call on another instance too, unless the method can be overridden.
    fn may_be_final(&self, function: &Function) -> bool {
        let is_open = self.owner_at(function.span.start).is_some_and(|owner| {
            let header = self.file.slice(self.file.templates()[owner.template].header);
            owner.kind() == TemplateKind::Class
                && !words(header).any(|word| matches!(&header[word.range()], "final" | "sealed" | "private"))
        });
        let is_member = self.code.scopes(function.span).len() == 1;
        let is_closed = function.modifiers.private || function.modifiers.is_final;
        !is_open || !is_member || is_closed || self.says_tailrec(function)
    }

    /// The value of a `val` or a `var`, if nothing that is left of the statement can need the broadcast.
    pub(super) fn own_value(&self, statement: &'p Expr) -> Option<&'p Expr> {
        /// Any other extractor is code, which would run after the release.
        fn is_inert(pattern: &Pattern) -> bool {
            match pattern {
                Pattern::Extract(name, parts) => {
                    matches!(name.as_str(), "Array" | "List" | "Some" | "Row" | "::")
                        && parts.iter().all(is_inert)
                }
                Pattern::Tuple(parts) => parts.iter().all(is_inert),
                Pattern::Bind(_, inner) | Pattern::Typed(inner, _) => is_inert(inner),
                _ => true,
            }
        }
        let Kind::Let(binding) = &statement.kind else { return None };
        let is_plain = is_eager(statement, self.file.slice(statement.span)) && is_inert(&binding.pattern);
        if is_plain { binding.value.as_ref() } else { None }
    }

    /// `name`, which the statement at `index` defines, means the same as a result of the `try` around `range`.
    pub(super) fn can_export(&self, body: &Body<'p>, range: &Range<usize>, index: usize, name: &str) -> bool {
        let (statement, text) = (body.statements[index], self.file.slice(body.statements[index].span));
        // In a pattern, any other name would be a constant.
        let is_plain = name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
            && !text.contains(&format!("`{name}`"));
        let Kind::Let(binding) = &statement.kind else { return false };
        // A singleton or a literal type would be widened.
        let is_widened = binding.declared.as_ref().is_some_and(|ty| ty.name.is_empty());
        let is_copy = match binding.binder {
            Binder::Val => text.starts_with("val"),
            Binder::Var => {
                text.starts_with("var")
                    && !body.statements[index..range.end].iter().any(|later| may_capture(later, name))
            }
            Binder::Lazy => false,
        };
        is_plain && is_copy && !is_widened
    }

    /// The names that `range` defines whose types may mention one of its `val`s, as `graph.Node` mentions `graph`.
    ///
    /// Outside the `try` such a type would be lost. There is no answer if one is written out.
    pub(super) fn path_dependent(&self, body: &Body<'p>, range: &Range<usize>) -> Option<FxHashSet<&'p str>> {
        let mentions = self.mentions(body);
        let is_in_path = |name: &&str| mentions.in_paths(name).is_some_and(|uses| uses.first < range.end);
        let statements = &body.statements[range.clone()];
        // These can be used before they are defined.
        let deferred = statements.iter().filter(|it| matches!(it.binder(), None | Some(Binder::Lazy)));
        let mut dependent: FxHashSet<_> = deferred.flat_map(|it| it.defined_names()).collect();
        let mut prefixes = FxHashSet::default();
        for &statement in statements {
            let Kind::Let(binding) = &statement.kind else { continue };
            let (names, value) = (statement.defined_names(), binding.value.as_ref()?);
            if names.iter().any(is_in_path) {
                return None;
            }
            // `broadcast(x)` takes the type of `x`, and none of its members.
            let made = value.as_call().filter(|call| call.role == Role::Broadcast);
            let content = made.and_then(Call::first_argument).and_then(Expr::as_name);
            let leads_in = |&(name, _): &(&str, &Expr)| {
                dependent.contains(name) || (prefixes.contains(name) && content != Some(name))
            };
            let proof = self.prover.proof();
            let locals = || names.iter().map(|name| proof.locals().declared_by(statement, name));
            let is_scalar = locals().all(|local| local.is_some_and(|local| proof.is_scalar(local)));
            let has_no_types =
                locals().all(|local| local.is_some_and(|local| proof.has_no_type_members(local)));
            if binding.declared.is_none() && !is_scalar && value.free_names().iter().any(leads_in) {
                dependent.extend(&names);
            }
            if binding.binder != Binder::Var && !has_no_types {
                prefixes.extend(names);
            }
        }
        Some(dependent)
    }
}

/// Code in `statement` that may run later uses the variable `name`. It would go on using the one inside the `try`.
fn may_capture(statement: &Expr, name: &str) -> bool {
    let uses = |expr: &Expr| expr.free_names().iter().any(|&(used, _)| used == name);
    let mut is_captured = false;
    statement.walk(&mut |expr| {
        let is_deferred = match &expr.kind {
            Kind::Call(call) => {
                !call.lists.is_empty()
                    && (!trusted::is_arithmetic(&call.name) || trusted::may_skip_its_operand(&call.name))
            }
            Kind::Let(binding) => binding.binder == Binder::Lazy,
            kind => matches!(kind, Kind::Lambda(_) | Kind::Def(_) | Kind::New(_) | Kind::Class(_)),
        };
        is_captured |= is_deferred && uses(expr);
        !is_deferred
    });
    is_captured
}
