//! The shapes that most tools share: diagnostics, stack traces, test results, logged lines, progress.

mod cache;
pub(super) mod code;
pub(super) mod frames;
mod headline;
mod logs;
mod results;
mod shape;
mod signs;
mod status;

pub(crate) use cache::Shapes;
pub(crate) use headline::{is_scope, located};
pub(crate) use logs::after_clock;
pub(crate) use results::counts;
pub(super) use results::is_numbered;
pub(crate) use shape::Shape;
