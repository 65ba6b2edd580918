//! The filter behind `squeeze`. Programs should depend on `squeeze-filters`, which has the stable API.

mod budget;
mod dedupe;
mod documents;
mod filter;
mod guard;
mod lines;
mod log;
mod options;
mod parse;
mod problems;
mod records;
mod render;
mod stream;
mod text;
mod types;

pub use dedupe::Baseline;
pub use filter::{Filter, Report, filter};
pub use options::{ClientLimits, Level, Options, Pattern, PatternError};
pub use problems::{Event, Failure, Problem, Problems, Severity, Summary, failures, stated_errors};
pub use render::marker::Recall;
pub use text::tokens::estimate_tokens;
pub use types::Type;

/// Settings that make a property test repeatable and quick.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// All the sample logs, one after the other.
#[cfg(test)]
fn sample_logs() -> Vec<u8> {
    let folders = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata/logs")).unwrap();
    folders.flat_map(|folder| std::fs::read(folder.unwrap().path().join("input.log"))).flatten().collect()
}
