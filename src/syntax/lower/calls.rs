//! Lowers the many spellings of a call, and what is sugar for one: `for` and updates.

use super::lambdas::{lambda, unnamed_parameter};
use super::{Lowering, Node};
use crate::source::Span;
use crate::syntax::tree::{Argument, Block, BlockStyle, Call, Expr, Kind, Let, Modifiers, Parameter, Role};

fn positional(value: Expr) -> Argument {
    Argument { name: None, value, spread: false }
}

/// It is `_`, perhaps with a type or in brackets.
fn is_placeholder<'n>(node: Node<'n>) -> bool {
    let inside = |outer: &Node<'n>| match outer.kind {
        "ascription_expression" | "parenthesized_expression" => outer.parts().next(),
        _ => None,
    };
    std::iter::successors(Some(node), inside).any(|it| it.kind == "wildcard")
}

/// Makes `sc.broadcast`, where a function is wanted, into `sc.broadcast(_)`.
fn expand_method(Expr { span, kind }: &mut Expr) {
    match kind {
        Kind::Call(call) if call.role == Role::Broadcast && call.lists.is_empty() => {
            let (parameter, argument) = unnamed_parameter(span.end);
            call.lists.push(vec![positional(argument)]);
            *kind =
                lambda(*span, vec![parameter], Expr { span: *span, kind: Kind::Call(std::mem::take(call)) });
        }
        Kind::Block(block) if block.statements.len() == 1 => expand_method(&mut block.statements[0]),
        _ => {}
    }
}

/// Adds a list of arguments to `call`.
fn add_list(call: &mut Call, mut arguments: Vec<Argument>) {
    if let ("map" | "mapValues" | "foreach", [function]) = (call.name.as_str(), &mut arguments[..]) {
        expand_method(&mut function.value);
    }
    // Most calls have one list, and a vector would make room for four.
    call.lists.reserve_exact(1);
    call.lists.push(arguments);
}

pub fn plain_call(receiver: Option<Expr>, name: &str, name_span: Span) -> Box<Call> {
    Box::new(Call { receiver, name: name.to_owned(), name_span, ..Call::default() })
}

