//! Says whether a statement keeps its meaning inside a `try`, and whether a value keeps its type as the result of one.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Unwritable, Writer};
use crate::fix::locate::{Body, Container};
use crate::model::{self, trusted};
use crate::source::Span;
use crate::syntax::tree::{Binder, Expr, Kind, Pattern};
use crate::syntax::{Import, Selector, words};

/// Later statements may use it without naming it.
pub fn is_ambient(statement: &Expr) -> bool {
    match &statement.kind {
        Kind::Import(_) | Kind::TypeAlias(..) => true,
        Kind::Let(binding) => binding.modifiers.implicit,
        Kind::Def(function) => function.modifiers.implicit || function.extension,
        _ => false,
    }
}

/// A `val` or a `var` that evaluates its value once, where it stands.
pub fn is_eager(statement: &Expr, text: &str) -> bool {
    let Kind::Let(binding) = &statement.kind else { return false };
    let head = &text[..binding.value.as_ref().map_or(0, |value| value.span.start - statement.span.start)];
    let is_given = words(head).any(|word| matches!(&head[word.range()], "given" | "inline"));
    binding.binder != Binder::Lazy && !is_given && !matches!(binding.pattern, Pattern::Each(_))
}

/// The name that `import` brings into scope, unless it is a wildcard.
pub fn local_name(import: &Import) -> Option<&str> {
    if let Selector::Name { local, .. } = &import.selector { Some(local) } else { None }
}

