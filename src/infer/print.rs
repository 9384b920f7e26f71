//! Prints a typed body, a call a line. `broadcast-lint graph FILE` shows it, and `tests/graphs.rs` pins it.
//!
//! ```text
//!    6: filter -> row lazy: rdd[scalar]
//!    7: parallelize -> row lazy?: rdd?
//! ```
//!
//! A question mark follows each guess.

use super::{Basis, Shape, Target, Ty, Typed};
use crate::source::Source;

fn mark(basis: Basis) -> &'static str {
    if basis == Basis::Guessed { "?" } else { "" }
}

fn type_name(ty: &Ty) -> String {
    let name = match ty.shape {
        Shape::Class(class) => class.name().to_owned(),
        Shape::Tuple | Shape::Function | Shape::Map => format!("{:?}", ty.shape).to_lowercase(),
        _ => format!("{:?}", ty.family()).to_lowercase(),
    };
    let parts: Vec<_> = ty.parts().iter().map(type_name).collect();
    let parts = if parts.is_empty() { String::new() } else { format!("[{}]", parts.join(", ")) };
    format!("{name}{parts}{}", mark(ty.basis))
}

pub fn print(typed: &Typed, source: &Source) -> String {
    let mut text = format!("calls of {}\n", typed.body.name(typed.owner));
    for (expr, resolved) in typed.calls() {
        let call = resolved.last();
        let target = match (&call.target, call.row()) {
            (_, Some(row)) => format!("row {:?}", row.effect).to_lowercase(),
            (Target::Method(member) | Target::Field(member), _) => {
                format!("member of {}", member.owner.name())
            }
            (Target::Unknown, _) => "unknown".to_owned(),
            _ => "built in".to_owned(),
        };
        let line = source.line(expr.span.end);
        text += &format!(
            "{line:4}: {} -> {target}{}: {}\n",
            call.name,
            mark(call.basis),
            type_name(&call.result)
        );
    }
    text
}
