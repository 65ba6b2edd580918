//! squeeze's own words. All of them stand inside `[... TEXT]`, with no `]` in TEXT.

use std::fmt::Arguments;
use std::io::Write;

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

/// What the closing line has to tell.
#[derive(Clone, Debug, Default)]
pub(crate) struct Closing {
    pub lines: u64,
    pub lines_cut: u64,
    /// Of those, the lines that would have stayed without a baseline.
    pub lines_unchanged: u64,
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
            example_gap: self.example_gap.or(next.example_gap),
            trimmed: self.trimmed || next.trimmed,
            overflowed: self.overflowed.or(next.overflowed),
        }
    }

    /// The closing line, and ever shorter forms of it.
    pub fn forms(&self, recall: Option<&Recall>) -> [Vec<u8>; 3] {
        let [mut full, mut short, mut least] = Default::default();
        self.write(&mut full, recall);
        self.write(&mut short, None);
        write(&mut least, format_args!("cut"));
        [full, short, least]
    }

    fn write(&self, out: &mut Vec<u8>, recall: Option<&Recall>) {
        let what = match self.lines_cut {
            0 => "shortened".to_owned(),
            cut => format!("{cut} of {} lines cut", self.lines),
        };
        let why = match (self.overflowed, self.lines_unchanged) {
            (Some(lost), _) => format!(", {lost} too, to fit the limit"),
            (None, 0) => String::new(),
            (None, unchanged) => format!(", {unchanged} as unchanged"),
        };
        let how = match (recall, self.example_gap) {
            (None, _) => String::new(),
            (Some(recall), Some((first, last))) => {
                format!("; to see a gap{} {first}-{last}", command(recall))
            }
            (Some(recall), None) => format!("; to see all{}", command(recall)),
        };
        write(out, format_args!("{what}{why}{how}"));
    }
}

/// Why a waiting reader sees no more for now.
pub(crate) fn holding_back() -> Vec<u8> {
    format!("{OPEN}half of the limit is used, so the rest waits for the end]").into_bytes()
}

/// The line that names the saved copy while the input is still open.
pub(crate) fn recall_so_far(recall: &Recall) -> Vec<u8> {
    format!("{OPEN}to see all so far{}]", command(recall)).into_bytes()
}

fn command(recall: &Recall) -> String {
    let caveat = if recall.partial { " (the saved copy is partial)" } else { "" };
    format!("{caveat}: squeeze show {}", recall.id)
}
