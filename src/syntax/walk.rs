//! Ways through the tree: its children, a search, and the names that it uses.

use std::iter::once;

use super::tree::{Call, Case, Class, Expr, Kind, Parameter, Pattern};
use crate::source::Span;

/// Runs a step of a recursion, on a new stack segment if this one is nearly full.
pub fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, step)
}

/// The code in a list of parameters.
fn defaults(parameters: &[Parameter]) -> impl Iterator<Item = &Expr> {
    parameters.iter().flat_map(|parameter| parameter.mentions.iter().chain(&parameter.default))
}

/// The code of a class that stands outside its body.
fn header(class: &Class) -> impl Iterator<Item = &Expr> {
    defaults(&class.parameters).chain(class.arguments.iter().map(|argument| &argument.value))
}

fn arguments(call: &Call) -> impl Iterator<Item = &Expr> {
    call.arguments().map(|argument| &argument.value)
}

impl Expr {
    /// Its direct parts, in the order of the source.
    pub fn each_child<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr)) {
        let cases = |cases: &'e [Case]| {
            cases.iter().flat_map(|case| case.mentions.iter().chain(&case.guard).chain([&case.body]))
        };
        match &self.kind {
            Kind::Literal(_)
            | Kind::Name(_)
            | Kind::This
            | Kind::Super
            | Kind::Import(_)
            | Kind::TypeAlias(..)
            | Kind::Broken(_) => {}
            // In `x :: xs` the argument comes before the receiver.
            Kind::Call(call)
                if call.receiver.as_ref().is_some_and(|right| right.span.start > call.name_span.start)
                    && call.name.ends_with(':') =>
            {
                arguments(call).chain(&call.receiver).for_each(visit)
            }
            Kind::Call(call) => call.receiver.iter().chain(arguments(call)).for_each(visit),
            Kind::New(class) | Kind::Class(class) => header(class).chain(&class.body).for_each(visit),
            Kind::Tuple(parts) | Kind::Text(_, parts) | Kind::Unmodelled(parts) => {
                parts.iter().for_each(visit)
            }
            Kind::Typed(inner, _) | Kind::Throw(inner) => visit(inner),
            Kind::Lambda(function) | Kind::Def(function) => {
                defaults(&function.parameters).chain(&function.body).for_each(visit)
            }
            Kind::Let(binding) => binding.mentions.iter().chain(&binding.value).for_each(visit),
            Kind::Assign { target, value } => [&**target, value].into_iter().for_each(visit),
            Kind::While { condition, body, .. } => [&**condition, body].into_iter().for_each(visit),
            Kind::Block(block) => block.statements.iter().for_each(visit),
            Kind::If { condition, then, otherwise } => {
                [condition, then].into_iter().chain(otherwise).for_each(|part| visit(part));
            }
            Kind::Match { subject, cases: arms } => once(&**subject).chain(cases(arms)).for_each(visit),
            Kind::Try(attempt) => {
                once(&attempt.body).chain(cases(&attempt.cases)).chain(&attempt.finally).for_each(visit)
            }
            Kind::Return(value) => value.iter().for_each(|value| visit(value)),
        }
    }

    /// Visits it and its descendants, parents first; `visit` says whether to go inside.
    pub fn walk<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr) -> bool) {
        if visit(self) {
            with_stack(|| self.each_child(&mut |child| child.walk(visit)));
        }
    }

    /// The first of it and its descendants that passes `test`.
    pub fn find<'e>(&'e self, mut test: impl FnMut(&'e Expr) -> bool) -> Option<&'e Expr> {
        let mut found = None;
        self.walk(&mut |expr| {
            if found.is_none() && test(expr) {
                found = Some(expr);
            }
            found.is_none()
        });
        found
    }

    /// The names that it uses and does not define, each with the expression that uses it.
    pub fn free_names(&self) -> Vec<(&str, &Expr)> {
        let mut names = FreeNames::default();
        names.visit(self);
        names.free
    }

    /// The names that this statement defines for its block.
    pub fn defined_names(&self) -> Vec<&str> {
        match &self.kind {
            Kind::Let(binding) => binding.pattern.names(),
            Kind::Def(function) => vec![&function.name],
            Kind::Class(class) => vec![&class.name],
            _ => Vec::new(),
        }
    }

    /// It is a `try` whose `finally` has the code at `span`.
    pub fn has_in_finally(&self, span: Span) -> bool {
        matches!(&self.kind, Kind::Try(attempt) if attempt.finally.as_ref().is_some_and(|it| it.span.contains(span)))
    }

    /// Its parts may run more than once, or later: it is a loop or a function.
    pub fn may_repeat(&self) -> bool {
        matches!(self.kind, Kind::While { .. } | Kind::Lambda(_) | Kind::Def(_))
    }
}

