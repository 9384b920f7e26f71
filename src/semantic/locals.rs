//! Resolves every local name of one member once: which declaration each use means, and what each closure captures.

use rustc_hash::{FxHashMap, FxHashSet};

use super::SyntaxId;
use crate::source::Span;
use crate::syntax::tree::{
    Argument, Binder, Case, Expr, Function, Kind, Let, Parameter, Passing, Pattern, Type,
};
use crate::syntax::with_stack;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalId(u32);

#[derive(Clone, Copy)]
pub enum Declaration<'p> {
    /// A `val`, `var`, `def`, class or object.
    Statement(&'p Expr),
    Parameter(&'p Parameter),
    /// A name in the pattern of a `case`.
    Case,
}

pub struct Local<'p> {
    pub name: &'p str,
    pub declaration: Declaration<'p>,
    /// The block, function or case in which it is in scope.
    pub scope: Span,
    /// Each mention of it.
    pub uses: Vec<Span>,
    /// Each `name = …`, in the order of the source. For one that may be a named argument, it is the value's span.
    pub assignments: Vec<Span>,
}

impl<'p> Local<'p> {
    /// Its statement, or for a parameter or a pattern, all of its scope.
    pub fn declared_at(&self) -> Span {
        self.statement().map_or(self.scope, |statement| statement.span)
    }

    pub fn statement(&self) -> Option<&'p Expr> {
        if let Declaration::Statement(statement) = self.declaration { Some(statement) } else { None }
    }

    pub fn is_var(&self) -> bool {
        matches!(self.declaration, Declaration::Statement(it) if it.binder() == Some(Binder::Var))
    }

    /// The `val` or `var` that declares it alone.
    fn binding(&self) -> Option<&'p Let> {
        match self.declaration {
            Declaration::Statement(Expr { kind: Kind::Let(binding), .. })
                if binding.pattern.name().is_some() =>
            {
                Some(binding)
            }
            _ => None,
        }
    }

    pub fn declared_type(&self) -> Option<&'p Type> {
        self.binding()?.declared.as_ref()
    }

    pub fn initial_value(&self) -> Option<&'p Expr> {
        self.binding()?.value.as_ref()
    }

    /// What a `val` is defined as.
    pub fn definition(&self) -> Option<&'p Expr> {
        self.initial_value().filter(|_| !self.is_var())
    }

    /// The `def` that it is, or the lambda that a `val` is defined as. A call of it runs this code and no other.
    pub fn code(&self) -> Option<(&'p Expr, &'p Function)> {
        let code = match self.declaration {
            // A lambda that stands for a trait has that trait's other methods too.
            _ if self.declared_type().is_some_and(|ty| ty.name != Type::FUNCTION) => return None,
            Declaration::Statement(statement) => self.definition().map_or(statement, Expr::peeled),
            _ => return None,
        };
        if let Kind::Def(function) | Kind::Lambda(function) = &code.kind {
            Some((code, function))
        } else {
            None
        }
    }

    /// To read it runs code: it is a `def`, a class, a `lazy val` or a by-name parameter.
    pub fn is_computed(&self) -> bool {
        match self.declaration {
            Declaration::Parameter(parameter) => parameter.passing == Passing::ByName,
            Declaration::Statement(statement) => {
                !matches!(statement.binder(), Some(Binder::Val | Binder::Var))
            }
            Declaration::Case => false,
        }
    }
}

/// The part of the tree that mentions or declares a name.
type Key<'p> = (SyntaxId, &'p str);

fn key<'p, T>(node: &T, name: &'p str) -> Key<'p> {
    (SyntaxId::of(node), name)
}

#[derive(Default)]
pub struct Locals<'p> {
    locals: Vec<Local<'p>>,
    uses: FxHashMap<Key<'p>, LocalId>,
    declarations: FxHashMap<Key<'p>, LocalId>,
    /// Every mention, in the order of the walk, so that those of one expression are a range.
    mentions: Vec<(Option<LocalId>, Span)>,
    ranges: FxHashMap<SyntaxId, (usize, usize)>,
    /// The further `def`s that share a name, and a block, with an earlier one.
    overloads: FxHashMap<LocalId, Vec<LocalId>>,
    has_import: bool,
}

/// What an expression needs from outside itself.
#[derive(Default)]
pub struct Captures {
    pub locals: Vec<LocalId>,
    /// It has `this`, or a name that is not local and so may be a member.
    pub this: bool,
}

impl<'p> Locals<'p> {
    /// The locals of a method.
    pub fn of_function(function: &'p Function) -> Self {
        let mut resolver = Resolver::default();
        resolver.function(function);
        resolver.found
    }

