//! What squeeze needs of the system: files, folders, pipes, processes, signals and the terminal.
//!
//! No other module names a system. What Linux and macOS do differently is in `os`, a file for each.

pub mod atomic;
pub mod files;
#[cfg_attr(not(target_os = "macos"), path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod os;
pub mod paths;
pub mod pipes;
pub mod process;
pub mod signals;
pub mod term;
