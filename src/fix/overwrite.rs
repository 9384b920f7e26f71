//! Decides how the broadcast that an assignment replaces is released.

use super::edit::OverwritePlan;
use super::plan::foreign;
use super::proof::Ownership;
use super::safety::{self, Doubt};
use super::{Mended, Planner, Refusal};
use crate::ir::{NodeId, Op, Place, Site, SiteKind, Step};
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind, Literal, Verb};

/// Where the old handle is in the assigned variable, whose it is, and where the proof stops.
type Decision<'p> = (Vec<Step<'p>>, Ownership, Doubt);

/// The value inside `Some(…)` or `Option(…)`.
fn inside_option(value: &Expr) -> Option<&Expr> {
    let call = value
        .as_call()
        .filter(|call| call.receiver.is_none() && crate::model::trusted::wraps_in_option(&call.name))?;
    call.first_argument()
}

impl<'p> Planner<'_, 'p> {
    pub fn overwrite(&self, node: NodeId) -> Result<Mended, Refusal> {
        let (graph, span) = (&self.analysed.graph, self.analysed.span(node));
        let unwritable = || Refusal::new(span, "this is no plain assignment");
        let mut chain = self.code.ancestors(span);
        let is_it = |expr: &&Expr| matches!(expr.kind, Kind::Assign { .. }) && expr.span == span;
        chain.truncate(chain.iter().rposition(is_it).ok_or_else(unwritable)? + 1);
        let (Op::Assign { to, .. }, Kind::Assign { target, value }) =
            (&graph.nodes[node].op, &chain[chain.len() - 1].kind)
        else {
            return Err(unwritable());
        };
        let subjects = self.landmarks().replaced_at.get(&node).ok_or_else(unwritable)?;
        self.afford(span, subjects.len())?;
        if graph.sites.iter().any(|site| site.cached.is_some()) {
            return self.overwrite_cache(chain, to.var, subjects);
        }
        if subjects.iter().any(|&subject| self.outcome(subject).replaced[&node].destroyed) {
            return Err(Refusal::new(span, "the old one may already be destroyed here"));
        }
        if subjects.iter().any(|&subject| self.outcome(subject).replaced[&node].needed) {
            return Err(Refusal::still_needed(
                span,
                "something still needs the old one after the assignment",
            ));
        }
        let has_object = self.analysed.subjects.iter().any(|made| {
            let is_inside = |site: &Site| {
                site.cleanup.is_some() || site.handle_path().iter().any(|step| matches!(step, Step::Field(_)))
            };
            made.outcome.stores.contains(&node) && self.analysed.site(made).is_some_and(is_inside)
        });
        let (path, owned, doubt) = match graph.declaration(to.var) {
            _ if has_object => return Err(Refusal::new(span, "the old broadcast is inside an object")),
            Some(_) if to.path.is_empty() => self.in_variable(to, subjects, &chain, value)?,
            _ => self.in_field(to, target, value, span)?,
        };
        let plan = OverwritePlan { chain, target, path, owned, verb: Verb::Destroy, noun: "broadcast" };
        self.mend_overwrite(&plan, doubt.or_else(|| self.doubt_of_stops(span)))
    }

    pub(super) fn mend_overwrite(&self, plan: &OverwritePlan<'p>, doubt: Doubt) -> Result<Mended, Refusal> {
        let message = format!("{} the old one after the assignment", plan.verb.name());
        Ok(Self::mended(message, vec![self.writer.overwrite(plan)?], plan.verb, doubt))
    }

    /// `value` is surely not the broadcast that it replaces: it is empty, or is made by a call that cannot return that.
    fn is_new(&self, value: &'p Expr, may_see_old: &dyn Fn(&'p Expr) -> bool) -> bool {
        let value = inside_option(value).unwrap_or(value).peeled();
        let site = self.site_at(value);
        match (&value.kind, site) {
            (_, Some(site)) => site.kind == SiteKind::Call || !may_see_old(value),
            (Kind::Block(block), _) => {
                block.statements.last().is_some_and(|last| self.is_new(last, may_see_old))
            }
            (Kind::If { then, otherwise: Some(otherwise), .. }, _) => {
                self.is_new(then, may_see_old) && self.is_new(otherwise, may_see_old)
            }
            (Kind::Name(name), _) => {
                match self.proof().locals().named_by(value).map(|local| self.proof().locals().get(local)) {
                    // A name that is assigned twice would be released twice, so it must have just this use as a value.
                    Some(local) => {
                        local.assignments.is_empty()
                            && local.initial_value().is_some_and(|made| {
                                let around = self.code.ancestors(value.span);
                                let is_same_round = around
                                    .iter()
                                    .all(|outer| !outer.may_repeat() || outer.span.contains(made.span));
                                is_same_round
                                    && self.is_assigned_once(local.uses.as_slice())
                                    && self.is_new(made, may_see_old)
                            })
                    }
                    None => name == "None",
                }
            }
            (kind, _) => matches!(kind, Kind::Literal(Literal::Null)),
        }
    }

    fn is_assigned_once(&self, uses: &[Span]) -> bool {
        let is_stored = |span: &&Span| {
            let around = self.code.ancestors(**span);
            let is_value = |value: &Expr| inside_option(value).unwrap_or(value).span == **span;
            around.iter().any(|outer| match &outer.kind {
                Kind::Assign { value, .. } => is_value(value),
                Kind::Let(binding) => binding.value.as_ref().is_some_and(is_value),
                _ => false,
            })
        };
        uses.iter().filter(is_stored).count() == 1
    }

    fn in_variable(
        &self,
        to: &Place<'p>,
        subjects: &[usize],
        chain: &[&'p Expr],
        value: &'p Expr,
    ) -> Result<Decision<'p>, Refusal> {
        let names = subjects.iter().flat_map(|&subject| &self.outcome(subject).names);
        let path =
            names.filter(|(var, _)| *var == to.var).map(|(_, path)| path.to_vec()).next().unwrap_or_default();
        let anchor = self.anchor(subjects[0], to.var, &path)?;
        let proof = self.proof();
        let ownership = proof.ownership(anchor.local, &path);
        if ownership == Ownership::Foreign
            || subjects.iter().any(|&subject| self.analysed.subjects[subject].site.is_none())
        {
            return Err(foreign(&anchor));
        }
        if !self.is_new(value, &|call| proof.locals().captures(call).locals.contains(&anchor.local)) {
            return Err(Refusal::new(value.span, "the new value may be the old broadcast"));
        }
        self.check_distinct(&anchor)?;
        self.check_variable_type(&anchor)?;
        let mut summary = self.summary(subjects, &anchor)?;
        // The analysis has shown that the releases which it knows of do not reach the old one before this point.
        let known = self.releases_in(subjects, &anchor.body);
        let landmarks = self.landmarks();
        let all_known =
            landmarks.held_in.get(&to.var).map(|held| self.releases_in(held, &anchor.body)).unwrap_or(known);
        safety::check_other_destroys(&summary, |span| {
            all_known.iter().any(|&(node, _)| {
                let place = self.analysed.span(node);
                place.contains(span) || span.contains(place)
            })
        })?;
        summary.obstacles.extend(proof.holder_across(&summary, anchor.local, chain));
        Ok((path, ownership, self.of_new_destroy(&summary, self.site(subjects[0]))?))
    }

    /// Anyone may have read a field, or a variable that a closure shares, so nothing proves a `destroy`.
    fn in_field(
        &self,
        to: &Place<'p>,
        target: &'p Expr,
        value: &'p Expr,
        span: Span,
    ) -> Result<Decision<'p>, Refusal> {
        let doubt = Some(Refusal::new(
            span,
            "its variable outlives this function, so a job may still need the old one",
        ));
        if !self.is_new(value, &|call| call.find(|it| it.last_name() == target.last_name()).is_some()) {
            Err(Refusal::new(value.span, "the new value may be the old broadcast"))
        } else if inside_option(value).is_some() {
            self.check_type(self.prover.typed.ty(target), &[Step::Element], target.span)?;
            Ok((vec![Step::Element], Ownership::Own, doubt))
        } else if self.analysed.graph.borrowed.iter().any(|(place, _)| place == to) {
            Ok((Vec::new(), Ownership::OwnOrNull, doubt))
        } else {
            Err(Refusal::new(span, "the type of this field is not known"))
        }
    }
}
