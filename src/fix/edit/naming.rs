//! Gives a name to a broadcast that has none, in a `val` before the statement that makes it.

use std::rc::Rc;

use super::names::Placement;
use super::order::Purity;
use super::{Unwritable, Writer};
use crate::fix::locate::{Body, Container};
use crate::ir::Site;
use crate::source::Span;
use crate::syntax::tree::{BlockStyle, Call, Expr, Kind, Role};

pub struct Naming {
    pub name: String,
    /// The call, and its text as the value of a `val`.
    pub span: Span,
    pub call: String,
    /// The new block stands among statements, where bare braces would be an argument of the line above.
    pub(super) needs_locally: bool,
}

/// `a` in `a.b.c`.
fn root(mut expr: &Expr) -> Option<&str> {
    while let Some(call) = expr.as_call().filter(|call| call.lists.is_empty()) {
        expr = call.receiver.as_ref()?;
    }
    expr.as_name()
}

impl<'p> Writer<'_, 'p> {
    /// The statement before which the call can be evaluated with no change of order, and its new name.
    pub fn name_call(&self, site: &Site<'p>) -> Result<(Rc<Body<'p>>, usize, Naming), Unwritable> {
        let refuse = |reason| Unwritable::new(site.span, reason);
        let mut chain = self.code.ancestors(site.span);
        let expr = *chain.last().ok_or(Unwritable::layout(site.span))?;
        if site.aliases.iter().any(|(path, _)| !path.is_empty()) {
            return Err(refuse("the broadcast is only a part of what this call returns"));
        }
        let call = self.typed(&chain, site).ok_or(refuse("a `val` would not give the broadcast its type"))?;
        self.hoist(&mut chain)?;
        let statement = chain[chain.len() - 1];
        let body = self.code.body_of(&chain).ok_or(Unwritable::layout(statement.span))?;
        if body.container == Container::Nothing && matches!(statement.kind, Kind::Let(_)) {
            return Err(Unwritable::layout(statement.span));
        }
        let index = body.index_at(statement.span.start);
        let (name, placement) = self.new_name(&body, index, &self.names_for(site, expr, statement))?;
        let mut naming = Naming { name, span: expr.span, call, needs_locally: false };
        if placement == Placement::InBlock || body.container == Container::Nothing {
            return Ok((body, index, naming));
        }
        let enclosed = match &statement.kind {
            Kind::Let(_) => self.own_value(statement).ok_or(Unwritable::layout(statement.span))?,
            _ => statement,
        };
        naming.needs_locally = std::ptr::eq(enclosed, statement);
        Ok((Rc::new(Body { statements: vec![enclosed], container: Container::Nothing }), 0, naming))
    }

    /// Shortens `chain`, which ends in the call, to the statement that the call can be taken out of.
    fn hoist(&self, chain: &mut Vec<&'p Expr>) -> Result<(), Unwritable> {
        let call = chain[chain.len() - 1];
        let reordered =
            |span| Unwritable::new(span, "to name the broadcast would change the order of evaluation");
        while let [.., parent, child] = chain[..] {
            let is_operand = match &parent.kind {
                Kind::Def(function) => !function.body.as_ref().is_some_and(|body| std::ptr::eq(body, child)),
                Kind::Call(_) | Kind::New(_) | Kind::Class(_) | Kind::Text(..) | Kind::Unmodelled(_) => true,
                _ => false,
            };
            if !self.is_strict(parent, child) {
                if is_operand {
                    return Err(Unwritable::new(parent.span, "this may not evaluate the broadcast at once"));
                }
                break;
            }
            if let Some(earlier) = self.first_obstacle(parent, child, call) {
                return Err(reordered(earlier.span));
            }
            chain.pop();
        }
        let statement = chain[chain.len() - 1];
        if self.is_in_constructor_call(call.span) {
            return Err(Unwritable::new(statement.span, "nothing may come before `this(…)`"));
        }
        let has_placeholder = statement.free_names().iter().any(|(name, _)| name.starts_with("_$"));
        let is_in_string =
            chain.iter().any(|outer| matches!(outer.kind, Kind::Text(..)) && outer.span != statement.span);
        if !can_be_block(chain)
            || has_placeholder
            || is_in_string
            || is_in_head_of_for(statement, self.file.slice(statement.span))
        {
            return Err(Unwritable::layout(statement.span));
        }
        match self.code.first_risk(statement.span.up_to(call.span.start)) {
            Some(end) => Err(reordered(statement.span.up_to(end))),
            None => Ok(()),
        }
    }

    /// The part of `parent` that is evaluated before `child`, and that `call` may not overtake.
    fn first_obstacle(&self, parent: &'p Expr, child: &Expr, call: &'p Expr) -> Option<&'p Expr> {
        let made = call.as_call().filter(|made| made.role == Role::Broadcast);
        let content = made.and_then(Call::first_argument).map_or(Purity::Effect, |it| self.purity(it));
        let is_computed = |receiver: &&Expr| {
            receiver.find(|part| matches!(&part.kind, Kind::Call(it) if !it.lists.is_empty())).is_some()
        };
        let has_effect = made
            .and_then(|made| made.receiver.as_ref())
            .filter(is_computed)
            .is_some_and(|it| self.purity(it) == Purity::Effect);
        let content = if has_effect { Purity::Effect } else { content };
        let allowed = match content {
            Purity::Constant => Purity::Effect,
            Purity::Stable | Purity::Reads => Purity::Reads,
            Purity::Effect => Purity::Stable,
        };
        // The call starts by evaluating its context, so that comes first either way.
        let context = made.and_then(|made| root(made.receiver.as_ref()?));
        let mut obstacle = None;
        parent.each_child(&mut |part| {
            let is_target = matches!(&parent.kind, Kind::Assign { target, .. } if target.as_name().is_some());
            let is_context = context.is_some()
                && part.as_name() == context
                && (content < Purity::Effect || self.purity(part) <= Purity::Stable);
            if obstacle.is_none() && part.span.start < child.span.start && !is_target && !is_context {
                let is_spread = parent.as_call().is_some_and(|call| {
                    call.arguments().any(|it| it.spread && std::ptr::eq(&it.value, part))
                });
                let assigns = || part.find(|inner| matches!(inner.kind, Kind::Assign { .. })).is_some();
                let purity = if is_spread { self.purity(part).max(Purity::Reads) } else { self.purity(part) };
                obstacle = (purity > allowed || assigns()).then_some(part);
            }
        });
        obstacle
    }

    /// `span` lies in the `this(…)` that opens a secondary constructor.
    fn is_in_constructor_call(&self, span: Span) -> bool {
        self.code.scopes(span).iter().any(|scope| match &scope.kind {
            Kind::Def(function) if function.name == "this" => {
                let first = function.body.as_ref().and_then(|body| match &body.kind {
                    Kind::Block(block) => block.statements.first(),
                    _ => Some(body),
                });
                first.is_none_or(|first| span.start < first.span.end)
            }
            _ => false,
        })
    }

    /// Names after what is broadcast, after the parameter that takes it, and after the result.
    fn names_for(&self, site: &Site<'p>, expr: &'p Expr, statement: &'p Expr) -> Vec<String> {
        let made = expr.as_call().filter(|call| call.role == Role::Broadcast);
        let content = made.and_then(Call::first_argument).and_then(root);
        let parameter = self.receiving_parameter(site).map(|receiving| receiving.parameter.name());
        let stems = content.into_iter().chain(parameter).chain(statement.defined_names().first().copied());
        let is_telling = |stem: &&str| {
            stem.starts_with(char::is_lowercase)
                && stem.chars().all(char::is_alphanumeric)
                && !stem.starts_with("bc")
                && !stem.to_lowercase().contains("broadcast")
                && *stem != "b"
        };
        let used = statement.free_names();
        let is_free =
            |name: &String| !self.has_meaning(name, site.span) && used.iter().all(|(it, _)| it != name);
        let mut names: Vec<_> =
            stems.filter(is_telling).map(|stem| format!("{stem}Broadcast")).filter(is_free).collect();
        if names.is_empty() {
            names.extend(["shared", "sharedBroadcast"].map(str::to_owned).into_iter().find(is_free));
        }
        names
    }
}

