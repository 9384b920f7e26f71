//! The variables of a function and of those nested in it: their types, and which objects they may be parts of.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::{Input, Var, Via};
use crate::infer::Ty;
use crate::syntax::tree::{Expr, Type};

/// A value that may be a part of more variables than this is taken to outlive the function.
const MAX_OWNERS: usize = 8;

pub type Owners = SmallVec<[Var; 2]>;

/// The result of an expression. It has no variable if it cannot hold a broadcast.
#[derive(Clone, Default)]
pub struct Value<'p> {
    pub var: Option<Var>,
    pub ty: Ty<'p>,
}

impl<'p> Value<'p> {
    pub fn new(var: Var, ty: Ty<'p>) -> Self {
        Value { var: Some(var), ty }
    }

    pub fn empty(ty: Ty<'p>) -> Self {
        Value { var: None, ty }
    }

    pub fn via(&self, via: Via<'p>) -> Option<Input<'p>> {
        self.var.map(|var| Input { var, via })
    }
}

pub fn vars(values: &[Value]) -> Vec<Var> {
    values.iter().filter_map(|value| value.var).collect()
}

pub fn all_via<'p>(values: &[Value<'p>], via: Via<'p>) -> Vec<Input<'p>> {
    values.iter().filter_map(|value| value.via(via)).collect()
}

/// When a variable's initialiser or argument is evaluated.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Evaluation {
    #[default]
    Strict,
    ByName,
    /// A `lazy val` that nothing has read yet.
    Unforced,
    Forced,
}

#[derive(Clone, Default)]
pub struct Variable<'p> {
    pub ty: Ty<'p>,
    /// What the source calls it. A temporary has no name, so it cannot be read again.
    pub name: Option<&'p str>,
    pub mutable: bool,
    pub evaluation: Evaluation,
    /// A `var` that starts as `true` or `false`.
    pub flag: bool,
    pub declared: Option<&'p Type>,
    /// What a `val` is defined as.
    pub definition: Option<&'p Expr>,
    /// The variables whose object, or a part of whose object, it may be. What is stored in it is in them too.
    pub part_of: Owners,
    /// The same for the objects inside it.
    pub contains: Owners,
}

impl Variable<'_> {
    pub fn may_hold(&self) -> bool {
        self.evaluation != Evaluation::Strict || !self.ty.is_plain_data()
    }

    /// Two reads of it give the same value.
    pub fn is_stable(&self) -> bool {
        !self.mutable && self.evaluation != Evaluation::ByName
    }
}

pub struct Variables<'p>(Vec<Variable<'p>>);

fn merge(into: &mut Owners, from: impl IntoIterator<Item = Var>) {
    for var in from {
        let var = if into.len() < MAX_OWNERS || into.contains(&var) { var } else { Var::OUTSIDE };
        if !into.contains(&var) {
            into.push(var);
        }
    }
}

impl<'p> Variables<'p> {
    pub fn new() -> Self {
        let named = Variable { name: Some(""), ..Variable::default() };
        Variables(vec![named.clone(), Variable::default(), named])
    }

    /// The variable that [`Variables::add`] makes next.
    pub fn next(&self) -> Var {
        Var(self.0.len() as u32)
    }

    pub fn add(&mut self, variable: Variable<'p>) -> Var {
        self.0.push(variable);
        Var(self.0.len() as u32 - 1)
    }

    /// The named variables that see a store into `var`: itself, and those that it is a part of.
    pub fn owners(&self, var: Var) -> Owners {
        let mut owners = self[var].part_of.clone();
        if self[var].name.is_some() && !owners.contains(&var) {
            owners.push(var);
        }
        owners
    }

    /// Notes which objects `to` shares with `input`, which flows into it.
    pub fn derive(&mut self, to: Var, input: Input) {
        let (owners, inner) = (self.owners(input.var), self[input.var].contains.clone());
        let to = &mut self[to];
        match input.via {
            Via::Copy | Via::Force => merge(&mut to.part_of, owners),
            Via::Unwrap(_) | Via::Vague | Via::Elements => {
                merge(&mut to.part_of, owners.into_iter().chain(inner.iter().copied()));
            }
            Via::Wrap(_) => merge(&mut to.contains, owners),
            _ => return,
        }
        merge(&mut to.contains, inner);
    }

    /// `var` is a new collection or object, though what is inside it may be shared.
    pub fn detach(&mut self, var: Var) {
        let variable = &mut self[var];
        merge(&mut variable.contains, std::mem::take(&mut variable.part_of));
    }
}

impl<'p> Index<Var> for Variables<'p> {
    type Output = Variable<'p>;

    fn index(&self, var: Var) -> &Variable<'p> {
        &self.0[var.0 as usize]
    }
}

impl IndexMut<Var> for Variables<'_> {
    fn index_mut(&mut self, var: Var) -> &mut Self::Output {
        &mut self.0[var.0 as usize]
    }
}
