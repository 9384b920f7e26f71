//! `new`, and the methods of objects that the project does not define: `Seq(…)`, `Try`, `Future`, `sys.exit`.

use super::closures::Runs;
use super::graph_builder::Quiet;
use super::invoke::Receiver;
use super::names::Binding;
use super::{Lowering, Value};
use crate::index::mentions;
use crate::ir::{AliasKind, Input, Job, Op, Step, Throws, Via};
use crate::model::{self, Family, Ty};
use crate::semantic::Owner;
use crate::syntax::ItemKind;
use crate::syntax::tree::{Argument, Call, Class, Expr, Passing};

impl<'p> Lowering<'_, 'p> {
    /// Library functions that act as control flow.
    pub(super) fn keyword(
        &mut self,
        name: &str,
        call: Option<&'p Call>,
        expr: &'p Expr,
    ) -> Option<Value<'p>> {
        match (name, call.and_then(Call::first_argument)) {
            ("breakable", Some(body)) => self.breakable(body),
            ("break", None) => self.break_out(expr.span),
            ("???", None) => self.builder.frontier.clear(),
            ("Try", Some(body)) => return Some(self.wrapped_attempt(body, expr.span)),
            // A test expects this code to throw.
            ("intercept" | "assertThrows", Some(body)) => {
                let closure = self.closure(body, Runs::Sometime);
                self.expose(&[closure], expr.span);
            }
            ("Future" | "future", Some(body)) => {
                let closure = self.closure(body, Runs::Sometime);
                self.may_run(body, &closure);
                self.run(closure.var.into_iter().collect(), Job::Start, expr.span);
                return Some(Value { ty: Ty::of(Family::Future), ..closure });
            }
            _ => return None,
        }
        Some(Value::default())
    }

    pub(super) fn object_method(
        &mut self,
        object: &'p str,
        name: &'p str,
        call: &'p Call,
        expr: &'p Expr,
    ) -> Value<'p> {
        if let Some(value) = self.keyword(if name == "apply" { object } else { name }, Some(call), expr) {
            return value;
        }
        if let Some(method) = model::object_method(object, name, call.arity()) {
            return self.library(method, Receiver::default(), call, expr);
        }
        if name.starts_with(char::is_uppercase) || model::is_package(object) && call.lists.is_empty() {
            return match call.lists.is_empty() && call.types.is_empty() {
                true => Value::empty(Ty::Object(name)),
                false => self.object_method(name, "apply", call, expr),
            };
        }
        let symbols = self.callees.symbols();
        if let Some(family @ (Family::Collection | Family::Option | Family::Iterator)) = model::class(object)
        {
            return self.construct(object, family, name, call, expr);
        }
        let members =
            symbols.object(self.owner, object).map(|owner| symbols.members(owner, name)).unwrap_or_default();
        let class = symbols.class(self.owner, object).filter(|_| name == "apply");
        if let Some(class) = class.filter(|class| members.is_empty() || fits(class.header(), call)) {
            let arguments: Vec<_> = call.arguments().collect();
            return self.object_of(Some(class), Ty::named(object), &arguments, Vec::new(), expr);
        }
        if members.is_empty() && call.lists.is_empty() {
            return Value::default();
        }
        let value = self.invoke_member(&members, Receiver::default(), Some(call), expr);
        let made = if name == "apply" { Ty::named(object) } else { Ty::Unknown };
        Value { ty: value.ty.or(if made.family() == Family::Unknown { Ty::Unknown } else { made }), ..value }
    }

    pub(super) fn instance(&mut self, class: &'p Class, expr: &'p Expr) -> Value<'p> {
        let parent = class.parents.first();
        let name = parent.map_or("", |parent| parent.name.as_str());
        let mut held = Vec::new();
        if let Some(Binding::Function(id)) = self.scopes.get(name) {
            held.extend(self.function_value(id, expr.span).via(Via::Perhaps));
        }
        if !class.body.is_empty() {
            held.extend(self.closure(expr, Runs::Sometime).via(Via::Perhaps));
        }
        let ty = parent.map(Ty::declared).unwrap_or_default();
        let defined = if let Ty::Class(_) | Ty::Unknown = ty {
            self.callees.symbols().class(self.owner, name)
        } else {
            None
        };
        let ty = if defined.is_some() { Ty::Class(name) } else { ty };
        self.object_of(defined, ty, &class.arguments.iter().collect::<Vec<_>>(), held, expr)
    }

    /// A new object, which holds its constructor's arguments.
    fn object_of(
        &mut self,
        class: Option<Owner<'p>>,
        ty: Ty<'p>,
        arguments: &[&'p Argument],
        mut held: Vec<Input<'p>>,
        expr: &'p Expr,
    ) -> Value<'p> {
        let parameters = class.map_or(&[][..], |class| &class.header().parameters);
        let mut unseen = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let parameter = match &argument.name {
                Some(name) => parameters.iter().find(|parameter| parameter.name() == name),
                None => parameters.get(index).filter(|_| {
                    arguments.len() + parameters.iter().filter(|p| p.optional).count() >= parameters.len()
                }),
            };
            let value = self.expr(&argument.value);
            let field = parameter
                .filter(|parameter| parameter.passing == Passing::Value)
                .map(|parameter| parameter.name());
            match (class, field) {
                (Some(class), Some(field)) if !initializer_uses(class, field) => {
                    held.extend(value.via(Via::Wrap(Step::Field(field))))
                }
                _ if ty.family() == Family::Future => held.extend(value.via(Via::Build(AliasKind::Closure))),
                _ => {
                    held.extend(value.via(Via::Vague));
                    unseen.push(value);
                }
            }
        }
        if ty.family() == Family::Unknown {
            self.expose(&unseen, expr.span);
        }
        let has_code = |class: Owner| {
            class
                .items()
                .iter()
                .any(|&item| matches!(class.file.items()[item].kind, ItemKind::Statement | ItemKind::Value))
        };
        if !matches!(ty.family(), Family::Collection | Family::Scalar) && class.is_none_or(has_code) {
            self.builder.emit_throwing(Op::Pass, expr.span, Throws::Yes, Quiet::Calls);
        }
        self.flow(held, ty, expr.span)
    }
}

fn fits(class: &Class, call: &Call) -> bool {
    class.parameters.iter().filter(|parameter| parameter.list == 0).count() == call.arity()
}

/// The constructor may do more with this parameter than keep it.
fn initializer_uses(class: Owner, parameter: &str) -> bool {
    let header = class.file.slice(class.file.templates()[class.template].header);
    let items = class.items().iter().map(|&item| &class.file.items()[item]);
    let code = items
        .filter(|item| matches!(item.kind, ItemKind::Statement | ItemKind::Value))
        .map(|item| class.file.slice(item.span));
    code.chain(header.split_once("extends").map(|(_, parents)| parents))
        .any(|text| mentions(text, parameter).next().is_some())
}
