//! Markdown context files: making them smaller, checking a rewrite, and linting them.
//!
//! This crate serves the `squeeze` command. It is not part of the API, and may change in any release.
//! `document` parses a file, `minify` and `forms` propose edits to it, `check` guards them, and `lint` only reports.

#![allow(missing_docs, reason = "only the command uses this crate")]

mod check;
mod document;
mod forms;
mod lexicon;
mod lint;
mod minify;

pub use check::facts::Kind;
pub use check::{Loss, check};
pub use document::category::Category;
pub use forms::agent::for_agent;
pub use forms::tier::{rules_and_steps, section, summary};
pub use lint::finding::{Finding, Problem};
pub use lint::links::{Target, imports};
pub use lint::{Source, front_matter_value, lint};
pub use minify::memory::memory_category;
pub use minify::{Minified, Role, SectionReport, minify};

/// The largest text that the functions here are meant for. Offsets within a passage take 32 bits.
pub const MAX_BYTES: usize = 16 << 20;
