//! Maven and Gradle. javac's diagnostics and the JVM's traces are shapes.

use super::{Format, Part, Role};
use crate::lines::Line;
use crate::text::{Prefixes, Text};

#[derive(Default)]
pub(super) struct Maven;

/// Advice that follows every failed build.
const ADVICE: &Prefixes = &Prefixes::new(&[
    "-> [Help",
    "[Help ",
    "To see the full stack",
    "Re-run Maven",
    "For more information about the errors",
    "Please refer to ",
    "After correcting the problems",
    "* Try:",
    "> Run with --",
    "> Get more help",
    "* Get more help",
]);

const PROGRESS: &Prefixes = &Prefixes::new(&[
    "Download",
    "Progress (",
    "Scanning for",
    "---",
    "Building ",
    "Compiling ",
    "Copying ",
    "Using '",
    "Changes detected",
    "Nothing to compile",
    "skip non existing",
    "T E S T S",
    "Results:",
    "Total time",
    "Finished at",
    "Recompiling",
]);

impl Format for Maven {
    fn opens(line: &Line) -> bool {
        line.text.starts_any(&[
            "[INFO] Scanning for",
            "[INFO] --- ",
            "[INFO] BUILD ",
            "> Task :",
            "* What went wrong",
        ]) || line.text.starts("[") && line.text.has("] Tests run: ")
    }

    fn read(&mut self, line: &Line) -> Option<Role> {
        let (level, message) = match line.text {
            [b'[', tagged @ ..] => tagged.split_while(|b| b.is_ascii_uppercase()),
            untagged => return gradle(untagged),
        };
        let message = message.after("]")?;
        let is_indented = message.starts("  ");
        let message = message.trim_ascii_start();
        Some(match level {
            _ if message.is_empty() || message.starts_any(ADVICE) => Role::Noise,
            b"INFO" if message.starts("Tests run: ") && message.has(" in ") => Role::Noise,
            _ if message.starts_any(&["Tests run: ", "BUILD "]) => Role::Summary,
            b"INFO" if message.has(" FAILURE [") => Role::Summary,
            b"INFO" if message.starts("Running ") => Role::Heading,
            b"INFO" if message.starts_any(PROGRESS) || message.has(" SUCCESS [") => Role::Noise,
            b"ERROR" if message.has("<<< ") => Role::FAILURE,
            b"ERROR"
                if is_indented
                    && message.starts_any(&["symbol", "location", "required", "found", "reason"]) =>
            {
                Role::Body(Part::Value)
            }
            b"ERROR" => Role::ERROR,
            b"WARNING" => Role::WARNING,
            _ => return None,
        })
    }
}

fn gradle(text: &[u8]) -> Option<Role> {
    if text.starts("> Task :") {
        Some(if text.ends(" FAILED") { Role::ERROR } else { Role::Heading })
    } else if text.starts("* What went wrong") {
        Some(Role::FENCED_FAILURE)
    } else if text.starts("BUILD ") {
        Some(Role::Summary)
    } else {
        (text.starts_any(ADVICE) || text.starts("Download")).then_some(Role::Noise)
    }
}
