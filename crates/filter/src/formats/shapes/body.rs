//! Where a block ends, and what each of its lines is.

use super::{Cache, Look, Shape, frames};
use crate::formats::{Class, Part, Start, Urgency};
use crate::lines::Line;
use crate::text::{Prefixes, Text, hash, place, words};
use crate::vector::{ByteSet, each, first_eight};

/// An open error or warning.
pub(super) struct Block {
    start: Start,
    indent: usize,
    previous: Part,
    /// A blank line stands before the next one.
    after_blank: bool,
    lines: u32,
    messages: u32,
    logged_errors: u32,
    /// Lines that belong only by their indentation, or by following closely.
    unknown: u32,
    /// The headline promises more: it ends in a colon, or only names a test.
    is_open_ended: bool,
    /// It is one of a numbered list of failures, whose parts may be set apart by blank lines.
    is_numbered: bool,
    /// The last line was a Rust panic's place, so the next is its message.
    after_panic: bool,
    /// A Python traceback is under way, whose message is still to come.
    in_traceback: bool,
    in_go_trace: bool,
    /// The last note pointed into a library, so the code that it quotes is noise too.
    in_library_note: bool,
    /// The package of the last frames, and how many of them there were.
    package_run: (u64, u32),
}

/// Whether the text starts with a word that introduces a compared value, in any case.
fn has_value_label(text: &[u8]) -> bool {
    let (word, rest) = text.head(9).split_while(|b| ByteSet::LETTERS.has(b));
    let lowercase = first_eight(word) | each(0x20);
    rest.starts_any(&[":", " "])
        && matches!(
            &lowercase.to_le_bytes()[..word.len()],
            b"expected"
                | b"actual"
                | b"received"
                | b"got"
                | b"want"
                | b"wanted"
                | b"left"
                | b"right"
                | b"symbol"
                | b"found"
                | b"required"
                | b"but"
                | b"which"
                | b"obtained"
                | b"result"
        )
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
    "stack backtrace:",
    "Stack trace:",
    "stack traceback:",
    "Require stack:",
    "compilation terminated",
    "SUMMARY: ",
]);

impl Block {
    #[inline(never)]
    pub fn new(line: &Line, start: Start) -> Block {
        let text = line.text;
        Block {
            start,
            indent: line.indent,
            previous: Part::Noise,
            after_panic: text.starts("thread '"),
            is_numbered: text.after_number().is_some_and(|rest| rest.starts(") ")),
            after_blank: false,
            lines: 0,
            messages: 0,
            logged_errors: 0,
            unknown: 0,
            is_open_ended: start.class == Class::Failure || text.ends(":") || text.ends("DATA RACE"),
            in_traceback: text.starts_any(&["Traceback (", "File \""]),
            in_go_trace: text.starts_any(&["panic: ", "fatal error: "]) || text.ends("DATA RACE"),
            in_library_note: false,
            package_run: (0, 0),
        }
    }

    #[inline]
    pub fn blank(&mut self) {
        self.after_blank = true;
    }

    #[inline]
    pub fn follow(&mut self, part: Part) {
        (self.previous, self.after_blank) = (part, false);
        match part {
            Part::Noise => {}
            Part::Message => (self.lines, self.messages) = (self.lines + 1, self.messages + 1),
            _ => self.lines += 1,
        }
    }

