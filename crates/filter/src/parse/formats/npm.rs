//! npm, pnpm and yarn themselves. The tools that their scripts run have formats of their own.

use super::format::{Format, Routine};
use crate::lines::Line;
use crate::parse::role::{Role, Start};
use crate::records::{Kind, Part};
use crate::text::{Text, words};

#[derive(Default)]
pub(super) struct Npm {
    /// npm tags every line of a message, so a run of lines with one tag is one block.
    open: Option<Kind>,
}

impl Format for Npm {
    fn opens(line: &Line) -> bool {
        line.text.after("npm ").is_some_and(|rest| {
            rest.starts_any(&[
                "http ", "warn ", "WARN ", "error", "ERR!", "verb", "info ", "sill", "timing ", "notice",
            ])
        }) || line.text.starts_any(&[
            "Progress: resolved ",
            "yarn install v",
            "yarn add v",
            "yarn run v",
            "➤ YN0",
        ])
    }

    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        let open = self.open.take();
        let Some(tagged) = text.after("npm ") else { return others(text) };
        if tagged.starts_any(&["http ", "verb", "info ", "sill", "timing ", "notice"]) {
            return Some(Role::Noise);
        }
        let (tag, message) = tagged.split_while(|b| b != b' ');
        let message = message.trim_ascii_start();
        let kind = match tag {
            b"error" | b"ERR!" => Kind::Failure,
            b"warn" | b"WARN" if message.starts("deprecated ") => return Some(Role::WARNING),
            b"warn" | b"WARN" => Kind::Warning,
            _ => return None,
        };
        self.open = Some(kind);
        let restarts =
            kind == Kind::Warning && message.ends_any(&["peer dependency", "Unsupported engine {"]);
        Some(match message {
            _ if open != Some(kind) || restarts || message.starts("code ") => Role::Start(Start::of(kind)),
            _ if message.is_empty()
                || message.starts_any(&["A complete log", "gyp info", "gyp verb"])
                || message.ends("-debug.log") =>
            {
                Role::BOILERPLATE
            }
            _ if kind == Kind::Failure && words::has_alarm(message) => Role::Part(Part::Message),
            _ => Role::Part(Part::Detail),
        })
    }

    fn routine(&self, own: &[u8]) -> Option<Routine> {
        (own.starts("npm http ") && self.open.is_none()).then_some(Routine::Progress)
    }
}

/// pnpm and yarn, and npm's untagged lines.
fn others(text: &[u8]) -> Option<Role> {
    let is_script = text
        .after("> ")
        .is_some_and(|script| script.first().is_some_and(|b| b.is_ascii_lowercase() || *b == b'@'));
    if text.starts("WARN") && text.has("deprecated ")
        || text.starts("warning ") && text.has("@") && text.has(": ")
    {
        Some(Role::WARNING)
    } else if text.starts_any(&[
        "Progress: resolved ",
        "++++",
        "info Visit ",
        "info Direct dep",
        "info All dep",
        "├─ ",
        "└─ ",
    ]) || text.starts("➤ YN00") && text.has_any(&[": ┌ ", ": └ ", "YN0013"])
        || text.ends_any(&["looking for funding", "`npm fund` for details"])
    {
        Some(Role::Noise)
    } else if text.starts_any(&["added ", "removed ", "up to date", "Packages: ", "Done in "]) {
        Some(Role::SUMMARY)
    } else {
        is_script.then_some(Role::HEADING)
    }
}
