//! Diffs, from git or `diff`.

use super::format::Format;
use crate::lines::{Line, plain_line_ends};
use crate::parse::role::{Role, Start};
use crate::records::{Kind, Part};
use crate::text::{Prefixes, Text, number};

/// A merge's hunk counts lines for each parent. An octopus with more is left whole.
const MAX_PARENTS: usize = 7;

const HEADERS: &Prefixes = &Prefixes::new(&[
    "new ",
    "old mode",
    "deleted file",
    "rename ",
    "copy ",
    "mode ",
    "dissimilarity",
    "Binary files ",
    "Only in ",
    "Submodule ",
    "* Unmerged",
    "\\ ",
]);

#[derive(Default)]
pub(super) struct Diff {
    /// The whole diff may be indented.
    margin: usize,
    /// `diff --git` has named the file, so `---` and `+++` only repeat it.
    is_named: bool,
    is_generated: bool,
    /// A `\ No newline` that follows is about a line of context, and goes with it.
    ended_in_context: bool,
    state: State,
}

/// | From | On | To |
/// |---|---|---|
/// | any | `@@` with counts, or without | `Counting`, or `Whole` |
/// | `Counting` | the last line that was counted | `Outside` |
/// | `Counting` | a line that the counts have no room for | `Whole` |
/// | any | `diff -` | `Outside` |
#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Outside,
    /// The lines still to come. They are counted, since a removed `-- comment` looks like a file header.
    Counting { parents: usize, old: [u32; MAX_PARENTS], new: u32 },
    /// The hunk has no counts, or disagrees with them as a word diff does. All of it is content.
    Whole,
}

impl Format for Diff {
    fn opens(line: &Line) -> bool {
        let text = line.text;
        text.starts_any(&["diff -", "@@ -"])
            || starts_plain_hunk(line.own)
            || text
                .after("--- ")
                .is_some_and(|name| name.has_any(&["\t", "/", "."]) && !name.has(" ") || name.has("\t"))
    }

    fn read(&mut self, line: &Line) -> Option<Role> {
        // A carriage return in a changed line is no redraw.
        let is_bare = matches!(line.raw, [b'+' | b'-' | b' ', ..]) && self.margin == 0 && line.source == 0;
        let own = if is_bare { line.raw } else { line.own.get(self.margin..).unwrap_or_default() };
        if let Some(role) = self.hunk_line(own) {
            return Some(role);
        }
        self.header(line)
    }

    /// The last line of a hunk is left to be read.
    fn skim_hunk(&mut self, block: &[u8], is_generated: bool) -> Option<(Role, u64, usize)> {
        let State::Counting { parents: 1, old: [old, ..], new } = &mut self.state else { return None };
        let mark = *block.first().filter(|_| self.margin == 0 && self.is_generated == is_generated)?;
        let (part, removed, added) = match mark {
            b' ' => (Part::Context, 1, 1),
            b'-' => (Part::Value, 1, 0),
            b'+' => (Part::Value, 0, 1),
            _ => return None,
        };
        let (mut count, mut len) = (0, 0);
        for end in plain_line_ends(block) {
            if *old < removed || *new < added || (*old, *new) == (removed, added) {
                break;
            }
            (*old, *new, count, len) = (*old - removed, *new - added, count + 1, end + 1);
            if block.get(len) != Some(&mark) {
                break;
            }
        }
        (count > 0).then(|| (self.counted(mark == b'+', mark == b'-', Role::Part(part)), count, len))
    }
}

impl Diff {
    fn hunk_line(&mut self, own: &[u8]) -> Option<Role> {
        let State::Counting { parents, old, new } = &mut self.state else { return None };
        let marks = own.head(*parents);
        if own.starts("\\") {
            return Some(self.counted(false, false, Role::Part(Part::Value)));
        }
        let (added, removed) = (marks.contains(&b'+'), marks.contains(&b'-'));
        let mut agrees = marks.iter().all(|b| matches!(b, b' ' | b'+' | b'-')) && (removed || take_one(new));
        for (parent, left) in old[..*parents].iter_mut().enumerate() {
            if marks.get(parent).unwrap_or(&b' ') == if removed { &b'-' } else { &b' ' } {
                agrees &= take_one(left);
            }
        }
        if !agrees {
            self.state = State::Whole;
            return None;
        }
        let part = if added || removed { Part::Value } else { Part::Context };
        if *new > 0 || old[..*parents].iter().any(|&left| left > 0) {
            return Some(self.counted(added, removed, Role::Part(part)));
        }
        (self.state, self.ended_in_context) = (State::Outside, part == Part::Context);
        Some(self.counted(added, removed, Role::EndOfHunk(part)))
    }