/// The last of `chain` stands where a block is sure to parse. A condition or a guard is no such place.
fn can_be_block(chain: &[&Expr]) -> bool {
    let [.., parent, child] = chain[..] else { return true };
    let is = |other: &Expr| std::ptr::eq(other, child);
    match &parent.kind {
        Kind::Block(block) => block.style != BlockStyle::Implied || block.statements.last().is_some_and(is),
        Kind::Def(function) | Kind::Lambda(function) => function.body.as_ref().is_some_and(is),
        Kind::Let(binding) => binding.value.as_ref().is_some_and(is),
        Kind::If { then, otherwise, .. } => is(then) || otherwise.as_deref().is_some_and(is),
        Kind::While { body, .. } => is(body),
        Kind::Match { cases, .. } => cases.iter().any(|case| is(&case.body)),
        Kind::Try(attempt) => {
            attempt.cases.iter().map(|case| &case.body).chain(&attempt.finally).chain([&attempt.body]).any(is)
        }
        _ => false,
    }
}

/// The tree gives each enumerator of a `for` a span that runs on to the end of the body, past the head's bracket.
fn is_in_head_of_for(statement: &Expr, text: &str) -> bool {
    let is_enumerator = matches!(&statement.kind, Kind::Call(call) if call.role == Role::Generator)
        && !text.starts_with("for");
    let mut depth = 0;
    is_enumerator
        || crate::syntax::tokens(text).any(|token| {
            depth += match &text[token.span.range()] {
                "(" | "{" => 1,
                ")" | "}" => -1,
                _ => 0,
            };
            depth < 0
        })
}
