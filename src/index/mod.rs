//! What each file of the project defines and calls, so that few files need be read twice.
//!
//! Every file has a [`Digest`], made during the walk. A file that a question leads to becomes an [`OpenFile`].
//! Both see code alone, and both only choose what is parsed: no answer of theirs is evidence for a finding.

mod calls;
mod clauses;
mod code;
mod digest;
mod mentions;
mod near;
mod open;
mod packages;
mod postings;
mod project;

pub use calls::{broadcast_calls, broadcast_calls_after};
pub use digest::Digest;
pub use mentions::mentions;
pub use near::near_a_broadcast;
pub use open::{OpenFile, Part};
pub use packages::PackageFiles;
pub use project::{Files, Project};

pub use crate::source::FileId;
