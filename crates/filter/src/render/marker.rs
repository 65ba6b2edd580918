//! squeeze's own words. All of them stand inside `[... TEXT]`, with no `]` in TEXT.

use std::fmt::Arguments;
use std::io::Write;

use crate::text::{Text, char_start};

/// A saved copy of the input, for the closing line to point at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recall {
    /// What `squeeze show` takes.
    pub id: String,
    /// The copy lacks part of the input.
    pub partial: bool,
}

/// How every marker starts.
pub(crate) const OPEN: &str = "[... ";
/// How the list of the tests starts that fail as they did in the baseline.
pub(crate) const UNCHANGED: &str = "unchanged: ";
/// Of a longer name, a marker has only the end.
const NAME_BYTES: usize = 90;
/// A shorter cut would save less than its marker costs.
pub(crate) const MIN_CUT_BYTES: usize = 48;

pub(crate) fn write(out: &mut Vec<u8>, text: Arguments) {
    // Writing to a vector cannot fail.
    let _ = write!(out, "{OPEN}{text}]");
}

/// `[... lines 4-9]`, with `note` before the bracket.
pub(crate) fn gap(out: &mut Vec<u8>, first: u64, last: u64, note: &str) {
    let mut digits = itoa::Buffer::new();
    out.extend_from_slice(OPEN.as_bytes());
    if first == last {
        out.extend_from_slice(b"line ");
    } else {
        out.extend_from_slice(b"lines ");
        out.extend_from_slice(digits.format(first).as_bytes());
        out.push(b'-');
    }
    out.extend_from_slice(digits.format(last).as_bytes());
    out.extend_from_slice(note.as_bytes());
    out.push(b']');
}

/// `[... 412 bytes]`, where part of a line was cut.
pub(crate) fn clip(out: &mut Vec<u8>, bytes: u64) {
    write(out, format_args!("{bytes} bytes"));
}

/// The input's own words, fit to stand in a marker: on one line, with `⟦⟧` for square brackets.
pub(crate) fn quote(text: &[u8]) -> Vec<u8> {
    // Round brackets would turn `&[u8]` into another type, and `app/[id]` into another folder.
    with_brackets(text, ["⟦", "⟧"])
}

/// A test's name as markers give it, and as `squeeze show --failure` takes it.
pub(crate) fn name(name: &[u8]) -> Vec<u8> {
    let end = &name[char_start(name, name.len().saturating_sub(NAME_BYTES))..];
    let words = end.past("::").or_else(|| end.past(" ")).filter(|_| end.len() < name.len());
    with_brackets(words.unwrap_or(end), ["(", ")"])
}

fn with_brackets(text: &[u8], [open, close]: [&'static str; 2]) -> Vec<u8> {
    let replaced = text.iter().flat_map(|byte| match byte {
        b'[' => open.as_bytes(),
        b']' => close.as_bytes(),
        b'\n' | b'\t' => b" ",
        other => std::slice::from_ref(other),
    });
    replaced.copied().collect()
}

/// `12 errors`.
pub(crate) fn errors(count: u64) -> String {
    format!("{count} error{}", if count == 1 { "" } else { "s" })
}

/// How a run's failures compare with the baseline's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tally {
    pub new: u64,
    pub unchanged: u64,
    /// The baseline had them, and this output has not. The run may have stopped before them.
    pub gone: u64,
}

/// What the closing line has to tell.
#[derive(Clone, Debug, Default)]
pub(crate) struct Closing {
    pub lines: u64,
    pub lines_cut: u64,
    /// Of those, the lines that would have stayed without a baseline.
    pub lines_unchanged: u64,
    pub tally: Option<Tally>,
    /// The distinct errors that lie in gaps.
    pub errors_cut: u64,
    /// A rule that came with the project has cut a line.
    pub has_shared_cut: bool,
    pub example_gap: Option<(u64, u64)>,
    /// Something was cut that is not in a gap: part of a line, or a diff's context.
    pub trimmed: bool,
    /// A ceiling forced out an error, or content.
    pub overflowed: Option<&'static str>,
}

impl Closing {
    /// No closing line, with an ID of 8 characters, is longer than this.
    pub const MAX_BYTES: usize = 160;
    pub const MAX_TOKENS: usize = 48;

    pub fn is_needed(&self) -> bool {
        self.lines_cut > 0 || self.trimmed
    }

    /// What there is to tell of this part of the input and the `next`.
    pub fn and(&self, next: &Closing) -> Closing {
        Closing {
            lines: next.lines,
            lines_cut: self.lines_cut + next.lines_cut,
            lines_unchanged: self.lines_unchanged + next.lines_unchanged,
            tally: next.tally,
            errors_cut: self.errors_cut + next.errors_cut,
            has_shared_cut: self.has_shared_cut || next.has_shared_cut,
            example_gap: self.example_gap.or(next.example_gap),
            trimmed: self.trimmed || next.trimmed,
            overflowed: self.overflowed.or(next.overflowed),
        }
    }

    /// The closing line, and ever shorter forms of it.
    pub fn forms(&self, recall: Option<&Recall>, program: Option<&str>) -> [Vec<u8>; 5] {
        let how = match (recall.map(|recall| command(recall, program)), self.example_gap) {
            (None, _) => String::new(),
            (Some(command), _) if self.errors_cut > 0 => format!("; to see them{command} --errors"),
            (Some(command), Some((first, last))) => format!("; to see a gap{command} {first}-{last}"),
            (Some(command), None) => format!("; to see all{command}"),
        };
        let tally = self.tally.map_or_else(String::new, |Tally { new, unchanged, gone }| {
            let gone = if gone > 0 { format!(", {gone} not printed again") } else { String::new() };
            format!("; failures: {new} new, {unchanged} unchanged{gone}")
        });
        let (what, least) =
            (self.what(), if self.errors_cut > 0 { errors(self.errors_cut) + " cut" } else { "cut".into() });
        [format!("{what}{tally}{how}"), format!("{what}{how}"), what, least, "cut".into()]
            .map(|text| format!("{OPEN}{text}]").into_bytes())
    }

    fn what(&self) -> String {
        let mut what = match self.lines_cut {
            0 => "shortened".to_owned(),
            cut => format!("{cut} of {} lines cut", self.lines),
        };
        if self.lines_unchanged > 0 && self.overflowed.is_none() && self.tally.is_none() {
            what += &format!(", {} as unchanged", self.lines_unchanged.min(self.lines_cut));
        }
        if self.has_shared_cut {
            what += ", some by .squeeze.toml";
        }
        let lost =
            Some(errors(self.errors_cut)).filter(|_| self.errors_cut > 0).or(self.overflowed.map(Into::into));
        what += &lost.map_or_else(String::new, |lost| format!(", {lost} too"));
        what + if self.overflowed.is_some() { ", to fit the limit" } else { "" }
    }
}

/// Why a waiting reader sees no more for now.
pub(crate) fn holding_back() -> Vec<u8> {
    format!("{OPEN}to stay within the limit, the rest waits for the end]").into_bytes()
}

/// The line that names the saved copy while the input is still open.
pub(crate) fn recall_so_far(recall: &Recall, program: Option<&str>) -> Vec<u8> {
    format!("{OPEN}to see all so far{}]", command(recall, program)).into_bytes()
}

fn command(recall: &Recall, program: Option<&str>) -> String {
    let caveat = if recall.partial { " (the saved copy is partial)" } else { "" };
    let program = quote(program.unwrap_or("squeeze show").as_bytes());
    format!("{caveat}: {} {}", String::from_utf8_lossy(&program), recall.id)
}
