//! Markdown context files: making them smaller, checking a rewrite, and linting them.
//!
//! This crate serves the `squeeze` command. It is not part of the API, and may change in any release.
//!
//! ```text
//! text -> parse -> Document -> a planner proposes Edits -> edit::settle checks and applies them -> text
//! ```

#![allow(missing_docs, reason = "only the command uses this crate")]

mod agent;
mod category;
mod check;
mod document;
mod duplicates;
mod edit;
mod facts;
mod filler;
mod html;
mod inline;
mod lexicon;
mod links;
mod lint;
mod memory;
mod minify;
mod narration;
mod parse;
mod passage;
mod placeholder;
mod prose;
mod rewording;
mod spacing;
mod tier;

use serde::Serialize;

pub use agent::for_agent;
pub use category::Category;
pub use check::{Loss, check};
pub use facts::Kind;
pub use links::Target;
pub use lint::{Source, lint};
pub use memory::memory_role;
pub use minify::{Minified, Role, SectionReport, minify};
pub use tier::{rules_and_steps, section, summary};

/// The largest text that the functions here are meant for. Offsets within a passage take 32 bits.
pub const MAX_BYTES: usize = 16 << 20;

/// Something in a file that a person should look at.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// Its line, from 1.
    pub line: usize,
    /// What kind of thing it is.
    pub kind: Problem,
    /// What is wrong, in one line.
    pub message: String,
}

/// A kind of [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Problem {
    /// More tokens than a tier allows.
    Budget,
    /// A passage that nearly repeats an earlier one.
    Duplicate,
    /// A NEVER or MUST rule far from the top.
    BuriedRule,
    /// An output format that is not at the end.
    OutputFormat,
    /// A skill whose description is too much like another's.
    SkillOverlap,
    /// A link or an import that leads nowhere.
    DeadLink,
    /// A part of a template that nobody filled in.
    Placeholder,
    /// A `<!-- squeeze: ... -->` comment that names no category.
    UnknownCategory,
    /// Something that was left for a person to shorten.
    ManualReview,
}

impl Finding {
    fn new(document: &document::Document, offset: usize, kind: Problem, message: String) -> Self {
        Self { line: document.line_of(offset).max(1), kind, message: document::on_one_line(&message) }
    }
}
