//! Whether the input is a tool's log at all. Until that is shown, it is content, and passes whole.
//!
//! Each line is weighed as a sign of a log or a sign of content, and the log's signs must outweigh the others.

use crate::guard::Rank;
use crate::lines::Line;
use crate::parse::Role;
use crate::parse::shapes::after_clock;
use crate::records::{Kind, Part};
use crate::text::content::{
    is_activity, is_code, is_data, is_listing, is_prose, is_row, is_statement_or_comment,
};
use crate::text::{Text, place};
use crate::types::Type;

/// The weight of an error at the margin, and of a line that a format knows.
const CLEAR: i32 = 40;
/// The signs of a log must come to this.
const ENOUGH: i64 = 2 * CLEAR as i64;
/// The weight of a line of code or configuration.
const CODE: i32 = -10;
/// A verdict ends a log if fewer lines than this follow it.
const LINES_AFTER_VERDICT: i64 = 6;

#[derive(Default)]
pub(crate) struct Detector {
    log: i64,
    content: i64,
    lines: i64,
    /// The user has named its type.
    is_forced: bool,
    /// Lines are no longer weighed.
    is_concluded: bool,
    /// The type of the first line that a format knew.
    pub first_type: Option<Type>,
    /// Lines that a format knew.
    claimed: u32,
    /// Lines that give the result of a test.
    results: u32,
    /// Diagnostics that start with a place.
    located: u32,
    has_summary: bool,
    /// There has been an error at the margin, and not in code.
    has_clear_error: bool,
    /// Inside a markdown code fence, a log is only being quoted.
    in_fence: bool,
    /// The rows of a query's result may have a time and a level, as a log's lines do.
    in_table: bool,
    /// Lines that look like code or prose.
    written: i64,
    /// The count of lines at the last summary or error.
    verdict_at: Option<i64>,
}

impl Detector {
    pub fn new(forced: Option<Type>) -> Detector {
        Detector {
            is_forced: forced.is_some(),
            is_concluded: forced.is_some(),
            first_type: forced,
            ..Detector::default()
        }
    }

    /// It is a log for good.
    pub fn conclude(&mut self) {
        self.is_concluded = true;
    }

    /// Stops weighing lines once the signs of a log are overwhelming.
    pub fn conclude_if_clear(&mut self) {
        self.is_concluded |= self.is_log() && self.log > 10 * (self.content + ENOUGH);
    }

    pub fn is_concluded(&self) -> bool {
        self.is_concluded
    }

    pub fn is_log(&self) -> bool {
        self.is_concluded
            || self.log >= ENOUGH && self.log > self.content && (self.log >= self.lines || self.claimed >= 10)
    }

    /// Whether it is a log, now that it has ended. A tool ends with a verdict, and one error is enough where little
    /// looks like content.
    pub fn is_likely_log(&self) -> bool {
        let has_verdict = self.verdict_at.is_some_and(|at| self.lines - at < LINES_AFTER_VERDICT);
        self.is_log()
            || has_verdict && 4 * self.written < self.lines
            || self.has_clear_error && 10 * self.written < self.lines && self.content < 2 * self.lines
    }

    /// The same, by the lowest standard: it is more like a log than like content, or has a compiler's error.
    pub fn leans_to_log(&self) -> bool {
        self.is_likely_log() || self.log > self.content || self.has_clear_error && self.located > 0
    }

    /// Whether a CI service's line may be only quoted here.
    pub fn may_be_quoting(&self) -> bool {
        !self.is_concluded && (self.in_fence || self.content > self.log + ENOUGH)
    }

    /// Whether it is the output of a known tool, as opposed to a script's or an unknown program's.
    pub fn is_recognised(&self) -> bool {
        self.is_forced || self.claimed >= 2 || self.located >= 2 || self.is_test_run()
    }

    pub fn is_test_run(&self) -> bool {
        self.has_summary && self.results > 0
    }

    /// Weighs a line. `kind` is the format that knew it, if one did. A repeat has the template of an earlier line.
    #[inline]
    pub fn weigh(
        &mut self,
        line: &Line,
        role: Role,
        _rank: Option<Rank>,
        kind: Option<Type>,
        is_repeat: bool,
    ) {
        if !self.is_concluded && !matches!(role, Role::Blank) {
            self.add(line, role, kind, is_repeat);
        }
    }

    fn add(&mut self, line: &Line, role: Role, kind: Option<Type>, is_repeat: bool) {
        let weight = self.weight(line, role, kind.is_some(), is_repeat);
        (self.log, self.content) =
            (self.log + i64::from(weight.max(0)), self.content - i64::from(weight.min(0)));
        (self.lines, self.written) = (self.lines + 1, self.written + i64::from(weight <= CODE));
        let is_verdict = match role {
            // A document indents the output that it quotes.
            Role::Line(Kind::LikelySummary) if line.indent >= 8 || is_count_of_list(line.text) => false,
            Role::Start(_) | Role::Line(Kind::Summary | Kind::LikelySummary) => weight > 15 || kind.is_some(),
            Role::Part(_) => self.verdict_at == Some(self.lines - 1) && weight >= 0,
            _ => false,
        };
        if is_verdict {
            self.verdict_at = Some(self.lines);
        }
        (self.first_type, self.claimed) =
            (self.first_type.or(kind), self.claimed + u32::from(kind.is_some()));
        match role {
            Role::Start(start) if start.is_title => self.results += 1,
            Role::Start(start) => {
                self.has_clear_error |= start.kind == Kind::Failure && weight >= CLEAR;
                self.located += u32::from(place::leading(line.text).is_some());
            }
            Role::Noise | Role::Passed(_) => self.results += u32::from(line.text.has_any(&["test", "Test"])),
            Role::Line(Kind::Summary | Kind::LikelySummary) => self.has_summary = true,
            _ => {}
        }
    }

