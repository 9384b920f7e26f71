//! One member's tree, indexed for the way upwards. It is lowered only when a call in it must be resolved.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Location;
use crate::analysis::Analyzer;
use crate::ir::{self, Body, Graph, Precision, ResolvedCall, Site, Unit};
use crate::model::details;
use crate::semantic::{LocalId, Locals, Owner};
use crate::source::Span;
use crate::syntax::File;
use crate::syntax::tree::{Call, Expr, Kind, Literal};

pub struct Code<'p> {
    pub owner: Owner<'p>,
    pub body: Body<'p>,
    /// With its class: `Word2Vec.fit`.
    pub name: String,
    pub locals: Rc<Locals<'p>>,
    /// Each `if` with no `else` that ends in a `return`, in order.
    pub early_returns: Vec<&'p Expr>,
    pub assignments: Vec<&'p Expr>,
    parents: FxHashMap<*const Expr, &'p Expr>,
    /// The names, calls and `new`s, by the name that they start or end with.
    mentions: FxHashMap<&'p str, Vec<&'p Expr>>,
    /// The same, by their ends.
    ends: FxHashMap<usize, Vec<&'p Expr>>,
    /// It is lowered for the sake of its types, and again if a value must be followed through it.
    typed: OnceCell<Rc<Unit<'p>>>,
    solvable: OnceCell<Rc<Unit<'p>>>,
}

fn returns(branch: &Expr) -> bool {
    match &branch.kind {
        Kind::Block(block) => block.statements.last().is_some_and(returns),
        kind => matches!(kind, Kind::Return(_)),
    }
}

impl<'p> Code<'p> {
    fn new(owner: Owner<'p>, body: Body<'p>, statements: &[&'p Expr]) -> Self {
        let (early_returns, assignments, parents, mentions, ends, typed, solvable) = Default::default();
        let (locals, name) = (body.locals(), body.name(owner));
        let mut code = Code {
            owner,
            body,
            name,
            locals,
            early_returns,
            assignments,
            parents,
            mentions,
            ends,
            typed,
            solvable,
        };
        for statement in statements {
            statement.walk(&mut |expr| {
                code.index(expr);
                true
            });
        }
        code
    }

    fn index(&mut self, expr: &'p Expr) {
        expr.each_child(&mut |child| _ = self.parents.insert(child, expr));
        let names = match &expr.kind {
            Kind::Name(name) => vec![name.as_str()],
            Kind::Call(call) => vec![call.name.as_str()],
            Kind::New(class) => class.parents.iter().map(|parent| parent.name.as_str()).collect(),
            Kind::If { then, otherwise: None, .. } if returns(then) => return self.early_returns.push(expr),
            Kind::Assign { .. } => return self.assignments.push(expr),
            _ => return,
        };
        names.into_iter().for_each(|name| self.mentions.entry(name).or_default().push(expr));
        self.ends.entry(expr.span.end).or_default().push(expr);
    }

    pub fn parent(&self, expr: &Expr) -> Option<&'p Expr> {
        self.parents.get(&std::ptr::from_ref(expr)).copied()
    }

    pub fn mentions(&self, name: &str) -> &[&'p Expr] {
        self.mentions.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn calls(&self) -> impl Iterator<Item = &'p Expr> {
        self.ends.values().flatten().copied()
    }

