//! npm, pnpm and yarn themselves. The tools that their scripts run have formats of their own.

use super::{Class, Format, Part, Role, Start};
use crate::lines::Line;
use crate::text::{Text, hash, words};

#[derive(Default)]
pub(super) struct Npm {
    /// npm tags every line of a message, so a run of lines with one tag is one block.
    open: Option<Class>,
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

    #[inline]
    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        let open = self.open.take();
        let Some(tagged) = text.after("npm ") else { return others(text) };
        if tagged.starts_any(&["http ", "verb", "info ", "sill", "timing ", "notice"]) {
            return Some(Role::Noise);
        }
        let (tag, message) = tagged.split_while(|b| b != b' ');
        let message = message.trim_ascii_start();
        let class = match tag {
            b"error" | b"ERR!" => Class::Error,
            b"warn" | b"WARN" if message.starts("deprecated ") => return Some(deprecation(text)),
            b"warn" | b"WARN" => Class::Warning,
            _ => return None,
        };
        self.open = Some(class);
        let restarts =
            class == Class::Warning && message.ends_any(&["peer dependency", "Unsupported engine {"]);
        Some(match message {
            _ if open != Some(class) || restarts || message.starts("code ") => Role::start(class, 0),
            _ if message.is_empty() || message.starts_any(&["A complete log", "gyp info", "gyp verb"]) => {
                Role::Body(Part::Noise)
            }
            _ if class == Class::Error && words::has_alarm(message) => Role::Body(Part::Message),
            _ if class == Class::Error => Role::Body(Part::Value),
            _ => Role::Body(Part::Detail),
        })
    }

    #[inline(always)]
    fn routine(&self, own: &[u8]) -> Option<Role> {
        (own.starts_any(&["npm http fetch ", "npm http cache "]) && self.open.is_none())
            .then_some(Role::Noise)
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
        Some(deprecation(text))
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
        Some(Role::Summary)
    } else {
        is_script.then_some(Role::Heading)
    }
}

/// Each package's notice is a kind of its own, and its name and version are the short form.
fn deprecation(text: &[u8]) -> Role {
    let name = &text[..text.index_of(": ").unwrap_or(text.len())];
    Role::Start(Start { brief: name.len().min(200) as u16, ..Start::new(Class::Warning, hash(name)) })
}
