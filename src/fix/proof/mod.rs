//! Proves that nothing needs a broadcast after a point, or finds the place that makes its release unsafe.
//!
//! The findings come from an analysis that guesses where the source is silent. A fix must not, so it rests on this
//! escape analysis, which shares the method table and the resolver with that one and none of its guesses.
//!
//! **The invariant.** A *holder* is a value from which the broadcast can be reached: the handle, a closure that
//! captures a holder, or work that is built from one. The member is evaluated over abstract values
//! ([`value`]), without regard to the order of its statements, until no variable gains anything. Every use of a holder
//! either matches a rule that says what the result holds, or is recorded as an [`Obstacle`]. There is no third case:
//! a call that no rule takes ends in `call_unknown`, and a broadcast that the evaluation never met has an obstacle too.
//! So a broadcast with no obstacle is dead once the last mention of a holder has run.
//!
//! `docs/fixes.md` lists the uses that are safe, and what the proof assumes. `model/trusted.rs` has the names that the
//! rules rely on.

mod calls;
mod collections;
mod evaluator;
mod expressions;
mod functions;
mod library;
mod objects;
mod obstacle;
mod record;
mod stops;
mod store;
mod summary;
mod types;
mod unknown;
mod value;

use std::cell::OnceCell;
use std::rc::Rc;

use self::evaluator::{Evaluator, Source, SourceKind, Wanted};
pub use self::obstacle::{AMBIGUOUS_LAYOUT, Obstacle, Reason};
pub use self::record::CacheCall;
pub use self::stops::CallGraph;
use self::store::{Frame, address};
pub use self::summary::{Proof, UseSummary};
pub use self::value::Ownership;
use crate::ir::{Calls, Site, SiteKind, Unit};
use crate::semantic::{Locals, Owner, Symbols};
use crate::source::Span;
use crate::syntax::tree::{Expr, Function, Kind, Role};

/// Proves what it can of one member, when a fix first asks.
pub struct Prover<'s, 'p> {
    symbols: &'s Symbols<'p>,
    calls: &'s Calls,
    call_graph: &'s CallGraph<'p>,
    owner: Owner<'p>,
    unit: &'s Unit<'p>,
    proof: OnceCell<Proof<'p>>,
}

/// The statement of `owner` that defines `function`.
fn definition_of<'p>(owner: Owner<'p>, function: &'p Function) -> Option<&'p Expr> {
    let defines =
        |statement: &&Expr| matches!(&statement.kind, Kind::Def(it) if std::ptr::eq(&**it, function));
    owner.file.statements(owner.file.item_at(function.span.start)?).iter().find(defines)
}

impl<'s, 'p> Prover<'s, 'p> {
    pub fn new(
        symbols: &'s Symbols<'p>,
        calls: &'s Calls,
        call_graph: &'s CallGraph<'p>,
        owner: Owner<'p>,
        unit: &'s Unit<'p>,
    ) -> Self {
        Prover { symbols, calls, call_graph, owner, unit, proof: OnceCell::new() }
    }

    pub fn owner(&self) -> Owner<'p> {
        self.owner
    }

    pub fn proof(&self) -> &Proof<'p> {
        self.proof.get_or_init(|| self.prove())
    }

    /// The first call within `span` that may stop the context.
    pub fn stop_within(&self, span: Span) -> Option<Span> {
        let mut calls = self.proof().calls_within(span).iter();
        calls
            .find(|&&(_, callee)| self.call_graph.may_stop(self.symbols, self.calls, callee))
            .map(|&(call, _)| call)
    }

    /// The calls whose broadcasts and caches are followed, sorted by their ends.
    fn sources(&self) -> Vec<Source> {
        let sites = self.unit.nested.iter().chain([&self.unit.graph]).flat_map(|graph| &graph.sites);
        let source = |site: &Site| {
            let kind = match site.kind {
                SiteKind::Lent(_) => return None,
                _ if site.cached.is_some() => SourceKind::Cache,
                SiteKind::Call => SourceKind::Broadcast,
                SiteKind::Factory => SourceKind::Factory,
            };
            Some(Source { span: site.span, kind })
        };
        let mut sources: Vec<_> = sites.filter_map(source).collect();
        if sources.iter().any(|source| source.kind == SourceKind::Cache) {
            for statement in &self.unit.graph.body {
                statement.walk(&mut |expr| {
                    if matches!(&expr.kind, Kind::Call(call) if call.role == Role::Broadcast) {
                        sources.push(Source { span: expr.span, kind: SourceKind::BesideCache });
                    }
                    true
                });
            }
        }
        sources.sort_by_key(|source| source.span.end);
        sources.dedup_by_key(|source| source.span.end);
        sources
    }

    fn prove(&self) -> Proof<'p> {
        let graph = &self.unit.graph;
        let (statements, is_program) = (&graph.body[..], graph.function.is_none() && graph.entry_point);
        let locals = match graph.function {
            Some(function) => Locals::of_function(function),
            None if is_program => Locals::of_block(statements),
            None => Locals::of_members(statements),
        };
        let code = (address(&**graph), graph.function.map_or(graph.span(), |function| function.span));
        let sources = self.sources();
        let mut evaluator = Evaluator::new(
            self.symbols,
            self.calls,
            &sources,
            Frame::root(self.owner, Rc::clone(&locals), code),
        );
        let is_settled = evaluator.settle(|evaluator| match graph.function {
            Some(function) => {
                definition_of(self.owner, function)
                    .into_iter()
                    .for_each(|it| evaluator.run_for_any_caller(function, it));
            }
            None if is_program => {
                evaluator.block(statements, Wanted::Nothing);
                evaluator.members_of_program(statements);
            }
            None if graph.initializer => evaluator.members(statements),
            None => {
                for &statement in statements {
                    let value = evaluator.value(statement);
                    evaluator.give_away(&value, statement.span, &Reason::Stored);
                }
            }
        });
        let variables = evaluator.store.root_locals().map(|(local, value)| (local, value.clone())).collect();
        let mut record = evaluator.record;
        if !is_settled {
            record.obstruct_all(code.1, &Reason::Limit);
        }
        Proof::new(sources.iter().map(|source| source.span).collect(), record, locals, variables)
    }
}
