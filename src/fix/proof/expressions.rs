//! Evaluates everything but calls: names, blocks, branches, bindings and patterns.

use super::evaluator::{Evaluator, Wanted};
use super::obstacle::Reason;
use super::stops::Callee;
use super::store::{Cell, FrameId};
use super::value::{BroadcastId, Evaluation, Shape, Value};
use crate::model::{Family, Idiom, trusted};
use crate::semantic::{LocalId, Term};
use crate::syntax::tree::{Binder, Case, Class, Expr, Kind, Let, Literal, Pattern, TextKind};
use crate::syntax::with_stack;

impl<'p> Evaluator<'_, 'p> {
    pub fn value(&mut self, expr: &'p Expr) -> Value<'p> {
        self.evaluate(expr, Wanted::Value)
    }

    pub fn evaluate(&mut self, expr: &'p Expr, wanted: Wanted) -> Value<'p> {
        if !self.spend(1) {
            return Value::unknown();
        }
        let value = with_stack(|| self.evaluate_kind(expr, wanted));
        let value = self.with_source(value, expr);
        if wanted == Wanted::Nothing {
            return Value::scalar();
        }
        let made_here = self.sources_within(expr.span);
        if !made_here.is_empty() {
            for BroadcastId(id) in value.held().iter().filter(|id| made_here.contains(&id.0)) {
                let widest = &mut self.record.uses[id].carried_by;
                *widest = Some(widest.map_or(expr.span, |other| other.cover(expr.span)));
            }
        }
        value
    }

    fn evaluate_kind(&mut self, expr: &'p Expr, wanted: Wanted) -> Value<'p> {
        match &expr.kind {
            Kind::Literal(Literal::Null) => Shape::Null.into(),
            Kind::Literal(_) | Kind::TypeAlias(..) => Value::scalar(),
            Kind::Name(name) => self.name(name, expr, wanted),
            Kind::This => self.store.this(self.frame),
            // A method that is selected on it is one that the proof cannot read.
            Kind::Super => Value::widen([&self.store.this(self.frame)]),
            Kind::Call(call) => self.call(call, expr, wanted),
            Kind::New(class) => {
                self.assign_in_brackets(&class.arguments);
                self.instantiate(class, expr)
            }
            Kind::Tuple(parts) => Value::tuple(
                parts
                    .iter()
                    .map(|part| {
                        self.evaluate(part, if wanted == Wanted::Expected { wanted } else { Wanted::Value })
                    })
                    .collect::<Vec<_>>(),
            ),
            Kind::Text(kind, parts) => self.text(*kind, parts),
            Kind::Typed(inner, ty) => {
                let value = self.evaluate(inner, self.wanted_as(self.owner(), Some(ty)));
                self.conform(value, Some(ty), expr.span)
            }
            Kind::Lambda(_) => self.closure(expr),
            Kind::Block(block) => self.block(&block.statements.iter().collect::<Vec<_>>(), wanted),
            Kind::If { condition, then, otherwise } => {
                self.value(condition);
                let first = self.evaluate(then, wanted);
                let second =
                    otherwise.as_ref().map_or_else(Value::scalar, |other| self.evaluate(other, wanted));
                first.join(&second)
            }
            Kind::Match { subject, cases } => {
                let subject = self.value(subject);
                self.cases(&subject, cases, expr, wanted)
            }
            Kind::Try(attempt) => {
                let completed = self.evaluate(&attempt.body, wanted);
                let handled = self.cases(&Value::unknown(), &attempt.cases, expr, wanted);
                attempt.finally.iter().for_each(|finally| _ = self.evaluate(finally, Wanted::Nothing));
                completed.join(&handled)
            }
            Kind::Return(_) | Kind::Throw(_) => {
                self.jump(expr);
                Value::default()
            }
            _ => {
                self.statement(expr);
                Value::scalar()
            }
        }
    }

    fn statement(&mut self, expr: &'p Expr) {
        match &expr.kind {
            Kind::Let(binding) => self.binding(binding, expr),
            Kind::Def(function) => self.define(function, expr),
            Kind::Class(class) => _ = self.class_body(class, expr),
            Kind::Assign { target, value } => self.assign(target, value, expr),
            Kind::While { condition, body, .. } => {
                self.value(condition);
                self.evaluate(body, Wanted::Nothing);
            }
            Kind::Import(imports) => {
                for root in imports.iter().filter_map(|import| import.path.first()) {
                    let value = self.local_named(expr, root);
                    self.give_away(&value, expr.span, &Reason::Implicit);
                }
            }
            Kind::Unmodelled(names) => {
                for name in names {
                    let value = self.value(name);
                    self.give_away(&value, expr.span, &Reason::Unmodelled);
                }
            }
            // Code that does not parse may do anything with what its frame has.
            _ => self.obstruct(&self.store.this(self.frame), expr.span, &Reason::Unmodelled),
        }
    }

    /// What the local `name` holds, if `user` means a local by it.
    pub fn local_named(&self, user: &'p Expr, name: &'p str) -> Value<'p> {
        let local = self.current().locals.resolve(user, name);
        local.map(|local| self.store.get(self.store.local(self.frame, local))).unwrap_or_default()
    }

    fn text(&mut self, kind: TextKind, parts: &'p [Expr]) -> Value<'p> {
        for part in parts {
            let value = self.value(part);
            if matches!(kind, TextKind::Xml | TextKind::Custom) {
                self.give_away(&value, part.span, &Reason::Unmodelled);
            }
        }
        match kind {
            TextKind::String => Value::scalar(),
            TextKind::Column => Value::known(Family::Column, Evaluation::Lazy, Value::unknown()),
            TextKind::Xml | TextKind::Custom => Value::unknown(),
        }
    }

    pub fn block(&mut self, statements: &[&'p Expr], wanted: Wanted) -> Value<'p> {
        for &statement in statements {
            if let Kind::Def(function) = &statement.kind {
                self.declare_function(function, statement);
            }
        }
        let Some((last, others)) = statements.split_last() else { return Value::scalar() };
        others.iter().for_each(|statement| _ = self.evaluate(statement, Wanted::Nothing));
        self.evaluate(last, wanted)
    }

    fn jump(&mut self, expr: &'p Expr) {
        match (&expr.kind, self.returns_to) {
            (Kind::Return(Some(value)), Some((function, wanted))) if self.frame != FrameId::ROOT => {
                let value = self.evaluate(value, wanted);
                self.store.add(Cell::Result(self.frame, function), &value);
            }
            (Kind::Return(Some(value)), _) => {
                let value = self.value(value);
                self.give_away(&value, expr.span, &Reason::Returned);
            }
            (Kind::Throw(value), _) => {
                let value = self.value(value);
                self.give_away(&value, expr.span, &Reason::Thrown);
            }
            _ => {}
        }
    }

    /// The value that a `val` or a `var` starts with.
    pub fn initial_value(&mut self, binding: &'p Let, statement: &'p Expr) -> Value<'p> {
        let Some(initial) = &binding.value else { return Value::unknown() };
        let value = self.evaluate(initial, self.wanted_as(self.owner(), binding.declared.as_ref()));
        let value = self.as_declared(value, initial, binding.declared.as_ref());
        if let Some(Shape::Handle(declared)) = binding.declared.as_ref().map(|ty| self.declared(ty).shape) {
            self.check_closeable(&value, &declared.content, statement.span);
        }
        if binding.modifiers.implicit {
            self.give_away(&value, statement.span, &Reason::Implicit);
        }
        value
    }

    fn binding(&mut self, binding: &'p Let, statement: &'p Expr) {
        self.pattern_mentions(&binding.mentions);
        let value = self.initial_value(binding, statement);
        let locals = self.current().locals.clone();
        self.destructure(&binding.pattern, &value, statement, &|name| locals.declared_by(statement, name));
        // A `lazy val` runs its code when it is first read, so whatever captures it holds that code.
        if let (Binder::Lazy, Some(code)) = (binding.binder, &binding.value) {
            let code = Value::default().needing(&self.captured_by(code));
            for local in
                binding.pattern.names().into_iter().filter_map(|name| locals.declared_by(statement, name))
            {
                self.store.add(self.store.local(self.frame, local), &code);
            }
        }
    }

    fn assign(&mut self, target: &'p Expr, assigned: &'p Expr, whole: &'p Expr) {
        let current = match self.current().locals.named_by(target) {
            Some(local) => self.store.get(self.store.local(self.frame, local)),
            None => self.value(target),
        };
        let may_be_function = current.is_untyped() || current.has_function();
        let value = self.evaluate(assigned, if may_be_function { Wanted::Expected } else { Wanted::Value });
        if let Some(local) = self.current().locals.named_by(target) {
            let declared = self.current().locals.get(local).declared_type();
            let value = self.as_declared(value, assigned, declared);
            self.store.add(self.store.local(self.frame, local), &value);
            return;
        }
        if let Some(receiver) = target.as_call().and_then(|call| call.receiver.as_ref()) {
            let object = self.value(receiver);
            self.obstruct(&object, whole.span, &Reason::Unmodelled);
        }
        self.give_away(&value, whole.span, &Reason::Stored);
    }

    fn cases(
        &mut self,
        subject: &Value<'p>,
        cases: &'p [Case],
        whole: &'p Expr,
        wanted: Wanted,
    ) -> Value<'p> {
        let (locals, mut result) = (self.current().locals.clone(), Value::default());
        for case in cases {
            self.pattern_mentions(&case.mentions);
            self.destructure(&case.pattern, subject, whole, &|name| locals.declared_by(case, name));
            case.guard.iter().for_each(|guard| _ = self.evaluate(guard, Wanted::Nothing));
            result = result.join(&self.evaluate(&case.body, wanted));
        }
        result
    }

    /// Gives the names of `pattern`, which stands in `user`, the parts of `value`. It says whether any gained.
    pub fn destructure(
        &mut self,
        pattern: &'p Pattern,
        value: &Value<'p>,
        user: &'p Expr,
        local: &dyn Fn(&'p str) -> Option<LocalId>,
    ) -> bool {
        let parts: Vec<(&Pattern, Value)> = match pattern {
            Pattern::Bind(name, inner) => {
                let cell = local(name).map(|local| self.store.local(self.frame, local));
                let grows = cell.is_some_and(|cell| self.store.add(cell, value));
                return self.destructure(inner, value, user, local) | grows;
            }
            Pattern::Typed(inner, ty) => {
                vec![(inner, super::types::refined(value.clone(), &self.declared(ty)))]
            }
            Pattern::Each(patterns) => patterns.iter().map(|pattern| (pattern, value.clone())).collect(),
            Pattern::Tuple(patterns) => {
                patterns.iter().zip(0..).map(|(part, at)| (part, value.part(at))).collect()
            }
            Pattern::Extract(name, patterns) => {
                let part = self.extract(name, value, user);
                patterns.iter().map(|pattern| (pattern, part.clone())).collect()
            }
            _ => Vec::new(),
        };
        with_stack(|| {
            parts
                .iter()
                .fold(false, |grows, (part, value)| self.destructure(part, value, user, local) | grows)
        })
    }

    /// The extractors and constants of a pattern run code that is not followed.
    pub fn pattern_mentions(&mut self, mentions: &'p [Expr]) {
        for mention in mentions {
            let code = Value::unknown().needing(&self.captured_by(mention));
            if !self.current().locals.captures(mention).locals.is_empty() {
                self.mention(&code, mention.span);
                self.obstruct(&code, mention.span, &Reason::Unmodelled);
            }
        }
    }

    /// What the extractor `name` takes out of `value`.
    fn extract(&mut self, name: &'p str, value: &Value<'p>, user: &'p Expr) -> Value<'p> {
        let extractor = self.local_named(user, name);
        self.mention(&extractor, user.span);
        let term = self.symbols.resolve_term(self.owner(), user.span.start, name);
        let methods = match term {
            Term::Object(object) => {
                ["unapply", "unapplySeq"].map(|it| self.symbols.members(object, it)).concat()
            }
            _ => Vec::new(),
        };
        methods.iter().for_each(|&method| self.note_call(user.span, Callee::Member(method)));
        if !value.is_holder() && !extractor.is_holder() && !trusted::extracts_elements(name) {
            return Value::unknown();
        }
        let is_modelled = self.current().locals.resolve(user, name).is_none()
            && match term {
                // A part may be `rest @ _*`, which is as lazy as the whole.
                Term::Library(_) if trusted::extracts_elements(name) => {
                    return value.taken_element().needing(&value.needs);
                }
                Term::Library(_) => matches!(Idiom::of(name), Idiom::Deconstruct | Idiom::Empty),
                Term::Constructor(_) | Term::Object(_) => methods.is_empty(),
                _ => false,
            };
        let part = Value::widen([value, &extractor]);
        if !is_modelled {
            self.obstruct(&part, user.span, &Reason::UnknownCallee(name.to_owned()));
        }
        part
    }

    /// A local or anonymous class. Whoever has an instance may call any method, and the proof follows none of them.
    pub fn class_body(&mut self, class: &'p Class, expr: &'p Expr) -> Value<'p> {
        let reason = Reason::Class(class.name.clone());
        let locals = self.current().locals.clone();
        for parameter in &class.parameters {
            let value = self.default_of(parameter);
            self.destructure(&parameter.pattern, &value, expr, &|name| locals.declared_by(parameter, name));
        }
        for argument in &class.arguments {
            let value = self.value(&argument.value);
            self.give_away(&value, expr.span, &reason);
        }
        self.block(&class.body.iter().collect::<Vec<_>>(), Wanted::Nothing);
        for member in &class.body {
            for local in
                member.defined_names().into_iter().filter_map(|name| locals.declared_by(member, name))
            {
                let value = self.store.get(self.store.local(self.frame, local));
                self.give_away(&value, member.span, &reason);
            }
        }
        // It may keep the object around it, even if it names none of its members.
        let instance =
            Value::unknown().needing(&self.captured_by(expr)).needing(&self.store.this(self.frame).held());
        self.obstruct(&instance, expr.span, &reason);
        self.mention(&instance, expr.span);
        if let Some(local) = locals.declared_by(expr, &class.name) {
            self.store.add(self.store.local(self.frame, local), &instance);
        }
        instance
    }

    /// The values of an `App` were evaluated as locals, but they are members too. One that other code may name is stored.
    pub fn members_of_program(&mut self, statements: &[&'p Expr]) {
        let (owner, locals) = (self.owner(), self.current().locals.clone());
        for &statement in statements {
            for name in statement.defined_names() {
                let Some(local) = locals.declared_by(statement, name) else { continue };
                let value = self.store.get(self.store.local(self.frame, local));
                if value.is_holder() && self.symbols.may_be_selected(owner, name) {
                    self.give_away(&value, statement.span, &Reason::Stored);
                }
            }
        }
    }

    /// The statements of a class or a script. Its values are fields, which outlive them.
    pub fn members(&mut self, statements: &[&'p Expr]) {
        for &statement in statements {
            match &statement.kind {
                Kind::Let(binding) => {
                    let value = self.initial_value(binding, statement);
                    self.give_away(&value, statement.span, &Reason::Stored);
                }
                _ => _ = self.evaluate(statement, Wanted::Nothing),
            }
        }
    }
}
