//! The filter behind `squeeze`. Programs should depend on `squeeze-filters`, which has the stable API.

mod ceiling;
mod clip;
mod documents;
mod explain;
mod filter;
mod formats;
mod lines;
mod log;
mod marker;
mod options;
mod select;
mod sniff;
mod stream;
mod text;
mod tokens;
mod vector;
mod write;

pub use filter::{Filter, Recall, Report};
pub use options::{ClientLimits, Level, Options, Pattern, PatternError, Type};
pub use tokens::estimate_tokens;

/// Settings that make a property test repeatable and quick.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
