//! Where a record ends, and what each of its lines is.
//!
//! A line belongs to the open record unless it starts something else. One with no shape of its own
//! belongs if it is indented under the record, or follows it closely.

use super::role::{Form, Start};
use super::shapes::{self, Shape, Shapes, code, frames};
use crate::lines::Line;
use crate::records::{Frame, Kind, Part};
use crate::text::content::is_activity;
use crate::text::{ByteSet, Prefixes, Text, hash, place, words};

/// How many lines at the margin may follow a message, and a message that promises more.
const FOLLOWERS: u32 = 3;
const PROMISED_LINES: u32 = 40;

pub(super) struct OpenRecord {
    start: Start,
    indent: usize,
    previous: Part,
    /// Blank lines since the last one with text.
    blanks: u32,
    /// Lines after the first, boilerplate aside.
    lines: u32,
    messages: u32,
    /// Lines that belong by no more than following closely.
    followers: u32,
    /// The first line ends in a colon, or only names a test.
    promises_more: bool,
    /// It is a test's report, whose parts may be set apart by blank lines.
    has_paragraphs: bool,
    /// The last line was a Rust panic's place, so the next is its message.
    is_after_panic: bool,
    /// The hash of the tag before its first line. Some tools tag every line of a message.
    tag: Option<u64>,
    /// The last note pointed into a library, so the code that it quotes tells nothing either.
    in_library_note: bool,
    trace: frames::Trace,
}

const CONTINUATIONS: &Prefixes = &Prefixes::new(&[
    "help:",
    "note:",
    "hint:",
    "Hint:",
    "HINT:",
    "DETAIL:",
    "CONTEXT:",
    "STATEMENT:",
    "LINE ",
    "Did you mean",
    "Call Stack",
    "Stack trace:",
    "stack traceback:",
    "Require stack:",
    "compilation terminated",
    "SUMMARY: ",
]);

impl OpenRecord {
    pub fn new(line: &Line, start: Start) -> OpenRecord {
        let text = line.text;
        let is_problem = start.kind.is_problem();
        OpenRecord {
            start,
            indent: line.indent,
            previous: Part::Head,
            blanks: 0,
            lines: 0,
            messages: 0,
            followers: 0,
            promises_more: start.is_title || text.ends_any(&[":", "DATA RACE"]),
            has_paragraphs: start.form == Form::Paragraphs
                || start.is_title && (shapes::is_numbered(text) || text.ends(":")),
            is_after_panic: is_problem && is_panic(text),
            tag: split_tag(text).map(|(tag, _)| hash(tag)),
            in_library_note: false,
            trace: if is_problem { frames::Trace::under(text) } else { frames::Trace::default() },
        }
    }

    pub fn is_fenced(&self) -> bool {
        self.start.is_fenced()
    }

    pub fn is_problem(&self) -> bool {
        self.start.kind.is_problem()
    }

    pub fn is_warning(&self) -> bool {
        self.start.kind == Kind::Warning
    }

    /// Whether the next line is the user's message, whatever it looks like.
    pub fn takes_message(&mut self) -> bool {
        std::mem::take(&mut self.is_after_panic)
    }

    pub fn follow_blank(&mut self) {
        (self.blanks, self.is_after_panic) = (self.blanks + 1, false);
    }

    pub fn follow(&mut self, part: Part) {
        (self.previous, self.blanks) = (part, 0);
        self.lines += u32::from(part != Part::Boilerplate);
        self.messages += u32::from(part == Part::Message);
    }

    /// What `line` is to this record, if it is a frame or quoted code, or has the record's tag.
    pub fn marked_part(&mut self, line: &Line) -> Option<Part> {
        if !self.is_problem() {
            return None;
        } else if let Some((tag, rest)) = self.tag.and_then(|_| split_tag(line.text)) {
            return (self.tag == Some(hash(tag))).then(|| self.tagged_part(rest))?;
        }
        let is_indented = line.indent > self.indent;
        self.trace
            .part(line.text, is_indented, self.previous)
            .or_else(|| self.code_part(line.text, is_indented || self.start.is_fenced()))
    }

    /// What any other `line` is to this record, or `None` if the record is over.
    pub fn part(&mut self, line: &Line, shapes: &mut Shapes) -> Option<Part> {
        if !self.is_problem() || self.tag.is_some() && split_tag(line.text).is_some() {
            return None;
        }
        let is_inside = self.start.is_fenced() || line.indent > self.indent;
        let shape = shapes.of(line);
        // Python's diffs point at a change with `? ^^`, and leave a blank line under that.
        if self.previous == Part::Value && self.blanks <= 1 && line.text.starts_any(&["? ", "+ "]) {
            return Some(Part::Value);
        }
        let is_close = self.blanks == 0
            || self.promises_more && self.lines == 0 && line.indent >= self.indent
            || self.has_paragraphs && self.blanks == 1 && line.indent >= self.indent;
        self.labelled_part(line.text, shape, is_inside, is_close)
            .or_else(|| self.shaped_part(line, shape, is_inside, is_close))
    }

