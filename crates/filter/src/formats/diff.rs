//! Unified diffs, from git or `diff -u`.

use super::{Format, Hunk, HunkLine, HunkLines, Role, Stretch};
use crate::lines::{Batch, Line};
use crate::text::{Text, number};

/// A merge's hunk counts lines for each parent. An octopus with more is left whole.
const MAX_PARENTS: usize = 7;

#[derive(Default)]
pub(super) struct Diff {
    /// The whole diff may be indented.
    margin: usize,
    /// `diff --git` has named the file, so `---` and `+++` only repeat it.
    is_named: bool,
    is_bulk: bool,
    /// A `\ No newline` that follows is about a line of context, and goes with it.
    ended_in_context: bool,
    state: State,
    /// Of the lines that were skimmed last.
    stretches: Vec<Stretch>,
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
    /// The hunk disagrees with its counts, as a word diff does. All of it is content.
    Whole,
}

impl Format for Diff {
    fn opens(line: &Line) -> bool {
        let text = line.text;
        text.starts_any(&["diff --git ", "diff --cc ", "diff -", "@@ -"])
            || text
                .after("--- ")
                .is_some_and(|name| name.has_any(&["\t", "/", "."]) && !name.has(" ") || name.has("\t"))
    }

    #[inline]
    fn read(&mut self, line: &Line) -> Option<Role> {
        let own = line.own.get(self.margin..).unwrap_or_default();
        if let Some(role) = self.hunk_line(own) {
            return Some(role);
        }
        self.header(line)
    }

    #[inline]
    fn skim_hunk<'a, 'b: 'a>(&'a mut self, batch: &mut Batch<'b>) -> Option<HunkLines<'a>> {
        let State::Counting { parents: 1, old: [old, ..], new } = &mut self.state else { return None };
        if self.margin > 0 {
            return None;
        }
        let (is_bulk, stretches, mut last_mark) = (self.is_bulk, &mut self.stretches, 0);
        stretches.clear();
        let run = batch.skim_verbatim(|lines| {
            while let Some(mark @ (b' ' | b'+' | b'-')) = lines.peek()
                && stretches.len() < HunkLines::MAX_STRETCHES
            {
                let (added, removed) = (mark == b'+', mark == b'-');
                let most = if added {
                    *new
                } else if removed {
                    *old
                } else {
                    *old.min(new)
                };
                let (count @ 1.., bytes) = lines.take(mark, most) else { break };
                *old -= if added { 0 } else { count };
                *new -= if removed { 0 } else { count };
                stretches.push(Stretch { line: sort_of(added, removed, is_bulk), count, bytes });
                last_mark = mark;
            }
        });
        let is_last = (*old, *new) == (0, 0);
        (run.count > 0).then(|| {
            self.counted(last_mark == b'+', last_mark == b'-', is_last);
            HunkLines { run, stretches: &self.stretches, is_last }
        })
    }
}

impl Diff {
    #[inline]
    fn hunk_line(&mut self, own: &[u8]) -> Option<Role> {
        let State::Counting { parents, old, new } = &mut self.state else { return None };
        let marks = own.head(*parents);
        if own.starts("\\") {
            return Some(Role::Hunk(Hunk { line: HunkLine::Change, is_last: false }));
        }
        let (added, removed) = (marks.contains(&b'+'), marks.contains(&b'-'));
        let mut agrees = marks.iter().all(|b| b" +-".contains(b)) && (removed || take_one(new));
        for (parent, left) in old[..*parents].iter_mut().enumerate() {
            if marks.get(parent).unwrap_or(&b' ') == if removed { &b'-' } else { &b' ' } {
                agrees &= take_one(left);
            }
        }
        if !agrees {
            self.state = State::Whole;
            return None;
        }
        let is_last = *new == 0 && old.iter().all(|&left| left == 0);
        Some(Role::Hunk(self.counted(added, removed, is_last)))
    }

    #[inline]
    fn counted(&mut self, added: bool, removed: bool, is_last: bool) -> Hunk {
        if is_last {
            (self.state, self.ended_in_context) = (State::Outside, !added && !removed);
        }
        Hunk { line: sort_of(added, removed, self.is_bulk), is_last }
    }

    fn header(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        let is_at_margin = line.indent <= self.margin || self.state == State::Outside;
        if text.starts("@@") && is_at_margin {
            self.margin = line.indent;
            self.state = counts(text).unwrap_or(State::Whole);
            let line = if self.is_bulk { HunkLine::BulkHeader } else { HunkLine::Header };
            return Some(Role::Hunk(Hunk { line, is_last: false }));
        }
        if text.starts("diff -") && is_at_margin {
            (self.state, self.margin) = (State::Outside, line.indent);
            (self.is_named, self.is_bulk) = (text.starts_any(&["diff --git ", "diff --cc "]), is_bulk(text));
            return Some(Role::Content);
        }
        if self.state == State::Whole {
            return Some(Role::Content);
        }
        if text.starts_any(&["--- ", "+++ "]) && !self.is_named {
            self.is_bulk = is_bulk(text.split_while(|b| b != b'\t').0);
            return Some(Role::Content);
        }
        if text.starts_any(&["index ", "--- ", "+++ ", "similarity index "])
            || text.starts("\\ ") && self.ended_in_context
        {
            return Some(Role::Furniture);
        }
        text.starts_any(&[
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
            "+",
            "-",
        ])
        .then_some(Role::Content)
    }

    /// Whether a hunk is under way, so that a line which looks like a commit's may be the file's.
    pub fn is_counting(&self) -> bool {
        matches!(self.state, State::Counting { .. })
    }
}

#[inline(always)]
fn sort_of(added: bool, removed: bool, is_bulk: bool) -> HunkLine {
    match added || removed {
        _ if is_bulk => HunkLine::Bulk { added, removed },
        true => HunkLine::Change,
        false => HunkLine::Context,
    }
}

#[inline]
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
fn is_bulk(header: &[u8]) -> bool {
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
