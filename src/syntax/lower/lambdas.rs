//! Lowers lambdas, and gives those that stand as statements the rest of their block.

use super::{Lowering, Node, part, parts};
use crate::source::Span;
use crate::syntax::parser;
use crate::syntax::tidy::Indentation;
use crate::syntax::tree::{Block, BlockStyle, Expr, Function, Kind, Parameter, Pattern, Type};

pub fn lambda(span: Span, parameters: Vec<Parameter>, body: Expr) -> Expr {
    let function = Function { span, parameters, body: Some(body), ..Function::default() };
    Expr { span, kind: Kind::Lambda(Box::new(function)) }
}

impl Lowering<'_> {
    /// `x => …`, and Scala 3's `xs.map: x =>`.
    pub(super) fn lambda(&mut self, node: Node, span: Span) -> Kind {
        // In `[T] => (x: T) => x` the parameters end at the second arrow.
        let arrow = node.children().filter(|child| matches!(child.kind(), "=>" | "?=>")).last();
        let body_start = arrow.map_or(0, |arrow| arrow.end_byte());
        let (head, body): (Vec<_>, Vec<_>) =
            parts(node).into_iter().partition(|part| part.start_byte() < body_start);
        if arrow.is_none() {
            return self.operand(node, body.last().copied()).kind;
        }
        let mut head = head.into_iter().filter(|part| part.kind() != "type_parameters");
        let mut parameters = match head.next() {
            Some(list) if list.kind() == "bindings" => {
                parts(list).into_iter().map(|p| self.parameter(p, 0)).collect()
            }
            Some(name) => {
                let declared = head.next().map(|ty| self.ty(ty)).or_else(|| self.blanked_type(name));
                vec![Parameter { declared, ..Parameter::plain(Pattern::named(self.word(name))) }]
            }
            None => Vec::new(),
        };
        if part(node, "implicit").or_else(|| part(node, "?=>")).is_some() {
            parameters.iter_mut().for_each(|parameter| parameter.modifiers.implicit = true);
        }
        let in_braces = self.text[..node.start_byte()].trim_end().ends_with('{');
        let body = match body[..] {
            [only] if !in_braces && !only.kind().ends_with("_definition") && !self.is_filler(only) => {
                self.whole(only)
            }
            _ => self.after_arrow(body, node),
        };
        lambda(span, parameters, body).kind
    }

    /// The type that tidying took from the parameter `name`. `name: Type` is parsed again, as an ascription.
    fn blanked_type(&self, name: Node) -> Option<Type> {
        let written = *self.tidied.typed_names.get(&name.start_byte())?;
        let in_file = Span::new(self.offset + written.start, self.offset + written.end);
        let parsed =
            parser::lowered(&self.written[written.range()], in_file.start, in_file, Indentation::Significant);
        match &parsed.first()?.find(|expr| matches!(expr.kind, Kind::Typed(..)))?.kind {
            Kind::Typed(_, ty) => Some(Type::clone(ty)),
            _ => None,
        }
    }
}

/// A lambda that was written with an arrow, as against one that lowering made.
fn arrow_lambda(statement: &mut Expr) -> Option<(&mut Span, &mut Function)> {
    let Expr { span, kind: Kind::Lambda(function) } = statement else { return None };
    let is_made = function.parameters.iter().any(|parameter| parameter.name().starts_with("_$"))
        || matches!(function.body, Some(Expr { kind: Kind::Unmodelled(_), .. }));
    (!is_made).then_some((span, function))
}

/// All that follows the arrow of a lambda in a block is its body, wherever the grammar ends it.
pub fn absorb_into_lambda(mut statements: Vec<Expr>) -> Vec<Expr> {
    for index in (0..statements.len().saturating_sub(1)).rev() {
        if arrow_lambda(&mut statements[index]).is_none() {
            continue;
        }
        let rest = statements.split_off(index + 1);
        let Some((span, function)) = arrow_lambda(&mut statements[index]) else { break };
        let mut body = match function.body.take() {
            Some(Expr { kind: Kind::Block(block), .. }) if block.style == BlockStyle::AfterArrow => {
                block.statements
            }
            other => other.into_iter().collect(),
        };
        body.extend(rest);
        // In `a => b => …` the rest belongs to the inner lambda.
        let body = crate::syntax::with_stack(|| absorb_into_lambda(body));
        let whole = body[0].span.cover(body[body.len() - 1].span);
        (span.end, function.span.end) = (whole.end, whole.end);
        function.body = Some(Expr {
            span: whole,
            kind: Kind::Block(Block { statements: body, style: BlockStyle::AfterArrow }),
        });
    }
    statements
}
