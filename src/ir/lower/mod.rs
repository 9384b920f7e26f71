//! Walks the tree of a function and emits its graph. This file has the entry points and the dispatch.
//!
//! The walk decides little. It asks a [`Resolver`] what each name and call is, asks [`super::inspect`] about code
//! that it does not enter, and tells an [`Emitter`] what to emit. It never runs the solver: what only the solver
//! knows comes in as a table.

mod bindings;
mod caches;
mod calls;
mod catalog;
mod closures;
mod collections;
mod conditions;
mod control;
mod functions;
mod inline;
mod invoke;
mod library;
mod loops;
mod objects;
mod overloads;
mod record;
mod stores;
mod untyped;
mod wrappers;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::caches::CacheNotes;
use self::catalog::Catalog;
use self::conditions::Conditions;
use self::invoke::Application;
use super::builder::{GraphBuilder, Quiet};
use super::emitter::{Destination, Emitter};
use super::resolve::{CallSite, Resolver};
use super::scopes::Scopes;
use super::variables::Value;
use super::{Body, Callees, Extent, Graph, LocalEffects, Precision, ResolvedCalls, Ty, Unit, Var};
use crate::model::Family;
use crate::semantic::{Locals, Owner};
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind, Literal, TextKind};
use crate::syntax::with_stack;

/// The graphs of `body`, whose local functions give their callers what `effects` says.
pub fn build<'p>(
    callees: &dyn Callees<'p>,
    owner: Owner<'p>,
    body: &Body<'p>,
    effects: &LocalEffects<'p>,
    extent: Extent,
    precision: Precision,
) -> Unit<'p> {
    let (locals, name) = (body.locals(), body.name(owner));
    let mut lowering = Lowering { extent, precision, ..Lowering::new(callees, owner, locals, effects) };
    if lowering.follows_caches() {
        lowering.cache_notes = CacheNotes::of(body);
    }
    let graph = lowering.function(body.clone(), GraphBuilder::new(name), &[]);
    let judged = lowering.is_sparks.into_iter();
    let mut foreign_calls: Vec<_> =
        judged.filter(|&(_, is_sparks)| !is_sparks).map(|(call, _)| call).collect();
    foreign_calls.sort_unstable();
    Unit {
        graph,
        nested: lowering.nested,
        called: lowering.called,
        foreign_calls,
        unfollowed_calls: lowering.unfollowed,
        has_streams: lowering.has_streams,
        resolved: lowering.resolved,
    }
}

/// The type of an expression that stands directly in `owner`.
pub fn type_of<'p>(callees: &dyn Callees<'p>, owner: Owner<'p>, expr: &'p Expr) -> Ty<'p> {
    Lowering::new(callees, owner, Locals::of_members(&[expr]), &LocalEffects::default()).expr(expr).ty
}

struct Lowering<'b, 'p> {
    callees: &'b dyn Callees<'p>,
    local_effects: &'b LocalEffects<'p>,
    owner: Owner<'p>,
    scopes: Scopes<'p>,
    out: Emitter<'p>,
    conditions: Conditions,
    catalog: Catalog,
    cache_notes: CacheNotes<'p>,
    /// The calls that still lack a list of arguments, by the variable that has each as a function value.
    partial: FxHashMap<Var, Application<'p>>,
    nested: Vec<Rc<Graph<'p>>>,
    called: Vec<Rc<Graph<'p>>>,
    /// What each `broadcast` call so far was judged to be, by the span of its name.
    is_sparks: FxHashMap<Span, bool>,
    unfollowed: Vec<Span>,
    /// What each open `Using.Manager` has been given, by the variable that has the manager.
    managed: FxHashMap<Var, Vec<Value<'p>>>,
    /// The index of the innermost collection's first round, if its source shows that.
    first_index: Option<i64>,
    extent: Extent,
    precision: Precision,
    resolved: ResolvedCalls<'p>,
    has_streams: bool,
}

