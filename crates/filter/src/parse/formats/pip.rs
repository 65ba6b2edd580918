//! pip install.

use super::format::Format;
use crate::lines::Line;
use crate::parse::role::Role;
use crate::records::Part;
use crate::text::{Prefixes, Text, words};

#[derive(Default)]
pub(super) struct Pip {
    /// The explanation of a conflict is set apart from its error by blank lines.
    in_conflict: bool,
}

const PROGRESS: &Prefixes = &Prefixes::new(&[
    "Collecting ",
    "Downloading ",
    "Using cached ",
    "Requirement already satisfied",
    "Obtaining ",
    "Processing ",
    "Looking in ",
    "Installing build dependencies",
    "Installing backend dependencies",
    "Installing collected",
    "Getting requirements ",
    "Preparing metadata",
    "Preparing editable",
    "Building wheel",
    "Building editable",
    "Created wheel ",
    "Stored in directory",
    "Attempting uninstall",
    "Found existing installation",
    "Uninstalling ",
    "Successfully uninstalled",
    "Successfully built",
    "Checking if build backend",
    "━",
    "[notice] ",
    "copying ",
    "creating ",
    "adding ",
    "writing ",
    "running ",
    "reading manifest",
]);

impl Format for Pip {
    fn opens(line: &Line) -> bool {
        let text = line.text;
        text.starts("Collecting ") && (text.has("(from ") || text.tokens().count() == 2)
            || text.starts_any(&[
                "Requirement already satisfied",
                "Installing build dependencies",
                "Looking in ",
            ])
    }

    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        if text.starts("ERROR: ") {
            self.in_conflict = false;
            Some(Role::ERROR)
        } else if text.starts("The conflict is caused by") {
            self.in_conflict = true;
            Some(Role::ERROR)
        } else if text.starts("Successfully installed") {
            Some(Role::SUMMARY)
        } else if self.in_conflict && line.indent > 0 && !text.is_empty() {
            Some(Role::Part(Part::Message))
        } else {
            (text.starts_any(PROGRESS) && !(text.has("status") && words::has_alarm(text)))
                .then_some(Role::Noise)
        }
    }
}
