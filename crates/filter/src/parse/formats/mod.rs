//! The formats: for each tool, a small state machine that says what a line is.
//!
//! A format claims only what is peculiar to its tool. Every line that it leaves goes to the shapes,
//! which all tools share.

mod apt;
mod cargo;
mod diff;
mod docker;
mod format;
mod gitlog;
mod go;
mod jest;
mod maven;
mod npm;
mod pip;
mod plan;
mod pytest;
mod tap;
mod unittest;

pub(super) use diff::may_be_diff;
pub(super) use format::Format;

use crate::lines::Line;
use crate::types::Type;

struct Entry {
    kind: Type,
    opens: fn(&Line) -> bool,
    start: fn() -> Box<dyn Format>,
}

const fn entry<F: Format + Default + 'static>(name: &str) -> Entry {
    Entry { kind: Type::listed(name), opens: F::opens, start: || Box::new(F::default()) }
}

/// Where two formats would open on a line, the earlier one does.
const FORMATS: &[Entry] = &[
    entry::<diff::Diff>("diff"),
    entry::<gitlog::GitLog>("gitlog"),
    entry::<cargo::Cargo>("cargo"),
    entry::<pytest::Pytest>("pytest"),
    entry::<unittest::Unittest>("unittest"),
    entry::<pip::Pip>("pip"),
    entry::<npm::Npm>("npm"),
    entry::<jest::Jest>("jest"),
    entry::<tap::Tap>("tap"),
    entry::<go::Go>("go"),
    entry::<maven::Maven>("maven"),
    entry::<apt::Apt>("apt"),
    entry::<docker::Docker>("docker"),
    entry::<plan::Plan>("plan"),
];

/// The type whose tool's output `line` may start.
pub(super) fn opened_by(line: &Line) -> Option<Type> {
    FORMATS.iter().find(|entry| (entry.opens)(line)).map(|entry| entry.kind)
}

pub(super) fn start(kind: Type) -> Option<Box<dyn Format>> {
    FORMATS.iter().find(|entry| entry.kind == kind).map(|entry| (entry.start)())
}