impl<'b, 'p> Lowering<'b, 'p> {
    fn new(
        callees: &'b dyn Callees<'p>,
        owner: Owner<'p>,
        locals: Rc<Locals<'p>>,
        local_effects: &'b LocalEffects<'p>,
    ) -> Self {
        let (conditions, catalog, partial, nested, called, is_sparks) = Default::default();
        let (scopes, out) = (Scopes::new(locals), Emitter::new());
        Lowering {
            callees,
            local_effects,
            owner,
            scopes,
            out,
            conditions,
            catalog,
            cache_notes: CacheNotes::default(),
            partial,
            nested,
            called,
            is_sparks,
            unfollowed: Vec::new(),
            managed: FxHashMap::default(),
            first_index: None,
            extent: Extent::Broadcasts,
            precision: Precision::Types,
            resolved: ResolvedCalls::default(),
            has_streams: false,
        }
    }

    fn resolver(&self) -> Resolver<'_, 'p> {
        let Lowering { callees, owner, scopes, out, .. } = self;
        Resolver { callees: *callees, owner: *owner, scopes, variables: &out.variables }
    }

    fn focus(&self, expr: &Expr) -> Span {
        expr.focus(self.owner.file.text())
    }

    fn expr(&mut self, expr: &'p Expr) -> Value<'p> {
        with_stack(|| match &expr.kind {
            Kind::Literal(Literal::Null) | Kind::TypeAlias(..) | Kind::Broken(_) => Value::default(),
            Kind::Literal(_) => Value::empty(Ty::SCALAR),
            Kind::Name(_) | Kind::Call(_) => {
                CallSite::of(expr, self.owner).map(|site| self.call(site)).unwrap_or_default()
            }
            Kind::This | Kind::Super => {
                Value::new(Var::THIS, Ty::instance(self.callees.symbols(), self.owner))
            }
            Kind::New(class) => self.instance(class, expr),
            Kind::Tuple(parts) => {
                let values: Vec<_> = parts.iter().map(|part| self.expr(part)).collect();
                self.out.tuple(&values, expr.span)
            }
            Kind::Text(_, parts) | Kind::Unmodelled(parts) => {
                parts.iter().for_each(|part| _ = self.expr(part));
                let is_column = matches!(expr.kind, Kind::Text(TextKind::Column, _));
                Value::empty(if is_column { Ty::of(Family::Column) } else { Ty::SCALAR })
            }
            Kind::Typed(inner, ty) => {
                let value = self.expr(inner);
                Value { ty: self.resolver().written(Some(ty)).or(value.ty), ..value }
            }
            Kind::Lambda(_) => self.closure(expr, functions::Runs::Sometime),
            Kind::Block(block)
                if block.statements.len() == 1 && block.statements[0].defined_names().is_empty() =>
            {
                self.expr(&block.statements[0])
            }
            Kind::Block(_) | Kind::If { .. } | Kind::Match { .. } | Kind::Try(_) => {
                let var = self.out.temporary();
                Value::new(var, self.expr_into(expr, Destination::Into(var)))
            }
            Kind::Return(value) => self.leave(value.as_deref(), expr.span),
            Kind::Throw(thrown) => self.throw(thrown, expr.span),
            _ => {
                self.statement(expr);
                Value::empty(Ty::SCALAR)
            }
        })
    }

    fn statement(&mut self, expr: &'p Expr) {
        match &expr.kind {
            Kind::Let(binding) => self.local(binding, expr),
            Kind::Def(function) => self.define(&function.name, expr, function.modifiers),
            Kind::Class(class) => self.define(&class.name, expr, class.modifiers),
            Kind::Import(imports) => self.scopes.imports.extend(imports.iter().map(|import| (expr, import))),
            Kind::Assign { target, value } => self.assignment(target, value, expr.span),
            Kind::While { .. } => self.repeat(expr),
            _ => {}
        }
    }

    fn quietly<T>(&mut self, quiet: Quiet, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.out.builder.quiet;
        self.out.builder.quiet = outer.max(quiet);
        let lowered = lower(self);
        self.out.builder.quiet = outer;
        lowered
    }

    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.scopes.open();
        let lowered = lower(self);
        self.scopes.close(mark);
        lowered
    }
}
