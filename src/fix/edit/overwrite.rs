//! Writes `val previous = b; b = …; previous.destroy()`. The new value may read the old one, or throw.

use super::layout::has_xml;
use super::names::{Placement, camel_case};
use super::{Unwritable, Writer};
use crate::fix::locate::Container;
use crate::fix::plan::release_text;
use crate::fix::proof::Ownership;
use crate::ir::Step;
use crate::semantic::{Declaration, Definition, Term};
use crate::source::Edit;
use crate::syntax::tree::{Binder, Expr, Kind, Passing, Verb};

/// How the broadcast that an assignment replaces is released.
pub struct OverwritePlan<'p> {
    /// The assignment, after the expressions around it.
    pub chain: Vec<&'p Expr>,
    pub target: &'p Expr,
    /// Where the broadcast is in the target's value.
    pub path: Vec<Step<'p>>,
    pub owned: Ownership,
    pub verb: Verb,
    /// What the old value is called after, if its variable's name is too short to tell anything.
    pub noun: &'static str,
}

impl<'p> Writer<'_, 'p> {
    pub fn overwrite(&self, plan: &OverwritePlan<'p>) -> Result<Edit, Unwritable> {
        let statement = plan.chain[plan.chain.len() - 1];
        let span = statement.span;
        let body = self.code.body_of(&plan.chain).ok_or(Unwritable::layout(span))?;
        self.check_place(span)?;
        let owner = plan.target.as_call().and_then(|call| call.receiver.as_ref());
        if owner.is_some_and(|owner| !self.is_stable(owner)) {
            return Err(Unwritable::new(plan.target.span, "to keep the old value would evaluate this twice"));
        }
        let variable = plan.target.last_name().filter(|name| name.len() > 2).unwrap_or(plan.noun);
        let candidates = ["previous", "replaced", "outdated"].map(|word| camel_case(word, variable));
        let (old, placement) = self.new_name(&body, body.index_at(span.start), &candidates)?;
        let keep = format!("val {old} = {}", self.source.slice(plan.target.span));
        let release = release_text(&old, &plan.path, plan.owned, &format!("{}()", plan.verb.name()))
            .ok_or(Unwritable::new(span, "the variable may hold a broadcast that is someone else's"))?;
        let is_lone = body.container == Container::Nothing;
        if has_xml(&[statement]) && (is_lone || placement == Placement::Enclosed) {
            return Err(Unwritable::layout(span));
        }
        // The new statements get lines of their own, unless the assignment shares its lines with other statements.
        let end = if is_lone { self.rest_of_line(span.end) } else { self.end_of_own_lines(span) };
        let (layout, whole) = (self.layout(&body, statement), span.up_to(end.unwrap_or(span.end)));
        let separator = if is_lone || end.is_some() { &layout.line(0) } else { "; " };
        let statements = [&keep, self.source.slice(whole), &release].join(separator);
        Ok(match (placement, end) {
            _ if is_lone => self.in_braces(whole, &layout, &statements),
            (Placement::InBlock, _) => Edit::new(whole, statements),
            // It has braces in Scala 3 too, where an argument without them needs 3.3.
            (Placement::Enclosed, Some(_)) => {
                Edit::new(whole, format!("locally {}", layout.block(&statements)))
            }
            (Placement::Enclosed, None) => Edit::new(whole, format!("locally {{ {statements} }}")),
        })
    }

    /// To evaluate `expr` again, or later, runs no code and gives the same value.
    pub(super) fn is_stable(&self, expr: &'p Expr) -> bool {
        let (locals, owner) = (self.prover.proof().locals(), self.prover.owner());
        let Kind::Name(name) = &expr.kind else { return matches!(expr.kind, Kind::This | Kind::Literal(_)) };
        match locals.named_by(expr).map(|local| locals.get(local).declaration) {
            Some(Declaration::Parameter(parameter)) => parameter.passing != Passing::ByName,
            Some(Declaration::Statement(statement)) => statement.binder() == Some(Binder::Val),
            Some(Declaration::Case) => true,
            None => match self.symbols.resolve_term(owner, expr.span.start, name) {
                Term::Members(_, members) => members.iter().all(|member| match member.definition {
                    Definition::Let(binding) => binding.binder == Binder::Val,
                    Definition::Parameter(parameter) => {
                        !parameter.mutable && parameter.passing != Passing::ByName
                    }
                    Definition::Def(..) => false,
                }),
                term => matches!(term, Term::Object(_)),
            },
        }
    }
}