    /// The locals of the body of an `App`, whose own values are local.
    pub fn of_block(statements: &[&'p Expr]) -> Self {
        let mut resolver = Resolver::default();
        let span = statements.iter().map(|statement| statement.span).reduce(Span::cover).unwrap_or_default();
        resolver.block(statements, span);
        resolver.found
    }

    /// The locals inside the statements of a class, whose own values are fields.
    pub fn of_members(statements: &[&'p Expr]) -> Self {
        let mut resolver = Resolver::default();
        statements.iter().for_each(|statement| resolver.visit(statement));
        resolver.found
    }

    pub fn get(&self, id: LocalId) -> &Local<'p> {
        &self.locals[id.0 as usize]
    }

    /// The local that `name` means in `user`: a name, a call with no receiver, a `new`, an import or a `match`.
    pub fn resolve(&self, user: &Expr, name: &'p str) -> Option<LocalId> {
        self.uses.get(&key(user, name)).copied()
    }

    /// The local that an expression is, if it is a bare name.
    pub fn named_by(&self, expr: &'p Expr) -> Option<LocalId> {
        self.resolve(expr.peeled(), expr.as_name()?)
    }

    /// The local called `name` that a statement, a parameter or a case declares.
    pub fn declared_by<T>(&self, declaration: &T, name: &'p str) -> Option<LocalId> {
        self.declarations.get(&key(declaration, name)).copied()
    }

    /// The other definitions that a use of `id` may mean: overloads, or a class and its companion.
    pub fn namesakes(&self, id: LocalId) -> &[LocalId] {
        self.overloads.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The code has an import of its own, which may bring in any name.
    pub fn has_import(&self) -> bool {
        self.has_import
    }

    /// The `var` that has the name of `argument`. In Scala 2.12, `f(x = value)` assigns it if `f` has no such parameter.
    pub fn perhaps_assigned_by(&self, argument: &'p Argument) -> Option<LocalId> {
        self.uses.get(&key(argument, argument.name.as_deref()?)).copied()
    }

    pub fn captures(&self, expr: &Expr) -> Captures {
        let (start, end) = self.ranges.get(&SyntaxId::of(expr)).copied().unwrap_or_default();
        let mut captures = Captures::default();
        for &(local, _) in &self.mentions[start..end] {
            match local {
                Some(local) => captures.locals.extend([local].iter().chain(self.namesakes(local))),
                None => captures.this = true,
            }
        }
        captures.locals.sort_unstable();
        captures.locals.dedup();
        captures
            .locals
            .retain(|&local| !expr.span.contains(self.get(local).scope) || self.is_outside(local, expr));
        captures
    }

    /// The locals that `code` names, itself or through the local functions, classes and `lazy val`s among them.
    pub fn reached_from(&self, code: &Expr) -> Vec<LocalId> {
        let mut reached = self.captures(code).locals;
        let (mut seen, mut next): (FxHashSet<_>, _) = (reached.iter().copied().collect(), 0);
        while let Some(local) = reached.get(next).map(|&it| self.get(it)) {
            let definition = local.statement().filter(|_| local.is_computed() || local.code().is_some());
            reached.extend(
                definition.into_iter().flat_map(|it| self.captures(it).locals).filter(|&it| seen.insert(it)),
            );
            next += 1;
        }
        reached
    }

    /// A block of one statement has that statement's span, though its names are declared outside the statement.
    fn is_outside(&self, local: LocalId, expr: &Expr) -> bool {
        matches!(self.get(local).declaration, Declaration::Statement(statement) if std::ptr::eq(statement, expr))
    }
}

#[derive(Default)]
struct Resolver<'p> {
    found: Locals<'p>,
    in_scope: FxHashMap<&'p str, Vec<LocalId>>,
    /// The names in scope, innermost last.
    bound: Vec<&'p str>,
}

impl<'p> Resolver<'p> {
    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.bound.len();
        inside(self);
        for name in self.bound.split_off(outer) {
            self.in_scope.entry(name).or_default().pop();
        }
    }

    fn declare<T>(&mut self, node: &T, name: &'p str, declaration: Declaration<'p>, scope: Span) {
        let id = LocalId(self.found.locals.len() as u32);
        self.found.locals.push(Local { name, declaration, scope, uses: Vec::new(), assignments: Vec::new() });
        self.found.declarations.insert(key(node, name), id);
        let shadowed = self.in_scope.entry(name).or_default();
        let is_statement = matches!(declaration, Declaration::Statement(_));
        match shadowed.last() {
            Some(&first) if is_statement && self.found.locals[first.0 as usize].scope == scope => {
                self.found.overloads.entry(first).or_default().push(id);
            }
            _ => {
                shadowed.push(id);
                self.bound.push(name);
            }
        }
    }

    /// The local that `name` means here.
    fn innermost(&self, name: &str) -> Option<LocalId> {
        self.in_scope.get(name)?.last().copied()
    }

    fn mention(&mut self, user: &'p Expr, name: &'p str) {
        let local = self.innermost(name);
        if let Some(local) = local {
            self.found.uses.insert(key(user, name), local);
            self.found.locals[local.0 as usize].uses.push(user.span);
        }
        self.found.mentions.push((local, user.span));
    }

