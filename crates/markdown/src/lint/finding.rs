//! What lint and minify report.

use serde::Serialize;

use crate::document::{Document, on_one_line};

/// Something in a file that a person should look at.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// Its line, from 1.
    pub line: usize,
    pub kind: Problem,
    /// What is wrong, in one line.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Problem {
    Budget,
    Duplicate,
    /// A place where two instruction files that mirror each other differ.
    Mirror,
    SkillOverlap,
    DeadLink,
    Placeholder,
    /// A `<!-- squeeze: ... -->` comment that names no category.
    UnknownCategory,
    /// Something that was left for a person to shorten.
    ManualReview,
}

impl Finding {
    pub(crate) fn new(document: &Document, offset: usize, kind: Problem, message: String) -> Self {
        Self { line: document.line_of(offset).max(1), kind, message: on_one_line(&message) }
    }
}
