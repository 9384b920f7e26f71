//! What each file of the project defines and calls, so that few files need be read twice.

mod clauses;
mod code;
mod digest;
mod glance;
mod mentions;
mod project;

pub use digest::Digest;
pub use mentions::{broadcast_calls, factory_items, is_whole_word, may_be_factory, mentions};
pub use project::{FileId, Files, Library, Project};
