//! What stands for each local of the source in the graph, at the point that lowering has reached.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Graph, Var};
use crate::semantic::{LocalId, Locals};
use crate::syntax::tree::{Expr, Function, Kind};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionId(u32);

#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    Var(Var),
    /// A local `def`, class, or `val` that is a lambda.
    Function(FunctionId),
}

/// What some code names, apart from what it declares itself.
#[derive(Default)]
pub struct Mentions<'p> {
    pub locals: Vec<LocalId>,
    /// The names that are not local.
    pub others: Vec<&'p str>,
    /// It uses `this` as a value.
    pub this: bool,
}

#[derive(Clone)]
pub enum Built<'p> {
    No,
    /// It is being built, so a call of it is a recursion.
    Begun,
    Yes(Rc<Graph<'p>>),
}

pub struct LocalFunction<'p> {
    /// The `def`, the lambda or the class.
    pub expr: &'p Expr,
    pub mentions: OnceCell<Rc<Mentions<'p>>>,
    pub graph: Built<'p>,
}

pub fn function_of(expr: &Expr) -> Option<&Function> {
    if let Kind::Def(function) | Kind::Lambda(function) = &expr.peeled().kind { Some(function) } else { None }
}

/// How much was in scope when a scope opened.
#[derive(Clone, Copy)]
pub struct Mark {
    bound: usize,
    implicits: usize,
}

pub struct Scopes<'t, 'p> {
    pub locals: &'t Locals<'p>,
    bindings: FxHashMap<LocalId, Binding>,
    bound: Vec<LocalId>,
    functions: Vec<LocalFunction<'p>>,
    /// The implicit broadcasts in scope, innermost last. Any call may take them.
    pub implicits: Vec<Var>,
}

impl<'t, 'p> Scopes<'t, 'p> {
    pub fn new(locals: &'t Locals<'p>) -> Self {
        Scopes {
            locals,
            bindings: FxHashMap::default(),
            bound: Vec::new(),
            functions: Vec::new(),
            implicits: Vec::new(),
        }
    }

    pub fn open(&self) -> Mark {
        Mark { bound: self.bound.len(), implicits: self.implicits.len() }
    }

    pub fn close(&mut self, mark: Mark) {
        self.bound.drain(mark.bound..).for_each(|local| _ = self.bindings.remove(&local));
        self.implicits.truncate(mark.implicits);
    }

    /// Binds the `name` that a statement, a parameter or a case declares.
    pub fn bind<T>(&mut self, declaration: &T, name: &'p str, binding: Binding) {
        if let Some(local) = self.locals.declared_by(declaration, name)
            && self.bindings.insert(local, binding).is_none()
        {
            self.bound.push(local);
        }
    }

    pub fn binding(&self, local: LocalId) -> Option<Binding> {
        self.bindings.get(&local).copied()
    }

    /// What `name` means in `user`, if it is a local. The values of a local class are its fields, and have none.
    pub fn get(&self, user: &Expr, name: &'p str) -> Option<Binding> {
        self.binding(self.locals.resolve(user, name)?)
    }

    pub fn declared_by<T>(&self, declaration: &T, name: &'p str) -> Option<Binding> {
        self.binding(self.locals.declared_by(declaration, name)?)
    }

    /// The variable that `expr` is the name of.
    pub fn var_named(&self, expr: &'p Expr) -> Option<Var> {
        self.var_of(self.locals.named_by(expr)?)
    }

    pub fn var_of(&self, local: LocalId) -> Option<Var> {
        if let Binding::Var(var) = self.binding(local)? { Some(var) } else { None }
    }

    /// The local function that `expr` is the name of.
    pub fn function_named(&self, expr: &'p Expr) -> Option<FunctionId> {
        if let Binding::Function(id) = self.binding(self.locals.named_by(expr)?)? { Some(id) } else { None }
    }

    /// The code that `expr` is or names: a lambda, or a local function.
    pub fn code_of(&self, expr: &'p Expr) -> Option<&'p Expr> {
        match self.function_named(expr) {
            Some(id) => Some(self.function(id).expr),
            None => expr.as_lambda().map(|_| expr),
        }
    }

    /// Binds the `name` of `statement` to the local function or class `code`.
    pub fn add_function(&mut self, statement: &'p Expr, name: &'p str, code: &'p Expr) -> FunctionId {
        let id = FunctionId(self.functions.len() as u32);
        self.functions.push(LocalFunction { expr: code, mentions: OnceCell::new(), graph: Built::No });
        self.bind(statement, name, Binding::Function(id));
        id
    }

    pub fn function(&self, id: FunctionId) -> &LocalFunction<'p> {
        &self.functions[id.0 as usize]
    }

    pub fn signature(&self, id: FunctionId) -> Option<&'p Function> {
        function_of(self.function(id).expr)
    }

    pub fn set_graph(&mut self, id: FunctionId, graph: Built<'p>) {
        self.functions[id.0 as usize].graph = graph;
    }
}
