//! The user's words.

pub(crate) mod answers;
pub(crate) mod paste;
pub(crate) mod statements;
