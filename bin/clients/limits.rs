//! Limits that a user has changed in a client's settings.

use std::fs;
use std::path::PathBuf;

use crate::setup::settings::{Format, Settings, Syntax};

/// The texts of those `files` that can be read.
pub fn read(files: impl IntoIterator<Item = PathBuf>) -> Vec<String> {
    files.into_iter().filter_map(|path| fs::read_to_string(path).ok()).collect()
}

/// The positive number at a JSON `pointer`, in the first of these `settings` that has one.
pub fn number(settings: &[String], pointer: &str) -> Option<usize> {
    let format = Format { syntax: Syntax::TrailingCommas, ..Format::default() };
    // This runs before every command, and few settings have the key.
    let key = pointer.rsplit('/').next()?;
    settings.iter().filter(|text| text.contains(key)).find_map(|text| {
        let number = Settings::parse(text, format).ok()?.value().pointer(pointer)?.as_u64()?;
        number.try_into().ok().filter(|&number| number > 0)
    })
}
