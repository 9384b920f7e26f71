//! Walks a body, and types everything but calls: blocks, branches, bindings, patterns and lambdas.

use super::{CallSite, Inference, Shape, Signature, Ty, Typed};
use crate::model::control::{self, Extractor};
use crate::model::{self, Family, trusted};
use crate::semantic::{Body, LocalId, Owner, Symbols, SyntaxId, Term};
use crate::syntax::tree::{
    Binder, Case, Class, Expr, Function, Kind, Let, Literal, Parameter, Pattern, TextKind, Type,
};
use crate::syntax::{Import, with_stack};

/// The inference of one body.
pub(super) struct Walk<'i, 'p> {
    pub inference: &'i Inference<'p>,
    pub symbols: &'i Symbols<'p>,
    pub owner: Owner<'p>,
    pub typed: Typed<'p>,
    /// The imports inside the body that are in scope, each with its statement.
    pub imports: Vec<(&'p Expr, &'p Import)>,
    /// The types that the context gives the parameters of the next lambda.
    expected: Vec<Ty<'p>>,
}

impl<'i, 'p> Walk<'i, 'p> {
    pub fn run(inference: &'i Inference<'p>, owner: Owner<'p>, body: Body<'p>) -> Typed<'p> {
        let typed = Typed {
            owner,
            locals: body.locals(),
            body: body.clone(),
            result: Ty::UNKNOWN,
            calls: Vec::new(),
            call_at: Default::default(),
            types: Default::default(),
            local_types: Default::default(),
            imports: Vec::new(),
        };
        let mut walk = Walk {
            inference,
            symbols: &inference.symbols,
            owner,
            typed,
            imports: Vec::new(),
            expected: Vec::new(),
        };
        walk.typed.result = match body {
            Body::Function(function) => walk.function(function, Vec::new()).result(),
            _ => walk.block(body.code()),
        };
        walk.typed.calls.shrink_to_fit();
        walk.typed
    }

    pub fn written(&self, ty: Option<&'p Type>) -> Ty<'p> {
        self.inference.written(self.owner, ty)
    }

    /// Types `expr`, whose context gives it these `parameters` if it is a lambda.
    pub fn expecting(&mut self, expr: &'p Expr, parameters: Vec<Ty<'p>>) -> Ty<'p> {
        if expr.as_lambda().is_some() {
            self.expected = parameters;
        }
        self.expr(expr)
    }

    pub fn expr(&mut self, expr: &'p Expr) -> Ty<'p> {
        let ty = with_stack(|| self.expr_kind(expr));
        if ty.shape != Shape::Unknown && self.typed.resolved(expr).is_none() {
            self.typed.types.insert(SyntaxId::of(expr), ty.clone());
        }
        ty
    }

    fn expr_kind(&mut self, expr: &'p Expr) -> Ty<'p> {
        if let Some(site) = CallSite::of(expr, self.owner) {
            return self.call(site);
        }
        match &expr.kind {
            Kind::This | Kind::Super => Ty::instance(self.symbols, self.owner),
            Kind::New(class) => self.instance(class, expr),
            Kind::Tuple(parts) => Ty::tuple(parts.iter().map(|part| self.expr(part)).collect::<Vec<_>>()),
            Kind::Typed(inner, ty) => self.initial(Some(ty), inner, Binder::Val),
            Kind::Lambda(function) => {
                let expected = std::mem::take(&mut self.expected);
                self.function(function, expected)
            }
            Kind::Block(block) => self.block(&block.statements),
            Kind::If { condition, then, otherwise } => {
                self.expr(condition);
                self.expr(then).join(otherwise.as_ref().map_or(Ty::SCALAR, |it| self.expr(it)))
            }
            Kind::Match { subject, cases } => {
                let subject = self.expr(subject);
                self.cases(cases, &subject)
            }
            Kind::Try(attempt) => {
                let ty = self.expr(&attempt.body).join(self.cases(&attempt.cases, &Ty::UNKNOWN));
                self.all(&attempt.finally);
                ty
            }
            Kind::Let(_) | Kind::Def(_) | Kind::Class(_) | Kind::Assign { .. } | Kind::Import(_) => {
                self.statement(expr);
                Ty::SCALAR
            }
            kind => {
                expr.each_child(&mut |part| _ = self.expr(part));
                match kind {
                    Kind::Literal(Literal::Null) | Kind::Return(_) | Kind::Throw(_) => Ty::NOTHING,
                    Kind::Text(TextKind::Column, _) => Ty::of(Family::Column),
                    Kind::Text(TextKind::Xml | TextKind::Custom, _) | Kind::Unmodelled(_) => {
                        Ty::SCALAR.guessed()
                    }
                    Kind::Broken(_) => Ty::UNKNOWN,
                    _ => Ty::SCALAR,
                }
            }
        }
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'p Expr>) {
        exprs.into_iter().for_each(|expr| _ = self.expr(expr));
    }

    fn block(&mut self, statements: impl IntoIterator<Item = &'p Expr>) -> Ty<'p> {
        let imports = self.imports.len();
        let ty = statements.into_iter().fold(Ty::SCALAR, |_, statement| self.expr(statement));
        self.imports.truncate(imports);
        ty
    }

    fn statement(&mut self, statement: &'p Expr) {
        match &statement.kind {
            Kind::Let(binding) => self.binding(binding, statement),
            Kind::Def(function) => match self.typed.locals.declared_by(statement, &function.name) {
                Some(local) => self.define(local, function),
                None => _ = self.function(function, Vec::new()),
            },
            Kind::Class(class) => {
                self.all(class.arguments.iter().map(|argument| &argument.value));
                self.class_body(class);
            }
            Kind::Assign { target, value } => self.assignment(target, value),
            Kind::Import(imports) => {
                self.imports.extend(imports.iter().map(|import| (statement, import)));
                self.typed.imports.extend(imports);
            }
            _ => {}
        }
    }

    pub fn class_body(&mut self, class: &'p Class) {
        self.parameters(&class.parameters, Vec::new());
        self.block(&class.body);
    }

    /// Types a local `def`, unless a call above it has done so. Its local gets the type of its result.
    pub fn define(&mut self, local: LocalId, function: &'p Function) {
        if !self.typed.local_types.contains_key(&local) {
            self.typed.local_types.insert(local, self.written(function.result.as_ref()));
            let result = self.function(function, Vec::new()).result();
            self.typed.local_types.insert(local, result);
        }
    }

    fn function(&mut self, function: &'p Function, expected: Vec<Ty<'p>>) -> Ty<'p> {
        let parameters = self.parameters(&function.parameters, expected);
        let declared = self.written(function.result.as_ref());
        let inferred = function
            .body
            .as_ref()
            .map(|body| self.expecting(body, declared.parameters()))
            .unwrap_or_default();
        let result = if function.result.is_some() { declared.or(inferred.guessed()) } else { inferred };
        Ty::function(parameters, result)
    }

    fn parameters(&mut self, parameters: &'p [Parameter], mut expected: Vec<Ty<'p>>) -> Vec<Ty<'p>> {
        // A `{ case (index, rows) => … }` takes several arguments as one tuple, and Scala 3 takes a tuple as several.
        if parameters.len() == 1 && expected.len() > 1 {
            expected = vec![Ty::tuple(expected)];
        } else if expected.len() != parameters.len() {
            let whole = expected.pop().unwrap_or_default();
            expected = (0..parameters.len()).map(|index| whole.part(index).guessed()).collect();
        }
        let each = parameters.iter().zip(expected).map(|(parameter, expected)| {
            self.all(parameter.mentions.iter().chain(&parameter.default));
            let ty = self.written(parameter.declared.as_ref()).or(expected);
            self.bind(parameter, &parameter.pattern, ty.clone(), self.typed.body.span().start);
            ty
        });
        each.collect()
    }

    fn cases(&mut self, cases: &'p [Case], subject: &Ty<'p>) -> Ty<'p> {
        cases.iter().fold(Ty::NOTHING, |ty, case| {
            self.bind(case, &case.pattern, subject.clone(), case.head.start);
            self.all(case.mentions.iter().chain(&case.guard));
            ty.join(self.expr(&case.body))
        })
    }

    fn binding(&mut self, binding: &'p Let, statement: &'p Expr) {
        self.all(&binding.mentions);
        let ty = match &binding.value {
            Some(value) => self.initial(binding.declared.as_ref(), value, binding.binder),
            None => self.written(binding.declared.as_ref()),
        };
        let ty = if binding.binder == Binder::Var { ty.widened() } else { ty };
        self.bind(statement, &binding.pattern, ty, statement.span.start);
    }

    /// The type of a variable that starts as `value`. The value may say more than the declaration does:
    ///
    /// ```scala
    /// val scorer: Scorer = new FastScorer  // This class's overrides run.
    /// val shared: AnyRef = sc.broadcast(x) // It is a broadcast, but `shared.destroy()` would not compile.
    /// ```
    fn initial(&mut self, declared: Option<&'p Type>, value: &'p Expr, binder: Binder) -> Ty<'p> {
        let written = self.written(declared);
        let ty = self.expecting(value, written.parameters());
        let is_object = written.class().is_some() || written.is_library();
        match (binder, ty.family()) {
            _ if declared.is_none() => ty,
            (_, Family::Iterator) if written.family() != Family::Iterator => ty.guessed(),
            (Binder::Var, _) if written.is_unknown() => written,
            (Binder::Val | Binder::Lazy, _) if is_object && ty.class().is_some() => ty,
            (_, family) if is_object && family != Family::Unknown => ty.guessed(),
            (_, family) if family == written.family() && ty.sure().strictness < written.strictness => {
                written.or(ty.guessed()).with_strictness(super::Strictness::StrictAsMade)
            }
            _ => written.or(ty.guessed()),
        }
    }

    fn assignment(&mut self, target: &'p Expr, value: &'p Expr) {
        let (old, new) = (self.expr(target), self.expr(value));
        let ty = match old.shape {
            _ if new.family() == Family::Iterator && old.family() != Family::Iterator => new.guessed(),
            Shape::Partitioned(_) => old.join(new),
            _ => old.or(new.guessed()),
        };
        self.refine(target, ty);
    }

    /// From here on, the variable that `expr` names has this type.
    pub fn refine(&mut self, expr: &'p Expr, ty: Ty<'p>) {
        self.typed.local_types.extend(self.typed.locals.named_by(expr).map(|local| (local, ty)));
    }

    /// Gives the names of `pattern`, which `declaration` has at the offset `at`, the parts of a value of type `ty`.
    fn bind<T>(&mut self, declaration: &T, pattern: &'p Pattern, ty: Ty<'p>, at: usize) {
        let parts: Vec<(&Pattern, Ty)> = match pattern {
            Pattern::Bind(name, inner) => {
                let ty = if let Pattern::Typed(_, written) = &**inner {
                    self.written(Some(written)).or(ty)
                } else {
                    ty
                };
                let local = self.typed.locals.declared_by(declaration, name);
                self.typed.local_types.extend(local.map(|local| (local, ty.clone())));
                vec![(inner, ty)]
            }
            Pattern::Typed(inner, written) => vec![(inner, self.written(Some(written)).or(ty.guessed()))],
            Pattern::Each(all) => all.iter().map(|each| (each, ty.clone())).collect(),
            Pattern::Tuple(parts) => {
                parts.iter().zip(0..).map(|(part, index)| (part, ty.part(index))).collect()
            }
            Pattern::Extract(name, parts) => parts
                .iter()
                .zip(0..)
                .map(|(part, index)| (part, self.extracted(name, index, &ty, at)))
                .collect(),
            Pattern::Anything | Pattern::Null | Pattern::Constant => Vec::new(),
        };
        with_stack(|| parts.into_iter().for_each(|(part, ty)| self.bind(declaration, part, ty, at)));
    }

    /// The type of the part at `index` of the pattern `name(…)`, for a value of type `ty`.
    fn extracted(&self, name: &str, index: usize, ty: &Ty<'p>, at: usize) -> Ty<'p> {
        match control::extractor(name) {
            Some(Extractor::Cons) if index == 1 => ty.clone(),
            Some(Extractor::Cons | Extractor::Element) => ty.element(),
            // Either side of `first +: rest` or `rest :+ last` may be the collection.
            _ if model::is_operator(name) => Ty::UNKNOWN,
            // The last part of a sequence's pattern may be `rest @ _*`.
            _ if trusted::extracts_elements(name) => ty.element().guessed(),
            _ => match self
                .inference
                .case_class(self.owner, name, at)
                .filter(|it| index < it.header().parameters.len())
            {
                Some(class) => Signature::of_constructor(class).type_of(self.symbols, index),
                None => ty.element().guessed(),
            },
        }
    }
}

impl<'p> Inference<'p> {
    /// The class whose fields the pattern `name(…)` takes, at the offset `at` of the code of `owner`.
    pub fn case_class(&self, owner: Owner<'p>, name: &str, at: usize) -> Option<Owner<'p>> {
        match self.symbols.resolve_term(owner, at, name) {
            Term::Constructor(class) => Some(class),
            Term::Object(object)
                if ["unapply", "unapplySeq"].iter().all(|it| self.symbols.members(object, it).is_empty()) =>
            {
                self.symbols.companion_class(object)
            }
            _ => None,
        }
    }
}
