//! Streaming filters that keep the errors and summaries in tool output, and cut the rest.

mod filter;
#[doc(hidden)]
pub mod markdown;
mod options;
#[doc(hidden)]
pub mod shell;
mod tokens;
#[doc(hidden)]
pub mod transcript;

pub use filter::{Filter, Recall, Report};
pub use options::{ClientLimits, Level, Options, Pattern, PatternError, Type};
pub use tokens::estimate_tokens;
