//! Holds minify, its form for agents, the check and lint to their promises, on any text.

#![no_main]

#[path = "../../tests/markdown/promises.rs"]
mod promises;

libfuzzer_sys::fuzz_target!(|text: &str| promises::hold_for(text));
