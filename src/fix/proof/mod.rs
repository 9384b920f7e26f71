//! Proves that nothing needs a broadcast after a point, or finds what stands in the way.
//!
//! The findings come from an analysis that guesses where the source is silent. A fix must not, so it rests on this
//! escape analysis, which shares the method table and the resolver with that one and none of its guesses.
//!
//! **The invariant.** A *holder* is a value from which the broadcast can be reached: the handle, a closure that
//! captures a holder, work or an object that is built from one. The member is evaluated over abstract values
//! ([`value`]), without regard to the order of its statements, until no variable gains anything. Every use of a holder
//! either matches a rule that says what the result holds, or is recorded as an [`Obstacle`]. There is no third case:
//! a call that no rule takes ends in `call_unknown`, and a broadcast that the evaluation never met has an obstacle too.
//! So a broadcast with no obstacle is dead once the last mention of a holder has run.
//!
//! What the rules take on trust is in `model/trusted.rs`, and under "What the proof assumes" in `docs/fixes.md`.

mod calls;
mod cleanup;
mod collections;
mod conversions;
mod evaluator;
mod expressions;
mod fields;
mod functions;
mod library;
mod objects;
mod obstacle;
mod record;
mod stop_calls;
mod stoppers;
mod stops;
mod store;
mod summary;
mod types;
mod value;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::conversions::Conversion;
use self::evaluator::{Evaluator, Source, Sources, Wanted};
pub use self::obstacle::{AMBIGUOUS_LAYOUT, Obstacle, Reason};
pub use self::record::Release;
use self::stoppers::Stoppers;
use self::store::{Frame, address};
pub use self::summary::{Proof, UseSummary};
pub use self::value::Ownership;
use crate::ir::{Calls, SiteKind, Unit};
use crate::semantic::{Locals, Owner, Symbols};
use crate::source::Span;
use crate::syntax::tree::{Expr, Function, Kind};

/// What the rest of the project may do to the code of a class.
struct Hazards<'p> {
    stoppers: Stoppers<'p>,
    conversions: Vec<Conversion<'p>>,
}

/// The searches of the project that all the proofs in one class share.
#[derive(Default)]
pub struct Searches<'p>(RefCell<FxHashMap<Owner<'p>, Rc<Hazards<'p>>>>);

impl<'p> Searches<'p> {
    fn hazards(&self, symbols: &Symbols<'p>, owner: Owner<'p>) -> Rc<Hazards<'p>> {
        let search = || {
            Rc::new(Hazards {
                stoppers: Stoppers::of(symbols, owner),
                conversions: Conversion::all(symbols, owner),
            })
        };
        Rc::clone(self.0.borrow_mut().entry(owner).or_insert_with(search))
    }
}

/// Proves what it can of one member, when a fix first asks.
pub struct Prover<'s, 'p> {
    symbols: &'s Symbols<'p>,
    calls: &'s Calls,
    searches: &'s Searches<'p>,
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
        searches: &'s Searches<'p>,
        owner: Owner<'p>,
        unit: &'s Unit<'p>,
    ) -> Self {
        Prover { symbols, calls, searches, owner, unit, proof: OnceCell::new() }
    }

    pub fn owner(&self) -> Owner<'p> {
        self.owner
    }

    pub fn proof(&self) -> &Proof<'p> {
        self.proof.get_or_init(|| self.prove())
    }

    fn prove(&self) -> Proof<'p> {
        let sites = self.unit.nested.iter().chain([&self.unit.graph]).flat_map(|graph| &graph.sites);
        let own = sites.filter(|site| !matches!(site.kind, SiteKind::Lent(_)));
        let mut calls: Vec<_> = own
            .map(|site| Source {
                span: site.span,
                kind: site.kind,
                cleanup: site.cleanup.clone(),
                is_cache: site.cached.is_some(),
            })
            .collect();
        calls.sort_by_key(|call| call.span.end);
        calls.dedup_by_key(|call| call.span.end);
        let spans = calls.iter().map(|call| call.span).collect();

        let graph = &self.unit.graph;
        let (statements, is_program) = (&graph.body[..], graph.function.is_none() && graph.entry_point);
        let locals = match graph.function {
            Some(function) => Locals::of_function(function),
            None if is_program => Locals::of_block(statements),
            None => Locals::of_members(statements),
        };
        let code = (address(&**graph), graph.function.map_or(graph.span(), |function| function.span));
        let sources = Sources::Calls(calls);
        let hazards = self.searches.hazards(self.symbols, self.owner);
        let mut evaluator = Evaluator::new(
            self.symbols,
            self.calls,
            &sources,
            Frame::root(self.owner, Rc::clone(&locals), code),
        );
        (evaluator.stoppers, evaluator.conversions) = (Some(&hazards.stoppers), &hazards.conversions);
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
        let fields = evaluator.store.fields().map(|(field, value)| (field, value.clone())).collect();
        let mut record = evaluator.record;
        if !is_settled {
            record.obstruct_all(code.1, &Reason::Limit);
        }
        Proof::new(spans, record, locals, variables, fields)
    }

    /// What may have destroyed the broadcast in the field that `assignment` assigns, or stopped its context.
    pub fn obstacle_in_field(&self, target: &'p Expr, value: &'p Expr, assignment: Span) -> Option<Obstacle> {
        fields::obstacle(self.symbols, self.calls, self.owner, (target, value), assignment)
    }
}
