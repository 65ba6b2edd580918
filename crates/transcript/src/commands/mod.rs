//! The shell commands that an agent ran.

pub(crate) mod effects;
pub(crate) mod purpose;
pub(crate) mod retry;
