//! Lowers, analyses and fixes any text. `fuzz/run` starts it.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    broadcast_lint::fuzzing::check_and_fix(&String::from_utf8_lossy(bytes));
});
