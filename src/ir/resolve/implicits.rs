//! The implicit broadcasts that a call is given without naming them.

use super::Resolver;
use crate::infer::{Position, Signature};
use crate::ir::{Input, Var, Via};
use crate::model::Family;
use crate::syntax::tree::Type;
use crate::syntax::with_stack;

/// The two types have the same names in the same places.
fn is_spelt_alike(first: &Type, second: &Type) -> bool {
    let mut arguments = first.arguments.iter().zip(&second.arguments);
    first.name == second.name && with_stack(|| arguments.all(|(first, second)| is_spelt_alike(first, second)))
}

impl<'p> Resolver<'_, 'p> {
    /// Each with the parameter that takes it. `given` are the written arguments; an unknown callee may take any.
    pub fn implicit_arguments(
        self,
        signature: Option<Signature<'p>>,
        given: &[Position],
    ) -> Vec<(Input<'p>, usize)> {
        let implicits = &self.scopes.implicits;
        let Some(signature) = signature.filter(|_| !implicits.is_empty()) else {
            return implicits.iter().map(|&var| (Input { var, via: Via::Copy }, given.len())).collect();
        };
        let mut arguments = Vec::new();
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let is_unfilled = parameter.modifiers.implicit
                && given.iter().all(|&it| signature.parameter(it) != Some(index));
            if !is_unfilled || signature.type_of(self.symbols(), index).family() != Family::Broadcast {
                continue;
            }
            let fits = |var: &&Var| {
                self.variables[**var]
                    .declared
                    .zip(parameter.declared.as_ref())
                    .is_some_and(|(a, b)| is_spelt_alike(a, b))
            };
            match (implicits.iter().rfind(fits), &implicits[..]) {
                (Some(&var), _) | (None, &[var]) => arguments.push((Input { var, via: Via::Copy }, index)),
                // It takes one of them, so a release of the parameter is sure for none.
                _ => arguments.extend(implicits.iter().map(|&var| (Input { var, via: Via::Vague }, index))),
            }
        }
        arguments
    }
}
