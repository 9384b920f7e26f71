//! The arguments of a call, and the result of one of the project's functions or constructors.

use super::exprs::Walk;
use super::{
    Basis, CallSite, Head, Position, Resolution, Resolved, Shape, Signature, Strictness, Target, Ty,
    positioned,
};
use crate::model::Family;
use crate::model::control::APPLY;
use crate::semantic::{LocalId, Member, Owner, SyntaxId};
use crate::syntax::tree::{Class, Expr, Function, Kind, Passing, Type};

/// Adds what `ty` says of the type parameters of `function`, where a value of it is passed for `written`.
fn unify<'p>(function: &'p Function, written: &'p Type, ty: &Ty<'p>, bindings: &mut Vec<(&'p str, Ty<'p>)>) {
    if function.type_parameters.iter().any(|it| it.name == written.name) && written.arguments.is_empty() {
        match bindings.iter_mut().find(|(name, _)| *name == written.name) {
            Some((_, bound)) => *bound = bound.clone().join(ty.clone().widened()),
            None => bindings.push((&written.name, ty.clone().widened())),
        }
    } else if written.name == Type::FUNCTION {
        written
            .arguments
            .last()
            .into_iter()
            .for_each(|result| unify(function, result, &ty.result(), bindings));
    } else if let [element] = &written.arguments[..] {
        unify(function, element, &ty.element(), bindings);
    } else {
        written.arguments.iter().for_each(|part| unify(function, part, &Ty::UNKNOWN, bindings));
    }
}

