//! Streaming filters that keep the errors and summaries in tool output, and cut the rest.
//!
//! Make a [`Filter`] from [`Options`], feed it bytes as they come, and finish it for a [`Report`]. It does
//! no input or output of its own, and the output does not depend on how the bytes are split.
//!
//! ```
//! use squeeze::{Filter, Options};
//!
//! let (mut filter, mut out) = (Filter::new(Options::default()), Vec::new());
//! for n in 0..500 {
//!     filter.feed(format!("test parse::case_{n} ... ok\n").as_bytes(), &mut out);
//! }
//! filter.feed(b"test result: ok. 500 passed; 0 failed\n", &mut out);
//! let report = filter.finish(&mut out, || None);
//!
//! assert_eq!(report.lines_cut, 500);
//! assert_eq!(out, b"[... lines 1-500]\ntest result: ok. 500 passed; 0 failed\n[... 500 of 501 lines cut]\n");
//! ```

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

// These serve the `squeeze` command alone, and are not part of the API.
#[doc(hidden)]
pub mod markdown;
#[doc(hidden)]
pub mod shell;
#[doc(hidden)]
pub mod transcript;

pub use filter::{Filter, Recall, Report};
pub use options::{ClientLimits, Level, Options, Pattern, PatternError, Type};
pub use tokens::estimate_tokens;

/// Settings that make a property test repeatable and quick.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
