//! Holds audit, compact and handoff to their promises, on any bytes. Seed it with testdata/transcripts.

#![no_main]

#[path = "../../tests/conversation/promises.rs"]
mod promises;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| promises::hold_for(bytes));