impl<'p> Walk<'_, 'p> {
    /// The type of each argument. A lambda waits for [`Walk::functions`].
    pub fn arguments(&mut self, arguments: impl Iterator<Item = &'p Expr>) -> Vec<Ty<'p>> {
        arguments
            .map(|it| if it.as_lambda().is_some() { Ty::new(Shape::Function) } else { self.expr(it) })
            .collect()
    }

    /// Types the lambdas among `arguments` that still wait. `expected` gives the parameters of the one at an index.
    pub fn functions(
        &mut self,
        arguments: impl Iterator<Item = &'p Expr>,
        given: &mut [Ty<'p>],
        expected: impl Fn(usize) -> Vec<Ty<'p>>,
    ) {
        for (index, lambda) in arguments.enumerate().filter(|(_, it)| it.as_lambda().is_some()) {
            let known = self.typed.types.get(&SyntaxId::of(lambda)).cloned();
            given[index] = known.unwrap_or_else(|| self.expecting(lambda, expected(index)));
        }
    }

    /// Picks among the `overloads` of `call`. With none that fits, or several, the callee stays open.
    pub fn overload(
        &mut self,
        call: &mut Resolution<'p>,
        overloads: Vec<Member<'p>>,
        site: CallSite<'p>,
        given: &mut [Ty<'p>],
    ) -> Ty<'p> {
        let mut fitting = overloads.clone();
        fitting.retain(|&it| Signature::of_method(it).is_some_and(|it| it.accepts(site.arity())));
        // Without arguments, a method that needs some is made into a function.
        if fitting.is_empty() && site.lists().is_empty() {
            (fitting, call.is_value) = (overloads, true);
            call.is_value &= !fitting.is_empty();
        } else if fitting.len() > 1 {
            fitting.retain(|&it| Signature::of_method(it).is_some_and(|it| self.suits(it, site, given)));
        }
        let suits_directly = |&member: &Member<'p>| {
            let mut arguments = positioned(site.lists()).zip(given.iter());
            Signature::of_method(member)
                .is_some_and(|it| arguments.all(|((at, _), ty)| it.suits_directly(self.symbols, at, ty)))
        };
        if fitting.len() > 1 && !call.is_value && fitting.iter().copied().filter(suits_directly).count() == 1
        {
            fitting.retain(suits_directly);
            call.basis = Basis::Guessed;
        }
        if let [member] = fitting[..]
            && let Some(function) = member.signature()
        {
            call.target = Target::Method(member);
            let result = self.inference.type_of(member);
            return self.applied_to(call, member.owner, function, result, site, given);
        }
        let results = fitting.iter().map(|&member| self.inference.type_of(member));
        let result = results.reduce(Ty::join).unwrap_or_default().sure();
        call.target = if fitting.is_empty() { Target::Unknown } else { Target::Overloads(fitting) };
        if call.is_value { Ty::function(Vec::new(), Ty::UNKNOWN) } else { result }
    }

    fn suits(&self, signature: Signature<'p>, site: CallSite<'p>, given: &[Ty<'p>]) -> bool {
        positioned(site.lists())
            .zip(given)
            .all(|((position, _), ty)| signature.suits(self.symbols, position, ty))
    }

    /// The type of a call of `function`, whose result is of type `result` unless its arguments say more:
    ///
    /// ```scala
    /// def timed[T](work: => T): T
    /// timed(rows.count()) // It is a number.
    /// ```
    fn applied_to(
        &mut self,
        call: &mut Resolution<'p>,
        owner: Owner<'p>,
        function: &'p Function,
        mut result: Ty<'p>,
        site: CallSite<'p>,
        given: &mut [Ty<'p>],
    ) -> Ty<'p> {
        let signature = Signature::new(owner, function);
        let declared =
            |position: Position| signature.parameter(position).map(|index| &function.parameters[index]);
        let parameters: Vec<_> = positioned(site.lists()).map(|(position, _)| declared(position)).collect();
        let bindings = |given: &[Ty<'p>]| {
            let mut bindings = Vec::new();
            for (parameter, ty) in
                parameters.iter().zip(given).filter(|(_, ty)| !ty.is_function() || !ty.parts().is_empty())
            {
                let Some((written, passing)) =
                    parameter.and_then(|it| Some((it.declared.as_ref()?, it.passing)))
                else {
                    continue;
                };
                let ty = if passing == Passing::Repeated { Ty::UNKNOWN } else { ty.clone() };
                unify(function, written, &ty, &mut bindings);
            }
            bindings.retain(|(_, ty)| !ty.is_unknown());
            bindings
        };
        let (symbols, early) = (self.symbols, bindings(given));
        let expected = |index: usize| {
            let written = parameters[index].and_then(|it| it.declared.as_ref());
            written.map(|ty| Ty::written(symbols, owner, ty, &early).parameters()).unwrap_or_default()
        };
        self.functions(site.arguments(), given, expected);
        if let Some(written) = function.result.as_ref().filter(|_| !function.type_parameters.is_empty()) {
            // Type arguments that are written may be wider than those of the values.
            let generic = Ty::written(symbols, owner, written, &bindings(given));
            result = if site.call.is_some_and(|it| !it.types.is_empty()) {
                result.or(generic.guessed())
            } else {
                generic
            };
        }
        let missing = signature.missing_lists(site.lists().len());
        call.is_value = missing > 0;
        // A list that the function has no parameters for goes to its result.
        let result = if parameters.iter().any(Option::is_none) { Ty::UNKNOWN } else { result };
        (0..missing).fold(result, |result, _| Ty::function(Vec::new(), result))
    }

    /// The call of a local function or class, or its bare name.
    pub fn of_local(&mut self, first: LocalId, site: CallSite<'p>) -> Resolution<'p> {
        let locals = &self.typed.locals;
        let accepts = |&it: &LocalId| {
            locals.get(it).code().is_some_and(|(_, it)| Signature::new(self.owner, it).accepts(site.arity()))
        };
        let local = std::iter::once(first)
            .chain(locals.namesakes(first).iter().copied())
            .find(accepts)
            .unwrap_or(first);
        let mut call = Resolution::new(site.name, Target::Local(local), Ty::UNKNOWN);
        if !locals.namesakes(first).is_empty() {
            call.basis = Basis::Guessed;
        }
        self.complete(call, site)
    }

    pub fn local_result(
        &mut self,
        call: &mut Resolution<'p>,
        local: LocalId,
        site: CallSite<'p>,
        given: &mut [Ty<'p>],
    ) -> Ty<'p> {
        let Some((code, function)) = self.typed.locals.get(local).code() else { return Ty::UNKNOWN };
        if matches!(code.kind, Kind::Def(_)) {
            self.define(local, function);
            return self.applied_to(call, self.owner, function, self.typed.local_type(local), site, given);
        }
        call.is_value = site.lists().is_empty();
        site.lists().iter().fold(self.typed.local_type(local), |ty, _| ty.result())
    }

    /// `Name(…)`: one of the `apply`s of `object`, or the constructor of its class.
    pub fn of_companion(&mut self, object: Owner<'p>, site: CallSite<'p>) -> (Head<'p>, Resolution<'p>) {
        let (mut applies, class) =
            (self.symbols.members(object, APPLY), self.symbols.companion_class(object));
        applies.retain(|&it| Signature::of_method(it).is_some_and(|it| it.accepts(site.arity())));
        let is_generated = |class: &Owner<'p>| {
            class.header().modifiers.case && Signature::of_constructor(*class).accepts(site.arity())
        };
        let mut call =
            Resolution::new(site.name, Target::Overloads(applies.clone()), Ty::new(Shape::Class(object)));
        let Some(class) = class.filter(|it| applies.is_empty() || is_generated(it)) else {
            return (Head::Instance(object), self.complete(call, site));
        };
        let mut given = self.arguments(site.arguments());
        self.functions(site.arguments(), &mut given, |_| Vec::new());
        applies.retain(|&it| Signature::of_method(it).is_some_and(|it| self.suits(it, site, &given)));
        call.result = Ty::instance(self.symbols, class);
        match applies[..] {
            [] => (call.target, call.result) = (Target::Constructor(class), call.result.exact()),
            [only]
                if site.lists().len() == 1 && !self.suits(Signature::of_constructor(class), site, &given) =>
            {
                (call.target, call.result) = (Target::Method(only), self.inference.type_of(only));
                return (Head::Instance(object), call);
            }
            _ => (call.target, call.basis) = (Target::Overloads(applies), Basis::Guessed),
        }
        (Head::Static, call)
    }

    /// `new C(…)`, with or without a body.
    pub fn instance(&mut self, class: &'p Class, expr: &'p Expr) -> Ty<'p> {
        let given: Vec<_> = class.arguments.iter().map(|argument| self.expr(&argument.value)).collect();
        self.class_body(class);
        let (parent, ty) = (class.parents.first(), self.written(class.parents.first()));
        let target = ty.class().map_or(Target::Unknown, Target::Constructor);
        let result = match (ty.family(), &given[..]) {
            // The methods of an anonymous class are not its parent's.
            _ if ty.class().is_some() && (!class.body.is_empty() || class.parents.len() > 1) => Ty::LIBRARY,
            (Family::Cell, [content]) => ty.or(Ty::containing(Family::Cell, content.clone())),
            (Family::Unknown, _) => ty.exact(),
            _ if class.body.is_empty() => ty,
            _ => ty.with_strictness(Strictness::PerhapsLazy).guessed(),
        };
        let takes_values = if let Shape::Library { takes_values, .. } = result.shape {
            Some(takes_values)
        } else {
            Some(result.family() != Family::Unknown)
        };
        let call = Resolution {
            result,
            takes_values,
            ..Resolution::new(parent.map_or("", |it| &it.name), target, Ty::UNKNOWN)
        };
        self.record(expr, Resolved { head: Head::Static, call, applied: None, importers: Box::default() })
    }
}
