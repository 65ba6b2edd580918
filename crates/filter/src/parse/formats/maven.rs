//! Maven and Gradle. javac's diagnostics and the JVM's traces are shapes.

use super::format::Format;
use crate::lines::Line;
use crate::parse::role::Role;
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
        let message = message.trim_ascii_start();
        Some(match level {
            b"INFO" if message.is_empty() => Role::Noise,
            _ if message.is_empty() || message.starts_any(ADVICE) => Role::BOILERPLATE,
            b"INFO" if message.starts("Tests run: ") && message.has(" in ") => Role::Noise,
            _ if message.starts_any(&["Tests run: ", "BUILD "]) => Role::SUMMARY,
            b"INFO" if message.has(" FAILURE [") => Role::SUMMARY,
            b"INFO" if message.starts("Running ") => Role::HEADING,
            b"INFO" if message.starts_any(PROGRESS) || message.has(" SUCCESS [") => Role::Noise,
            b"ERROR" if message.has("<<< ") => Role::FAILED_TEST,
            _ => return None,
        })
    }
}

fn gradle(text: &[u8]) -> Option<Role> {
    if text.starts("> Task :") {
        Some(if text.ends(" FAILED") { Role::ERROR } else { Role::HEADING })
    } else if text.starts("* What went wrong") {
        Some(Role::FENCED_TEST)
    } else if text.starts("BUILD ") {
        Some(Role::SUMMARY)
    } else {
        (text.starts_any(ADVICE) || text.starts("Download")).then_some(Role::Noise)
    }
}
