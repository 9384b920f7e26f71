//! Lowers lambdas, and gives those that stand as statements the rest of their block.

use super::{Lowering, Node, block_after_arrow};
use crate::source::Span;
use crate::syntax::outline::Indentation;
use crate::syntax::parser;
use crate::syntax::tree::{BlockStyle, Expr, Function, Kind, Parameter, Pattern, Type};

pub fn lambda(span: Span, parameters: Vec<Parameter>, body: Expr) -> Kind {
    Kind::Lambda(Box::new(Function { span, parameters, body: Some(body), ..Function::default() }))
}

/// A parameter that the source does not name, as in `_ + 1`, and its use at `offset`.
pub fn unnamed_parameter(offset: usize) -> (Parameter, Expr) {
    let name = format!("_${offset}");
    (Parameter::plain(Pattern::named(&name)), Expr { span: Span::at(offset), kind: Kind::Name(name) })
}

impl Lowering<'_> {
    /// `x => …`, and Scala 3's `xs.map: x =>`.
    pub(super) fn lambda(&mut self, node: Node, span: Span) -> Kind {
        // In `[T] => (x: T) => x` the parameters end at the second arrow.
        let arrow = node.children().filter(|child| matches!(child.kind, "=>" | "?=>")).last();
        let Some(arrow) = arrow else { return self.operand(node, node.parts().last()).kind };
        let (head, body): (Vec<_>, Vec<_>) =
            node.parts().partition(|part| part.bytes.start < arrow.bytes.end);
        let mut head = head.into_iter().filter(|part| part.kind != "type_parameters");
        let mut parameters = match head.next() {
            Some(list) if list.kind == "bindings" => list.parts().map(|p| self.parameter(p)).collect(),
            Some(name) => {
                let declared = head.next().map(|ty| self.ty(ty)).or_else(|| self.blanked_type(name));
                vec![Parameter { declared, ..Parameter::plain(Pattern::named(self.word(name))) }]
            }
            None => Vec::new(),
        };
        if node.has("implicit") || node.has("?=>") {
            parameters.iter_mut().for_each(|parameter| parameter.modifiers.implicit = true);
        }
        let in_braces = self.tidied.text[..node.bytes.start].trim_end().ends_with('{');
        let body = match body[..] {
            [only] if !in_braces && !only.kind.ends_with("_definition") && !self.is_filler(only) => {
                self.whole(only)
            }
            _ => self.after_arrow(body, node),
        };
        lambda(span, parameters, body)
    }

    /// The type that tidying took from the parameter `name`. `name: Type` is parsed again, as an ascription.
    fn blanked_type(&self, name: Node) -> Option<Type> {
        let written = *self.tidied.typed_names.get(&name.bytes.start)?;
        let in_file = Span::new(self.offset + written.start, self.offset + written.end);
        let parsed =
            parser::lowered(&self.written[written.range()], in_file.start, in_file, Indentation::Significant);
        match &parsed.first()?.find(|expr| matches!(expr.kind, Kind::Typed(..)))?.kind {
            Kind::Typed(_, ty) => Some(Type::clone(ty)),
            _ => None,
        }
    }
}

/// The function of a lambda that was written with an arrow, as against one that lowering made.
fn arrow_lambda(statement: &mut Expr) -> Option<&mut Function> {
    let Kind::Lambda(function) = &mut statement.kind else { return None };
    let is_made = function.parameters.iter().any(|parameter| parameter.name().starts_with("_$"))
        || matches!(function.body, Some(Expr { kind: Kind::Unmodelled(_), .. }));
    (!is_made).then_some(function)
}

/// All that follows the arrow of a lambda in a block is its body, wherever the grammar ends it: `{ x => a; b }` is one
/// lambda. In `{ x => y => a; b }`, `b` belongs to the inner one.
pub fn absorb_into_lambda(mut statements: Vec<Expr>) -> Vec<Expr> {
    for index in (0..statements.len().saturating_sub(1)).rev() {
        let Some(function) = arrow_lambda(&mut statements[index]) else { continue };
        let parameters = std::mem::take(&mut function.parameters);
        let mut body = match function.body.take() {
            Some(Expr { kind: Kind::Block(block), .. }) if block.style == BlockStyle::AfterArrow => {
                block.statements
            }
            other => other.into_iter().collect(),
        };
        body.extend(statements.drain(index + 1..));
        let body = block_after_arrow(body, statements[index].span.end);
        let span = statements[index].span.up_to(body.span.end);
        statements[index] = Expr { span, kind: lambda(span, parameters, body) };
    }
    statements
}
