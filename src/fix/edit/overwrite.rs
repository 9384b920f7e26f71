//! Writes `val previous = b; b = …; previous.destroy()`. The new value may read the old one, or throw.

use super::names::{Placement, camel_case};
use super::{Unwritable, Writer};
use crate::fix::locate::Container;
use crate::fix::plan::release_text;
use crate::fix::proof::Ownership;
use crate::ir::Step;
use crate::semantic::{Declaration, Definition, Term};
use crate::source::{Edit, Span};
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
        let (layout, assignment) = (self.layout(&body, statement), self.source.slice(span));
        let line = layout.line(0);
        if self.has_xml(&[statement])
            && (placement == Placement::Enclosed || body.container == Container::Nothing)
        {
            return Err(Unwritable::layout(span));
        }
        Ok(match self.end_of_own_lines(span) {
            _ if body.container == Container::Nothing => {
                let whole = span.up_to(self.rest_of_line(span.end).unwrap_or(span.end));
                self.in_braces(
                    whole,
                    &layout,
                    &format!("{keep}{line}{}{line}{release}", self.source.slice(whole)),
                )
            }
            Some(end) if placement == Placement::Enclosed => {
                let statements = format!("{keep}{line}{}{line}{release}", self.source.slice(span.up_to(end)));
                Edit::new(span.up_to(end), layout.locally(&statements))
            }
            None if placement == Placement::Enclosed => {
                Edit::new(span, format!("locally {{ {keep}; {assignment}; {release} }}"))
            }
            Some(end) => Edit::new(
                span.up_to(end),
                format!("{keep}{line}{}{line}{release}", self.source.slice(Span::new(span.start, end))),
            ),
            None => Edit::new(span, format!("{keep}; {assignment}; {release}")),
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
