//! Tidies the `if` or the `match` that a release leaves, so that no empty branch stays behind.

use super::Writer;
use super::order::Purity;
use super::removal::statements;
use crate::fix::locate::Container;
use crate::model::{self, trusted};
use crate::source::{Edit, Span};
use crate::syntax::tree::{BlockStyle, Case, Expr, Kind, Literal, Pattern};
use crate::syntax::with_stack;

/// Its value is `()`, or it has none.
fn is_unit(branch: &Expr) -> bool {
    statements(branch).last().is_none_or(|last| match &last.kind {
        Kind::Call(call) => call.receiver.is_none() && call.name == "println",
        Kind::Let(_) | Kind::Assign { .. } | Kind::While { .. } | Kind::Return(_) | Kind::Throw(_) => true,
        _ => false,
    })
}

/// Some case takes every value, so that the `match` cannot throw.
fn is_exhaustive(cases: &[Case]) -> bool {
    fn takes_all(pattern: &Pattern) -> bool {
        matches!(pattern, Pattern::Anything) || matches!(pattern, Pattern::Bind(_, inner) if takes_all(inner))
    }
    let patterns = || cases.iter().filter(|case| case.guard.is_none()).map(|case| &case.pattern);
    let has = |wanted: &str| {
        patterns().any(
            |it| matches!(it, Pattern::Extract(name, parts) if name == wanted && parts.iter().all(takes_all)),
        )
    };
    patterns().any(takes_all) || (has("Some") && has("None"))
}

/// Any other extractor may have an effect, or throw.
fn runs_no_code(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Extract(name, parts) => {
            matches!(name.as_str(), "Some" | "None") && parts.iter().all(runs_no_code)
        }
        Pattern::Tuple(parts) | Pattern::Each(parts) => parts.iter().all(runs_no_code),
        Pattern::Bind(_, inner) | Pattern::Typed(inner, _) => runs_no_code(inner),
        Pattern::Anything | Pattern::Null | Pattern::Constant => true,
    }
}

fn is_comparison(name: &str) -> bool {
    matches!(name, "==" | "!=" | "<" | ">" | "<=" | ">=")
}

/// It stands where an empty statement, or `()`, can take its place.
fn is_statement(chain: &[&Expr]) -> bool {
    match chain {
        [.., parent, _] => match &parent.kind {
            Kind::Block(block) => block.style != BlockStyle::Implied,
            kind => matches!(kind, Kind::Try(_) | Kind::If { .. }),
        },
        _ => false,
    }
}