    /// Under a repeated tag, only another diagnostic with a place starts a new record.
    fn tagged_part(&mut self, rest: &[u8]) -> Option<Part> {
        let text = rest.trim_ascii_start();
        let is_indented = rest.starts("  ") || rest.starts(" \t");
        if text.is_empty() {
            return Some(Part::Boilerplate);
        }
        let is_over = self.start.kind != Kind::Failure && !self.promises_more || self.lines >= PROMISED_LINES;
        if shapes::located(text).is_some_and(|shape| shape != Shape::Note) || is_over && !is_indented {
            return None;
        }
        let part = self.trace.part(text, is_indented, self.previous).or_else(|| self.code_part(text, true));
        part.or(Some(if words::has_alarm(text) { Part::Message } else { Part::Detail }))
    }

    fn code_part(&mut self, text: &[u8], is_inside: bool) -> Option<Part> {
        let is_diagnostic = !self.start.is_title;
        let part = match code::quoted(text)? {
            code::Quote::Arrow => {
                self.in_library_note = self.lines > 0 && place::is_library(text);
                Part::Place
            }
            code::Quote::Numbered => Part::Source,
            code::Quote::Margin if is_inside || self.blanks == 0 => Part::Boilerplate,
            // With no code above it, the bar only sets a test's report off.
            code::Quote::Caret | code::Quote::Label
                if is_inside
                    && !is_diagnostic
                    && self.previous != Part::Source
                    && !words::is_drawing(text) =>
            {
                self.barred_part(text.split_while(|b| b == b'|' || !b.is_ascii()).1.trim_ascii_start())
            }
            code::Quote::Label if is_diagnostic && (is_inside || self.blanks == 0) => Part::Value,
            code::Quote::Caret | code::Quote::Label if is_inside || self.blanks == 0 => Part::Source,
            // anyhow numbers the causes of an error as some tools number lines of code.
            code::Quote::AfterColon if self.previous == Part::Message && self.blanks == 0 => Part::Message,
            code::Quote::AfterColon | code::Quote::Change if is_diagnostic => Part::Source,
            code::Quote::AfterNumber
                if is_diagnostic
                    && self.lines == 0
                    && self.blanks > 0
                    && !words::has_alarm(text)
                    && !shapes::counts(text) =>
            {
                Part::Source
            }
            _ => return None,
        };
        Some(if self.in_library_note { Part::Boilerplate } else { part })
    }

    fn barred_part(&self, text: &[u8]) -> Part {
        match frames::by_place(text) {
            Some(part) => part,
            None if self.messages == 0 => Part::Message,
            None if text.starts_any(&["-", "+"]) || has_value_label(text) => Part::Value,
            None => Part::Detail,
        }
    }

    /// Lines that say by their first word that they go on from an earlier one.
    fn labelled_part(&mut self, text: &[u8], shape: Shape, is_inside: bool, is_close: bool) -> Option<Part> {
        let is_note = shape == Shape::Note
            || self.in_library_note && text.starts_any(&["In file included from", "from /"]);
        if is_note {
            self.in_library_note = self.in_library_note && text.has(":   ") || place::is_library(text);
            // A library's declaration may be the only place that gives the type that was wanted.
            let gives_value = text.past("note: ").is_some_and(has_value_label);
            return Some(if self.in_library_note && !gives_value { Part::Boilerplate } else { Part::Detail });
        }
        if text.starts("= ") || text.starts_any(CONTINUATIONS) {
            self.in_library_note = false;
            return Some(Part::Detail);
        }
        if text.starts_any(&["Caused by", "Suppressed: ", "[cause]", "--->"]) {
            return Some(Part::Message);
        }
        let is_result = matches!(shape, Shape::Passed | Shape::FailedTest | Shape::Rule) || shape.is_logged();
        if !(is_inside || is_close) || is_result || shape == Shape::LikelySummary && !is_inside {
            return None;
        }
        let comment = text.after("# ").map(<[u8]>::trim_ascii_start);
        let is_change = matches!(text, [b'+' | b'-' | b'?', next, ..] if *next != text[0]);
        if has_value_label(comment.unwrap_or(text))
            || is_change && self.start.kind == Kind::Failure
            || text.starts("→ ")
            || comment.is_some() && self.start.is_title
        {
            return Some(Part::Value);
        }
        // The BEAM ends a frame with its function's arity.
        if is_inside && shape == Shape::Finding && matches!(text, [.., b'/', b'0'..=b'9']) {
            return Some(Part::Frame(Frame { is_library: false, is_innermost_last: false }));
        }
        if shape.is_diagnostic() && !self.start.is_title && (!text.has(":in ") || self.is_warning()) {
            return None;
        }
        frames::by_place(text)
    }

