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
use super::with_stack;
use crate::source::Span;
use lambdas::{absorb_into_lambda, lambda};

pub struct Lowering<'t> {
    /// The text that was parsed, and the same before it was tidied.
    text: &'t str,
    written: &'t str,
    tidied: &'t Tidied,
    /// Where `text` starts in its file.
    offset: usize,
    captures: Captures<'t>,
    /// The `_`s that wait for the expression that makes them parameters.
    placeholders: Vec<Parameter>,
}

/// The named children of `node` that are code.
fn parts(node: Node) -> Vec<Node> {
    let is_code =
        |child: &Node| !matches!(child.kind(), "end_marker" | "self_type" | "comment" | "block_comment");
    node.children().filter(Node::is_named).filter(is_code).collect()
}

/// The named children of `node` in the field `name`.
fn fields<'n>(node: Node<'n>, name: &str) -> Vec<Node<'n>> {
    in_field(node, name).collect()
}

fn field<'n>(node: Node<'n>, name: &str) -> Option<Node<'n>> {
    in_field(node, name).next()
}

fn in_field<'n>(node: Node<'n>, name: &str) -> impl Iterator<Item = Node<'n>> {
    node.children().filter(move |child| child.is_named() && child.field() == name)
}

fn part<'n>(node: Node<'n>, kind: &str) -> Option<Node<'n>> {
    node.children().find(|child| child.kind() == kind)
}

fn is_in_brackets(node: Node) -> bool {
    node.parent().is_some_and(|parent| {
        matches!(parent.kind(), "arguments" | "parenthesized_expression" | "tuple_expression")
    })
}

/// The span of `range` in `text`, which stands at `offset` in its file, without the blanks at its ends.
pub fn trimmed(text: &str, offset: usize, range: std::ops::Range<usize>) -> Span {
    let text = text[range.clone()].trim_end();
    let end = offset + range.start + text.len();
    Span::new(end - text.trim_start().len(), end)
}

impl<'t> Lowering<'t> {
    pub fn new(written: &'t str, tidied: &'t Tidied, offset: usize, root: Node<'t>) -> Self {
        let text = &tidied.text;
        Self {
            text,
            written,
            tidied,
            offset,
            captures: Captures::of(root, written),
            placeholders: Vec::new(),
        }
    }

    pub fn top_level(&mut self, root: Node) -> Vec<Expr> {
        self.statements(parts(root))
    }

    /// A node may start or end in blanks; a span does not.
    fn span(&self, node: Node) -> Span {
        self.trimmed(node.byte_range())
    }

    fn trimmed(&self, range: std::ops::Range<usize>) -> Span {
        trimmed(self.text, self.offset, range)
    }

