//! Whole conversations of coding agents: what is in context, what is waste, and what must be kept.
//!
//! This crate serves the `squeeze` command. It is not part of the library's API, and may change.
//!
//! `clients` reads a transcript into the `model`, which holds places in the `source` instead of text.
//! `facts` and `waste` analyse the model, and `audit`, `compact`, `copy` and `handoff` write it out.

#![allow(missing_docs, reason = "only the command uses this crate")]

mod answers;
mod audit;
mod chatter;
mod clients;
mod command;
mod compact;
mod conversation;
mod copy;
mod cut;
mod document;
mod earlier_notes;
mod facts;
mod failures;
mod handoff;
mod json;
mod loops;
mod micro;
mod model;
mod paste;
mod progress;
mod quotes;
mod retry;
mod source;
mod statements;
mod text;
mod waste;
mod words;

pub use audit::{Audit, Repeated, Wasted};
pub use compact::{Compaction, Layer, Sizes};
pub use conversation::Conversation;
pub use cut::Save;
pub use handoff::{Note, Surroundings};
pub use model::Client;
pub use text::{counted, turns};
pub use waste::Waste;
