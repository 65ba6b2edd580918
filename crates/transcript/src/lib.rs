//! Whole conversations of coding agents: what is in context, what is waste, and what must be kept.
//!
//! This crate serves the `squeeze` command. It is not part of the library's API, and may change.
//!
//! `clients` reads a transcript into the `model`, which holds places in the `source` instead of text.
//! `facts` and `waste` analyse the model, and `output` writes it out.

#![allow(missing_docs, reason = "only the command uses this crate")]

mod clients;
mod commands;
mod conversation;
mod facts;
mod model;
mod output;
mod prompts;
mod source;
mod text;
mod waste;

pub use conversation::Conversation;
pub use model::Client;
pub use output::audit::{Audit, Repeated, Wasted};
pub use output::compact::{Compaction, Layer, Sizes};
pub use output::cut::Save;
pub use output::handoff::{Note, Surroundings};
pub use text::{counted, turns};
pub use waste::Waste;