impl<'p> Writer<'_, 'p> {
    /// The depth in `chain` of an `if` or a `match` that has nothing left to do.
    pub(super) fn emptied_choice(&self, chain: &[&'p Expr], gone: &[Span]) -> Option<usize> {
        let depth = (0..chain.len() - 1).rev().find(|&depth| !matches!(chain[depth].kind, Kind::Block(_)))?;
        let is_inert = |test: &'p Expr| self.is_inert(test);
        let is_idle = |branch: &Expr| {
            self.is_emptied(branch, gone)
                || statements(branch).iter().all(|it| self.source.slice(it.span) == "()")
        };
        let is_empty = match &chain[depth].kind {
            Kind::If { condition, then, otherwise } => {
                [then].into_iter().chain(otherwise).all(|branch| is_idle(branch)) && is_inert(condition)
            }
            Kind::Match { subject, cases } => {
                cases.iter().all(|case| is_idle(&case.body) && case.guard.iter().all(is_inert))
                    && cases.iter().all(|case| runs_no_code(&case.pattern))
                    && is_exhaustive(cases)
                    && is_inert(subject)
            }
            _ => false,
        };
        (is_empty && is_statement(&chain[..=depth])).then_some(depth)
    }

    /// The edits for an `if`, the last of `chain`, whose branch around `span` is left empty.
    ///
    /// The first edit takes the branch out. There are none if the branch stays, and the answer is nothing if the `if` cannot be tidied.
    pub(super) fn drop_branch(
        &self,
        chain: &[&'p Expr],
        span: Span,
        gone: &[Span],
    ) -> Option<Option<Vec<Edit>>> {
        let whole = chain[chain.len() - 1];
        let Kind::If { condition, then, otherwise } = &whole.kind else { return Some(None) };
        let is_in_then = then.span.contains(span);
        let otherwise = otherwise.as_deref();
        let (own, other) = if is_in_then { (&**then, otherwise) } else { (otherwise?, Some(&**then)) };
        if !self.is_emptied(own, gone) {
            return Some(None);
        }
        let is_discarded = self.code.is_discarded(chain);
        let Some(other) = other.filter(|other| !self.is_emptied(other, gone)) else {
            if self.has_comment(condition.span) {
                return None;
            }
            let effect = self.effect_of(condition.peeled())?;
            let is_in_block =
                self.code.body_of(chain).is_some_and(|body| body.container != Container::Nothing);
            let line =
                self.source.line_end(span.start).to_owned() + self.source.indentation(whole.span.start);
            let text = match (is_discarded, is_in_block) {
                (true, _) if is_in_block || !effect.starts_with("if") => effect,
                (_, true) if self.starts_line(whole.span.start) => format!("{effect}{line}()"),
                (_, true) => format!("{effect}; ()"),
                (_, false) => format!("{{ {effect}; () }}"),
            };
            return Some(Some(vec![Edit::new(whole.span, text)]));
        };
        // Without its own `else`, an inner `if` would take that of the outer one.
        let precedes_else = self.file.text()[whole.span.end..].trim_start().starts_with("else")
            && matches!(chain, [.., parent, _] if matches!(parent.kind, Kind::If { .. }));
        if precedes_else || !(is_discarded || is_unit(other)) {
            return Some(None);
        }
        if !is_in_then {
            // A comment before the `else` is about the branch that stays.
            let is_clear = !self.has_comment(Span::new(then.span.end, own.span.start));
            return is_clear.then(|| Some(vec![Edit::new(Span::new(then.span.end, own.span.end), "")]));
        }
        let after_else = self.file.text()[..other.span.start].trim_end().len();
        let after_head = self.file.text()[..then.span.start].trim_end().len();
        let mut edits = vec![Edit::new(Span::new(after_head, after_else), ""), self.negate(condition)];
        // The rest of a ladder gets braces, so that two `if`s do not share a line.
        let is_untouched = !gone.iter().any(|&span| other.span.contains(span)) && !self.has_xml(&[other]);
        if matches!(other.kind, Kind::If { .. }) && is_untouched && self.starts_line(whole.span.start) {
            let layout = self.layout(&*self.code.body_of(chain)?, whole);
            let rest = layout.shift(self.source.slice(other.span), &layout.unit);
            edits.push(Edit::new(other.span, format!("{{{}{rest}{}}}", layout.line(1), layout.line(0))));
        }
        Some(Some(edits))
    }

    fn negate(&self, condition: &Expr) -> Edit {
        let test = match &condition.kind {
            Kind::Block(block) if block.style == BlockStyle::Implied => &block.statements[0],
            _ => condition,
        };
        let text = self.source.slice(test.span);
        match &test.kind {
            // An operator of the project's own need not have an opposite.
            Kind::Call(call)
                if self.symbols.defines_method(&call.name) && !call.name.ends_with(char::is_alphanumeric) =>
            {
                Edit::new(test.span, format!("!({text})"))
            }
            Kind::Call(call) if call.name == "unary_!" => Edit::new(call.name_span, ""),
            Kind::Call(call) if call.name == "==" => Edit::new(call.name_span, "!="),
            Kind::Call(call) if call.name == "!=" => Edit::new(call.name_span, "=="),
            Kind::Call(_) | Kind::Name(_)
                if text.chars().all(|c| c.is_alphanumeric() || "._()".contains(c)) =>
            {
                Edit::new(test.span, format!("!{text}"))
            }
            _ => Edit::new(test.span, format!("!({text})")),
        }
    }

    /// It can neither throw nor have an effect. It is made of names, fields, literals, sizes, null tests, Boolean
    /// operators, and the operators of scalars that do not divide.
    fn is_inert(&self, test: &'p Expr) -> bool {
        let test = test.peeled();
        let call = match &test.kind {
            Kind::Literal(_) | Kind::This => return true,
            Kind::Name(_) => return self.purity(test) < Purity::Effect,
            Kind::Call(call) => call,
            _ => return false,
        };
        let Some(left) = &call.receiver else { return false };
        let is_null = |operand: &Expr| operand.as_literal() == Some(Literal::Null);
        let is_plain = match (call.name.as_str(), call.first_argument()) {
            ("unary_!" | "&&" | "||", _) => true,
            ("==" | "!=" | "eq" | "ne", Some(right)) if is_null(left) || is_null(right) => true,
            (name, Some(right)) => {
                (is_comparison(name) || matches!(name, "+" | "-" | "*"))
                    && self.is_scalar(left)
                    && self.is_scalar(right)
            }
            (name, None) if trusted::is_getter(name) => self.is_scalar(test) && self.is_computed(left),
            (name, None) => {
                call.lists.is_empty() && !model::is_operator(name) && self.purity(test) < Purity::Effect
            }
        };
        let mut operands = call.arguments().map(|argument| &argument.value).chain([left]);
        is_plain && operands.all(|operand| with_stack(|| self.is_inert(operand)))
    }

    /// A statement that has the effects of `test`, such as `rows.count()` for `rows.count() > 0`.
    fn effect_of(&self, test: &'p Expr) -> Option<String> {
        let text = self.source.slice(test.span);
        let operands =
            test.as_call().and_then(|call| Some((call, call.receiver.as_ref()?, call.first_argument())));
        match operands.map(|(call, left, right)| (call.name.as_str(), left, right)) {
            Some(("unary_!", left, _)) => self.effect_of(left.peeled()),
            Some(("&&" | "||", left, Some(right))) if self.is_inert(right) => self.effect_of(left.peeled()),
            Some((name, left, Some(right))) if is_comparison(name) => {
                let (inert, other) = if self.is_inert(right) { (right, left) } else { (left, right) };
                let is_plain = self.is_inert(inert) && self.is_scalar(left) && self.is_scalar(right);
                self.effect_of(is_plain.then_some(other.peeled())?)
            }
            Some(("&&", left, Some(right))) => {
                Some(format!("if ({}) {}", self.source.slice(left.span), self.effect_of(right.peeled())?))
            }
            // As a statement, `a / b` or `xs.head` would read as a slip.
            Some((name, ..)) if model::is_operator(name) => None,
            _ if self.purity(test) < Purity::Effect => None,
            _ => (text.starts_with(char::is_alphabetic) && !text.contains('\n')).then(|| text.to_owned()),
        }
    }
}