impl Lowering<'_> {
    fn named_call(&self, receiver: Option<Expr>, name: Node) -> Box<Call> {
        let mut call = plain_call(receiver, self.word(name), self.span(name));
        call.role = self.captures.call(name).map_or(Role::Plain, |captured| captured.role);
        call
    }

    /// What `method` is called on in `node`. The queries name it for their own calls; for others it is `written`.
    fn receiver(&mut self, node: Node, method: Node, written: Option<Node>) -> Expr {
        self.operand(node, self.captures.call(method).and_then(|captured| captured.receiver).or(written))
    }

    /// `a.b`, and the postfix `a b`.
    pub(super) fn selection(&mut self, node: Node) -> Kind {
        let method = node.parts().last().unwrap_or(node);
        let receiver = self.receiver(node, method, node.parts().next());
        Kind::Call(self.named_call(Some(receiver), method))
    }

    /// `f[T]`, or `super[T]`.
    pub(super) fn type_application(&mut self, node: Node) -> Kind {
        if node.field("function").is_some_and(|name| self.word(name) == "super") {
            return Kind::Super;
        }
        let mut callee = self.callee(node);
        callee.types = node.fields("type_arguments").flat_map(Node::parts).map(|ty| self.ty(ty)).collect();
        Kind::Call(callee)
    }

    /// `!a` is `a.unary_!`.
    pub(super) fn prefix(&mut self, node: Node) -> Kind {
        let operand = self.operand(node, node.parts().last());
        let operator = node.children().next().unwrap_or(node);
        Kind::Call(plain_call(Some(operand), &format!("unary_{}", self.word(operator)), self.span(operator)))
    }

    /// `f _`
    pub(super) fn method_value(&mut self, node: Node) -> Kind {
        let mut method = self.operand(node, node.parts().next());
        expand_method(&mut method);
        let mut call = match method.kind {
            Kind::Call(call) => call,
            Kind::Name(name) => plain_call(None, &name, method.span),
            other => return other,
        };
        call.role = Role::MethodValue;
        Kind::Call(call)
    }

    /// The call that the arguments of `node` are added to.
    fn callee(&mut self, node: Node) -> Box<Call> {
        let function = node.field("function");
        if let Some(name) = function.filter(|function| function.kind == "identifier") {
            return self.named_call(None, name);
        }
        match self.operand(node, function) {
            Expr { kind: Kind::Call(call), .. } => call,
            value @ Expr { span, .. } => plain_call(Some(value), "apply", Span::at(span.end)),
        }
    }

    pub(super) fn application(&mut self, node: Node) -> Kind {
        let mut call = self.callee(node);
        let arguments = node.field("arguments").map(|list| self.arguments(list)).unwrap_or_default();
        // The grammar gives `new` only its first list of arguments.
        if call.name_span.len() == 0
            && let Some(Expr { kind: Kind::New(class), .. }) = &mut call.receiver
        {
            class.arguments.extend(arguments);
            return Kind::New(std::mem::take(class));
        }
        add_list(&mut call, arguments);
        call.binding = self.captures.take_name(node);
        Kind::Call(call)
    }

    pub(super) fn arguments(&mut self, list: Node) -> Vec<Argument> {
        match list.kind {
            "arguments" | "tuple_expression" | "parenthesized_expression" | "unit" => {
                list.parts().map(|argument| self.argument(argument)).collect()
            }
            _ => vec![positional(self.expr(list))],
        }
    }

    fn argument(&mut self, node: Node) -> Argument {
        match (node.kind, node.field("left"), node.field("right")) {
            // `f(b = 1)` names a parameter, but `preset.foreach(b = _)` passes a function that assigns `b`.
            ("assignment_expression", Some(name), Some(value))
                if name.kind == "identifier" && !is_placeholder(value) =>
            {
                // The name is the callee's parameter, which says nothing of the value.
                self.captures.take_name(value);
                Argument { name: Some(self.word(name).to_owned()), ..positional(self.whole(value)) }
            }
            ("vararg", ..) => {
                Argument { spread: true, ..positional(self.operand(node, node.parts().next())) }
            }
            _ => positional(self.whole(node)),
        }
    }

    /// The grammar takes `${x}` for a macro's splice, but outside macros it calls the method `$`.
    pub(super) fn dollar_call(&mut self, node: Node, span: Span) -> Kind {
        let mut call = plain_call(None, "$", span.up_to(span.start + 1));
        let kind = self.block(node, BlockStyle::Braces);
        call.lists.push(vec![positional(Expr { span: Span::new(span.start + 1, span.end), kind })]);
        Kind::Call(call)
    }

    /// `a op b` is `a.op(b)`, but `x :: xs` is `xs.::(x)`.
    pub(super) fn infix(&mut self, node: Node) -> Kind {
        let operator = node.field("operator").unwrap_or(node);
        let left = self.receiver(node, operator, node.field("left"));
        let right = node.field("right");
        let (receiver, arguments) = match right {
            _ if self.word(operator).ends_with(':') => (self.operand(node, right), vec![positional(left)]),
            // `xs += (a, b)` and `k -> (a, b)` take a tuple.
            Some(list) if operator.kind == "identifier" => (left, self.arguments(list)),
            _ => (left, vec![positional(self.operand(node, right))]),
        };
        let mut call = self.named_call(Some(receiver), operator);
        add_list(&mut call, arguments);
        call.binding = self.captures.take_name(node);
        Kind::Call(call)
    }

    /// `xs(i) = v` is `xs.update(i, v)`.
    pub(super) fn assignment(&mut self, node: Node) -> Kind {
        let target = self.operand(node, node.field("left"));
        let value = self.whole_field(node, "right");
        match target.kind {
            Kind::Call(mut call) if !call.lists.is_empty() => {
                let mut arguments = call.lists.pop().unwrap_or_default();
                arguments.push(positional(value));
                let end = Span::at(target.span.end);
                let span =
                    if call.lists.is_empty() { target.span.up_to(call.name_span.end) } else { target.span };
                let bare = call.receiver.is_none() && call.lists.is_empty();
                let kind = if bare { Kind::Name(call.name) } else { Kind::Call(call) };
                let mut update = plain_call(Some(Expr { span, kind }), "update", end);
                update.lists.push(arguments);
                Kind::Call(update)
            }
            _ => Kind::Assign { target: Box::new(target), value: Box::new(value) },
        }
    }

    /// `for` becomes `foreach`, `map` and `flatMap`, from its last enumerator outwards.
    ///
    /// ```scala
    /// for (x <- xs; y <- ys if ok; z = f(y)) yield z
    /// xs.flatMap(x => ys.map(y => if (ok) { val z = f(y); z }))
    /// ```
    pub(super) fn comprehension(&mut self, node: Node, span: Span) -> Kind {
        let mut method = if node.has("yield") { "map" } else { "foreach" };
        let mut rest = self.whole_field(node, "body");
        let enumerators: Vec<_> = node.fields("enumerators").flat_map(Node::parts).collect();
        for enumerator in enumerators.into_iter().rev() {
            let span = Span::new(self.span(enumerator).start, span.end);
            let (guards, others): (Vec<_>, Vec<_>) = enumerator.parts().partition(|p| p.kind == "guard");
            for guard in guards.into_iter().rev() {
                let condition = Box::new(self.whole_field(guard, "condition"));
                rest = Expr { span, kind: Kind::If { condition, then: Box::new(rest), otherwise: None } };
            }
            let [pattern, value] = others[..] else { continue };
            // The pattern `given T` makes its value implicit.
            let modifiers = Modifiers { implicit: pattern.kind == "given_pattern", ..Modifiers::default() };
            let (mentions, pattern, value) =
                (self.mentions(pattern), self.pattern(pattern), self.whole(value));
            let kind = if enumerator.has("=") {
                let binding = Let { pattern, mentions, value: Some(value), modifiers, ..Let::default() };
                let first = Expr { span: self.span(enumerator), kind: Kind::Let(Box::new(binding)) };
                Kind::Block(Block { statements: vec![first, rest], style: BlockStyle::Implied })
            } else {
                let mut call = plain_call(Some(value), method, Span::at(span.start));
                let parameter = Parameter { mentions, modifiers, ..Parameter::plain(pattern) };
                call.lists.push(vec![positional(Expr { span, kind: lambda(span, vec![parameter], rest) })]);
                call.role = Role::Generator;
                method = if method == "foreach" { method } else { "flatMap" };
                Kind::Call(call)
            };
            rest = Expr { span, kind };
        }
        if let Kind::Call(call) = &mut rest.kind {
            call.name_span = Span::at(span.start);
        }
        rest.kind
    }
}
