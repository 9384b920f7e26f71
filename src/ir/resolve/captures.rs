//! What a closure keeps alive: the variables and the members that it names, itself or through local functions.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Resolver;
use crate::ir::Var;
use crate::ir::scopes::{Binding, FunctionId, Mentions};
use crate::syntax::tree::{Expr, Kind};

#[derive(Default)]
pub struct Captures<'p> {
    /// Sorted.
    pub vars: Vec<Var>,
    /// The closure's own code, and that of each local function that it reaches.
    pub code: Vec<&'p Expr>,
    /// The names that are not local, sorted. Each may be a member of `this`.
    pub members: Vec<&'p str>,
    /// It uses `this` as a value.
    pub this: bool,
}

impl<'p> Resolver<'_, 'p> {
    pub fn captures(self, code: &'p Expr) -> Captures<'p> {
        let mut captures = Captures { code: vec![code], ..Captures::default() };
        let (mut todo, mut seen) = (vec![Rc::new(self.mentions(code))], FxHashSet::default());
        while let Some(mentions) = todo.pop() {
            captures.this |= mentions.this;
            captures.members.extend(&mentions.others);
            for binding in mentions.locals.iter().filter_map(|&local| self.scopes.binding(local)) {
                match binding {
                    Binding::Var(var) => captures.vars.push(var),
                    Binding::Function(id) if seen.insert(id) => {
                        captures.code.push(self.scopes.function(id).expr);
                        todo.push(self.mentions_of(id));
                    }
                    Binding::Function(_) => {}
                }
            }
        }
        captures.members.sort_unstable();
        captures.members.dedup();
        captures.vars.sort_unstable();
        captures.vars.dedup();
        captures
    }

    fn mentions_of(self, id: FunctionId) -> Rc<Mentions<'p>> {
        let function = self.scopes.function(id);
        Rc::clone(function.mentions.get_or_init(|| Rc::new(self.mentions(function.expr))))
    }

    fn mentions(self, code: &'p Expr) -> Mentions<'p> {
        let captured = self.scopes.locals.captures(code);
        let mut mentions = Mentions { locals: captured.locals, ..Mentions::default() };
        if !captured.this {
            return mentions;
        }
        let mut selected_on = None;
        code.walk(&mut |expr| {
            let name = match &expr.kind {
                Kind::Name(name) => name,
                Kind::Call(call) => match &call.receiver {
                    None => &call.name,
                    // `this.field` uses the field, whatever local has its name.
                    Some(this @ Expr { kind: Kind::This | Kind::Super, .. }) => {
                        selected_on = Some(std::ptr::from_ref(this));
                        &call.name
                    }
                    Some(_) => return true,
                },
                kind => {
                    mentions.this |=
                        matches!(kind, Kind::This) && selected_on != Some(std::ptr::from_ref(expr));
                    return true;
                }
            };
            if self.scopes.locals.resolve(expr, name).is_none() {
                mentions.others.push(name);
                mentions.locals.extend(self.typed.resolved(expr).iter().flat_map(|it| &it.importers));
            }
            true
        });
        mentions
    }
}
