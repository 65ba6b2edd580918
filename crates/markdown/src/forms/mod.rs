//! Other forms of a file, which are printed for an agent and never written back.

pub(crate) mod agent;
pub(crate) mod tier;
