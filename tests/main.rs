//! The tests that run the program. They are one crate, so that they are compiled and linked once.

mod baseline;
mod caches;
mod callers;
mod commands;
mod common;
mod consequence;
mod corpus;
mod crashes;
mod driver_log;
mod formats;
mod graphs;
mod help;
mod inference;
mod inputs;
mod layers;
mod levels;
mod limits;
mod properties;
mod reference;
mod server;
mod settings;
mod since;
mod stored;
mod support;
mod writing;