    pub fn assignments_to(&self, name: &str) -> impl Iterator<Item = &'p Expr> {
        let assigns = move |it: &&Expr| matches!(&it.kind, Kind::Assign { target, .. } if target.last_name() == Some(name));
        self.assignments.iter().copied().filter(assigns)
    }

    pub fn uses_of(&self, local: LocalId) -> impl Iterator<Item = &'p Expr> {
        let name = self.locals.get(local).name;
        self.mentions(name).iter().copied().filter(move |expr| self.locals.resolve(expr, name) == Some(local))
    }

    /// The call that a finding at `span` points at.
    pub fn call_at(&self, span: Span) -> Option<&'p Expr> {
        let text = self.owner.file.text();
        self.ends.get(&span.end)?.iter().rev().copied().find(|expr| expr.focus(text) == span)
    }

    /// `scope` is that of a lambda's parameter or of a pattern, and not of the member's own parameters.
    pub fn is_lambda_scope(&self, scope: Span) -> bool {
        !matches!(self.body, Body::Function(function) if scope.contains(function.span))
    }

    pub fn location(&self, expr: &Expr) -> Location<'p> {
        Location { owner: self.owner, span: expr.focus(self.owner.file.text()) }
    }

    /// What `call` resolves to. There is no answer for a local value, or for code that lowering does not reach.
    pub fn resolved(&self, analyzer: &Analyzer<'p>, call: &Expr) -> Option<&ResolvedCall<'p>> {
        let unit =
            self.typed.get_or_init(|| analyzer.lower_everything(self.owner, &self.body, Precision::Types));
        unit.resolved.get(&std::ptr::from_ref(call))
    }

    /// The graph that has the result of `call`, and the site from which that result can be followed.
    pub fn result_of(&self, analyzer: &Analyzer<'p>, call: &Expr) -> Option<(&Graph<'p>, &Site<'p>)> {
        self.graphs(analyzer).find_map(|graph| Some((graph, graph.results.get(&std::ptr::from_ref(call))?)))
    }

    /// Its graph, and that of each closure in it, through which a value can be followed.
    pub fn graphs(&self, analyzer: &Analyzer<'p>) -> impl Iterator<Item = &Graph<'p>> {
        let unit =
            self.solvable.get_or_init(|| analyzer.lower_everything(self.owner, &self.body, Precision::Flow));
        unit.nested.iter().chain([&unit.graph]).map(|graph| &**graph)
    }
}

impl<'p> Analyzer<'p> {
    /// The member of `file` that has `offset`, if it parses.
    pub(super) fn code_at(&self, file: &'p File, offset: usize) -> Option<Rc<Code<'p>>> {
        let has_offset = |expr: &&Expr| expr.span.contains(Span::at(offset));
        let (owner, statements, body) = match file.item_at(offset) {
            Some(item) => {
                let owner = Owner { file, template: file.items()[item].owner };
                let statement = file.statements(item).iter().find(has_offset)?;
                match &statement.kind {
                    Kind::Broken(_) => return None,
                    _ if owner.is_app() => (owner, ir::program_of(owner), None),
                    Kind::Def(function) => (owner, vec![statement], Some(Body::Function(function))),
                    _ => (owner, vec![statement], Some(Body::Initializer(vec![statement]))),
                }
            }
            None => {
                let template =
                    file.templates().iter().rposition(|it| it.header.contains(Span::at(offset)))?;
                let argument = file.header(template).arguments.iter().map(|it| &it.value).find(has_offset)?;
                (Owner { file, template }, vec![argument], Some(Body::Thunk(argument)))
            }
        };
        let make = || {
            Rc::new(Code::new(owner, body.unwrap_or_else(|| Body::Program(statements.clone())), &statements))
        };
        self.callers.code.get(*statements.first()?, make)
    }

    /// The call at `span` of the file that is checked, and its member.
    pub(super) fn own_call(&self, span: Span) -> Option<(Rc<Code<'p>>, &'p Expr)> {
        let code = self.code_at(&self.own.file, span.start)?;
        let call = code.call_at(span)?;
        Some((code, call))
    }

    /// The string literal that names the test around `span` of this file.
    pub fn test_around(&self, span: Span) -> Option<&'p str> {
        let file = &self.own.file;
        let (code, call) = self.own_call(span)?;
        let is_text =
            |expr: &&Expr| expr.as_literal() == Some(Literal::Text) || matches!(expr.kind, Kind::Text(..));
        let name = |outer: &'p Expr| {
            let call = outer.as_call().filter(|call| details::declares_test(&call.name))?;
            let subject =
                call.receiver.as_ref().map(|it| it.as_call().and_then(Call::first_argument).unwrap_or(it));
            call.first_argument().filter(is_text).or(subject.filter(is_text))
        };
        let around = std::iter::successors(Some(call), |inner| code.parent(inner));
        around.filter_map(name).last().map(|name| file.slice(name.span))
    }

    /// The file that is checked is among the tests.
    pub fn is_in_test(&self) -> bool {
        self.own.id.is_some_and(|file| self.symbols.library().is_test(file))
    }
}