    fn named_argument(&mut self, argument: &'p Argument) {
        let Some(name) = argument.name.as_deref().filter(|&name| argument.value.as_name() != Some(name))
        else {
            return;
        };
        if let Some(local) = self.innermost(name).filter(|&it| self.found.get(it).is_var()) {
            self.found.uses.insert(key(argument, name), local);
            self.found.locals[local.0 as usize].assignments.push(argument.value.span);
        }
    }

    fn parameters(&mut self, parameters: &'p [Parameter], scope: Span) {
        for parameter in parameters {
            parameter.mentions.iter().chain(&parameter.default).for_each(|part| self.visit(part));
            for name in parameter.pattern.names() {
                self.declare(parameter, name, Declaration::Parameter(parameter), scope);
            }
        }
    }

    fn function(&mut self, function: &'p Function) {
        self.scoped(|this| {
            this.parameters(&function.parameters, function.span);
            function.body.iter().for_each(|body| this.visit(body));
        });
    }

    /// A name is in scope in its whole block, so that a `def` can be called above its definition.
    fn block(&mut self, statements: &[&'p Expr], scope: Span) {
        self.scoped(|this| {
            for &statement in statements {
                for name in statement.defined_names() {
                    this.declare(statement, name, Declaration::Statement(statement), scope);
                }
            }
            statements.iter().for_each(|statement| this.visit(statement));
        });
    }

    /// The extractors and constants of a pattern are mentions, made by the expression that has the pattern.
    fn pattern(&mut self, user: &'p Expr, pattern: &'p Pattern) {
        with_stack(|| match pattern {
            Pattern::Bind(_, inner) => self.pattern(user, inner),
            Pattern::Typed(inner, _) => self.pattern(user, inner),
            Pattern::Tuple(parts) | Pattern::Each(parts) => {
                parts.iter().for_each(|part| self.pattern(user, part))
            }
            Pattern::Extract(name, parts) => {
                self.mention(user, name);
                parts.iter().for_each(|part| self.pattern(user, part));
            }
            _ => {}
        });
    }

    fn cases(&mut self, user: &'p Expr, cases: &'p [Case]) {
        for case in cases {
            self.pattern(user, &case.pattern);
            case.mentions.iter().for_each(|mention| self.visit(mention));
            self.scoped(|this| {
                for name in case.pattern.names() {
                    this.declare(case, name, Declaration::Case, case.head.cover(case.body.span));
                }
                case.guard.iter().chain([&case.body]).for_each(|part| this.visit(part));
            });
        }
    }

    fn visit(&mut self, expr: &'p Expr) {
        let start = self.found.mentions.len();
        with_stack(|| self.visit_parts(expr));
        self.found.ranges.insert(SyntaxId::of(expr), (start, self.found.mentions.len()));
    }

    fn visit_parts(&mut self, expr: &'p Expr) {
        match &expr.kind {
            Kind::Name(name) => self.mention(expr, name),
            Kind::This | Kind::Super => self.found.mentions.push((None, expr.span)),
            Kind::Import(imports) => {
                self.found.has_import |=
                    imports.iter().any(|import| !crate::model::imports_only_implicits(&import.path));
                imports
                    .iter()
                    .filter_map(|import| import.path.first())
                    .for_each(|root| self.mention(expr, root));
            }
            Kind::Lambda(function) | Kind::Def(function) => {
                function.parameters.iter().for_each(|parameter| self.pattern(expr, &parameter.pattern));
                self.function(function);
            }
            Kind::Block(block) => self.block(&block.statements.iter().collect::<Vec<_>>(), expr.span),
            Kind::New(class) | Kind::Class(class) => {
                for parent in &class.parents {
                    self.mention(expr, parent.qualifier.first().unwrap_or(&parent.name));
                }
                self.scoped(|this| {
                    this.parameters(&class.parameters, expr.span);
                    class.arguments.iter().for_each(|argument| this.visit(&argument.value));
                    class.arguments.iter().for_each(|argument| this.named_argument(argument));
                    this.block(&class.body.iter().collect::<Vec<_>>(), expr.span);
                });
            }
            Kind::Match { subject, cases } => {
                self.visit(subject);
                self.cases(expr, cases);
            }
            Kind::Try(attempt) => {
                self.visit(&attempt.body);
                self.cases(expr, &attempt.cases);
                attempt.finally.iter().for_each(|finally| self.visit(finally));
            }
            kind => {
                match kind {
                    Kind::Call(call) if call.receiver.is_none() => self.mention(expr, &call.name),
                    Kind::Let(binding) => self.pattern(expr, &binding.pattern),
                    _ => {}
                }
                expr.each_child(&mut |child| self.visit(child));
                if let Kind::Call(call) = kind {
                    call.arguments().for_each(|argument| self.named_argument(argument));
                }
                if let Kind::Assign { target, .. } = kind
                    && let Some(local) = self.found.named_by(target)
                {
                    self.found.locals[local.0 as usize].assignments.push(expr.span);
                }
            }
        }
    }
}
