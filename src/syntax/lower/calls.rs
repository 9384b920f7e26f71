//! Lowers the many spellings of a call, and what is sugar for one: `for` and updates.

use super::patterns::given_modifiers;
use super::{Lowering, Node, field, fields, lambda, part, parts};
use crate::source::Span;
use crate::syntax::tree::{
    Argument, Binder, Block, BlockStyle, Call, Expr, Kind, Let, Parameter, Pattern, Role,
};

fn positional(value: Expr) -> Argument {
    Argument { name: None, value, spread: false }
}

/// It is `_`, perhaps with a type or in brackets.
fn is_placeholder(node: Node) -> bool {
    let is_wrapper = |it: &Node| matches!(it.kind(), "ascription_expression" | "parenthesized_expression");
    std::iter::successors(Some(node), |it| parts(*it).first().copied().filter(|_| is_wrapper(it)))
        .any(|it| it.kind() == "wildcard")
}

/// Makes `sc.broadcast`, where a function is wanted, into `sc.broadcast(_)`.
fn expand_method(method: &mut Expr) {
    let (span, name) = (method.span, format!("_${}", method.span.end));
    if let Kind::Call(call) = &mut method.kind
        && call.role == Role::Broadcast
        && call.lists.is_empty()
    {
        let parameter = Parameter::plain(Pattern::named(&name));
        call.lists.push(vec![positional(Expr { span: Span::at(span.end), kind: Kind::Name(name) })]);
        let kind = std::mem::replace(&mut method.kind, Kind::This);
        *method = lambda(span, vec![parameter], Expr { span, kind });
    } else if let Kind::Block(Block { statements, .. }) = &mut method.kind
        && let [only] = &mut statements[..]
    {
        expand_method(only);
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
    let name = name.to_owned();
    Box::new(Call {
        receiver,
        name,
        name_span,
        types: Vec::new(),
        lists: Vec::new(),
        role: Role::Plain,
        binding: None,
    })
}

impl Lowering<'_> {
    fn named_call(&self, receiver: Option<Expr>, name: Node) -> Box<Call> {
        let mut call = plain_call(receiver, self.word(name), self.span(name));
        call.role = self.captures.call(name).map_or(Role::Plain, |captured| captured.role);
        call
    }

    /// What `method` is called on in `node`. The queries name it for their own calls; for others it is `written`.
    fn receiver(&mut self, node: Node, method: Node, written: Option<Node>) -> Expr {
        match self.captures.call(method).and_then(|captured| captured.receiver) {
            Some(receiver) => self.expr(receiver),
            None => self.operand(node, written),
        }
    }

    pub(super) fn call(&mut self, node: Node) -> Kind {
        let children = if node.kind() == "call_expression" { Vec::new() } else { parts(node) };
        let (first, last) = (children.first().copied(), children.last().copied());
        match node.kind() {
            "call_expression" => self.application(node),
            "generic_function" if first.is_some_and(|name| self.word(name) == "super") => Kind::Super,
            "generic_function" => {
                let mut callee = self.callee(node);
                let arguments = field(node, "type_arguments").map(parts).unwrap_or_default();
                callee.types = arguments.into_iter().map(|ty| self.ty(ty)).collect();
                Kind::Call(callee)
            }
            "infix_expression" => self.infix(node),
            "prefix_expression" => {
                let operand = self.operand(node, last);
                let operator = node.children().next().unwrap_or(node);
                Kind::Call(plain_call(
                    Some(operand),
                    &format!("unary_{}", self.word(operator)),
                    self.span(operator),
                ))
            }
            "method_value" => {
                let mut method = self.operand(node, first);
                expand_method(&mut method);
                let mut call = match method {
                    Expr { kind: Kind::Call(call), .. } => call,
                    Expr { kind: Kind::Name(name), span } => plain_call(None, &name, span),
                    other => return other.kind,
                };
                call.role = Role::MethodValue;
                Kind::Call(call)
            }
            _ => {
                let method = last.unwrap_or(node);
                let receiver = self.receiver(node, method, first);
                Kind::Call(self.named_call(Some(receiver), method))
            }
        }
    }

    /// The call that the arguments of `node` are added to.
    fn callee(&mut self, node: Node) -> Box<Call> {
        let function = field(node, "function");
        if let Some(name) = function.filter(|function| function.kind() == "identifier") {
            return self.named_call(None, name);
        }
        match self.operand(node, function) {
            Expr { kind: Kind::Call(call), .. } => call,
            other => {
                let end = Span::at(other.span.end);
                plain_call(Some(other), "apply", end)
            }
        }
    }

    fn application(&mut self, node: Node) -> Kind {
        let mut call = self.callee(node);
        let arguments = field(node, "arguments").map(|list| self.arguments(list)).unwrap_or_default();
        // The grammar gives `new` only its first list of arguments.
        if call.name_span.len() == 0
            && let Some(Expr { kind: Kind::New(class), .. }) = &mut call.receiver
        {
            let mut class = std::mem::take(class);
            class.arguments.extend(arguments);
            return Kind::New(class);
        }
        add_list(&mut call, arguments);
        call.binding = self.captures.take_name(node);
        Kind::Call(call)
    }

    pub(super) fn arguments(&mut self, list: Node) -> Vec<Argument> {
        match list.kind() {
            "arguments" | "tuple_expression" | "parenthesized_expression" | "unit" => {
                parts(list).into_iter().map(|argument| self.argument(argument)).collect()
            }
            _ => vec![positional(self.expr(list))],
        }
    }

    fn argument(&mut self, node: Node) -> Argument {
        let target = field(node, "left").filter(|left| left.kind() == "identifier");
        match (node.kind(), target) {
            // `preset.foreach(b = _)` passes a function that assigns `b`.
            ("assignment_expression", Some(name)) if !field(node, "right").is_some_and(is_placeholder) => {
                // The name is the callee's parameter, which says nothing of the value.
                if let Some(value) = field(node, "right") {
                    self.captures.take_name(value);
                }
                Argument {
                    name: Some(self.word(name).to_owned()),
                    ..positional(self.whole_field(node, "right"))
                }
            }
            ("vararg", _) => {
                Argument { spread: true, ..positional(self.operand(node, parts(node).first().copied())) }
            }
            _ => positional(self.whole(node)),
        }
    }

    /// The grammar takes `${x}` for a macro's splice, but outside macros it calls the method `$`.
    pub(super) fn dollar_call(&mut self, node: Node, span: Span) -> Kind {
        let mut call = plain_call(None, "$", span.up_to(span.start + 1));
        let kind = self.block(parts(node), BlockStyle::Braces);
        call.lists.push(vec![positional(Expr { span: Span::new(span.start + 1, span.end), kind })]);
        Kind::Call(call)
    }

    fn infix(&mut self, node: Node) -> Kind {
        let operator = field(node, "operator").unwrap_or(node);
        let left = self.receiver(node, operator, field(node, "left"));
        let right = field(node, "right");
        let (receiver, arguments) = match right {
            _ if self.word(operator).ends_with(':') => (self.operand(node, right), vec![positional(left)]),
            // `xs += (a, b)` and `k -> (a, b)` take a tuple.
            Some(list) if operator.kind() == "identifier" => (left, self.arguments(list)),
            _ => (left, vec![positional(self.operand(node, right))]),
        };
        let mut call = self.named_call(Some(receiver), operator);
        add_list(&mut call, arguments);
        call.binding = self.captures.take_name(node);
        Kind::Call(call)
    }

    /// `xs(i) = v` is `xs.update(i, v)`.
    pub(super) fn assignment(&mut self, node: Node) -> Kind {
        let target = self.operand(node, field(node, "left"));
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
    pub(super) fn comprehension(&mut self, node: Node, span: Span) -> Expr {
        let mut method = if part(node, "yield").is_some() { "map" } else { "foreach" };
        let mut rest = self.whole_field(node, "body");
        for enumerator in fields(node, "enumerators").into_iter().flat_map(parts).rev() {
            let span = Span::new(self.span(enumerator).start, span.end);
            let (guards, others): (Vec<_>, Vec<_>) =
                parts(enumerator).into_iter().partition(|p| p.kind() == "guard");
            for guard in guards.into_iter().rev() {
                let condition = Box::new(self.whole_field(guard, "condition"));
                rest = Expr { span, kind: Kind::If { condition, then: Box::new(rest), otherwise: None } };
            }
            let [pattern, value] = others[..] else { continue };
            let (mentions, modifiers) = (self.mentions(pattern), given_modifiers(pattern));
            let (pattern, value) = (self.pattern(pattern), self.whole(value));
            let kind = if part(enumerator, "=").is_some() {
                let binding = Let {
                    pattern,
                    mentions,
                    declared: None,
                    value: Some(value),
                    binder: Binder::Val,
                    modifiers,
                };
                let first = Expr { span: self.span(enumerator), kind: Kind::Let(Box::new(binding)) };
                Kind::Block(Block { statements: vec![first, rest], style: BlockStyle::Implied })
            } else {
                let mut call = plain_call(Some(value), method, Span::at(span.start));
                let parameter = Parameter { mentions, modifiers, ..Parameter::plain(pattern) };
                call.lists.push(vec![positional(lambda(span, vec![parameter], rest))]);
                call.role = Role::Generator;
                method = if method == "foreach" { method } else { "flatMap" };
                Kind::Call(call)
            };
            rest = Expr { span, kind };
        }
        if let Kind::Call(call) = &mut rest.kind {
            call.name_span = Span::at(span.start);
        }
        Expr { span, kind: rest.kind }
    }
}
