//! Which definition a name means, in the same file or elsewhere in the project.

mod resolve;

pub use resolve::{Definition, Member, Owner, Symbols};
