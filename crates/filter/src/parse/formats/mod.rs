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

/// Makes the two look-ups as chains of tests, so that the formats' own tests are built into them.
macro_rules! formats {
    ($($name:literal: $format:ty,)*) => {
        /// The type whose tool's output `line` may start.
        pub(super) fn opened_by(line: &Line) -> Option<Type> {
            $(if <$format>::opens(line) {
                return Some(const { Type::listed($name) });
            })*
            None
        }

        pub(super) fn start(kind: Type) -> Option<Box<dyn Format>> {
            $(if kind == const { Type::listed($name) } {
                return Some(Box::new(<$format>::default()));
            })*
            None
        }
    };
}

// Where two formats would open on a line, the earlier one does.
formats! {
    "diff": diff::Diff,
    "gitlog": gitlog::GitLog,
    "cargo": cargo::Cargo,
    "pytest": pytest::Pytest,
    "unittest": unittest::Unittest,
    "pip": pip::Pip,
    "npm": npm::Npm,
    "jest": jest::Jest,
    "tap": tap::Tap,
    "go": go::Go,
    "maven": maven::Maven,
    "apt": apt::Apt,
    "docker": docker::Docker,
    "plan": plan::Plan,
}
