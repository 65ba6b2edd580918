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

#[doc(inline)]
pub use squeeze_filter::{
    Baseline, ClientLimits, Event, Filter, Level, Options, Pattern, PatternError, Problem, Problems, Recall,
    Report, Severity, Summary, Type, estimate_tokens, filter,
};
