//! git log and git show.
//!
//! A commit's header becomes one line. `git show` must stay as it was written, and looks like a log
//! until its patch comes, so the first header stays whole, as does every header once there is a patch.

use super::diff::Diff;
use super::format::Format;
use crate::lines::Line;
use crate::parse::role::Role;
use crate::text::{Prefixes, Text};

#[derive(Default)]
pub(super) struct GitLog {
    state: State,
    commits: u64,
    has_patches: bool,
    is_graph: bool,
    /// The indentation of a `commit` line. A message that quotes one has more.
    margin: usize,
    /// What the last line of a header adds to its short form.
    short: Vec<u8>,
    /// The header is being shortened. A line that has no short form ends that.
    is_short: bool,
}

/// | From | On | To |
/// |---|---|---|
/// | any, outside a hunk | `commit HASH` | `Header` |
/// | `Header` | a blank line | `Message` |
/// | `Message` | `diff --` | `Patch` |
#[derive(Default)]
enum State {
    #[default]
    Message,
    Header,
    Patch(Diff),
}

/// git never abbreviates a hash further than it can tell, and this many digits are enough for Linux.
const HASH_DIGITS: usize = 12;

const TRAILERS: &Prefixes = &Prefixes::new(&[
    "Signed-off-by:",
    "Co-authored-by:",
    "Co-Authored-By:",
    "Reviewed-by:",
    "Acked-by:",
    "Tested-by:",
    "Change-Id:",
    "Cc:",
]);

impl Format for GitLog {
    fn opens(line: &Line) -> bool {
        commit(line.text).is_some() || is_mail(line.text)
    }

    fn read(&mut self, line: &Line) -> Option<Role> {
        if let State::Patch(diff) = &mut self.state
            && (diff.is_counting() && !line.own.starts("commit ") || commit(line.text).is_none())
        {
            return diff.read(line);
        }
        if self.commits == 0 && is_mail(line.text) {
            self.state = State::Patch(Diff::default());
            return Some(Role::CONTENT);
        }
        if let Some((graph, hash, refs)) =
            commit(line.text).filter(|_| self.commits == 0 || line.indent <= self.margin + 1)
        {
            self.margin = line.indent;
            let digits = if matches!(hash.len(), 40 | 64) { HASH_DIGITS } else { hash.len() };
            self.short = [graph, &hash[..digits], refs].concat();
            self.is_short = self.commits > 0 && !self.has_patches;
            self.is_graph |= !graph.is_empty();
            (self.state, self.commits) = (State::Header, self.commits + 1);
            return Some(if self.is_short { Role::Rewritten { starts: true } } else { Role::CONTENT });
        }
        let text = if self.is_graph { without_graph(line.text) } else { line.text };
        match self.state {
            State::Header => Some(self.header_line(text)),
            _ if text.is_empty() => {
                Some(if line.text.has_any(&["/", "\\"]) { Role::CONTENT } else { Role::Blank })
            }
            _ if text.starts_any(TRAILERS) => Some(Role::Noise),
            _ if line.text.starts("diff --") && line.indent == self.margin => {
                let mut diff = Diff::default();
                let role = diff.read(line);
                (self.state, self.has_patches) = (State::Patch(diff), true);
                role
            }
            // Another tool's output may follow the log. A message is indented, and a file's name has few spaces.
            _ if line.indent == self.margin
                && !self.is_graph
                && text.tokens().count() > 3
                && !text.starts(":") =>
            {
                None
            }
            _ => Some(Role::CONTENT),
        }
    }

    fn skim_hunk(&mut self, block: &[u8], is_generated: bool) -> Option<(Role, u64, usize)> {
        if let State::Patch(diff) = &mut self.state { diff.skim_hunk(block, is_generated) } else { None }
    }

    fn rewritten(&self) -> &[u8] {
        &self.short
    }
}

impl GitLog {
    fn header_line(&mut self, text: &[u8]) -> Role {
        let words = if text.is_empty() {
            self.state = State::Message;
            return Role::Blank;
        } else if !self.is_short {
            return Role::CONTENT;
        } else if let Some(author) = text.after("Author:") {
            author.split_while(|b| b != b'<').0.tokens().collect()
        } else if let Some(date) = text.after("Date:").or(text.after("AuthorDate:")) {
            day(date)
        } else if text.starts_any(&["Merge:", "Commit:", "CommitDate:"]) {
            return Role::Furniture;
        } else {
            self.is_short = false;
            return Role::CONTENT;
        };
        self.short = words.iter().flat_map(|word| b" ".iter().chain(*word)).copied().collect();
        Role::Rewritten { starts: false }
    }
}

/// The first line of a commit from `format-patch`.
fn is_mail(text: &[u8]) -> bool {
    text.starts("From ") && text.ends(" Mon Sep 17 00:00:00 2001")
}

/// The graph before a `commit` line, its hash, and the ref names after it.
fn commit(text: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let rest = without_graph(text);
    let (hash, refs) = rest.after("commit ")?.split_while(|b| b.is_ascii_hexdigit());
    let is_hash = |word: &[u8]| word.len() >= 7 && word.iter().all(u8::is_ascii_hexdigit);
    (is_hash(hash) && refs.tokens().next().is_none_or(|next| next.starts("(") || is_hash(next))).then_some((
        &text[..text.len() - rest.len()],
        hash,
        refs,
    ))
}

fn without_graph(text: &[u8]) -> &[u8] {
    text.split_while(|b| matches!(b, b'*' | b'|' | b'/' | b'\\' | b'_' | b' ')).1
}

/// `Mon Feb 23 04:09:00 2026 +0000` without its weekday, clock and zone. Other forms stay.
fn day(date: &[u8]) -> Vec<&[u8]> {
    match date.tokens().collect::<Vec<_>>()[..] {
        [_, month, day, clock, year, _] if clock.contains(&b':') => vec![month, day, year],
        ref parts => parts.to_vec(),
    }
}
