//! Shows that the clean-up method of an object releases the broadcasts that were made for it, and no others.

use super::evaluator::{Evaluator, Sources};
use super::obstacle::{Obstacle, Reason};
use super::record::{Record, Release};
use super::store::address;
use super::value::{BroadcastId, Instance, Ownership, Shape, Value};
use crate::ir::Cleanup;
use crate::syntax::tree::Expr;

impl<'p> Evaluator<'_, 'p> {
    /// `value`, which `expr` yields. If that is an object which owns a broadcast under proof, its method is tried.
    pub fn with_cleanup(&mut self, value: Value<'p>, expr: &'p Expr) -> Value<'p> {
        let (Sources::Calls(calls), Some(id)) = (self.sources, self.source_at(expr)) else { return value };
        let Some(cleanup) = &calls[id.0].cleanup else { return value };
        let owned = [id].into_iter().collect();
        match &value.shape {
            Shape::Instance(instance) => {
                if !self.releases_only(&value, instance, cleanup, id, expr) {
                    let obstacle = Obstacle::to_any_release(expr.span, Reason::Cleanup(cleanup.name.clone()));
                    self.record.uses[id.0].obstacles.push(obstacle);
                }
                Value {
                    shape: Shape::Instance(Instance { owned, ..instance.clone() }),
                    needs: value.needs.clone(),
                }
            }
            _ => value,
        }
    }

    /// Calls the method on a record of its own, since the program does not call it here.
    fn releases_only(
        &mut self,
        object: &Value<'p>,
        instance: &Instance<'p>,
        cleanup: &Cleanup,
        id: BroadcastId,
        expr: &'p Expr,
    ) -> bool {
        let members = self.symbols.members(instance.class, &cleanup.name);
        let ([method], true) = (&members[..], instance.is_exact) else { return false };

        let empty = Record::new(self.record.uses.len());
        let record = std::mem::replace(&mut self.record, empty);
        self.invoke(object, *method, Vec::new(), address(expr), expr.span, None);
        let trial = std::mem::replace(&mut self.record, record);
        let is_sure = |release: &Release| release.ownership == Ownership::Own && release.verb <= cleanup.verb;
        let mut others = trial.uses.iter().enumerate().filter(|&(index, _)| index != id.0);
        let own = &trial.uses[id.0];
        !own.releases.is_empty()
            && own.releases.iter().all(is_sure)
            && own.obstacles.is_empty()
            && others.all(|(_, uses)| uses.releases.is_empty() && uses.obstacles.is_empty())
            && trial.stops.is_empty()
            && trial.foreign_releases.is_empty()
    }
}
