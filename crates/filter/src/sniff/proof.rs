//! Whether the input is a tool's log at all. Until that is shown, it is content, and passes whole.
//!
//! Each line adds to a score or takes from it. Once the score is high enough, the matter is settled
//! for good, so a pause can only make more lines pass.

use crate::Type;
use crate::formats::shapes::Shape;
use crate::formats::{Class, Part, Role};
use crate::lines::{Line, Stamp};
use crate::text::content::{is_code, is_listing, is_prose, is_statement_or_comment};
use crate::text::{Text, hash, place};

const PROVEN: i32 = 80;
/// When the input has ended, an error or a summary near its end is enough.
const LIKELY: i32 = 25;
/// A log that follows content has at most this much to make up for.
const FLOOR: i32 = -600;
/// Lines that show nothing either way bring the score down to this.
const DOUBT: i32 = -30;
/// The weight of an error at the margin, and of a line that a format knows.
const BLUNT: i32 = 40;
/// A line that weighs this or less looks like code, prose or a table.
const LIKE_CONTENT: i32 = -3;

pub(crate) struct Proof {
    score: i32,
    /// The type that the input was read as when it proved to be a log.
    pub first_type: Option<Type>,
    /// A format has known a line of it, as opposed to the shapes alone.
    pub is_recognised: bool,
    /// Inside a markdown code fence, a log is only being quoted.
    in_fence: bool,
    /// There has been an error or a summary.
    has_verdict: bool,
    /// There has been an error at the margin, and not in code.
    has_blunt_error: bool,
    lines: u32,
    /// Lines that look like code, prose or a table.
    content_lines: u32,
    recent_leads: [u64; 4],
}

impl Proof {
    pub fn new(forced: Option<Type>) -> Proof {
        Proof {
            score: 0,
            first_type: forced,
            is_recognised: forced.is_some(),
            in_fence: false,
            has_verdict: false,
            has_blunt_error: false,
            lines: 0,
            content_lines: 0,
            recent_leads: [0; 4],
        }
    }

    pub fn is_log(&self) -> bool {
        self.first_type.is_some()
    }

    /// Whether it is a log, now that it has ended. One error is enough where little looks like content.
    pub fn is_likely_log(&self) -> bool {
        self.is_log()
            || self.score >= LIKELY && self.has_verdict
            || self.has_blunt_error && 6 * self.content_lines < self.lines
    }

    /// Weighs a line. It has a `shape` unless a format claimed it.
    #[inline(always)]
    pub fn weigh(&mut self, line: &Line, role: Role, shape: Option<Shape>, kind: Type) {
        if !self.is_log() && !line.text.is_empty() {
            self.add(line, role, shape, kind);
        }
        self.is_recognised = self.is_log() && kind != Type::GENERIC;
    }

    #[cold]
    fn add(&mut self, line: &Line, role: Role, shape: Option<Shape>, kind: Type) {
        let weight = self.weight(line, role, shape);
        self.score = (self.score + weight).max(FLOOR);
        (self.lines, self.content_lines) =
            (self.lines + 1, self.content_lines + u32::from(weight <= LIKE_CONTENT));
        self.has_blunt_error |=
            weight >= BLUNT && matches!(role, Role::Start(start) if start.class == Class::Error);
        self.has_verdict |=
            matches!(role, Role::Start(_) | Role::Summary) || matches!(shape, Some(Shape::Tally { .. }));
        self.first_type = (self.score >= PROVEN).then_some(kind);
    }

    fn weight(&mut self, line: &Line, role: Role, shape: Option<Shape>) -> i32 {
        let text = line.text;
        self.in_fence ^= text.starts("```");
        let is_code = is_code(text);
        match (shape, role) {
            _ if self.in_fence => -10,
            // The file ends its lines with carriage returns alone, so this one is all of it.
            _ if memchr::memchr_iter(b'\n', line.shown).nth(8).is_some() => FLOOR,
            (None, _) => BLUNT,
            // A bar that was drawn again and again.
            _ if line.raw.len() > 3 * line.shown.len() + 200 && line.raw.has_any(&["\r", "1G"]) => PROVEN,
            (
                _,
                Role::Body(
                    Part::Frame | Part::Caller | Part::LibraryFrame | Part::LibraryCaller | Part::Place,
                ),
            ) => 20,
            (_, Role::Body(Part::Caret)) => 10,
            (_, Role::Body(Part::Detail | Part::Output)) if is_code => -2,
            (_, Role::Body(_)) => 1,
            _ if is_statement_or_comment(text) && place::leading(text).is_none() => -10,
            (Some(shape), _) if shape.is_record() || line.stamp == Stamp::Other => 15,
            (_, Role::Start(_)) if is_code && place::leading(text).is_none() => 0,
            // A numbered list looks like a list of failed tests.
            (_, Role::Start(start)) if start.class == Class::Failure && text[0].is_ascii_digit() => 5,
            (_, Role::Start(start))
                if matches!(start.class, Class::Warning | Class::Remark)
                    && place::leading(text).is_none() =>
            {
                15
            }
            (_, Role::Start(_)) if line.indent > 0 => 20,
            (_, Role::Start(_)) => BLUNT,
            (Some(Shape::Passed | Shape::Progress | Shape::Note), _) => 20,
            (Some(Shape::Rule), _) => 0,
            _ if is_code => -10,
            (Some(Shape::Tally { .. }), _) if !is_prose(text) => 25,
            _ if is_listing(text) => LIKE_CONTENT,
            _ if line.indent == 0 && self.repeats_lead(text) => 3,
            _ if is_prose(text) => -4,
            _ if text.ends("...") && is_activity(text) => 20,
            _ if is_activity(text) => 8,
            (Some(Shape::Alarm), _) => 2,
            _ if self.score > DOUBT => -2,
            _ => 0,
        }
    }

    /// Whether a sentence with a number in it starts with the same word as one just before it, paths aside.
    fn repeats_lead(&mut self, text: &[u8]) -> bool {
        let is_path = text.first_word().contains(&b'/');
        let (lead, rest) =
            if is_path { text.past(" ").unwrap_or_default() } else { text }.split_while(|b| b != b' ');
        let word = lead.after("[").unwrap_or(lead);
        let is_word = word.len() >= 2 && word.iter().all(|b| b.is_ascii_alphabetic() || b"]:".contains(b));
        if !is_word
            || !rest.iter().any(u8::is_ascii_digit)
            || rest.iter().any(|b| b"\"';$<".contains(b))
            || rest.has_any(&[" = ", " (*", "() "])
        {
            return false;
        }
        let lead = hash(lead);
        let is_repeat = self.recent_leads.contains(&lead);
        self.recent_leads.rotate_right(1);
        self.recent_leads[0] = lead;
        is_repeat
    }
}

/// `Building ...`, `checking for x... yes`, `Copied a to b`.
fn is_activity(text: &[u8]) -> bool {
    let verb = text.after("-- ").unwrap_or(text).first_word();
    let is_verb = verb.len() >= 6
        && verb.ends_any(&["ing", "ed"])
        && verb.iter().all(|b| b.is_ascii_alphabetic() || *b == b'-');
    is_verb && text.contains(&b' ') && !text.has(": ") && !text.ends_any(&[".", ":"])
        || text.ends("...") && text[0].is_ascii_alphabetic()
}
