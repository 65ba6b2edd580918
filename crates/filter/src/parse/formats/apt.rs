//! apt and dpkg.

use super::format::Format;
use crate::lines::Line;
use crate::parse::role::Role;
use crate::text::{Prefixes, Text};

#[derive(Default)]
pub(super) struct Apt {
    /// The names of the packages that will be removed are being listed.
    is_removing: bool,
}

const PROGRESS: &Prefixes = &Prefixes::new(&[
    "Get:",
    "Hit:",
    "Ign:",
    "Fetched ",
    "Reading package lists",
    "Building dependency tree",
    "Reading state information",
    "(Reading database",
    "Selecting previously",
    "Preparing to unpack",
    "Unpacking ",
    "Processing triggers",
    "Need to get ",
    "After this operation",
    "update-alternatives: using ",
    "debconf: ",
    "Created symlink ",
    "Adding debian:",
]);

impl Format for Apt {
    fn opens(line: &Line) -> bool {
        line.text.starts_any(&[
            "Reading package lists",
            "Get:1 ",
            "Hit:1 ",
            "Selecting previously",
            "Preparing to unpack",
        ])
    }

    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        self.is_removing = text.ends(" will be REMOVED:") || self.is_removing && line.indent > 0;
        // `--simulate` gives each step that it would take.
        if self.is_removing || text.starts_any(&["Inst ", "Remv ", "Purg "]) {
            Some(Role::CONTENT)
        } else if text.starts_any(PROGRESS) {
            Some(Role::Noise)
        } else if text.starts("Setting up ") {
            Some(Role::HEADING)
        } else if text.starts("Err:") || text.starts("The following packages have unmet") {
            Some(Role::ERROR)
        } else {
            text.has(" upgraded, ").then_some(Role::SUMMARY)
        }
    }
}
