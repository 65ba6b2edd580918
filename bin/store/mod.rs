//! What squeeze keeps on disk: copies of runs for `squeeze show`, and the log of statistics.
//!
//! ```text
//! store/v1/runs/ID         a header, then the raw input
//! store/v1/last/           the ID of the last run of each command in each directory
//! store/v1/usage           how much the runs take, so that saving one needs no scan
//! store/v1/stats[.old]     a line of JSON for each run and each recall
//! store/v1/running/        the commands that Copilot CLI has left running
//! store/v1/raised/         the MCP tools that are known to have a higher limit
//! store/v1/ledgers/        what each reader has received
//! store/v1/conversations/  what the context hooks count
//! ```
//!
//! The store is in the user's state folder. Where that cannot be written, as in an agent's sandbox,
//! there is a second one in the temporary folder.

mod access;
mod contents;
mod header;
pub mod last;
mod layout;
pub mod ledger;
pub mod notes;
mod recorder;
mod saved;
pub mod stats;
mod usage;

pub use access::Owner;
pub use contents::Part;
pub use header::State;
pub use layout::{LIFETIME, folders, roots, write_in};
pub use recorder::{Origin, Recorder};
pub use saved::{Id, Saved};
