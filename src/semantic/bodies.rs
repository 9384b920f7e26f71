//! What counts as a function.

use super::{Definition, Locals, Member, Owner};
use crate::source::Span;
use crate::syntax::tree::{Expr, Function, Kind};
use crate::syntax::{File, ItemKind};

/// What counts as a function.
#[derive(Clone)]
pub enum Body<'p> {
    Function(&'p Function),
    /// The body of an `App`, whose values are local.
    Program(Vec<&'p Expr>),
    /// The statements of a class or a script, whose values are fields.
    Initializer(Vec<&'p Expr>),
    /// A block that is passed to a function, as in `test("…") { … }`.
    Thunk(&'p Expr),
}

impl<'p> Body<'p> {
    /// The body of an `App`.
    pub fn program(app: Owner<'p>) -> Self {
        let code = app.items().iter().filter(|&&item| app.file.items()[item].kind != ItemKind::Import);
        Body::Program(code.flat_map(|&item| app.file.statements(item)).collect())
    }

    /// The code of a method, or the value of a field.
    pub fn of(member: Member<'p>) -> Option<Self> {
        match member.definition {
            Definition::Def(..) => member.function().map(Body::Function),
            Definition::Let(binding) => binding.value.as_ref().map(Body::Thunk),
            Definition::Parameter(_) => None,
        }
    }

    /// The body that has `offset` of `file`, if it parses, with its class and its statements.
    pub fn around(file: &'p File, offset: usize) -> Option<(Owner<'p>, Self, Vec<&'p Expr>)> {
        let has_offset = |expr: &&Expr| expr.span.contains(Span::at(offset));
        let Some(item) = file.item_at(offset) else {
            let template = file.templates().partition_point(|it| it.header.start <= offset).checked_sub(1)?;
            let argument = file.header(template).arguments.iter().map(|it| &it.value).find(has_offset)?;
            return Some((Owner { file, template }, Body::Thunk(argument), vec![argument]));
        };
        let owner = Owner { file, template: file.items()[item].owner };
        let statement = file.statements(item).iter().find(has_offset)?;
        match &statement.kind {
            Kind::Broken(_) => None,
            _ if owner.is_app() => Some((owner, Body::program(owner), Body::program(owner).code())),
            Kind::Def(function) => Some((owner, Body::Function(function), vec![statement])),
            _ => Some((owner, Body::Initializer(vec![statement]), vec![statement])),
        }
    }

    pub fn locals(&self) -> Locals<'p> {
        match self {
            Body::Function(function) => Locals::of_function(function),
            Body::Program(statements) => Locals::of_block(statements),
            Body::Initializer(statements) => Locals::of_members(statements),
            Body::Thunk(expr) => Locals::of_members(&[expr]),
        }
    }

    pub fn code(&self) -> Vec<&'p Expr> {
        match self {
            Body::Function(function) => function.body.iter().collect(),
            Body::Program(statements) | Body::Initializer(statements) => statements.clone(),
            Body::Thunk(expr) => vec![expr],
        }
    }

    /// What messages call it, where it stands in `owner`.
    pub fn name(&self, owner: Owner) -> String {
        match (owner.name(), if let Body::Function(function) = self { function.name.as_str() } else { "" }) {
            ("", "") => "<script>".to_owned(),
            (only, "") | ("", only) => only.to_owned(),
            (class, method) => format!("{class}.{method}"),
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Body::Function(function) => function.span,
            Body::Thunk(expr) => expr.span,
            Body::Program(statements) | Body::Initializer(statements) => statements
                .first()
                .zip(statements.last())
                .map_or(Span::default(), |(first, last)| first.span.cover(last.span)),
        }
    }
}
