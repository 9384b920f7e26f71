//! The control-flow graph of one function.
//!
//! ```text
//! val b = sc.broadcast(x)          0 Create b
//! try {                            1 Branch ─────────────┐
//!   if (none) return 0             2 Jump(Return) ╌╌╌╌╌╌╌│╌┐
//!   rows.map(_ + b.value).sum()    3 Flow t ← captures b ◄┘ ╎
//! } finally b.destroy()            4 Run t, can throw ╌╌╌╌╌╌┤
//!                                  5 Release b ◄╌╌╌╌╌╌╌╌╌╌╌╌┘
//!                                  6 EndFinally: resumes the jump that led here, if any
//!                                  7 Exit
//! ```
//!
//! Solid edges are stored. Dashed ones follow from the [`Frame`] that a node stands in, so a `finally` is built
//! once however many ways lead into it. Nodes are numbered in the order of execution, and only a loop's
//! `Repeat` leads backwards.

mod graph;
mod lower;
mod op;
mod print;

pub use graph::{Frame, FrameId, FrameKind, Graph, Node, NodeId, Site, SiteKind, Throws, Var};
pub use lower::{Body, Callees, Calls, ReturnEffect, Unit, build, type_of};
pub use op::{AliasKind, Assumption, Callee, Fork, Input, Invoke, Job, Jump, Op, Path, Place, Step, Via};
pub use print::print;
