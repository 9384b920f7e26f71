//! The values of string literals.
//!
//! The tree keeps no literal's value, so this is where lowering reads one from its span.

use super::Resolver;
use crate::semantic::Definition;
use crate::syntax::tree::{Expr, Kind, Literal};

/// A string is followed through so many `val`s.
const MAX_DEFINITIONS: usize = 4;

impl<'p> Resolver<'_, 'p> {
    /// What a name is defined as, if it is a local `val` or one of this class.
    fn definition(self, expr: &'p Expr) -> Option<&'p Expr> {
        if let Some(var) = self.scopes.var_named(expr) {
            return self.variables[var].definition;
        }
        let member = *self.own_members(expr.as_name()?).first()?;
        match member.definition {
            Definition::Let(binding) if std::ptr::eq(member.owner.file, self.owner.file) => {
                binding.value.as_ref()
            }
            _ => None,
        }
    }

    /// The words of the string literals that `expr` is made of, in order and in lower case.
    pub fn words(self, expr: &'p Expr) -> Vec<String> {
        let mut words = Vec::new();
        self.add_words(expr, MAX_DEFINITIONS, &mut words);
        words
    }

    fn add_words(self, expr: &'p Expr, definitions: usize, words: &mut Vec<String>) {
        let add = |words: &mut Vec<String>, literal: &str| {
            let content = literal.split_once('"').map_or("", |(_, content)| content).replace("\\n", " ");
            let found = content.split(|c: char| !c.is_alphanumeric() && c != '_');
            words.extend(found.filter(|word| !word.is_empty()).map(str::to_lowercase));
        };
        expr.walk(&mut |part| match &part.kind {
            Kind::Literal(Literal::Text) | Kind::Text(..) => {
                add(words, self.owner.file.slice(part.span));
                true
            }
            Kind::Name(_) if definitions > 0 => {
                let is_text = |value: &&Expr| !matches!(value.peeled().kind, Kind::Lambda(_) | Kind::New(_));
                let is_scalar =
                    self.scopes.var_named(part).is_none_or(|var| !self.variables[var].ty.family().is_work());
                if let Some(value) = self.definition(part).filter(is_text)
                    && is_scalar
                {
                    self.add_words(value, definitions - 1, words);
                }
                false
            }
            kind => !matches!(kind, Kind::Lambda(_)),
        });
    }

    /// The value of `expr` in lower case, if it is a string literal or a name for one.
    pub fn string(self, expr: &'p Expr) -> Option<String> {
        let mut meanings =
            std::iter::successors(Some(expr), |name| self.definition(name)).take(MAX_DEFINITIONS);
        let literal = meanings.find(|value| value.as_literal() == Some(Literal::Text))?;
        Some(self.owner.file.slice(literal.peeled().span).trim_matches('"').to_lowercase())
    }
}
