//! Applies a row of the method table.

use super::closures::Runs;
use super::graph_builder::Quiet;
use super::invoke::Receiver;
use super::{Lowering, Value};
use crate::ir::{AliasKind, Input, Job, Jump, Op, Throws, Var, Via};
use crate::model::{Effect, Family, Method, Ty};
use crate::source::Span;
use crate::syntax::tree::{Call, Expr, Kind, Literal};

pub(super) fn vars(values: &[Value]) -> Vec<Var> {
    values.iter().filter_map(|value| value.var).collect()
}

pub(super) fn all_via<'p>(values: &[Value<'p>], via: Via<'p>) -> Vec<Input<'p>> {
    values.iter().filter_map(|value| value.via(via)).collect()
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn run(&mut self, vars: Vec<Var>, job: Job, span: Span) {
        let throws = if job == Job::Start { Throws::No } else { Throws::Yes };
        self.builder.emit_throwing(Op::Run(vars, job), span, throws, Quiet::Everything);
    }

    pub(super) fn expose(&mut self, values: &[Value<'p>], span: Span) {
        if values.iter().any(|value| value.var.is_some()) {
            self.builder.emit(Op::Expose(vars(values)), span);
        }
    }

    /// The arguments, then the views and UDFs that their strings name, then the receiver.
    pub(super) fn operands(&mut self, receiver: &Receiver<'p>, call: &'p Call, runs: Runs) -> Vec<Value<'p>> {
        let mut values = self.arguments(call, runs);
        let any_registered = !self.registered.is_empty();
        for argument in call.arguments().filter(|_| any_registered) {
            let text = self.text(argument.value.span);
            let is_literal = argument
                .value
                .find(|part| part.as_literal() == Some(Literal::Text) || matches!(part.kind, Kind::Text(..)));
            let mut named: Vec<_> = match is_literal {
                Some(_) => {
                    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
                    words
                        .filter_map(|word| self.registered.get(word))
                        .map(|&var| Input { var, via: Via::Copy })
                        .collect()
                }
                None => Vec::new(),
            };
            if named.is_empty()
                && receiver.value.ty.family() == Family::Session
                && argument.value.as_literal().is_none()
            {
                named = self.registered.values().map(|&var| Input { var, via: Via::Perhaps }).collect();
            }
            values.push(self.flow(named, Ty::Unknown, argument.value.span));
        }
        values.push(receiver.value.clone());
        values
    }

    pub(super) fn library(
        &mut self,
        method: Method,
        receiver: Receiver<'p>,
        call: &'p Call,
        expr: &'p Expr,
    ) -> Value<'p> {
        let (span, ty) = (self.focus(expr), Ty::of(method.result));
        match method.effect {
            Effect::Lazy | Effect::Shuffle | Effect::Project | Effect::Batch if call.name != "unpersist" => {
                let values = self.operands(&receiver, call, batches(method, &receiver));
                self.work(method, values, call, span)
            }
            Effect::Lazy
            | Effect::Shuffle
            | Effect::Project
            | Effect::Batch
            | Effect::Same
            | Effect::Checkpoint => {
                self.arguments(call, Runs::Sometime);
                if let Some(var) = receiver.value.var.filter(|_| method.effect == Effect::Checkpoint) {
                    self.builder.emit(Op::Checkpoint(var), span);
                }
                let cast = call.types.first().filter(|_| method.result == Family::Unknown).map(Ty::declared);
                Value { ty: cast.unwrap_or_default().or(receiver.value.ty).or(ty), var: receiver.value.var }
            }
            Effect::Transform => match call.first_argument() {
                Some(function) => {
                    let value = self.apply(function, None, vec![receiver.value]);
                    Value { ty: value.ty.or(ty), ..value }
                }
                None => receiver.value,
            },
            Effect::Action | Effect::Count | Effect::Aggregate | Effect::Stream => {
                let job = if method.effect == Effect::Count { Job::Count } else { Job::Action };
                self.action(method, job, &receiver, call, span)
            }
            Effect::Start | Effect::Output => {
                let values = self.operands(&receiver, call, batches(method, &receiver));
                let kind =
                    if receiver.value.ty == Ty::Unknown { AliasKind::Perhaps } else { AliasKind::Lineage };
                let work = self.flow(all_via(&values, Via::Build(kind)), Ty::Unknown, span);
                self.run(work.var.into_iter().collect(), Job::Start, span);
                Value { var: work.var.filter(|_| !ty.is_plain_data()), ty }
            }
            Effect::Wait => {
                let values = self.operands(&receiver, call, Runs::Sometime);
                self.run(vars(&values), Job::Guessed, span);
                self.builder.emit(Op::Wait, span);
                self.flow(all_via(&values, Via::Contents), ty, span)
            }
            Effect::Register | Effect::Unregister => self.register(method, &receiver, call, span),
            Effect::Stop => {
                self.arguments(call, Runs::Sometime);
                let named = call
                    .arguments()
                    .find(|argument| argument.name.as_deref().is_none_or(|name| name == "stopSparkContext"));
                let keeps_context =
                    named.is_some_and(|argument| argument.value.as_literal() == Some(Literal::Bool(false)));
                self.builder.emit(if keeps_context { Op::Wait } else { Op::Stop }, span);
                Value::empty(ty)
            }
            Effect::Inspect => {
                self.quietly(Quiet::Calls, |this| this.arguments(call, Runs::Sometime));
                Value::empty(ty)
            }
            Effect::Other => {
                let values = self.operands(&receiver, call, Runs::Sometime);
                // `toSeq` of an iterator is lazy in Scala 2.12, whatever type it is then declared to have.
                if receiver.value.ty.family() == Family::Iterator {
                    self.expose(&values, span);
                }
                let throws = if call.lists.is_empty() { Throws::No } else { Throws::Yes };
                self.builder.emit_throwing(Op::Pass, span, throws, Quiet::Calls);
                self.flow(all_via(&values, Via::Perhaps), ty, span)
            }
            Effect::Run => {
                call.arguments().map(|argument| self.expr(&argument.value)).last().unwrap_or_default()
            }
            Effect::Check => {
                self.arguments(call, Runs::Sometime);
                self.builder.emit_throwing(Op::Pass, span, Throws::Yes, Quiet::Everything);
                Value::empty(ty)
            }
            Effect::Throw => {
                self.quietly(Quiet::Everything, |this| this.arguments(call, Runs::Sometime));
                self.builder.jump(Jump::Throw, span);
                Value::default()
            }
            Effect::Exit => {
                self.arguments(call, Runs::Sometime);
                self.builder.frontier.clear();
                Value::default()
            }
            _ => self.collection(method, receiver, call, expr),
        }
    }

    /// Lazy work made of `values`, of which the last is the receiver.
    pub(super) fn work(
        &mut self,
        method: Method,
        mut values: Vec<Value<'p>>,
        call: &'p Call,
        span: Span,
    ) -> Value<'p> {
        let receiver = values.pop().unwrap_or_default();
        let (inherited, own) = match method.effect {
            Effect::Shuffle => (AliasKind::Shuffled, AliasKind::Shuffled),
            Effect::Project => (AliasKind::Column, AliasKind::Column),
            _ => (AliasKind::Lineage, AliasKind::Closure),
        };
        let is_work = |value: &Value| {
            matches!(value.ty.family(), Family::Rdd | Family::Dataset | Family::DStream | Family::Graph)
        };
        let mut inputs: Vec<_> = values
            .iter()
            .filter_map(|value| value.via(Via::Build(if is_work(value) { inherited } else { own })))
            .collect();
        inputs.extend(receiver.via(if method.effect == Effect::Project {
            Via::Copy
        } else {
            Via::Build(inherited)
        }));
        if method.result == Family::Rdd
            && let Some((function, closure)) = call.first_argument().zip(values.first())
        {
            inputs.extend(self.results_of(function, closure, true));
        }
        let ty = Ty::containing(
            method.result,
            if method.result == Family::Collection { receiver.ty } else { Ty::Unknown },
        );
        self.flow(inputs, ty, span)
    }

    pub(super) fn action(
        &mut self,
        method: Method,
        job: Job,
        receiver: &Receiver<'p>,
        call: &'p Call,
        span: Span,
    ) -> Value<'p> {
        let values = self.operands(receiver, call, Runs::Sometime);
        self.run(vars(&values), job, span);
        let mut held = match method.effect {
            Effect::Stream => all_via(&values, Via::Build(AliasKind::Lineage)),
            Effect::Aggregate => {
                values[0].via(Via::Perhaps).into_iter().filter(|_| call.arity() > 0).collect()
            }
            _ => Vec::new(),
        };
        held.extend(receiver.value.via(Via::Contents));
        self.flow(held, Ty::of(method.result), span)
    }

    /// The session keeps a view or a UDF; a variable of its own stands for each name.
    fn register(&mut self, method: Method, receiver: &Receiver<'p>, call: &'p Call, span: Span) -> Value<'p> {
        let values = self.operands(receiver, call, Runs::Sometime);
        let name = call.first_argument().map_or("", |name| self.text(name.span).trim_matches('"'));
        let work = self.flow(
            all_via(&values, Via::Build(AliasKind::Lineage))
                .into_iter()
                .filter(|_| method.effect == Effect::Register),
            Ty::Unknown,
            span,
        );
        let var = self.registered.get(name).copied().unwrap_or_else(|| self.temporary());
        self.builder.add_input(var, false);
        self.registered.insert(name, var);
        self.builder.emit(Op::Assign { to: var.into(), from: work.var }, span);
        Value { var: work.var.filter(|_| method.result != Family::Scalar), ty: Ty::of(method.result) }
    }

    /// Arithmetic and comparison throw nothing, but on columns they build work.
    pub(super) fn operator(
        &mut self,
        receiver: Receiver<'p>,
        name: &'p str,
        call: &'p Call,
        expr: &'p Expr,
    ) -> Value<'p> {
        if super::collections::adds(call) {
            return self.add(name.starts_with("++") || name.starts_with(":::"), receiver, call, expr);
        }
        let mut values = vec![receiver.value];
        values.extend(self.arguments(call, Runs::Sometime));
        let is_column = values.iter().any(|value| value.ty.family() == Family::Column);
        match name {
            "->" => self.tuple(&values, expr.span),
            _ if is_column => self.flow(all_via(&values, Via::Copy), Ty::of(Family::Column), expr.span),
            _ if values[0].ty.is_plain_data() && name != "*:" => Value::empty(values[0].ty.clone()),
            _ => self.flow(all_via(&values, Via::Vague), Ty::Unknown, expr.span),
        }
    }
}

pub(super) fn batches(method: Method, receiver: &Receiver) -> Runs {
    match (method.effect, receiver.value.ty.family()) {
        (Effect::Batch, Family::StreamWriter) => {
            Runs::EachBatch { batch: Family::Dataset, keeps_result: false }
        }
        (Effect::Batch | Effect::Output, _) => {
            Runs::EachBatch { batch: Family::Rdd, keeps_result: method.effect == Effect::Batch }
        }
        _ => Runs::Sometime,
    }
}
