//! Reads any bytes as a driver's log. `fuzz/run` starts it.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| broadcast_lint::fuzzing::read_log(bytes));