    fn shaped_part(&mut self, line: &Line, shape: Shape, is_inside: bool, is_close: bool) -> Option<Part> {
        let (Start { kind, is_title, .. }, is_fenced) = (self.start, self.is_fenced());
        let is_reported = is_fenced || is_title && (is_inside || is_close && self.messages == 0);
        let is_nested = is_inside && kind != Kind::Warning && shapes::located(line.text).is_none();
        match shape {
            Shape::Traceback if is_reported || is_nested || kind == Kind::LoggedError && self.lines == 0 => {
                self.trace = frames::Trace::under(line.text);
                Some(Part::Output)
            }
            Shape::Error if kind == Kind::LoggedError => (self.lines == 0).then_some(Part::Message),
            Shape::Error | Shape::Mention if is_reported || is_nested => Some(Part::Message),
            Shape::FailedTest if is_panic(line.text) && is_reported => {
                self.is_after_panic = true;
                Some(Part::Place)
            }
            Shape::Rule if line.text.starts("@@") || is_inside || is_close && line.text.len() < 8 => {
                Some(Part::Source)
            }
            Shape::Rule => (self.lines <= u32::from(is_title) && is_close).then_some(Part::Boilerplate),
            Shape::Progress if !is_inside => None,
            // A compiler names the function of its next diagnostic.
            Shape::Title
                if !is_inside
                    && !is_title
                    && (shapes::is_scope(line.text) || line.text.starts("In file ")) =>
            {
                None
            }
            Shape::Plain | Shape::Alarm | Shape::Title | Shape::Mention | Shape::Progress => {
                self.unknown_part(line, is_inside, is_close)
            }
            Shape::Remark if is_inside || is_title => self.unknown_part(line, is_inside, is_close),
            Shape::Finding | Shape::Warning if is_reported && self.messages == 0 => Some(Part::Message),
            Shape::Passed | Shape::FailedTest | Shape::LikelySummary
                if is_inside && self.previous == Part::Value =>
            {
                Some(Part::Detail)
            }
            Shape::LikelySummary if is_title && is_inside && self.messages == 0 => Some(Part::Message),
            Shape::Passed | Shape::FailedTest | Shape::LikelySummary => is_fenced.then_some(Part::Output),
            Shape::LoggedError | Shape::Shouted { is_error: true } if is_reported || is_nested => {
                Some(Part::Message)
            }
            _ => (is_fenced || is_title && is_inside || is_nested && !shape.is_logged())
                .then_some(Part::Output),
        }
    }

    fn unknown_part(&mut self, line: &Line, is_inside: bool, is_close: bool) -> Option<Part> {
        let (Start { kind, is_title, .. }, is_fenced) = (self.start, self.is_fenced());
        let follows_message =
            self.blanks == 0 && matches!(self.previous, Part::Message | Part::Value | Part::Detail);
        if !is_inside || self.previous == Part::Follower {
            // A list of tests goes on with the next one, or further left with the next group.
            // A format knows its titles from those of a list, and a terminal may have wrapped one.
            let is_next_group = line.indent + 1 < self.indent && self.start.form != Form::Paragraphs;
            let is_next_test =
                is_title && line.indent == self.indent && self.blanks == 0 && is_test_name(line);
            let is_in_list = self.lines == 0 && (is_next_group || is_next_test);
            self.promises_more |= is_close && kind == Kind::Failure && line.text.ends(":");
            let is_promised = is_close && self.promises_more || follows_message && self.messages > 0;
            let leads_frames = line.text.ends(":") && line.text.has(" by thread ");
            let may_follow = self.blanks == 0 && kind == Kind::Failure && !is_title;
            let limit =
                if is_promised || leads_frames { PROMISED_LINES } else { FOLLOWERS * u32::from(may_follow) };
            self.followers += 1;
            if is_in_list || self.followers > limit || is_activity(line.text) && self.followers > 1 {
                return None;
            } else if limit == FOLLOWERS {
                return (!is_activity(line.text)).then_some(Part::Follower);
            }
        }
        Some(if self.promises_more && self.messages == 0 && self.lines < 2 && !is_fenced {
            Part::Message
        } else if is_fenced && !follows_message || self.in_library_note {
            Part::Output
        } else {
            Part::Detail
        })
    }
}

/// Whether it may be the name of a test or a group, as spec reporters list them.
pub(super) fn is_test_name(line: &Line) -> bool {
    const IN_NO_NAME: &ByteSet = &ByteSet::of(":=/");
    line.indent > 0 && line.text.len() < 80 && !IN_NO_NAME.is_in(line.text)
}

fn is_panic(text: &[u8]) -> bool {
    text.starts("thread '") && text.ends(":")
}

/// `[error]`, or the bar that terraform draws beside a message, and the rest of the line.
fn split_tag(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let rest = text.after("│").or_else(|| {
        let (level, rest) = text.after("[")?.split_while(|b| b.is_ascii_alphabetic());
        rest.after("]").filter(|_| matches!(words::sense(level), words::Sense::Error | words::Sense::Warning))
    })?;
    Some((&text[..text.len() - rest.len()], rest))
}

/// Whether the text starts with a word that introduces a compared value, in any case.
fn has_value_label(text: &[u8]) -> bool {
    const LABELS: &[&str] = &[
        "expected", "actual", "received", "got", "want", "wanted", "left", "right", "symbol", "found",
        "required", "but", "which", "obtained", "result",
    ];
    let (word, rest) = text.head(9).split_while(|b| b.is_ascii_alphabetic());
    rest.starts_any(&[":", " "]) && LABELS.iter().any(|label| word.eq_ignore_ascii_case(label.as_bytes()))
}
