//! What squeeze needs of Unix: files, folders, processes, signals and the terminal.

pub mod atomic;
pub mod paths;
pub mod signals;
pub mod term;
pub mod tree;
