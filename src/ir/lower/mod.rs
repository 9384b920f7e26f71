//! Walks the tree of a function and emits its graph. This file has the entry points and the dispatch.
//!
//! The walk decides little. It reads each type and each call's target from the typed body, asks [`super::inspect`] about code
//! that it does not enter, and tells an [`Emitter`] what to emit. What it must know of other functions comes from
//! [`Callees`], and what it must know of local ones comes in as a table.

mod arguments;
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
use super::resolve::Resolver;
use super::scopes::Scopes;
use super::variables::Value;
use super::{Callees, Extent, Graph, LocalEffects, Precision, Unit, Var, inspect};
use crate::infer::{CallSite, Inference, Ty, Typed};
use crate::semantic::{Owner, Symbols};
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind};
use crate::syntax::with_stack;

/// The graphs of `typed`, whose local functions give their callers what `local_effects` says.
pub fn build<'p>(
    callees: &dyn Callees<'p>,
    typed: &Typed<'p>,
    local_effects: &LocalEffects<'p>,
    extent: Extent,
    precision: Precision,
) -> Unit<'p> {
    let mut lowering = Lowering {
        callees,
        local_effects,
        typed,
        owner: typed.owner,
        scopes: Scopes::new(&typed.locals),
        out: Emitter::new(),
        conditions: Conditions::default(),
        catalog: Catalog::default(),
        cache_notes: CacheNotes::default(),
        partial: FxHashMap::default(),
        nested: Vec::new(),
        called: Vec::new(),
        managed: FxHashMap::default(),
        first_index: None,
        extent,
        precision,
    };
    if lowering.follows_caches() {
        lowering.cache_notes = CacheNotes::of(typed);
    }
    let graph = lowering.function(typed.body.clone(), GraphBuilder::new(typed.body.name(typed.owner)), &[]);
    Unit { graph, nested: lowering.nested, called: lowering.called }
}

struct Lowering<'b, 'p> {
    callees: &'b dyn Callees<'p>,
    local_effects: &'b LocalEffects<'p>,
    owner: Owner<'p>,
    typed: &'b Typed<'p>,
    scopes: Scopes<'b, 'p>,
    out: Emitter<'p>,
    conditions: Conditions,
    catalog: Catalog,
    cache_notes: CacheNotes,
    /// The calls that still lack a list of arguments, by the variable that has each as a function value.
    partial: FxHashMap<Var, Application<'p>>,
    nested: Vec<Rc<Graph<'p>>>,
    called: Vec<Rc<Graph<'p>>>,
    /// What each open `Using.Manager` has been given, by the variable that has the manager.
    managed: FxHashMap<Var, Vec<Value<'p>>>,
    /// The index of the innermost collection's first round, if its source shows that.
    first_index: Option<i64>,
    extent: Extent,
    precision: Precision,
}

impl<'b, 'p> Lowering<'b, 'p> {
    fn resolver(&self) -> Resolver<'_, 'p> {
        Resolver {
            callees: self.callees,
            owner: self.owner,
            typed: self.typed,
            scopes: &self.scopes,
            variables: &self.out.variables,
        }
    }

    fn inference(&self) -> &'b Inference<'p> {
        self.callees.inference()
    }

    fn symbols(&self) -> &'b Symbols<'p> {
        &self.inference().symbols
    }

    /// The type of what the call gives.
    fn ty(&self, site: CallSite<'p>) -> Ty<'p> {
        self.typed.resolution(site).map(|it| it.result.clone()).unwrap_or_default()
    }

    /// `code` is a closure that must be lowered, and not just searched for what it captures.
    fn needs_graph(&self, code: &'p Expr) -> bool {
        let concerns = |expr: &'p Expr| {
            self.typed.resolved(expr).is_some_and(|it| inspect::concerns(self.callees, expr, it))
        };
        self.precision == Precision::Flow
            && (self.extent == Extent::Everything || code.find(concerns).is_some())
    }

    fn focus(&self, expr: &Expr) -> Span {
        expr.focus(self.owner.file.text())
    }

    fn expr(&mut self, expr: &'p Expr) -> Value<'p> {
        let var = with_stack(|| match &expr.kind {
            Kind::Name(_) | Kind::Call(_) => self.call(CallSite::of(expr, self.owner)?).var,
            Kind::This | Kind::Super => Some(Var::THIS),
            Kind::New(class) => self.instance(class, expr).var,
            Kind::Tuple(parts) => {
                let values: Vec<_> = parts.iter().map(|part| self.expr(part)).collect();
                self.out.tuple(&values, expr.span).var
            }
            Kind::Typed(inner, _) => self.expr(inner).var,
            Kind::Lambda(_) => self.closure(expr, functions::Runs::Sometime).var,
            Kind::Block(block)
                if block.statements.len() == 1 && block.statements[0].defined_names().is_empty() =>
            {
                self.expr(&block.statements[0]).var
            }
            Kind::Block(_) | Kind::If { .. } | Kind::Match { .. } | Kind::Try(_) => {
                let var = self.out.temporary();
                self.expr_into(expr, Destination::Into(var));
                Some(var)
            }
            _ => {
                self.statement(expr);
                None
            }
        });
        Value { var, ty: self.typed.ty(expr) }
    }

    fn statement(&mut self, expr: &'p Expr) {
        match &expr.kind {
            Kind::Let(binding) => self.local(binding, expr),
            Kind::Def(function) => self.define(&function.name, expr, function.modifiers),
            Kind::Class(class) => self.define(&class.name, expr, class.modifiers),
            Kind::Text(_, parts) | Kind::Unmodelled(parts) => {
                parts.iter().for_each(|part| _ = self.expr(part))
            }
            Kind::Return(value) => self.leave(value.as_deref(), expr.span),
            Kind::Throw(thrown) => self.throw(thrown, expr.span),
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
