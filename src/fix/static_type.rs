//! Shows that the compiler sees a `Broadcast` where a fix writes a release.
//!
//! The proof follows values, and knows that `val b: AnyRef = sc.broadcast(x)` has one. But `b.destroy()` would not
//! compile. So the type is derived here from what is written, and code that no rule takes has no such type.

use super::plan::Anchor;
use super::{Planner, Refusal};
use crate::ir::{Callee, SiteKind, Step};
use crate::model::{self, Family, Idiom, trusted};
use crate::semantic::{Declaration, Definition, LocalId, Locals, Member, Owner, Symbols, Term, TypeKind};
use crate::source::Span;
use crate::syntax::tree::{Call, Expr, Function, Kind, Let, Literal, Pattern, Role, Type};

/// A type that is not written is sought through so many names and calls.
const MAX_DEPTH: usize = 8;

/// Its last statement is `new Model(…)` or `Model(…)`, which then gives it its result type.
fn ends_in_a_constructor(factory: &Function) -> bool {
    let last = factory.body.as_ref().and_then(|body| match &body.kind {
        Kind::Block(block) => block.statements.last(),
        _ => Some(body),
    });
    last.is_some_and(|last| match &last.kind {
        Kind::Call(call) => call.name.starts_with(char::is_uppercase),
        kind => matches!(kind, Kind::New(_)),
    })
}

/// `ty`, as written in `owner`, has a `Broadcast` at `path`.
fn has_broadcast<'p>(symbols: &Symbols<'p>, owner: Owner<'p>, ty: &'p Type, path: &[Step]) -> bool {
    let resolved = symbols.resolve_type(owner, ty);
    let Some((step, rest)) = path.split_first() else {
        return matches!(resolved.kind, TypeKind::Known(Family::Broadcast, _));
    };
    let part = match (resolved.kind, step, resolved.arguments) {
        (TypeKind::Known(Family::Collection | Family::Option, _), Step::Element, [only]) => Some(only),
        (TypeKind::Tuple, Step::Index(index), parts) => parts.get(*index),
        (TypeKind::Class(class), Step::Field(_), _) => return has_field(symbols, class, path),
        _ => None,
    };
    part.is_some_and(|part| has_broadcast(symbols, resolved.owner, part, rest))
}

fn has_field<'p>(symbols: &Symbols<'p>, class: Owner<'p>, path: &[Step]) -> bool {
    let [Step::Field(name), rest @ ..] = path else { return false };
    let [field] = symbols.members(class, name)[..] else { return false };
    field.declared_type().is_some_and(|ty| has_broadcast(symbols, field.owner, ty, rest))
}

fn widened(span: Span) -> Refusal {
    Refusal::new(span, "its type here may be one that has no release")
}

impl<'p> Planner<'_, 'p> {
    fn types(&self) -> Types<'_, 'p> {
        Types { planner: self, owner: self.owner, locals: self.proof().locals(), depth: 0 }
    }

    /// Checks that the release of `anchor` compiles.
    pub(super) fn check_variable_type(&self, anchor: &Anchor<'p>) -> Result<(), Refusal> {
        let is_typed = match &anchor.cleanup {
            Some(cleanup) => self.has_method(anchor.local, &cleanup.name),
            None => self.types().of_local(anchor.local, &anchor.path),
        };
        is_typed.then_some(()).ok_or_else(|| widened(anchor.declaration.span))
    }

    /// The variable has an object that owns a broadcast, under a type that has the method `name`.
    fn has_method(&self, local: LocalId, name: &str) -> bool {
        let has_it = |owner, ty| matches!(self.symbols.resolve_type(owner, ty).kind, TypeKind::Class(it) if !self.symbols.members(it, name).is_empty());
        let variable = self.proof().locals().get(local);
        if let Some(declared) = variable.declared_type() {
            return has_it(self.owner, declared);
        }
        let Some(site) = variable.initial_value().and_then(|value| self.site_at(value)) else { return false };
        match self.analysed.graph.factory_at(site) {
            Some(Callee::Member(factory))
                if !matches!(variable.initial_value().map(|it| &it.peeled().kind), Some(Kind::New(_))) =>
            {
                match factory.declared_type() {
                    Some(result) => has_it(factory.owner, result),
                    None => factory.function().is_some_and(ends_in_a_constructor),
                }
            }
            _ => true,
        }
    }

    pub(super) fn check_type(&self, expr: &'p Expr, path: &[Step<'p>]) -> Result<(), Refusal> {
        self.types().of(expr, path).then_some(()).ok_or_else(|| widened(expr.span))
    }
}

