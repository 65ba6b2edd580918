//! What is written about a conversation.

pub(crate) mod audit;
pub(crate) mod compact;
mod copy;
pub(crate) mod cut;
mod document;
pub(crate) mod handoff;
mod micro;
mod quotes;
