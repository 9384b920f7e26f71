//! Turns tree-sitter's nodes into our tree. This file has the dispatch, blocks and control flow.

mod calls;
mod classes;
mod definitions;
mod lambdas;
mod patterns;

use super::captures::Captures;
use super::imports::imports;
use super::nodes::Node;
use super::tidy::Tidied;
use super::tree::{Block, BlockStyle, Case, Expr, Kind, Literal, Parameter, Pattern, TextKind, Try, Type};
use super::{with_stack, words};
use crate::source::Span;
use lambdas::{absorb_into_lambda, lambda, unnamed_parameter};

/// The statements of `root`, which is the tree of `tidied`. That was made of `written`, which stands at `offset` in its
/// file.
pub fn lower(root: Node, tidied: &Tidied, written: &str, offset: usize) -> Vec<Expr> {
    let captures = Captures::of(root, written);
    Lowering { written, tidied, offset, captures, placeholders: Vec::new() }.statements(root.parts())
}

struct Lowering<'t> {
    written: &'t str,
    tidied: &'t Tidied,
    offset: usize,
    captures: Captures<'t>,
    /// The `_`s that wait for the expression that makes them parameters.
    placeholders: Vec<Parameter>,
}

/// The span of `bytes` in `text`, which stands at `offset` in its file, without the blanks at its ends.
pub fn trimmed(text: &str, offset: usize, bytes: Span) -> Span {
    let text = text[bytes.range()].trim_end();
    let end = offset + bytes.start + text.len();
    Span::new(end - text.trim_start().len(), end)
}

/// The statements that follow an arrow, as one block. If there are none, it stands at `end`.
fn block_after_arrow(statements: Vec<Expr>, end: usize) -> Expr {
    let statements = with_stack(|| absorb_into_lambda(statements));
    let span = statements.iter().map(|statement| statement.span).reduce(Span::cover).unwrap_or(Span::at(end));
    Expr { span, kind: Kind::Block(Block { statements, style: BlockStyle::AfterArrow }) }
}

impl<'t> Lowering<'t> {
    /// A node may start or end in blanks; a span does not.
    fn span(&self, node: Node) -> Span {
        self.trimmed(node.bytes)
    }

    fn trimmed(&self, bytes: Span) -> Span {
        trimmed(&self.tidied.text, self.offset, bytes)
    }