    fn counted(&self, added: bool, removed: bool, role: Role) -> Role {
        if self.is_generated { Role::Generated { added, removed } } else { role }
    }

    fn header(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        let is_at_margin = line.indent <= self.margin || self.state == State::Outside;
        if text.starts("@@") && is_at_margin {
            self.margin = line.indent;
            self.state = counts(text).unwrap_or(State::Whole);
            return Some(Role::Start(Start::of(Kind::Content)));
        }
        if text.starts("diff -") && is_at_margin {
            (self.state, self.margin) = (State::Outside, line.indent);
            (self.is_named, self.is_generated) =
                (text.starts_any(&["diff --git ", "diff --cc "]), is_generated(text));
            return Some(Role::CONTENT);
        }
        if starts_plain_hunk(line.own) {
            self.state = State::Whole;
        }
        if self.state == State::Whole {
            return Some(Role::CONTENT);
        }
        if text.starts_any(&["--- ", "+++ "]) && !self.is_named {
            self.is_generated = is_generated(text.split_while(|b| b != b'\t').0);
            return Some(Role::CONTENT);
        }
        if text.starts_any(&["index ", "--- ", "+++ ", "similarity index "])
            || text.starts("\\ ") && self.ended_in_context
        {
            return Some(Role::Furniture);
        }
        (text.starts_any(HEADERS) || text.starts_any(&["+", "-"])).then_some(Role::CONTENT)
    }

    /// Whether a hunk is under way, so that a line which looks like a commit's may be the file's.
    pub fn is_counting(&self) -> bool {
        matches!(self.state, State::Counting { .. })
    }
}

/// Whether a line could be part of a diff. Where other output may follow one, the first that could not ends it.
pub(in crate::parse) fn may_be_diff(own: &[u8]) -> bool {
    matches!(own, [] | [b' ' | b'+' | b'-' | b'@' | b'<' | b'>' | b'!' | b'*', ..])
        || own.starts_any(&["diff ", "index ", "similarity "])
        || own.starts_any(HEADERS)
        || starts_plain_hunk(own)
}

/// `3,4c3` in a normal diff, or `*** 3,4 ****` in a context diff.
fn starts_plain_hunk(own: &[u8]) -> bool {
    fn after_range(text: &[u8]) -> Option<&[u8]> {
        let rest = text.after_number()?;
        rest.after(",").map_or(Some(rest), Text::after_number)
    }
    own.starts("*** ") && own.ends(" ****") && after_range(&own[4..]).is_some_and(|rest| rest.len() == 5)
        || matches!(after_range(own), Some([b'a' | b'c' | b'd', rest @ ..]) if after_range(rest) == Some(b""))
}

fn take_one(left: &mut u32) -> bool {
    left.checked_sub(1).map(|fewer| *left = fewer).is_some()
}

/// Reads `@@ -1,4 +1,5 @@`, or a merge's `@@@ -1,4 -1,4 +1,5 @@@`. A missing length is 1.
fn counts(header: &[u8]) -> Option<State> {
    let (ats, mut rest) = header.split_while(|b| b == b'@');
    let mut length = |sign| {
        let (_, after) = number(rest.after(sign)?)?;
        let (length, after) = after.after(",").and_then(number).unwrap_or((1, after));
        rest = after;
        u32::try_from(length).ok()
    };
    let (parents, mut old) = (ats.len() - 1, [0; MAX_PARENTS]);
    for left in old.get_mut(..parents)? {
        *left = length(" -")?;
    }
    Some(State::Counting { parents, old, new: length(" +")? })
}

/// Whether the header ends in the name of a file that a program writes.
fn is_generated(header: &[u8]) -> bool {
    header.ends_any(&[
        ".lock",
        "-lock.json",
        "-lock.yaml",
        "npm-shrinkwrap.json",
        "go.sum",
        ".lockfile",
        ".lock.json",
        ".lock.hcl",
        ".min.js",
        ".min.css",
        ".js.map",
        ".css.map",
        ".pb.go",
        "_pb2.py",
        "_pb2_grpc.py",
        ".pb.cc",
        ".pb.h",
        "_generated.go",
    ])
}