    /// What `line` is to this block, or `None` if the block is over.
    #[inline(never)]
    pub fn part(&mut self, line: &Line, cache: &mut Cache) -> Option<Part> {
        let is_inside = self.start.fenced || line.indent > self.indent;
        if let Some(part) = self.trace_part(line).or_else(|| self.code_part(line.text, is_inside)) {
            return Some(part);
        }
        let text = line.text;
        let is_level = line.indent >= self.indent;
        let is_close = !self.after_blank
            || self.lines == 0 && self.is_open_ended && is_level
            || self.is_numbered && is_level && self.lines > 0;
        let is_failure = self.start.class == Class::Failure;
        if std::mem::take(&mut self.after_panic) && !self.after_blank {
            return Some(Part::Message);
        }
        // rustc's notes are common, and need no closer look.
        if text.starts("= ") {
            return Some(self.continuing_part());
        }
        let Look { shape, opens, .. } = cache.look(line);
        if opens.is_some_and(|kind| !kind.is_git()) && !is_failure {
            return None;
        }
        if let Some(part) = self.labelled_part(text, shape, is_inside, is_close) {
            return Some(part);
        }
        let takes_errors = self.start.fenced || is_failure && (is_inside || is_close && self.messages == 0);
        match shape {
            Shape::Traceback if takes_errors || self.start.class == Class::Logged && self.lines == 0 => {
                self.in_traceback = true;
                Some(Part::Output)
            }
            Shape::Error | Shape::Shouted { is_error: true } | Shape::LoggedError
                if self.start.class == Class::Logged =>
            {
                (shape == Shape::Error && self.lines == 0).then_some(Part::Message)
            }
            Shape::Error | Shape::Mention if takes_errors => Some(Part::Message),
            Shape::Shouted { is_error: true } | Shape::LoggedError
                if takes_errors && self.logged_errors < 2 =>
            {
                self.logged_errors += 1;
                Some(Part::Complaint)
            }
            Shape::Failure if text.starts("thread '") && takes_errors => {
                self.after_panic = true;
                Some(Part::Place)
            }
            Shape::Rule => (is_inside || self.lines == 0 || text.starts("@@") || text.len() < 8 && is_close)
                .then_some(Part::Noise),
            Shape::Plain | Shape::Alarm | Shape::Remark | Shape::Title | Shape::Mention | Shape::Progress => {
                self.unknown_part(line, is_inside, is_close)
            }
            Shape::Warning if takes_errors && self.lines < 3 => Some(Part::Message),
            Shape::Passed | Shape::Failure | Shape::Tally { .. }
                if is_inside && self.previous == Part::Value =>
            {
                Some(Part::Detail)
            }
            Shape::Tally { .. } if is_failure && is_inside && self.messages == 0 => Some(Part::Message),
            Shape::Record(Urgency::Calm)
            | Shape::Chatter
            | Shape::Passed
            | Shape::Failure
            | Shape::Tally { .. } => self.start.fenced.then_some(Part::Output),
            _ => takes_errors.then_some(Part::Output),
        }
    }

    /// Frames, and the lines that go with them.
    fn trace_part(&mut self, line: &Line) -> Option<Part> {
        let text = line.text;
        if let Some(part) =
            frames::frame(text).filter(|_| self.previous != Part::Message || !text[0].is_ascii_digit())
        {
            let package = if part == Part::Frame { frames::package(text).map_or(0, hash) } else { 0 };
            self.package_run =
                (package, if package == self.package_run.0 { self.package_run.1 + 1 } else { 1 });
            let is_deep_in_package = package != 0 && self.package_run.1 > 4;
            return Some(if is_deep_in_package { Part::LibraryFrame } else { part });
        }
        if text.starts_any(&["During handling of the above", "The above exception was the direct"]) {
            self.in_traceback = true;
            return Some(Part::Output);
        }
        if self.in_traceback {
            return Some(match self.previous {
                _ if text.starts("Traceback (") || words::is_drawing(text) => Part::Noise,
                _ if text.starts("[Previous line repeated") => Part::Output,
                Part::Caller | Part::LibraryCaller | Part::Frame | Part::LibraryFrame
                    if !is_thrown(line, self.indent) =>
                {
                    Part::Trail
                }
                Part::Trail | Part::Noise if !is_thrown(line, self.indent) => Part::Noise,
                _ => {
                    self.in_traceback = false;
                    Part::Message
                }
            });
        }
        self.in_go_trace |= text.starts("goroutine ") && text.ends(":");
        match self.in_go_trace {
            true if text.ends(":") && text.has("oroutine ") && !text.starts("goroutine") => {
                Some(Part::Output)
            }
            true => frames::go_frame(text),
            false => None,
        }
    }

    /// Quoted code: `12 | let x`, the carets under it, and the arrow to its place.
    fn code_part(&mut self, text: &[u8], is_inside: bool) -> Option<Part> {
        let marked = text.after("> ").map(<[u8]>::trim_ascii_start);
        let after_number = marked.unwrap_or(text).after_number().map(|rest| {
            // A suggested change may have the old and the new line number.
            let after_second = rest.trim_ascii_start().after_number().filter(|rest| rest.starts(" │"));
            (rest.starts(" "), after_second.unwrap_or(rest).trim_ascii_start())
        });
        let part = match (text, after_number) {
            (_, Some((_, [b'|', ..] | [0xe2, 0x94, 0x82, ..]))) => {
                if marked.is_some() {
                    Part::Caret
                } else {
                    Part::Source
                }
            }
            (_, Some((true, [b'+' | b'-' | b'~'] | [b'+' | b'-' | b'~', b' ', ..])))
                if !self.start.fenced =>
            {
                Part::Output
            }
            // anyhow numbers the causes of an error as some tools number lines of code.
            (_, Some((false, [b':', b' ', ..]))) if self.previous == Part::Message && !self.after_blank => {
                Part::Message
            }
            (_, Some((false, [b':', b' ', ..]))) if self.start.class == Class::Error => Part::Source,
            (_, Some((true, [_, ..])))
                if self.lines == 0
                    && self.after_blank
                    && self.start.class == Class::Error
                    && !words::has_alarm(text) =>
            {
                Part::Source
            }
            (b"|" | b"..." | b"...  |" | [0xe2, 0x94, 0x82], _) => Part::Noise,
            ([b'|', ..] | [0xe2, 0x94, 0x82, ..], _) if is_inside || !self.after_blank => {
                if ByteSet::LETTERS.is_in(text) && text.has("^") { Part::Value } else { Part::Caret }
            }
            ([b'^' | b'~', ..] | [b'-', .., b'^'], _) if words::is_drawing(text) => Part::Caret,
            _ if text.starts_any(&["--> ", "::: ", "┌─ ", "╭─"]) => {
                self.in_library_note = place::is_library(text) && self.lines > 0;
                Part::Place
            }
            _ => return None,
        };
        Some(if self.in_library_note { Part::Noise } else { part })
    }

