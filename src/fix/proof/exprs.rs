//! The rules for everything but calls: blocks, branches, bindings, patterns and local classes.

use super::Reason;
use super::held::{BroadcastId, Held, Ownership};
use super::walk::{Cell, Walk};
use crate::infer::{Shape, Ty};
use crate::model::{Family, Idiom, details, trusted};
use crate::semantic::Term;
use crate::source::Span;

use crate::syntax::tree::{Binder, Call, Case, Class, Expr, Kind, Let, Literal, Pattern, TextKind};
use crate::syntax::with_stack;

/// A value of type `given` can have the type `wanted` only through an implicit conversion, or as a method that becomes
/// a function.
fn needs_conversion(given: &Ty, wanted: &Ty) -> bool {
    let is_object = |ty: &Ty| ty.class().is_some() || ty.is_library();
    match (given.shape, wanted.shape) {
        (Shape::Nothing, _) | (_, Shape::Unknown) => false,
        _ if lacks_function(given, wanted) => true,
        (Shape::Unknown, _) => false,
        _ if is_object(given) && is_object(wanted) => false,
        _ if given.family().is_local() && wanted.family().is_local() => false,
        _ => {
            given.family() != wanted.family()
                || (given.family() == Family::Unknown && given.shape != wanted.shape)
        }
    }
}

/// `wanted` has a function where `given` has none, so a method without brackets may become that function.
fn lacks_function(given: &Ty, wanted: &Ty) -> bool {
    match wanted.shape {
        Shape::Function => !given.is_function() || lacks_function(&given.result(), &wanted.result()),
        Shape::Tuple => {
            (0..wanted.parts().len()).any(|index| lacks_function(&given.part(index), &wanted.part(index)))
        }
        _ => {
            given.shape != Shape::Nothing
                && wanted.parts().iter().any(|element| lacks_function(&given.element(), element))
        }
    }
}