    fn word(&self, node: Node) -> &'t str {
        self.written.get(node.bytes.range()).unwrap_or_default().trim_matches('`')
    }

    fn statements<'n>(&mut self, nodes: impl IntoIterator<Item = Node<'n>>) -> Vec<Expr> {
        let mut statements = Vec::new();
        for node in nodes {
            match node.kind {
                "extension_definition" => statements.extend(self.extension(node)),
                "enum_case_definitions" => {
                    let cases = node.parts().filter(|case| case.kind.ends_with("enum_case"));
                    statements.extend(cases.map(|case| self.expr(case)));
                }
                _ if self.is_filler(node) => {}
                _ => statements.push(self.whole(node)),
            }
        }
        statements.shrink_to_fit();
        statements
    }

    fn is_filler(&self, node: Node) -> bool {
        self.tidied.fillers.contains(&node.bytes.start)
    }

    /// An expression that turns the `_`s inside it into the parameters of a lambda, as the argument of `map(_ + 1)` does.
    fn whole(&mut self, node: Node) -> Expr {
        let outer = self.placeholders.len();
        let expr = self.expr(node);
        if self.placeholders.len() == outer || expr.as_name().is_some() {
            return expr;
        }
        Expr { span: expr.span, kind: lambda(expr.span, self.placeholders.split_off(outer), expr) }
    }

    fn whole_field(&mut self, node: Node, name: &str) -> Expr {
        node.field(name).map(|child| self.whole(child)).unwrap_or_else(|| self.nothing(node))
    }

    /// An expression that leaves its `_`s to the one around it.
    fn operand(&mut self, parent: Node, child: Option<Node>) -> Expr {
        child.map(|child| self.expr(child)).unwrap_or_else(|| self.nothing(parent))
    }

    /// What stands in for a part that `node` lacks.
    fn nothing(&self, node: Node) -> Expr {
        Expr { span: Span::at(self.span(node).end), kind: Kind::Literal(Literal::Other) }
    }

    fn expr(&mut self, node: Node) -> Expr {
        let span = self.span(node);
        Expr { span, kind: with_stack(|| self.kind(node, span)) }
    }

    fn kind(&mut self, node: Node, span: Span) -> Kind {
        match node.kind {
            "identifier" | "operator_identifier" => match self.word(node) {
                "this" => Kind::This,
                "super" => Kind::Super,
                name => Kind::Name(name.to_owned()),
            },
            "wildcard" => {
                let (parameter, value) = unnamed_parameter(span.start);
                self.placeholders.push(parameter);
                value.kind
            }
            "null_literal" => Kind::Literal(Literal::Null),
            "boolean_literal" => Kind::Literal(Literal::Bool(self.word(node) == "true")),
            "integer_literal" => {
                Kind::Literal(self.word(node).parse().map_or(Literal::Other, Literal::Integer))
            }
            "string" => Kind::Literal(Literal::Text),
            "floating_point_literal" | "character_literal" | "unit" => Kind::Literal(Literal::Other),
            // The symbol `'key` names nothing.
            "quote_expression" if !self.word(node).ends_with(['}', ']']) => Kind::Literal(Literal::Other),
            "xml_expression" => Kind::Text(TextKind::Xml, self.embedded(node)),
            "interpolated_string_expression" => {
                let kind = match node.field("interpolator").map(|name| self.word(name)) {
                    Some("s" | "f" | "raw") | None => TextKind::String,
                    Some("$") => TextKind::Column,
                    Some(_) => TextKind::Custom,
                };
                Kind::Text(kind, self.embedded(node))
            }
            "call_expression" => self.application(node),
            "field_expression" | "postfix_expression" => self.selection(node),
            "generic_function" => self.type_application(node),
            "infix_expression" => self.infix(node),
            "prefix_expression" => self.prefix(node),
            "method_value" => self.method_value(node),
            "splice_expression" if self.word(node).starts_with("${") => self.dollar_call(node, span),
            "assignment_expression" => self.assignment(node),
            "for_expression" => self.comprehension(node, span),
            "ascription_expression" => self.ascription(node, span),
            "tuple_expression" => Kind::Tuple(node.parts().map(|part| self.whole(part)).collect()),
            // Brackets become a block of their own, so that both the inner and the outer span stay true.
            "parenthesized_expression" => self.block(node, BlockStyle::Implied),
            "block" => self.block(node, BlockStyle::Braces),
            "indented_block" => self.block(node, BlockStyle::Indented),
            "lambda_expression" | "colon_argument" => self.lambda(node, span),
            // `{ case … }` is a lambda that matches on its parameter.
            "case_block" | "indented_cases" => {
                let (parameter, subject) = unnamed_parameter(span.start);
                let kind = Kind::Match { subject: Box::new(subject), cases: self.cases(node) };
                lambda(span, vec![parameter], Expr { span, kind })
            }
            "instance_expression" => Kind::New(self.parents(node.parts())),
            "if_expression" => Kind::If {
                condition: Box::new(self.whole_field(node, "condition")),
                then: Box::new(self.whole_field(node, "consequence")),
                otherwise: node.field("alternative").map(|part| Box::new(self.whole(part))),
            },
            "match_expression" => Kind::Match {
                subject: Box::new(self.operand(node, node.field("value"))),
                cases: node.field("body").map(|body| self.cases(body)).unwrap_or_default(),
            },
            "while_expression" | "do_while_expression" => Kind::While {
                condition: Box::new(self.whole_field(node, "condition")),
                body: Box::new(self.whole_field(node, "body")),
                body_first: node.kind == "do_while_expression",
            },
            "try_expression" => self.attempt(node),
            "return_expression" => Kind::Return(node.parts().last().map(|value| Box::new(self.whole(value)))),
            "throw_expression" => Kind::Throw(Box::new(self.operand(node, node.parts().last()))),
            "val_definition" | "var_definition" | "val_declaration" | "var_declaration" => self.binding(node),
            "given_definition" => self.given(node),
            "function_definition" | "function_declaration" => Kind::Def(self.function(node, None)),
            "class_definition" | "object_definition" | "trait_definition" | "enum_definition"
            | "simple_enum_case" | "full_enum_case" | "package_object" | "package_clause" => {
                Kind::Class(self.class(node))
            }
            "import_declaration" | "export_declaration" => {
                Kind::Import(imports(&self.written[node.bytes.range()]))
            }
            "type_definition" => Kind::TypeAlias(self.name(node), self.declared(node).map(Box::new)),
            _ => self.opaque(node, span),
        }
    }

    fn block(&mut self, node: Node, style: BlockStyle) -> Kind {
        Kind::Block(Block { statements: absorb_into_lambda(self.statements(node.parts())), style })
    }

    /// `nodes` follow the arrow of `owner`.
    fn after_arrow(&mut self, nodes: Vec<Node>, owner: Node) -> Expr {
        let statements = match nodes[..] {
            [only] if only.kind == "indented_block" => self.statements(only.parts()),
            _ => self.statements(nodes),
        };
        block_after_arrow(statements, self.span(owner).end)
    }

    /// `x: T`, or `(f: A => B)`. Outside brackets the latter may be a lambda, in a place where tidying does not look for
    /// one.
    fn ascription(&mut self, node: Node, span: Span) -> Kind {
        let ty = match (node.field("return_type"), node.parent_kind) {
            (None, _) => self.declared(node).unwrap_or_default(),
            (_, "arguments" | "parenthesized_expression" | "tuple_expression") => {
                self.applied(node, Type::FUNCTION, node.parts().skip(1))
            }
            _ => return self.opaque(node, span),
        };
        Kind::Typed(Box::new(self.operand(node, node.parts().next())), Box::new(ty))
    }

    /// Code that has no tree of its own, such as a macro's, counts as a closure over every word in it.
    fn opaque(&self, node: Node, span: Span) -> Kind {
        let text = self.written.get(node.bytes.range()).unwrap_or(&self.tidied.text[node.bytes.range()]);
        let names = words(text).map(|word| Kind::Name(text[word.range()].trim_matches('`').to_owned()));
        let kind = Kind::Unmodelled(names.map(|kind| Expr { span, kind }).collect());
        lambda(span, Vec::new(), Expr { span, kind })
    }

    /// The expressions inside an interpolated string or XML.
    fn embedded(&mut self, node: Node) -> Vec<Expr> {
        let mut found = Vec::new();
        for part in node.parts() {
            if part.kind == "block" || node.kind == "interpolation" {
                found.push(self.whole(part));
            } else {
                found.extend(with_stack(|| self.embedded(part)));
            }
        }
        found
    }

    fn cases(&mut self, node: Node) -> Vec<Case> {
        node.parts().filter(|part| part.kind == "case_clause").map(|case| self.case(case)).collect()
    }

    fn case(&mut self, node: Node) -> Case {
        let pattern = node.field("pattern");
        let start = node.child("case").unwrap_or(node);
        Case {
            head: Span::new(self.span(start).start, self.span(pattern.unwrap_or(node)).end),
            pattern: pattern.map_or(Pattern::Anything, |pattern| self.pattern(pattern)),
            mentions: pattern.map(|pattern| self.mentions(pattern)).unwrap_or_default(),
            guard: node.child("guard").map(|guard| self.whole_field(guard, "condition")),
            body: self.after_arrow(node.fields("body").collect(), node),
        }
    }

    fn attempt(&mut self, node: Node) -> Kind {
        let body = self.whole_field(node, "body");
        let cases = node.child("catch_clause").map_or_else(Vec::new, |catch| match catch.parts().last() {
            _ if catch.field("pattern").is_some() => vec![self.case(catch)],
            Some(cases) if matches!(cases.kind, "case_block" | "indented_cases") => self.cases(cases),
            // `catch handler` may catch anything or nothing.
            handler => {
                let (body, pattern) = (self.operand(catch, handler), Pattern::Constant);
                vec![Case { head: body.span, pattern, mentions: Vec::new(), guard: None, body }]
            }
        });
        let finally = node.child("finally_clause").and_then(|clause| clause.parts().last());
        Kind::Try(Box::new(Try { body, cases, finally: finally.map(|body| self.whole(body)) }))
    }
}
