//! The subcommands. Each has its flags and its `run` in a file or folder of its own.

mod context_file;
pub mod conversation;
pub mod doctor;
pub mod filter;
pub mod hook;
pub mod init;
pub mod lint;
pub mod manual;
pub mod minify;
pub mod misuse;
pub mod purge;
pub mod run;
mod runs;
pub mod show;
pub mod stats;
pub mod types;