impl<'p> Writer<'_, 'p> {
    /// The statement at `index` can stand in a `try` that starts at the statement `first`.
    pub(super) fn can_enter(&self, body: &Body<'p>, index: usize, first: usize) -> Result<(), Unwritable> {
        let (statement, mentions) = (body.statements[index], self.mentions(body));
        self.afford(statement.span, statement.span.len() / 2)?;
        let is_used_earlier = |name: &&str| mentions.of_name(name).is_some_and(|uses| uses.first < first);
        // The text of a class may have other members between the statements.
        let follows_member = index > first && body.container == Container::Members && {
            let gap = Span::new(body.statements[index - 1].span.end, statement.span.start);
            words(self.source.slice(gap)).next().is_some()
        };
        let is_member = body.container == Container::Members
            && matches!(statement.kind, Kind::Def(_) | Kind::Let(_) | Kind::TypeAlias(..) | Kind::Import(_));
        let is_needed_earlier = statement.defined_names().iter().any(is_used_earlier)
            || (is_ambient(statement) && mentions.is_crossed(first));
        let reason = match &statement.kind {
            Kind::Class(_) => "every `try` would take in a class",
            _ if is_member || follows_member => "every `try` would take in a member",
            Kind::Def(_) | Kind::Let(_) if is_needed_earlier => {
                "every `try` would take in a definition that earlier code uses"
            }
            Kind::Import(imports) if imports.iter().any(|it| self.may_clash(body, it, index, first)) => {
                "every `try` would take in an import that may then clash with a local name"
            }
            _ => return self.can_be_tried(body, index),
        };
        Err(Unwritable::new(statement.span, reason))
    }

    /// The statement neither stops the context nor has a call that must stay in tail position.
    pub(super) fn can_be_tried(&self, body: &Body<'p>, index: usize) -> Result<(), Unwritable> {
        let statement = body.statements[index];
        let is_trivial = |later: &&Expr| matches!(later.kind, Kind::Literal(_) | Kind::Return(None));
        let is_last = body.statements[index + 1..].iter().all(is_trivial);
        if self.code.has_stop(statement.span) {
            Err(Unwritable::new(statement.span, "every `try` would take in a `stop()`"))
        } else if let Some(call) = self.tail_call(statement, is_last) {
            Err(Unwritable::new(call.span, "every `try` would take in a tail call"))
        } else {
            Ok(())
        }
    }

    /// In its own block a definition wins over an import. Once the import is in an inner block, a use is ambiguous.
    /// A wildcard may bring in any name, but Spark's `implicits._` has only conversions and encoders.
    fn may_clash(&self, body: &Body<'p>, import: &'p Import, index: usize, first: usize) -> bool {
        let Some(imported) = local_name(import) else { return !model::imports_only_implicits(&import.path) };
        let mentions = self.mentions(body);
        let mut outside = body.statements[..first].iter().flat_map(|earlier| match &earlier.kind {
            Kind::Import(imports) => imports.iter().filter_map(local_name).collect(),
            _ => earlier.defined_names(),
        });
        self.afford(body.span(), first).is_err()
            || outside
                .any(|name| name == imported && mentions.of_name(name).is_some_and(|uses| uses.last > index))
    }

    /// A call in `statement` that may be a tail call of the function around it.
    ///
    /// The compiler makes a loop of a call on another instance too, so any call with the function's name counts.
    fn tail_call(&self, statement: &'p Expr, is_last: bool) -> Option<&'p Expr> {
        let mut scopes = self.code.scopes(statement.span).into_iter().rev();
        let function = scopes.find_map(|scope| match &scope.kind {
            Kind::Def(function) if !std::ptr::eq(scope, statement) => Some(function),
            _ => None,
        })?;
        let head = self.file.slice(function.span.up_to(function.body.as_ref()?.span.start));
        let is_annotated = head.contains("tailrec");
        let needs_arguments = function.parameters.iter().any(|parameter| !parameter.optional);
        let may_recurse = |expr: &Expr| match &expr.kind {
            Kind::Name(name) => *name == function.name,
            Kind::Call(call) if call.name == function.name => {
                match call.receiver.as_ref().map(Expr::peeled) {
                    None | Some(Expr { kind: Kind::This, .. }) => true,
                    // In `def count(rows: RDD[Int]) = rows.count()`, the call lacks the function's arguments.
                    Some(other) => {
                        !matches!(other.kind, Kind::Super) && (call.arity() > 0 || !needs_arguments)
                    }
                }
            }
            // `other(…)` may be `other.apply(…)`.
            kind => is_annotated && function.name == "apply" && matches!(kind, Kind::Call(_)),
        };
        // Under `@tailrec`, the compiler has found each call to be a tail call, however it is written.
        if is_annotated {
            return statement.find(may_recurse);
        }
        let mut tails = Vec::from_iter(is_last.then_some(statement));
        statement.walk(&mut |expr| {
            if let Kind::Return(Some(value)) = &expr.kind {
                tails.push(value);
            }
            true
        });
        while let Some(tail) = tails.pop() {
            match &tail.kind {
                _ if may_recurse(tail) => return Some(tail),
                Kind::Call(call) if trusted::may_skip_its_operand(&call.name) => {
                    tails.extend(call.first_argument())
                }
                // `(go(a))(b)` is one call with two lists.
                Kind::Call(call) if call.name == "apply" => tails.extend(&call.receiver),
                Kind::Typed(inner, _) => tails.push(inner),
                Kind::Block(block) => tails.extend(block.statements.last()),
                Kind::If { then, otherwise, .. } => {
                    tails.extend(otherwise.as_deref().into_iter().chain([&**then]))
                }
                Kind::Match { cases, .. } => tails.extend(cases.iter().map(|case| &case.body)),
                Kind::Try(attempt) if attempt.finally.is_none() => {
                    tails.extend(attempt.cases.iter().map(|case| &case.body))
                }
                _ => {}
            }
        }
        None
    }

    /// The value of a `val` or a `var`, if nothing that is left of the statement can need the broadcast.
    pub(super) fn own_value(&self, statement: &'p Expr) -> Option<&'p Expr> {
        /// Any other extractor is code, which would run after the release.
        fn is_inert(pattern: &Pattern) -> bool {
            match pattern {
                Pattern::Extract(name, parts) => {
                    matches!(name.as_str(), "Array" | "List" | "Some" | "Row" | "::")
                        && parts.iter().all(is_inert)
                }
                Pattern::Tuple(parts) => parts.iter().all(is_inert),
                Pattern::Bind(_, inner) | Pattern::Typed(inner, _) => is_inert(inner),
                _ => true,
            }
        }
        let Kind::Let(binding) = &statement.kind else { return None };
        let is_plain = is_eager(statement, self.file.slice(statement.span)) && is_inert(&binding.pattern);
        if is_plain { binding.value.as_ref() } else { None }
    }

    /// `name`, which `statement` defines, means the same when a new `val` binds it to the result of a `try`.
    pub(super) fn can_export(&self, statement: &Expr, name: &str) -> bool {
        let Kind::Let(binding) = &statement.kind else { return false };
        let text = self.file.slice(statement.span);
        // In a pattern, any other name would be a constant.
        let is_plain = name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
            && !text.contains(&format!("`{name}`"));
        // A singleton or a literal type would be widened.
        let is_widened = binding.declared.as_ref().is_some_and(|ty| ty.name.is_empty());
        text.starts_with("val") && is_plain && !is_widened
    }

    /// The types of `results` mention nothing that `range` defines. Outside a `try`, such a type would be lost:
    ///
    /// ```scala
    /// val graph = new Graph
    /// val node = graph.node()   // a `graph.Node`
    /// ```
    pub(super) fn keep_their_types(&self, body: &Body<'p>, range: &Range<usize>, results: &[&str]) -> bool {
        let (mentions, proof) = (self.mentions(body), self.prover.proof());
        let statements = &body.statements[range.clone()];
        // These names may lead to such a type. A `def` or a `lazy val` can be used before it is defined.
        let deferred = statements.iter().filter(|it| matches!(it.binder(), None | Some(Binder::Lazy)));
        let mut suspects: FxHashSet<_> = deferred.flat_map(|it| it.defined_names()).collect();
        for &statement in statements {
            let Kind::Let(binding) = &statement.kind else { continue };
            let uses_suspect = statement.free_names().iter().any(|(name, _)| suspects.contains(name));
            for name in statement.defined_names() {
                let local = proof.locals().declared_by(statement, name);
                let is_known = binding.declared.is_some() || local.is_some_and(|it| proof.is_scalar(it));
                let may_depend = uses_suspect && !is_known;
                let is_in_path = mentions.in_paths(name).is_some_and(|uses| uses.first < range.end);
                if is_in_path || (may_depend && results.contains(&name)) {
                    return false;
                }
                if may_depend || !local.is_some_and(|it| proof.has_no_type_members(it)) {
                    suspects.insert(name);
                }
            }
        }
        true
    }
}
