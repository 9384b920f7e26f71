//! Resolves the names of any text. `fuzz/run` starts it.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| broadcast_lint::fuzzing::resolve(&String::from_utf8_lossy(bytes)));
