//! What a condition says about the paths behind it: guards on a handle, and conditions that are tested twice.

use super::graph_builder::Frontier;
use super::{Lowering, Target};
use crate::ir::{Assumption, Op, Var};
use crate::model::Family;
use crate::syntax::tree::{Call, Expr, Kind, Literal};
use crate::syntax::with_stack;

/// The two ways out of a condition.
#[derive(Default)]
pub struct Ways {
    pub yes: Frontier,
    pub no: Frontier,
    /// The conditions that are settled on each way.
    pub yes_means: Vec<(Var, bool)>,
    pub no_means: Vec<(Var, bool)>,
}

impl Ways {
    fn negated(self) -> Ways {
        Ways { yes: self.no, no: self.yes, yes_means: self.no_means, no_means: self.yes_means }
    }

    fn negated_if(self, negate: bool) -> Ways {
        if negate { self.negated() } else { self }
    }
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn condition(&mut self, condition: &'p Expr) -> Ways {
        let condition = condition.peeled();
        let operands =
            condition.as_call().and_then(|call| Some((call, call.receiver.as_ref()?, call.first_argument())));
        with_stack(|| match (operands, condition.as_literal()) {
            (_, Some(Literal::Bool(value))) => {
                Ways { yes: std::mem::take(&mut self.builder.frontier), ..Ways::default() }.negated_if(!value)
            }
            (Some((call, operand, None)), _) if call.name == "unary_!" => self.condition(operand).negated(),
            // `a || b` is `!(!a && !b)`.
            (Some((call, left, Some(right))), _) if call.name == "&&" || call.name == "||" => {
                let either = call.name == "||";
                let mut first = self.condition(left).negated_if(either);
                self.builder.frontier = first.yes;
                let second = self.condition(right).negated_if(either);
                first.no.extend(second.no);
                first.yes_means.extend(second.yes_means);
                Ways { yes: second.yes, no: first.no, yes_means: first.yes_means, no_means: Vec::new() }
                    .negated_if(either)
            }
            _ => self.test(condition),
        })
    }

    fn test(&mut self, condition: &'p Expr) -> Ways {
        let (mut yes, mut no) = condition.as_call().map(|call| self.guard(call)).unwrap_or_default();
        if yes.is_empty() && no.is_empty() {
            self.into(condition, Target::Nowhere);
        }
        let mut ways = Ways::default();
        if let Some((var, value)) = self.stable_condition(condition) {
            (ways.yes_means, ways.no_means) = (vec![(var, value)], vec![(var, !value)]);
            yes.push(Assumption::Holds(var, value));
            no.push(Assumption::Holds(var, !value));
        }
        self.builder.emit(Op::Pass, condition.span);
        let before = std::mem::take(&mut self.builder.frontier);
        for (assumptions, way) in [(yes, &mut ways.yes), (no, &mut ways.no)] {
            self.builder.frontier = before.clone();
            for assumption in assumptions {
                self.builder.emit(Op::Assume(assumption), condition.span);
            }
            *way = std::mem::take(&mut self.builder.frontier);
        }
        ways
    }

    /// What a test of a handle shows when it holds, and when it does not.
    fn guard(&mut self, call: &'p Call) -> (Vec<Assumption<'p>>, Vec<Assumption<'p>>) {
        let Some(left) = &call.receiver else { return Default::default() };
        let is_nothing =
            |side: &Expr| side.as_literal() == Some(Literal::Null) || side.as_name() == Some("None");
        let absent = |side: &'p Expr| {
            // `Option(b).isDefined` tests `b`.
            let wrapped = side.as_call().filter(|call| call.name == "Option").and_then(Call::first_argument);
            self.place(wrapped.unwrap_or(side)).map(Assumption::Absent).into_iter().collect::<Vec<_>>()
        };
        let (holds, fails) = match (call.name.as_str(), call.first_argument()) {
            ("==" | "eq" | "!=" | "ne", Some(right)) if is_nothing(right) => (absent(left), Vec::new()),
            ("==" | "eq" | "!=" | "ne", Some(right)) if is_nothing(left) => (absent(right), Vec::new()),
            ("==" | "eq" | "!=" | "ne", Some(right)) => match (self.local_var(left), self.local_var(right)) {
                (Some(a), Some(b)) => {
                    (vec![Assumption::Identical(a, b, true)], vec![Assumption::Identical(a, b, false)])
                }
                _ => Default::default(),
            },
            ("isEmpty" | "isDefined" | "nonEmpty", None) if self.is_surely_local(left) => {
                (absent(left), Vec::new())
            }
            ("isValid", None) => match self.place(left) {
                Some(place) => {
                    (vec![Assumption::Valid(place.clone(), true)], vec![Assumption::Valid(place, false)])
                }
                None => Default::default(),
            },
            _ => Default::default(),
        };
        if matches!(call.name.as_str(), "!=" | "ne" | "isDefined" | "nonEmpty") {
            (fails, holds)
        } else {
            (holds, fails)
        }
    }

    /// `isEmpty` of an RDD or a Dataset is a job, not a guard.
    fn is_surely_local(&self, operand: &'p Expr) -> bool {
        let family = self.local_var(operand).map(|var| self.variables[var.0 as usize].ty.family());
        !matches!(family, Some(Family::Rdd | Family::Dataset | Family::Iterator))
    }

    /// The variable that stands for a condition that cannot change, or for a flag, and the value that makes it hold.
    fn stable_condition(&mut self, condition: &'p Expr) -> Option<(Var, bool)> {
        if let Some(var) = self.local_var(condition) {
            let variable = &self.variables[var.0 as usize];
            return (variable.flag || !(variable.mutable || variable.by_name)).then_some((var, true));
        }
        let mut vars = Vec::new();
        let unstable = condition.find(|part| match &part.kind {
            Kind::Literal(_) | Kind::Block(_) => false,
            Kind::Name(_) => self.local_var(part).is_none_or(|var| {
                vars.push(var);
                let variable = &self.variables[var.0 as usize];
                variable.mutable
                    || variable.by_name
                    || matches!(variable.ty.family(), Family::Collection | Family::Iterator)
            }),
            Kind::Call(call) => {
                !(call.name == "isDefined" || call.name.starts_with(['=', '!', '<', '>', '+', '-', '%']))
            }
            _ => true,
        });
        if unstable.is_some() {
            return None;
        }
        let text: String = self.text(condition.span).split_whitespace().collect();
        let operator = condition.as_call().map_or("", |call| call.name.as_str());
        let (text, value) = match operator {
            "!=" => (text.replacen("!=", "==", 1), false),
            ">=" => (text.replacen(">=", "<", 1), false),
            "<=" => (text.replacen("<=", ">", 1), false),
            _ => (text, true),
        };
        let key = (text, vars);
        let var = self.conditions.get(&key).copied().unwrap_or_else(|| self.temporary());
        self.builder.declare_with(var, &key.1);
        self.conditions.insert(key, var);
        Some((var, value))
    }
}