    fn word(&self, node: Node) -> &'t str {
        self.written.get(node.byte_range()).unwrap_or_default().trim_matches('`')
    }

    fn statements(&mut self, nodes: Vec<Node>) -> Vec<Expr> {
        let mut statements = Vec::with_capacity(nodes.len());
        for node in nodes {
            match node.kind() {
                "extension_definition" => statements.extend(self.extension(node)),
                "enum_case_definitions" => {
                    let cases = parts(node).into_iter().filter(|case| case.kind().ends_with("enum_case"));
                    statements.extend(cases.map(|case| self.enum_case(case)));
                }
                _ if self.is_filler(node) => {}
                _ => statements.push(self.whole(node)),
            }
        }
        statements
    }

    fn is_filler(&self, node: Node) -> bool {
        self.tidied.fillers.contains(&node.start_byte())
    }

    /// An expression that turns the `_`s inside it into the parameters of a lambda.
    fn whole(&mut self, node: Node) -> Expr {
        let outer = self.placeholders.len();
        let expr = self.expr(node);
        if self.placeholders.len() == outer || expr.as_name().is_some() {
            return expr;
        }
        let parameters = self.placeholders.split_off(outer);
        lambda(expr.span, parameters, expr)
    }

    fn whole_field(&mut self, node: Node, name: &str) -> Expr {
        match field(node, name) {
            Some(child) => self.whole(child),
            None => self.nothing(node),
        }
    }

    fn operand(&mut self, parent: Node, child: Option<Node>) -> Expr {
        match child {
            Some(child) => self.expr(child),
            None => self.nothing(parent),
        }
    }

    fn nothing(&self, node: Node) -> Expr {
        Expr { span: Span::at(self.span(node).end), kind: Kind::Literal(Literal::Other) }
    }

    fn expr(&mut self, node: Node) -> Expr {
        with_stack(|| {
            let span = self.span(node);
            match node.kind() {
                "parenthesized_expression" => match parts(node).pop() {
                    Some(inner) => self.whole(inner).parenthesized(span),
                    None => self.nothing(node),
                },
                "case_block" | "indented_cases" => self.case_lambda(node, span),
                "for_expression" => self.comprehension(node, span),
                _ => Expr { span, kind: self.kind(node, span) },
            }
        })
    }

    fn kind(&mut self, node: Node, span: Span) -> Kind {
        match node.kind() {
            "identifier" | "operator_identifier" => match self.word(node) {
                "this" => Kind::This,
                "super" => Kind::Super,
                name => Kind::Name(name.to_owned()),
            },
            "wildcard" => {
                let name = format!("_${}", span.start);
                self.placeholders.push(Parameter::plain(Pattern::named(&name)));
                Kind::Name(name)
            }
            "null_literal" => Kind::Literal(Literal::Null),
            "boolean_literal" => Kind::Literal(Literal::Bool(self.word(node) == "true")),
            "integer_literal" => {
                Kind::Literal(self.word(node).parse().map_or(Literal::Other, Literal::Integer))
            }
            "string" => Kind::Literal(Literal::Text),
            "xml_expression" => Kind::Text(TextKind::Xml, self.embedded(node)),
            "interpolated_string_expression" => {
                let kind = match field(node, "interpolator").map(|name| self.word(name)) {
                    Some("s" | "f" | "raw") | None => TextKind::String,
                    Some("$") => TextKind::Column,
                    Some(_) => TextKind::Custom,
                };
                Kind::Text(kind, self.embedded(node))
            }
            "call_expression" | "field_expression" | "generic_function" | "infix_expression"
            | "postfix_expression" | "prefix_expression" | "method_value" => self.call(node),
            "assignment_expression" => self.assignment(node),
            "ascription_expression" if field(node, "return_type").is_some() && is_in_brackets(node) => {
                let inner = self.operand(node, parts(node).first().copied());
                let arguments = parts(node).into_iter().skip(1).map(|ty| self.ty(ty)).collect();
                Kind::Typed(
                    Box::new(inner),
                    Box::new(Type { span, name: Type::FUNCTION.to_owned(), arguments, ..Type::default() }),
                )
            }
            // It may be a lambda `x: T => body` in a place where tidying does not look for one.
            "ascription_expression" if field(node, "return_type").is_some() => self.opaque(node, span),
            // The symbol `'key` names nothing.
            "quote_expression" if !self.word(node).ends_with(['}', ']']) => Kind::Literal(Literal::Other),
            "splice_expression" if self.word(node).starts_with("${") => self.dollar_call(node, span),
            "macro_body" | "quote_expression" | "splice_expression" => self.opaque(node, span),
            "ascription_expression" => {
                let inner = self.operand(node, parts(node).first().copied());
                Kind::Typed(
                    Box::new(inner),
                    field(node, "type").map(|ty| Box::new(self.ty(ty))).unwrap_or_default(),
                )
            }
            "tuple_expression" => Kind::Tuple(parts(node).into_iter().map(|part| self.whole(part)).collect()),
            "block" => self.block(parts(node), BlockStyle::Braces),
            "indented_block" => self.block(parts(node), BlockStyle::Indented),
            "lambda_expression" | "colon_argument" => self.lambda(node, span),
            "instance_expression" => self.instance(node),
            "if_expression" => Kind::If {
                condition: Box::new(self.whole_field(node, "condition")),
                then: Box::new(self.whole_field(node, "consequence")),
                otherwise: field(node, "alternative").map(|part| Box::new(self.whole(part))),
            },
            "match_expression" => Kind::Match {
                subject: Box::new(self.operand(node, field(node, "value"))),
                cases: field(node, "body").map(|body| self.cases(body)).unwrap_or_default(),
            },
            "while_expression" | "do_while_expression" => Kind::While {
                condition: Box::new(self.whole_field(node, "condition")),
                body: Box::new(self.whole_field(node, "body")),
                body_first: node.kind() == "do_while_expression",
            },
            "try_expression" => self.attempt(node),
            "return_expression" => Kind::Return(parts(node).pop().map(|value| Box::new(self.whole(value)))),
            "throw_expression" => Kind::Throw(Box::new(self.operand(node, parts(node).pop()))),
            "val_definition" | "var_definition" | "val_declaration" | "var_declaration" => self.binding(node),
            "given_definition" => self.given(node),
            "function_definition" | "function_declaration" => {
                Kind::Def(Box::new(self.function(node, definitions::parameter_lists(node))))
            }
            "class_definition" | "object_definition" | "trait_definition" | "enum_definition"
            | "package_object" | "package_clause" => Kind::Class(Box::new(self.class(node))),
            "import_declaration" | "export_declaration" => {
                Kind::Import(imports(&self.written[node.byte_range()]))
            }
            "type_definition" => {
                Kind::TypeAlias(self.name(node), field(node, "type").map(|ty| Box::new(self.ty(ty))))
            }
            "floating_point_literal" | "character_literal" | "unit" => Kind::Literal(Literal::Other),
            _ => self.opaque(node, span),
        }
    }

    fn block(&mut self, nodes: Vec<Node>, style: BlockStyle) -> Kind {
        let statements = absorb_into_lambda(self.statements(nodes));
        Kind::Block(Block { statements, style })
    }

    /// The statements that follow an arrow, as one block.
    fn after_arrow(&mut self, mut nodes: Vec<Node>, owner: Node) -> Expr {
        if let [only] = nodes[..]
            && only.kind() == "indented_block"
        {
            nodes = parts(only);
        }
        let statements = absorb_into_lambda(self.statements(nodes));
        let span = statements.iter().map(|statement| statement.span).reduce(Span::cover);
        let kind = Kind::Block(Block { statements, style: BlockStyle::AfterArrow });
        Expr { span: span.unwrap_or_else(|| self.nothing(owner).span), kind }
    }

    /// Code that has no tree of its own counts as a closure over every word in it.
    fn opaque(&self, node: Node, span: Span) -> Kind {
        let text = self.written.get(node.byte_range()).unwrap_or(&self.text[node.byte_range()]);
        let name =
            |word: Span| Expr { span, kind: Kind::Name(text[word.range()].trim_matches('`').to_owned()) };
        lambda(
            span,
            Vec::new(),
            Expr { span, kind: Kind::Unmodelled(super::words(text).map(name).collect()) },
        )
        .kind
    }

    /// The expressions inside an interpolated string or XML.
    fn embedded(&mut self, node: Node) -> Vec<Expr> {
        let (mut found, mut todo) = (Vec::new(), vec![node]);
        while let Some(outer) = todo.pop() {
            for inner in parts(outer) {
                if inner.kind() == "block" || outer.kind() == "interpolation" {
                    found.push(self.whole(inner));
                } else {
                    todo.push(inner);
                }
            }
        }
        found.sort_by_key(|code| code.span.start);
        found
    }

    fn cases(&mut self, node: Node) -> Vec<Case> {
        parts(node)
            .into_iter()
            .filter(|part| part.kind() == "case_clause")
            .map(|case| self.case(case))
            .collect()
    }

    fn case(&mut self, node: Node) -> Case {
        let pattern = field(node, "pattern");
        let start = part(node, "case").unwrap_or(node);
        Case {
            head: Span::new(self.span(start).start, self.span(pattern.unwrap_or(node)).end),
            pattern: pattern.map_or(Pattern::Anything, |pattern| self.pattern(pattern)),
            mentions: pattern.map(|pattern| self.mentions(pattern)).unwrap_or_default(),
            guard: part(node, "guard").map(|guard| self.whole_field(guard, "condition")),
            body: self.after_arrow(fields(node, "body"), node),
        }
    }

    /// `{ case … }` is a lambda that matches on its parameter.
    fn case_lambda(&mut self, node: Node, span: Span) -> Expr {
        let name = format!("_${}", span.start);
        let subject = Box::new(Expr { span: Span::at(span.start), kind: Kind::Name(name.clone()) });
        let body = Expr { span, kind: Kind::Match { subject, cases: self.cases(node) } };
        lambda(span, vec![Parameter::plain(Pattern::named(name))], body)
    }

    fn attempt(&mut self, node: Node) -> Kind {
        let body = self.whole_field(node, "body");
        let cases = part(node, "catch_clause").map_or_else(Vec::new, |catch| match parts(catch).pop() {
            _ if field(catch, "pattern").is_some() => vec![self.case(catch)],
            Some(cases) if matches!(cases.kind(), "case_block" | "indented_cases") => self.cases(cases),
            // `catch handler` may catch anything or nothing.
            handler => {
                let body = self.operand(catch, handler);
                vec![Case {
                    head: body.span,
                    pattern: Pattern::Constant,
                    mentions: Vec::new(),
                    guard: None,
                    body,
                }]
            }
        });
        let finally =
            part(node, "finally_clause").and_then(|clause| parts(clause).pop()).map(|body| self.whole(body));
        Kind::Try(Box::new(Try { body, cases, finally }))
    }
}

impl Expr {
    /// Brackets become a block of their own, so that both the inner and the outer span stay true.
    fn parenthesized(self, span: Span) -> Expr {
        Expr { span, kind: Kind::Block(Block { statements: vec![self], style: BlockStyle::Implied }) }
    }
}