    fn weight(&mut self, line: &Line, role: Role, is_claimed: bool, is_repeat: bool) -> i32 {
        let text = line.text;
        self.in_fence ^= !is_claimed && text.starts("```");
        let is_numbered_row = || {
            text.after_number().is_some_and(|rest| {
                rest.trim_ascii_start().starts("|") && matches!(role, Role::Start(_) | Role::Line(_))
            })
        };
        self.in_table = !is_claimed
            && text.has_any(&["|", "-+-", "│"])
            && (self.in_table || text.has_any(&["--+--", "─┬─"]) || is_numbered_row());
        let is_located = || place::leading(text).is_some();
        match role {
            _ if self.in_fence => 4 * CODE,
            // The file ends its lines with carriage returns alone, so this one is all of it.
            _ if line.raw.len() > 200 && memchr::memchr_iter(b'\n', line.shown).nth(8).is_some() => {
                1000 * CODE
            }
            _ if self.in_table || is_blamed(text) => CODE,
            _ if is_claimed && self.claimed < 2 => 15,
            _ if is_claimed => CLEAR,
            // A bar that was drawn again and again.
            _ if line.raw.len() > 3 * line.shown.len() + 200 && line.raw.has_any(&["\r", "1G"]) => 2 * CLEAR,
            Role::Part(Part::Frame(_) | Part::Place) | Role::UnderMessage(_) => 20,
            Role::Part(Part::Source | Part::AfterFrame | Part::BeforeFrame) => 2,
            Role::Part(_) => i32::from(!is_code(text) && !is_prose(text)) * 3 - 2,
            _ if is_statement_or_comment(text) && !is_located() => CODE,
            Role::Line(Kind::Logged) if may_be_duration(text) => 3,
            Role::Line(Kind::Logged) => 15,
            Role::Start(_) if is_code(text) && !is_located() => CODE,
            // A numbered list looks like a list of failed tests.
            Role::Start(start) if start.is_title && text[0].is_ascii_digit() => 2,
            Role::Start(start) if start.kind == Kind::LoggedError || is_located() => CLEAR,
            // With no place, a rule's code looks like any other name.
            Role::Start(start) if start.kind == Kind::Finding && text[0].is_ascii_uppercase() => 0,
            Role::Start(start) if start.kind != Kind::Failure || line.indent > 0 => 15,
            Role::Start(_) => CLEAR,
            Role::Noise if !text.iter().any(u8::is_ascii_alphanumeric) => 0,
            // A makefile has the commands that make echoes.
            Role::Line(Kind::Progress) if text.has(" -c ") => {
                if text.has("$") {
                    CODE
                } else {
                    8
                }
            }
            Role::Noise | Role::Line(Kind::Progress) => 20,
            Role::Line(Kind::Content) => 0,
            Role::Line(Kind::Alarm) if is_timed(text) && !is_row(text) => 15,
            _ if is_code(text) || is_data(text) && !is_listing(text) => CODE,
            // A list of metrics has counts of errors too.
            Role::Line(Kind::LikelySummary) if !is_prose(text) && !text.first_word().has("_") => 25,
            _ if is_listing(text) => -3,
            _ if is_repeat && is_sentence_with_numbers(text) => 5,
            _ if is_prose(text) => CODE,
            _ if is_activity(text) => 8 + 12 * i32::from(text.ends("...")),
            _ => 0,
        }
    }
}

fn is_sentence_with_numbers(text: &[u8]) -> bool {
    let is_word = |token: &&[u8]| {
        let name = token.split_while(|b| b != b'=').0;
        matches!(name, [_, inner @ .., _] if !inner.is_empty() && inner.iter().all(u8::is_ascii_lowercase))
    };
    // Pairs of keys and values are data, unless the first one counts the work.
    let counts_work = text.starts_any(&["batch", "epoch", "frame", "iter", "round", "step"]);
    (matches!(text, [b'A'..=b'Z', b'a'..=b'z', ..] | [b'[', ..])
        || text.first_word().ends(":")
        || counts_work)
        && text.iter().any(u8::is_ascii_digit)
        && after_clock(text).tokens().filter(is_word).count() >= 2
        && !text.has_any(&["\"", "'", "("])
}

/// `Total Tests: 150` ends a list of tests, and says nothing of a run.
fn is_count_of_list(text: &[u8]) -> bool {
    let label = text.split_while(|b| !b.is_ascii_digit());
    label.0.ends_any(&["Tests: ", "tests: "]) && label.1.after_number() == Some(b"")
}

/// `git blame` puts a time, its zone and the line's number before each line of a file.
fn is_blamed(text: &[u8]) -> bool {
    let [b' ', b'+' | b'-', _, _, _, _, b' ' | b'\t', rest @ ..] = after_clock(text) else { return false };
    rest.trim_ascii_start().after_number().is_some_and(|code| code.starts(")"))
}

/// Whether the line's clock has an hour of one digit, as lengths of time and offsets do.
fn may_be_duration(text: &[u8]) -> bool {
    let timed = &text[..text.len() - after_clock(text).len()];
    matches!(timed.rsplit(|&b| b == b' ' || b == b'-').next(), Some([_, b':', ..]))
}

fn is_timed(text: &[u8]) -> bool {
    after_clock(text).len() < text.len() || text.starts("{")
}