impl Pattern {
    /// Every name that it binds.
    pub fn names(&self) -> Vec<&str> {
        let (mut names, mut todo) = (Vec::new(), vec![self]);
        while let Some(pattern) = todo.pop() {
            match pattern {
                Pattern::Anything | Pattern::Null | Pattern::Constant => {}
                Pattern::Bind(name, inner) => {
                    names.push(name.as_str());
                    todo.push(inner);
                }
                Pattern::Typed(inner, _) => todo.push(inner),
                Pattern::Tuple(parts) | Pattern::Extract(_, parts) | Pattern::Each(parts) => {
                    todo.extend(parts.iter().rev());
                }
            }
        }
        names
    }
}

#[derive(Default)]
struct FreeNames<'e> {
    /// How many enclosing scopes bind each name.
    bound: rustc_hash::FxHashMap<&'e str, usize>,
    free: Vec<(&'e str, &'e Expr)>,
}

impl<'e> FreeNames<'e> {
    /// Visits `parts` in a scope that binds `names`.
    fn within(&mut self, names: &[&'e str], parts: impl IntoIterator<Item = &'e Expr>) {
        names.iter().for_each(|name| *self.bound.entry(name).or_default() += 1);
        parts.into_iter().for_each(|part| self.visit(part));
        names.iter().for_each(|name| *self.bound.entry(name).or_default() -= 1);
    }

    fn used(&mut self, name: &'e str, expr: &'e Expr) {
        if self.bound.get(name).is_none_or(|&scopes| scopes == 0) {
            self.free.push((name, expr));
        }
    }

    /// `first` is the subject of a `match`, or the body of a `try`.
    fn cases(&mut self, first: &'e Expr, cases: &'e [Case]) {
        self.visit(first);
        for case in cases {
            self.within(&[], &case.mentions);
            self.within(&case.pattern.names(), case.guard.iter().chain([&case.body]));
        }
    }

    /// Only what binds or uses a name has an arm here. The rest is left to [`Expr::each_child`].
    fn visit(&mut self, expr: &'e Expr) {
        let bound_by = |parameters: &'e [Parameter]| -> Vec<_> {
            parameters.iter().flat_map(|parameter| parameter.pattern.names()).collect()
        };
        let defined_in = |statements: &'e [Expr]| statements.iter().flat_map(Expr::defined_names);
        with_stack(|| match &expr.kind {
            Kind::Name(name) => self.used(name, expr),
            Kind::Call(call) => {
                match &call.receiver {
                    None => self.used(&call.name, expr),
                    // `this.field` uses the field, whatever local has its name.
                    Some(Expr { kind: Kind::This, .. }) => self.free.push((&call.name, expr)),
                    Some(_) => {}
                }
                expr.each_child(&mut |child| self.visit(child));
            }
            // What is imported from a value is reached through that value.
            Kind::Import(imports) => {
                imports.iter().filter_map(|import| import.path.first()).for_each(|root| self.used(root, expr))
            }
            Kind::Lambda(function) | Kind::Def(function) => {
                let parts = defaults(&function.parameters).chain(&function.body);
                self.within(&bound_by(&function.parameters), parts);
            }
            Kind::Block(block) => {
                self.within(&Vec::from_iter(defined_in(&block.statements)), &block.statements)
            }
            Kind::New(class) | Kind::Class(class) => {
                for parent in &class.parents {
                    parent.qualifier.iter().take(1).chain([&parent.name]).for_each(|it| self.used(it, expr));
                }
                let mut names = bound_by(&class.parameters);
                self.within(&names, header(class));
                names.extend(defined_in(&class.body).chain(class.self_name.as_deref()));
                self.within(&names, &class.body);
            }
            Kind::Match { subject, cases } => self.cases(subject, cases),
            Kind::Try(attempt) => {
                self.cases(&attempt.body, &attempt.cases);
                self.within(&[], &attempt.finally);
            }
            _ => expr.each_child(&mut |child| self.visit(child)),
        });
    }
}