    /// Lines that say by their first word that they go on from an earlier one.
    fn labelled_part(&mut self, text: &[u8], shape: Shape, is_inside: bool, is_close: bool) -> Option<Part> {
        if shape == Shape::Note
            || text.starts_any(&["In file included from", "from /"]) && self.in_library_note
        {
            self.in_library_note = self.in_library_note && text.has(":   ") || place::is_library(text);
            return Some(self.continuing_part());
        }
        if text.starts_any(&["Caused by", "Suppressed: ", "[cause]", "--->"]) {
            return Some(Part::Message);
        }
        if text.starts_any(CONTINUATIONS) {
            return Some(self.continuing_part());
        }
        if !(is_inside || is_close)
            || matches!(shape, Shape::Passed | Shape::Failure | Shape::Rule)
            || matches!(shape, Shape::Tally { .. }) && !is_inside
            || shape.is_record()
        {
            return None;
        }
        let comment = text.after("# ").map(<[u8]>::trim_ascii_start);
        let is_label = has_value_label(comment.unwrap_or(text));
        let is_change = matches!(text, [b'+' | b'-' | b'?', next, ..] if *next != text[0])
            && self.start.class != Class::Warning;
        if is_label
            || is_change
            || text.starts("→ ")
            || comment.is_some() && self.start.class == Class::Failure
        {
            return Some(Part::Value);
        }
        let is_diagnostic =
            matches!(shape, Shape::Error | Shape::Warning) && self.start.class != Class::Failure;
        if is_diagnostic && !text.has(":in ") {
            return None;
        }
        let place =
            text.after("location: ").or(text.after("file: ")).map(|path| path.after("'").unwrap_or(path));
        match place::leading(place.unwrap_or(text)) {
            Some(_) if place::is_library(text) => Some(Part::LibraryFrame),
            Some(found) if found.rest.starts(":in ") && self.lines > 0 => Some(Part::Frame),
            Some(found) if place.is_some() || found.rest.len() <= 1 => Some(Part::Place),
            _ => None,
        }
    }

    fn continuing_part(&self) -> Part {
        if self.in_library_note { Part::Noise } else { Part::Detail }
    }

    /// A line with no shape of its own belongs if it is indented, or follows a headline that promised more.
    fn unknown_part(&mut self, line: &Line, is_inside: bool, is_close: bool) -> Option<Part> {
        let follows_message =
            !self.after_blank && matches!(self.previous, Part::Message | Part::Value | Part::Detail);
        let is_first = self.messages == 0 && self.lines < 2 && !self.start.fenced;
        let is_promised = is_close && (self.is_open_ended || follows_message && self.messages > 0);
        let leads_frames = self.lines < 60 && line.text.ends(":") && line.text.has(" by thread ");
        self.unknown += 1;
        let limit = match self.start.class {
            _ if self.start.fenced => u32::MAX,
            Class::Failure if is_inside => 200,
            _ if is_inside || self.is_numbered && is_close => 40,
            _ if is_promised && self.start.class != Class::Warning || leads_frames => 8,
            _ => 0,
        };
        if self.unknown > limit {
            None
        } else if is_first
            && self.is_open_ended
            && (line.text.len() < 300 || words::first_blunt_alarm(line.text).is_some())
        {
            Some(Part::Message)
        } else if self.start.fenced && !follows_message || self.in_library_note || line.text.len() >= 300 {
            Some(Part::Output)
        } else {
            Some(Part::Detail)
        }
    }
}

/// In a Python traceback, the exception is the first line that is not indented under it.
fn is_thrown(line: &Line, block_indent: usize) -> bool {
    let (name, rest) = line.text.split_while(|b| b.is_ascii_alphanumeric() || b == b'.' || b == b'_');
    let last = name.rsplit(|&b| b == b'.').next().unwrap_or(name);
    line.indent <= block_indent && line.indent < 4
        || last.first().is_some_and(u8::is_ascii_uppercase) && (rest.is_empty() || rest.starts(": "))
}
