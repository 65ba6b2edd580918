//! The filter, through the library's public interface.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod answers;
mod baseline;
mod bounds;
mod capacity;
mod causes;
mod ceilings;
mod dependencies;
mod detection;
mod documents;
mod endings;
mod failures;
mod gaps;
mod groups;
mod guard;
mod listings;
mod memory;
mod odd_input;
mod pauses;
mod problems;
mod promises;
mod properties;
mod reports;
mod rules;
mod samples;
mod searches;
mod selection;
mod services;
mod shapes;
mod shared_rules;
mod steps;
mod streaming;
mod support;