/// Each of its methods says whether the type of something has a `Broadcast` at `path`.
#[derive(Clone, Copy)]
struct Types<'s, 'p> {
    planner: &'s Planner<'s, 'p>,
    owner: Owner<'p>,
    locals: &'s Locals<'p>,
    depth: usize,
}

impl<'p> Types<'_, 'p> {
    fn written(self, ty: &'p Type, path: &[Step<'p>]) -> bool {
        has_broadcast(self.planner.symbols, self.owner, ty, path)
    }

    fn of(self, expr: &'p Expr, path: &[Step<'p>]) -> bool {
        let all = |mut parts: &mut dyn Iterator<Item = &'p Expr>| {
            Iterator::all(&mut parts, |part| crate::syntax::with_stack(|| self.of(part, path)))
        };
        match (&expr.kind, path) {
            // These fit any type, and leave it to the other branches.
            (Kind::Literal(Literal::Null) | Kind::Throw(_) | Kind::Return(_), _) => true,
            (Kind::Typed(_, ty), _) => self.written(ty, path),
            (Kind::New(class), _) => class.parents.first().is_some_and(|ty| self.written(ty, path)),
            (Kind::Block(block), _) => {
                !block.statements.is_empty() && all(&mut block.statements.last().into_iter())
            }
            (Kind::If { then, otherwise: Some(otherwise), .. }, _) => {
                all(&mut [&**then, otherwise].into_iter())
            }
            (Kind::Match { cases, .. }, _) => all(&mut cases.iter().map(|case| &case.body)),
            (Kind::Try(it), _) => all(&mut it.cases.iter().map(|case| &case.body).chain([&it.body])),
            (Kind::Tuple(parts), [Step::Index(index), rest @ ..]) => {
                parts.get(*index).is_some_and(|part| self.of(part, rest))
            }
            (Kind::Name(name), _) => self.of_name(name, expr, path),
            (Kind::Call(call), _) => self.of_call(call, expr, path),
            _ => false,
        }
    }

    fn of_name(self, name: &'p str, expr: &'p Expr, path: &[Step<'p>]) -> bool {
        if let Some(local) = self.locals.resolve(expr, name) {
            return self.of_local(local, path);
        }
        match self.planner.symbols.resolve_term(self.owner, expr.span.start, name) {
            Term::Members(_, members) => self.of_members(&members, path),
            Term::Constructor(class) => has_field(self.planner.symbols, class, path),
            Term::Object(object) => self.of_selection(object, model::control::APPLY, path),
            Term::Library(_) => match (&expr.kind, path) {
                (Kind::Call(call), [Step::Element, rest @ ..]) => {
                    model::class(name).is_some() && self.of_elements(call, rest)
                }
                _ => Idiom::of(name) == Idiom::Empty,
            },
            Term::Unknown => false,
        }
    }

    fn of_call(self, call: &'p Call, expr: &'p Expr, path: &[Step<'p>]) -> bool {
        // The analysis has resolved the calls that make a broadcast, but only in the function at hand.
        let site =
            self.planner.site_at(expr).filter(|_| std::ptr::eq(self.locals, self.planner.proof().locals()));
        let factory = site
            .filter(|it| it.kind != SiteKind::Call)
            .and_then(|it| self.planner.analysed.graph.factory_at(it));
        if let Some(&Callee::Member(member)) = factory {
            return self.of_members(&[member], path);
        }
        let is_projects = || self.planner.symbols.defines_method(&call.name);
        if call.role == Role::Broadcast
            && (site.is_some_and(|it| it.kind == SiteKind::Call) || !is_projects())
        {
            return path.is_empty();
        }
        let Some(receiver) = &call.receiver else { return self.of_name(&call.name, expr, path) };
        let object = receiver.as_name().filter(|_| self.locals.named_by(receiver).is_none());
        let object =
            object.map(|name| self.planner.symbols.resolve_term(self.owner, receiver.span.start, name));
        match (object, Idiom::of(&call.name), path) {
            (Some(Term::Object(object)), ..) => self.of_selection(object, &call.name, path),
            _ if matches!(receiver.kind, Kind::This) => self.of_selection(self.owner, &call.name, path),
            (_, Idiom::Cast, _) => call.types.first().is_some_and(|ty| self.written(ty, path)),
            (_, Idiom::Block, _) => {
                call.types.is_empty() && call.first_argument().is_some_and(|it| self.of(it, path))
            }
            _ if call.role == Role::Broadcast => path.is_empty() && self.is_context(receiver),
            (_, idiom, [Step::Element, rest @ ..]) => {
                let is_companion = [Some(call.name.as_str()), receiver.last_name()].into_iter().flatten();
                if idiom == Idiom::Map || is_companion.into_iter().any(|name| model::class(name).is_some()) {
                    self.of_elements(call, rest)
                } else {
                    trusted::keeps_elements(&call.name)
                        && call.types.is_empty()
                        && call.arguments().all(|it| it.value.as_lambda().is_some())
                        && self.of(receiver, path)
                }
            }
            _ => false,
        }
    }

    fn is_context(self, receiver: &Expr) -> bool {
        receiver.last_name().is_some_and(trusted::names_a_context)
    }

    /// The elements that `Seq(a, b)`, `Array.fill(n)(a)`, `Buffer.empty[T]` or `names.map(f)` makes.
    fn of_elements(self, call: &'p Call, path: &[Step<'p>]) -> bool {
        if let Some(ty) = call.types.first() {
            return call.types.len() == 1 && self.written(ty, path);
        }
        call.lists.last().into_iter().flatten().all(|argument| {
            let body = argument.value.as_lambda().and_then(|lambda| lambda.body.as_ref());
            !argument.spread && self.of(body.unwrap_or(&argument.value), path)
        })
    }

    /// `object.name`. The `apply` of a case class's companion may be the constructor.
    fn of_selection(self, object: Owner<'p>, name: &str, path: &[Step<'p>]) -> bool {
        let symbols = self.planner.symbols;
        match symbols.members(object, name)[..] {
            [] if Idiom::of(name) == Idiom::Apply => {
                symbols.companion_class(object).is_some_and(|class| has_field(symbols, class, path))
            }
            ref members => self.of_members(members, path),
        }
    }

    fn of_members(self, members: &[Member<'p>], path: &[Step<'p>]) -> bool {
        let has_it = |member: &Member<'p>| {
            let there = Types { owner: member.owner, ..self };
            match (member.definition, member.signature()) {
                (_, Some(signature)) => {
                    let function = member.function().unwrap_or(signature);
                    Types { locals: &Locals::of_function(function), ..there }.of_result(function, path)
                }
                (Definition::Let(binding), _)
                    if binding.declared.is_none() && binding.pattern.name().is_some() =>
                {
                    let locals = &Locals::of_members(&Vec::from_iter(&binding.value));
                    Types { locals, ..there }.inferred(binding.value.as_ref(), path)
                }
                _ => member.declared_type().is_some_and(|ty| there.written(ty, path)),
            }
        };
        !members.is_empty() && members.iter().all(has_it)
    }

    fn of_result(self, function: &'p Function, path: &[Step<'p>]) -> bool {
        match &function.result {
            Some(result) => self.written(result, path),
            None => self.inferred(function.body.as_ref(), path),
        }
    }

    fn inferred(self, value: Option<&'p Expr>, path: &[Step<'p>]) -> bool {
        let deeper = Types { depth: self.depth + 1, ..self };
        self.depth < MAX_DEPTH && value.is_some_and(|value| deeper.of(value, path))
    }

    fn of_local(self, id: LocalId, path: &[Step<'p>]) -> bool {
        let local = self.locals.get(id);
        match local.declaration {
            _ if !self.locals.namesakes(id).is_empty() => false,
            Declaration::Statement(Expr { kind: Kind::Let(binding), .. }) => {
                self.in_pattern(binding, &binding.pattern, local.name, &[], path)
            }
            Declaration::Statement(Expr { kind: Kind::Def(function), .. }) => self.of_result(function, path),
            Declaration::Parameter(it) => it.declared.as_ref().is_some_and(|ty| self.written(ty, path)),
            _ => false,
        }
    }

    /// The variable `name` in `pattern`, which matches the part at `place` of the value of `binding`.
    fn in_pattern(
        self,
        binding: &'p Let,
        pattern: &'p Pattern,
        name: &str,
        place: &[Step<'p>],
        path: &[Step<'p>],
    ) -> bool {
        match pattern {
            Pattern::Typed(_, ty) if pattern.name() == Some(name) => self.written(ty, path),
            Pattern::Bind(bound, _) if bound == name => {
                let (path, value) = ([place, path].concat(), binding.value.as_ref());
                let result = value.and_then(Expr::as_lambda).and_then(|lambda| lambda.body.as_ref());
                match &binding.declared {
                    Some(declared) => self.written(declared, &path),
                    None => self.inferred(result.or(value), &path),
                }
            }
            Pattern::Tuple(parts) => parts.iter().enumerate().any(|(index, part)| {
                self.in_pattern(binding, part, name, &[place, &[Step::Index(index)]].concat(), path)
            }),
            Pattern::Each(all) => all.iter().any(|each| self.in_pattern(binding, each, name, place, path)),
            _ => false,
        }
    }
}