impl<'p> Walk<'_, 'p> {
    pub fn value(&mut self, expr: &'p Expr) -> Held {
        self.evaluate(expr, true)
    }

    /// What the value of `expr` holds. Unless it `is_wanted`, the value is dropped, and so holds nothing.
    pub fn evaluate(&mut self, expr: &'p Expr, is_wanted: bool) -> Held {
        if !self.spend(1) {
            return Held::foreign();
        }
        let (held, ty) = (with_stack(|| self.evaluate_kind(expr, is_wanted)), self.typed().ty(expr));
        let mut held = self.with_source(held, expr).within(&ty);
        if !is_wanted {
            return Held::default();
        } else if ty.shape != Shape::Nothing {
            held.in_plan.get_or_insert_default();
        }
        let made_here = self.sources_within(expr.span);
        for BroadcastId(id) in held.all().iter().filter(|id| made_here.contains(&id.0)) {
            let widest = &mut self.record.uses[id].carried_by;
            *widest = Some(widest.map_or(expr.span, |other| other.cover(expr.span)));
        }
        held
    }

    /// The value of `expr`, where its type is declared to be `wanted`. A conversion may take it by name.
    pub fn value_as(&mut self, expr: &'p Expr, wanted: &Ty<'p>) -> Held {
        let held = self.value(expr);
        if !needs_conversion(&self.typed().ty(expr), wanted) {
            return held;
        }
        self.obstruct(&held, expr.span, &Reason::Unmodelled);
        // A method that lacks its argument becomes a function, and the compiler evaluates its receiver first.
        let lacks_argument = |call: &&Call| call.lists.is_empty() && details::has_key(&call.name);
        match expr.as_call().filter(lacks_argument).and_then(|it| it.receiver.as_ref()) {
            Some(receiver) => held.join(&self.value(receiver)).widened(),
            None => held.needing(&self.captured_by(expr)).widened(),
        }
    }

    /// `held`, which `expr` yields, as a holder of the cache or the factory's broadcast that `expr` makes.
    fn with_source(&mut self, mut held: Held, expr: &'p Expr) -> Held {
        let Some(id) = self.source_at(expr) else { return held };
        let (made, typed) = (Held::default().needing(&[id].into_iter().collect()), self.typed());
        if self.sources[id.0].is_cache {
            let call =
                expr.as_call().filter(|_| typed.resolved(expr).is_some_and(|it| it.call.caches.is_some()));
            if let Some(local) = call.and_then(|call| typed.locals.named_by(call.receiver.as_ref()?)) {
                self.add(Cell::Local(local), &made);
            }
            self.record.uses[id.0].in_plan = held.in_plan.clone().unwrap_or_default();
            held = held.needing(made.code());
        } else if !held.all().iter().any(|it| it == id) {
            // The broadcast was made by a constructor, or by other code that the proof does not follow.
            held = held.join(&made).widened();
            held.handles = held.handles.with(made.code());
            let reason = typed
                .ty(expr)
                .class()
                .map_or(Reason::Unmodelled, |class| Reason::Class(class.name().to_owned()));
            self.obstruct(&held, expr.span, &reason);
        }
        self.record.uses[id.0].is_made = true;
        self.mention(&held.all(), expr.span);
        held
    }

    fn evaluate_kind(&mut self, expr: &'p Expr, is_wanted: bool) -> Held {
        match &expr.kind {
            Kind::Literal(Literal::Null) => Held::owned_as(Ownership::OwnOrNull),
            Kind::Name(_) | Kind::Call(_) => self.call(expr, None),
            Kind::New(class) => self.instance(class, expr),
            Kind::Tuple(parts) => {
                parts.iter().fold(Held::default(), |all, part| all.join(&self.value(part).wrapped()))
            }
            Kind::Typed(inner, _) => self.value_as(inner, &self.typed().ty(expr)),
            Kind::Lambda(lambda) => self.inline(lambda, &[], true).wrapped().needing(&self.captured_by(expr)),
            Kind::Block(block) => self.block(&block.statements, is_wanted),
            Kind::If { condition, then, otherwise } => {
                self.evaluate(condition, false);
                let first = self.evaluate(then, is_wanted);
                otherwise.iter().fold(first, |first, other| first.join(&self.evaluate(other, is_wanted)))
            }
            Kind::Match { subject, cases } => {
                let subject = self.value(subject);
                self.cases(&subject, cases, is_wanted)
            }
            Kind::Try(attempt) => {
                let held = self.evaluate(&attempt.body, is_wanted).join(&self.cases(
                    &Held::foreign(),
                    &attempt.cases,
                    is_wanted,
                ));
                attempt.finally.iter().for_each(|finally| _ = self.evaluate(finally, false));
                held
            }
            Kind::Return(_) | Kind::Throw(_) => {
                self.jump(expr);
                Held::default()
            }
            _ => {
                self.statement(expr);
                Held::foreign()
            }
        }
    }

    pub fn block(&mut self, statements: &'p [Expr], is_wanted: bool) -> Held {
        let Some((last, others)) = statements.split_last() else { return Held::default() };
        others.iter().for_each(|statement| _ = self.evaluate(statement, false));
        self.evaluate(last, is_wanted)
    }

    fn jump(&mut self, expr: &'p Expr) {
        let (Kind::Return(Some(value)) | Kind::Throw(value)) = &expr.kind else { return };
        let held = self.value(value);
        match (&expr.kind, &mut self.frame().returned) {
            (Kind::Return(_), Some(returned)) => *returned = returned.join(&held),
            (Kind::Return(_), None) => self.obstruct(&held, expr.span, &Reason::Returned),
            _ => self.obstruct(&held, expr.span, &Reason::Thrown),
        }
    }

    fn statement(&mut self, expr: &'p Expr) {
        let typed = self.typed();
        match &expr.kind {
            Kind::Literal(_) | Kind::This | Kind::Super | Kind::TypeAlias(..) => {}
            Kind::Let(binding) => _ = self.binding(binding, expr),
            Kind::Def(function) => {
                self.define(function, expr, function.modifiers.implicit || function.extension)
            }
            Kind::Class(class) => _ = self.class_body(class, expr),
            Kind::Assign { target, value } => {
                let held = self.value_as(value, &typed.ty(target));
                match typed.locals.named_by(target) {
                    Some(local) => self.add(Cell::Local(local), &held),
                    None => {
                        self.give_away(target, &Reason::Unmodelled);
                        self.obstruct(&held, expr.span, &Reason::Stored);
                    }
                }
            }
            Kind::While { .. } | Kind::Text(TextKind::String | TextKind::Column, _) => {
                expr.each_child(&mut |part| _ = self.evaluate(part, false))
            }
            Kind::Import(_) => _ = self.obstruct_code(expr, expr.span, &Reason::Implicit),
            _ => {
                expr.each_child(&mut |part| self.give_away(part, &Reason::Unmodelled));
                self.obstruct_code(expr, expr.span, &Reason::Unmodelled);
            }
        }
    }

    /// Returns what the `val` or the `var` starts with.
    fn binding(&mut self, binding: &'p Let, statement: &'p Expr) -> Held {
        let typed = self.typed();
        let local = binding.pattern.name().and_then(|name| typed.locals.declared_by(statement, name));
        if let Some((code, lambda)) = local.and_then(|local| typed.locals.get(local).code()) {
            self.define(lambda, code, binding.modifiers.implicit);
            return Held::default().needing(&self.captured_by(code));
        }
        let declared = self.inference.written(typed.owner, binding.declared.as_ref());
        // Each name of `val (a, b) = (x, y)` gets its own part.
        if let (Pattern::Tuple(names), Some(Expr { kind: Kind::Tuple(values), .. })) =
            (&binding.pattern, &binding.value)
            && binding.pattern.is_plain()
            && binding.declared.is_none()
            && !binding.modifiers.implicit
        {
            return names.iter().zip(values).fold(Held::default(), |all, (name, value)| {
                let held = self.value(value);
                self.bind(statement, name, &held, statement.span);
                all.join(&held.wrapped())
            });
        }
        let held = binding.value.as_ref().map_or_else(Held::foreign, |value| self.value_as(value, &declared));
        if declared.family() == Family::Broadcast {
            self.check_closeable(&held, &declared.element(), statement.span);
        }
        if binding.modifiers.implicit {
            self.obstruct(&held, statement.span, &Reason::Implicit);
            if binding.binder == Binder::Lazy {
                self.obstruct_code(statement, statement.span, &Reason::Implicit);
            }
        }
        self.pattern_code(&binding.mentions);
        self.bind(statement, &binding.pattern, &held, statement.span);
        held
    }

    fn cases(&mut self, subject: &Held, cases: &'p [Case], is_wanted: bool) -> Held {
        cases.iter().fold(Held::default(), |all, case| {
            self.pattern_code(&case.mentions);
            self.bind(case, &case.pattern, subject, case.head);
            case.guard.iter().for_each(|guard| _ = self.evaluate(guard, false));
            all.join(&self.evaluate(&case.body, is_wanted))
        })
    }

    /// The extractors and constants of a pattern run code that is not followed.
    pub fn pattern_code(&mut self, mentions: &'p [Expr]) {
        mentions
            .iter()
            .for_each(|mention| _ = self.obstruct_code(mention, mention.span, &Reason::Unmodelled));
    }

    /// Gives the names of `pattern`, which `declaration` has at `span`, the parts of `held`.
    pub fn bind<T>(&mut self, declaration: &T, pattern: &'p Pattern, held: &Held, span: Span) {
        let typed = self.typed();
        let (parts, held) = match pattern {
            Pattern::Bind(name, inner) => {
                if let Some(local) = typed.locals.declared_by(declaration, name) {
                    self.add(Cell::Local(local), &held.clone().within(&typed.local_type(local)));
                }
                (std::slice::from_ref(&**inner), held.clone())
            }
            Pattern::Typed(inner, _) => (std::slice::from_ref(&**inner), held.clone()),
            Pattern::Each(parts) => (&parts[..], held.clone()),
            Pattern::Tuple(parts) => (&parts[..], held.element().needing(held.code())),
            Pattern::Extract(name, parts) => {
                let is_librarys = matches!(
                    self.inference.symbols.resolve_term(typed.owner, span.start, name),
                    Term::Library(_)
                );
                let takes_elements = is_librarys && trusted::extracts_elements(name);
                let is_modelled = takes_elements
                    || (is_librarys && matches!(Idiom::of(name), Idiom::Deconstruct | Idiom::Empty));
                if !is_modelled {
                    self.obstruct(held, span, &Reason::UnknownCallee(name.clone()));
                }
                // A part may be `rest @ _*`, which has the elements and is as lazy as the whole.
                (
                    &parts[..],
                    if takes_elements && held.is_holder() {
                        held.element().join(held)
                    } else {
                        held.widened()
                    },
                )
            }
            Pattern::Anything | Pattern::Null | Pattern::Constant => return,
        };
        with_stack(|| parts.iter().for_each(|part| self.bind(declaration, part, &held, span)));
    }

    /// A local or anonymous class. Whoever has an instance may call any method, and the proof follows none of them.
    pub fn class_body(&mut self, class: &'p Class, expr: &'p Expr) -> Held {
        let reason = Reason::Class(class.name.clone());
        self.bind_parameters(&class.parameters, &[], expr.span);
        class.arguments.iter().for_each(|argument| self.give_away(&argument.value, &reason));
        self.members(&class.body, &reason);
        self.obstruct_code(expr, expr.span, &reason).widened()
    }

    /// The statements of a class or a script. Its values are fields, which outlive them.
    pub fn members(&mut self, statements: impl IntoIterator<Item = &'p Expr>, reason: &Reason) {
        for statement in statements {
            let held = match &statement.kind {
                Kind::Let(binding) => self.binding(binding, statement),
                _ => self.evaluate(statement, false),
            };
            self.obstruct(&held, statement.span, reason);
        }
    }

    /// The values of an `App` are walked as locals, but they are members too. One that other code may name is stored.
    pub fn program(&mut self, statements: &[&'p Expr]) {
        let typed = self.typed();
        statements.iter().for_each(|statement| _ = self.evaluate(statement, false));
        for &statement in statements {
            for local in statement
                .defined_names()
                .into_iter()
                .filter_map(|name| typed.locals.declared_by(statement, name))
            {
                let held = self.local(local);
                if held.is_holder()
                    && self.inference.symbols.may_be_selected(typed.owner, typed.locals.get(local).name)
                {
                    self.obstruct(&held, statement.span, &Reason::Stored);
                }
            }
        }
    }
}
