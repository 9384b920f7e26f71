//! Keeps the type of a broadcast that moves from an argument into a `val`.
//!
//! `Broadcast` is invariant, so as an argument the call took its type from the parameter. A `val` must be told.

use super::Writer;
use crate::ir::{Callee, Op, Site, SiteKind, Step, Via};
use crate::semantic::Owner;
use crate::source::Span;
use crate::syntax::tree::{BlockStyle, Call, Expr, Kind, Parameter, Type, TypeParameter};
use crate::syntax::{File, words};

/// The parameter that a broadcast is passed for.
pub struct Receiving<'p> {
    /// Where its function stands, or its class.
    owner: Owner<'p>,
    pub parameter: &'p Parameter,
    parameters: &'p [Parameter],
    generics: &'p [TypeParameter],
    /// A constructor has none, nor has a function whose result is inferred.
    result: Option<&'p Type>,
}

fn names_in(file: &File, span: Span) -> impl Iterator<Item = &str> {
    let text = file.slice(span);
    words(text).map(|word| &text[word.range()])
}

impl<'p> Writer<'_, 'p> {
    /// The text of the call that ends `chain`, with a type argument if it needs one.
    pub(super) fn typed(&self, chain: &[&'p Expr], site: &Site<'p>) -> Option<String> {
        let (&expr, outer) = chain.split_last()?;
        let text = self.source.slice(expr.span);
        let Some(call) = expr.as_call().filter(|call| call.types.is_empty()) else {
            return Some(text.to_owned());
        };
        let is_bracket = |it: &Expr| matches!(&it.kind, Kind::Block(it) if it.style == BlockStyle::Implied);
        let parent = outer.iter().rev().find(|parent| !is_bracket(parent));
        let has_expected_type = match parent.map(|parent| &parent.kind) {
            Some(Kind::Call(outer)) => !outer.receiver.as_ref().is_some_and(|it| it.span.contains(expr.span)),
            parent => !matches!(parent, None | Some(Kind::Block(_) | Kind::Text(..))),
        };
        if !has_expected_type {
            return Some(text.to_owned());
        }
        if site.kind != SiteKind::Call {
            return self.signature(expr)?.type_parameters.is_empty().then(|| text.to_owned());
        }
        let Some(content) = self.content_type(call, parent?, site)? else { return Some(text.to_owned()) };
        let (head, tail) = text.split_at(call.name_span.end - expr.span.start);
        tail.starts_with('(').then(|| format!("{head}[{content}]{tail}"))
    }

    /// The type argument that `call` needs as an argument of `user`, if any. Nothing if it cannot be written here.
    fn content_type(&self, call: &Call, user: &'p Expr, site: &Site<'p>) -> Option<Option<&'p str>> {
        let Receiving { owner, parameter, parameters, generics, result } = self.receiving_parameter(site)?;
        let declared = parameter.declared.as_ref().filter(|ty| ty.name == "Broadcast")?;
        let span = declared.arguments.first()?.span;
        let content = owner.file.slice(span);
        if matches!(content, "_" | "?") {
            return Some(None);
        }
        if content.starts_with(['_', '?']) {
            return None;
        }
        if let Some(position) = generics.iter().position(|generic| generic.name == content) {
            let given = match &user.kind {
                Kind::Call(call) => &call.types,
                Kind::New(class) => &class.parents.first()?.arguments,
                _ => return None,
            };
            if let Some(ty) = given.get(position) {
                return Some(Some(self.file.slice(ty.span)));
            }
            // An earlier list, a bound or the expected result could otherwise have settled it.
            let is_free = parameter.list == 0
                && generics[position].bound.is_none()
                && result.is_some_and(|ty| names_in(owner.file, ty.span).all(|name| name != content));
            return is_free.then_some(None);
        }
        let is_variable = |name: &str| {
            let of_class = &owner.header().type_parameters;
            generics.iter().chain(of_class).any(|generic| generic.name == name)
                || parameters.iter().any(|parameter| parameter.name() == name)
        };
        if names_in(owner.file, span).any(is_variable) {
            return None;
        }
        let written = self.declared_type_of(call).filter(|ty| self.file.slice(ty.span) == content);
        if written.is_some_and(|ty| self.means_the_same(owner, span, ty.span)) {
            return Some(None);
        }
        self.means_the_same(owner, span, site.span).then_some(Some(content))
    }

    pub(super) fn receiving_parameter(&self, site: &Site<'p>) -> Option<Receiving<'p>> {
        let (graph, here) = (self.code.graph, self.owner_at(site.span.start)?);
        let Op::Create { to } = graph.nodes[site.node].op else { return None };
        let reader = &graph.nodes[*graph.usages.get(&to)?.reads.first()?];
        match &reader.op {
            Op::Invoke(invoke) => {
                let (owner, function) = match &invoke.callee {
                    Callee::Member(member) => (member.owner, member.signature()?),
                    Callee::Local(local) => (here, local.function?),
                    Callee::Unknown => return None,
                };
                let &(_, index) =
                    invoke.arguments.iter().find(|(input, _)| input.var == to && input.via == Via::Copy)?;
                Some(Receiving {
                    owner,
                    parameter: function.parameters.get(index)?,
                    parameters: &function.parameters,
                    generics: &function.type_parameters,
                    result: function.result.as_ref(),
                })
            }
            Op::Flow { from, .. } => {
                let Via::Wrap(Step::Field(field)) = from.iter().find(|input| input.var == to)?.via else {
                    return None;
                };
                let name = match &self.code.ancestors(reader.span).last()?.kind {
                    Kind::New(class) => &class.parents.first()?.name,
                    Kind::Call(call) => &call.name,
                    _ => return None,
                };
                let owner = self.symbols.class(here, name)?;
                let class = owner.header();
                Some(Receiving {
                    owner,
                    parameter: class.parameters.iter().find(|parameter| parameter.name() == field)?,
                    parameters: &class.parameters,
                    generics: &class.type_parameters,
                    result: None,
                })
            }
            _ => None,
        }
    }

    /// The type of what is broadcast, if that is a parameter which no local hides.
    fn declared_type_of(&self, call: &Call) -> Option<&'p Type> {
        let argument = call.first_argument()?;
        let name = argument.as_name()?;
        for scope in self.code.scopes(argument.span).into_iter().rev() {
            match &scope.kind {
                Kind::Def(function) | Kind::Lambda(function) => {
                    if let Some(found) =
                        function.parameters.iter().find(|it| it.pattern.names().contains(&name))
                    {
                        return found.declared.as_ref();
                    }
                }
                _ if self.definition_in(scope, name).is_some() => {
                    break;
                }
                Kind::Match { cases, .. } if cases.iter().any(|it| it.pattern.names().contains(&name)) => {
                    break;
                }
                _ => {}
            }
        }
        None
    }
}
