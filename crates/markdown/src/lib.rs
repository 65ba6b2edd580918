//! Markdown context files: making them smaller, checking a rewrite, and linting them.
//!
//! This crate serves the `squeeze` command. It is not part of the API, and may change in any release.
//! `parse` builds a `Document`, a planner proposes `Edits`, and `apply` checks and makes them.

#![allow(missing_docs, reason = "only the command uses this crate")]

mod agent;
mod apply;
mod category;
mod check;
mod document;
mod duplicates;
mod edit;
mod facts;
mod filler;
mod finding;
mod html;
mod inline;
mod lexicon;
mod links;
mod lint;
mod memory;
mod minify;
mod mirror;
mod narration;
mod parse;
mod passage;
mod placeholder;
mod prose;
mod rewording;
mod spacing;
mod tier;

pub use agent::for_agent;
pub use category::Category;
pub use check::{Loss, check};
pub use facts::Kind;
pub use finding::{Finding, Problem};
pub use links::{Target, imports};
pub use lint::{Source, front_matter_value, lint};
pub use memory::memory_category;
pub use minify::{Minified, Role, SectionReport, minify};
pub use tier::{rules_and_steps, section, summary};

/// The largest text that the functions here are meant for. Offsets within a passage take 32 bits.
pub const MAX_BYTES: usize = 16 << 20;
