//! The filter, through the library's public interface.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod capacity;
mod causes;
mod ceilings;
mod documents;
mod odd_input;
mod promises;
mod properties;
mod ranking;
mod samples;
mod selection;
mod shapes;
mod streaming;
mod support;
