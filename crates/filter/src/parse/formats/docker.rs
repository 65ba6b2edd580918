//! docker build and pull. What a `RUN` prints has a prefix, and is read as that tool's own output.

use super::format::Format;
use crate::lines::Line;
use crate::parse::role::Role;
use crate::text::{Prefixes, Text};

#[derive(Default)]
pub(super) struct Docker;

const PROGRESS: &Prefixes = &Prefixes::new(&[
    "sha256:",
    "DONE ",
    "CACHED",
    "CANCELED",
    "...",
    "extracting ",
    "transferring ",
    "resolve ",
    "exporting ",
    "building with ",
    "[internal] ",
    "[auth] ",
    "unpacking to ",
]);

const LAYER: &[&str] = &[
    ": Pulling fs layer",
    ": Waiting",
    ": Verifying Checksum",
    ": Download complete",
    ": Pull complete",
    ": Already exists",
];

impl Format for Docker {
    fn opens(line: &Line) -> bool {
        build_status(line.text).is_some_and(|status| status.starts("[") || status.starts_any(PROGRESS))
            || line.text.ends_any(LAYER)
            || line.text.starts("Step 1/")
    }

    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        match build_status(text) {
            Some(status) if status.starts_any(PROGRESS) => Some(Role::Noise),
            Some([b'[', ..]) => Some(Role::HEADING),
            Some(status) if status.starts_any(&["naming to ", "writing image "]) => Some(Role::SUMMARY),
            Some(_) => None,
            None if text.starts("Step ") && text.has(" : ") => Some(Role::HEADING),
            None => (text.ends_any(LAYER) || text.starts_any(&["---> ", "Removing intermediate"]))
                .then_some(Role::Noise),
        }
    }
}

/// What follows the `#12 ` of a build step.
fn build_status(text: &[u8]) -> Option<&[u8]> {
    text.after("#")?.after_number()?.after(" ")
}
