//! git log and git show.
//!
//! A commit's header becomes one line. `git show` must stay as it was written, and looks like a log
//! until its patch comes, so the first header stays whole, as does every header once there is a patch.

use super::diff::Diff;
use super::{Format, HunkLines, Role};
use crate::lines::{Batch, Line};
use crate::text::{Prefixes, Text};

#[derive(Default)]
pub(super) struct GitLog {
    state: State,
    commits: u64,
    has_patches: bool,
    is_graph: bool,
    /// The indentation of a `commit` line. A message that quotes one has more.
    margin: usize,
    /// The header so far: graph, short hash and ref names, then date and author.
    header: Vec<u8>,
    author: Vec<u8>,
    has_date: bool,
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
        commit(line.text).is_some()
    }

    #[inline]
    fn read(&mut self, line: &Line) -> Option<Role> {
        if let State::Patch(diff) = &mut self.state
            && (diff.is_counting() && !line.own.starts("commit ") || commit(line.text).is_none())
        {
            return diff.read(line);
        }
        if let Some((graph, hash, refs)) =
            commit(line.text).filter(|_| self.commits == 0 || line.indent <= self.margin + 1)
        {
            self.margin = line.indent;
            self.header = [graph, hash.head(7), refs].concat();
            self.author.clear();
            self.has_date = false;
            self.is_graph |= !graph.is_empty();
            (self.state, self.commits) = (State::Header, self.commits + 1);
            return Some(self.header_role());
        }
        let text = if self.is_graph { without_graph(line.text) } else { line.text };
        match self.state {
            State::Header => Some(self.header_line(text)),
            _ if text.is_empty() => {
                Some(if line.text.has_any(&["/", "\\"]) { Role::Content } else { Role::Furniture })
            }
            _ if text.starts_any(TRAILERS) => Some(Role::Noise),
            _ if line.text.starts("diff --") && line.indent == self.margin => {
                let mut diff = Diff::default();
                let role = diff.read(line);
                (self.state, self.has_patches) = (State::Patch(diff), true);
                role
            }
            // Another tool's output may follow the log. A message is indented, and a file's name has few spaces.
            _ if line.indent == self.margin && !self.is_graph && text.tokens().count() > 3 => None,
            _ => Some(Role::Content),
        }
    }

    fn skim_hunk<'a, 'b: 'a>(&'a mut self, batch: &mut Batch<'b>) -> Option<HunkLines<'a>> {
        if let State::Patch(diff) = &mut self.state { diff.skim_hunk(batch) } else { None }
    }

    fn relaid(&self) -> &[u8] {
        &self.header
    }
}

impl GitLog {
    fn header_role(&self) -> Role {
        if self.commits == 1 || self.has_patches { Role::Content } else { Role::Furniture }
    }

    fn header_line(&mut self, text: &[u8]) -> Role {
        if let Some(author) = text.after("Author:") {
            self.author = author.split_while(|b| b != b'<').0.trim_ascii().to_vec();
        } else if let Some(date) = text.after("Date:").or(text.after("AuthorDate:")) {
            if !self.has_date {
                for part in day(date) {
                    self.header.extend(b" ".iter().chain(part));
                }
            }
            self.has_date = true;
        } else if text.is_empty() {
            self.state = State::Message;
            self.header.extend(b" ".iter().chain(&self.author));
            return if self.header_role() == Role::Content { Role::Furniture } else { Role::Relaid };
        } else if !text.starts_any(&["Merge:", "Commit:", "CommitDate:"]) {
            return Role::Content;
        }
        self.header_role()
    }
}

/// The graph before a `commit` line, its hash, and the ref names after it.
#[inline(always)]
fn commit(text: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let rest = without_graph(text);
    let (hash, refs) = rest.after("commit ")?.split_while(|b| b.is_ascii_hexdigit());
    (hash.len() >= 7 && (refs.is_empty() || refs.starts(" ("))).then_some((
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
