//! Gives a name to a broadcast that has none, and finds names that are free.

use std::rc::Rc;

use super::{Unwritable, Writer};
use crate::fix::locate::Body;
use crate::index::mentions;
use crate::ir::{Callee, Op, Site, SiteKind, Step, Via};
use crate::semantic::Owner;
use crate::source::Span;
use crate::syntax::tree::{Binder, BlockStyle, Call, Expr, Kind, Parameter};
use crate::syntax::{File, words};

pub struct Naming {
    pub name: String,
    /// The call, and its text as the value of a `val`.
    pub span: Span,
    pub call: String,
}

/// Types that every file can name without an import.
const EVERYWHERE: [&str; 18] = [
    "Int",
    "Long",
    "Double",
    "Float",
    "Boolean",
    "Byte",
    "Short",
    "Char",
    "String",
    "Any",
    "Array",
    "Seq",
    "IndexedSeq",
    "List",
    "Vector",
    "Set",
    "Map",
    "Option",
];

impl<'p> Writer<'_, 'p> {
    /// `wanted`, or the same with a number, such that the function has no such word and no other fix has taken it.
    pub(super) fn fresh_name(&self, wanted: &str) -> String {
        let mut coined = self.coined.borrow_mut();
        if coined.is_empty() {
            let graph = &self.code.graph;
            let text = self.source.slice(graph.function.map_or(graph.span(), |function| function.span));
            coined.extend(
                text.split(|c: char| !c.is_alphanumeric() && c != '_').map(|word| (word.to_owned(), 1)),
            );
        }
        let mut name = wanted.to_owned();
        while coined.contains_key(&name) {
            let number = coined.entry(wanted.to_owned()).or_default();
            *number += 1;
            name = format!("{wanted}{number}");
        }
        coined.insert(name.clone(), 1);
        name
    }

    /// The statement before which the call can be evaluated with no change of order, and its new name.
    pub fn name_call(&self, site: &Site<'p>) -> Result<(Rc<Body<'p>>, usize, Naming), Unwritable> {
        self.named(site)
            .ok_or(Unwritable::new(site.span, "to name the broadcast would change the code's meaning"))
    }

    fn named(&self, site: &Site<'p>) -> Option<(Rc<Body<'p>>, usize, Naming)> {
        let mut chain = self.code.ancestors(site.span);
        let expr = *chain.last().filter(|_| site.aliases.iter().all(|(path, _)| path.is_empty()))?;
        let text = match (site.kind, expr.as_call()) {
            (SiteKind::Call, Some(call)) if call.types.is_empty() => self.typed(call, expr, &chain, site)?,
            _ => self.source.slice(expr.span).to_owned(),
        };
        while let [.., parent, child] = chain[..] {
            let is_strict = match &parent.kind {
                Kind::Call(call)
                    if matches!(
                        call.name.as_str(),
                        "&&" | "||" | "getOrElse" | "orElse" | "fill" | "Try"
                    ) =>
                {
                    call.receiver.as_ref().filter(|receiver| std::ptr::eq(*receiver, child))?;
                    true
                }
                Kind::Block(block) => block.style == BlockStyle::Implied && block.statements.len() == 1,
                Kind::Let(binding) => binding.binder != Binder::Lazy,
                Kind::Call(_)
                | Kind::New(_)
                | Kind::Tuple(_)
                | Kind::Typed(..)
                | Kind::Assign { .. }
                | Kind::Return(_)
                | Kind::Text(..) => true,
                Kind::If { condition: first, .. } | Kind::Match { subject: first, .. } => {
                    std::ptr::eq(&**first, child)
                }
                _ => false,
            };
            if !is_strict {
                break;
            }
            chain.pop();
        }
        let statement = chain[chain.len() - 1];
        let is_placeholder = |part: &Expr| part.as_name().is_some_and(|name| name.starts_with("_$"));
        if self.code.first_risk(statement.span.up_to(expr.span.start)).is_some()
            || statement.free_names().iter().any(|(_, part)| is_placeholder(part))
        {
            return None;
        }
        let body = self.code.body_of(&chain)?;
        let content = expr
            .as_call()
            .and_then(Call::first_argument)
            .and_then(Expr::as_name)
            .filter(|_| site.kind == SiteKind::Call);
        let content = content.filter(|name| name.chars().all(char::is_alphanumeric));
        let name =
            self.fresh_name(&content.map_or_else(|| "shared".to_owned(), |name| format!("{name}Broadcast")));
        let index = body.index_at(statement.span.start);
        Some((body, index, Naming { name, span: expr.span, call: text }))
    }

    /// `Broadcast` is invariant, so as an argument the call took its type from the parameter. A `val` must be told.
    fn typed(&self, call: &Call, expr: &Expr, chain: &[&'p Expr], site: &Site<'p>) -> Option<String> {
        let text = self.source.slice(expr.span);
        let is_argument = match chain.iter().rev().nth(1).map(|parent| &parent.kind) {
            Some(Kind::Call(outer)) => {
                outer.receiver.as_ref().is_none_or(|receiver| !std::ptr::eq(receiver, expr))
            }
            parent => !matches!(parent, None | Some(Kind::Block(_))),
        };
        if !is_argument {
            return Some(text.to_owned());
        }
        let here =
            Owner { file: self.file, template: self.file.items()[self.file.item_at(expr.span.start)?].owner };
        let (owner, signature, parameter) = self.receiving_parameter(here, site)?;
        let content = owner.file.slice(parameter.declared.as_ref()?.arguments.first()?.span);
        let generics = signature
            .split('(')
            .next()
            .and_then(|head| head.split_once('['))
            .map_or("", |(_, generics)| generics);
        let is_generic = |word: &str| word == "_" || mentions(generics, word).next().is_some();
        if is_generic(content) || self.has_plain_type(call, content) {
            return Some(text.to_owned());
        }
        // A name means the same here as there if it stands in the same class, or if neither file gives it a meaning.
        let is_imported = |file: &File, word: &str| {
            file.imports().any(|import| {
                mentions(import, word).next().is_some()
                    || import.ends_with("collection._")
                    || import.ends_with("mutable._")
            })
        };
        let is_shared = |word: &str| {
            owner == here
                || (EVERYWHERE.contains(&word)
                    && !is_imported(owner.file, word)
                    && !is_imported(self.file, word))
        };
        let (head, tail) = text.split_at(call.name_span.end - expr.span.start);
        let can_be_written = words(content)
            .map(|word| &content[word.range()])
            .all(|word| is_shared(word) && !is_generic(word));
        (can_be_written && tail.starts_with('(')).then(|| format!("{head}[{content}]{tail}"))
    }

    /// The parameter that the broadcast is passed for, with where its function or class stands and that one's text.
    fn receiving_parameter(
        &self,
        here: Owner<'p>,
        site: &Site<'p>,
    ) -> Option<(Owner<'p>, &'p str, &'p Parameter)> {
        let graph = &self.code.graph;
        let Op::Create { to } = graph.nodes[site.node].op else { return None };
        let reader = &graph.nodes[*graph.usages.get(&to)?.reads.first()?];
        match &reader.op {
            Op::Invoke(invoke) => {
                let (owner, function) = match &invoke.callee {
                    Callee::Member(member) => (member.owner, member.signature()?),
                    Callee::Local(local) => (here, local.function?),
                    Callee::Unknown => return None,
                };
                let &(_, index) =
                    invoke.arguments.iter().find(|(input, _)| input.var == to && input.via == Via::Copy)?;
                let text = owner.file.slice(function.span);
                Some((owner, &text[mentions(text, "def").next()?..], &function.parameters[index]))
            }
            Op::Flow { from, .. } => {
                let Via::Wrap(Step::Field(field)) = from.iter().find(|input| input.var == to)?.via else {
                    return None;
                };
                let name = match &self.code.ancestors(reader.span).last()?.kind {
                    Kind::New(class) => &class.parents.first()?.name,
                    Kind::Call(call) => &call.name,
                    _ => return None,
                };
                let class = self.symbols.class(here, name)?;
                let header = class.file.slice(class.file.templates()[class.template].header);
                let parameter =
                    class.header().parameters.iter().find(|parameter| parameter.name() == field)?;
                Some((class, &header[mentions(header, "class").next()?..], parameter))
            }
            _ => None,
        }
    }

    /// What is broadcast is a parameter of exactly this type.
    fn has_plain_type(&self, call: &Call, wanted: &str) -> bool {
        let (name, function) = (call.first_argument().and_then(Expr::as_name), self.code.graph.function);
        let parameter = function
            .and_then(|function| function.parameters.iter().find(|parameter| Some(parameter.name()) == name));
        parameter
            .and_then(|parameter| parameter.declared.as_ref())
            .is_some_and(|ty| self.source.slice(ty.span) == wanted)
    }
}
