//! Whether the input is a tool's log at all. Until that is shown, it is content, and passes whole.
//!
//! It is a log if a tool's lines outweigh an author's. It is also one, whatever else it prints, if it holds a tool's
//! own failure or ends in a summary, and is not a document that quotes them.

use super::evidence::{Evidence, Sign};
use crate::guard::Rank;
use crate::lines::Line;
use crate::parse::Role;
use crate::records::Kind;
use crate::text::content::is_record;
use crate::text::template::fixed_words;
use crate::text::{Text, place};
use crate::types::Type;

/// Fewer lines of a tool than this outweigh nothing.
const ENOUGH: u64 = 4;
/// A verdict ends a log if fewer lines than this follow it, besides the tool's own.
const LINES_AFTER_VERDICT: u64 = 8;
/// A server need give no level or time. It says the same few sentences at least this often.
const SERVER_REPEATS: u64 = 500;
/// What is still a log after this many lines stays one.
const MOST_LINES: u64 = 10_000;
const WRITTEN: &[Sign] = &[Sign::Code, Sign::Prose, Sign::Markup];

#[derive(Default)]
pub(crate) struct Detector {
    evidence: Evidence,
    counts: [u64; Sign::COUNT],
    lines: u64,
    /// Sentences that differ from an earlier one only in numbers.
    repeats: u64,
    opens_as_code: bool,
    /// Prose leads up to its failure.
    is_write_up: bool,
    /// How many more lines may come before the last failure or summary is no longer the end.
    verdict_reach: u64,
    /// The user has named its type.
    is_forced: bool,
    /// Lines are no longer weighed.
    is_concluded: bool,
    /// The type of the first line that a format knew.
    pub first_type: Option<Type>,
    /// Lines that a format knew.
    claimed: u64,
    /// Diagnostics that start with a place.
    located: u64,
    has_result: bool,
    has_summary: bool,
}

impl Detector {
    pub fn new(forced: Option<Type>) -> Detector {
        let is_forced = forced.is_some();
        Detector { is_forced, is_concluded: is_forced, first_type: forced, ..Detector::default() }
    }

    /// It is a log for good.
    pub fn conclude(&mut self) {
        self.is_concluded = true;
    }

    /// Stops weighing lines once the signs of a log are overwhelming.
    pub fn conclude_if_clear(&mut self) {
        let is_clear = self.of_tool() > 5 * (self.of_author() + 2 * ENOUGH) || self.lines > MOST_LINES;
        self.is_concluded |= is_clear && self.is_log();
    }

    pub fn is_concluded(&self) -> bool {
        self.is_concluded
    }

    pub fn is_log(&self) -> bool {
        let doubt = if self.is_document() { 3 } else { 1 };
        self.is_concluded
            || self.of_tool() >= ENOUGH && self.of_tool() > doubt * self.of_author().max(self.lines / 20)
            || self.count(&[Sign::Failure]) > 0 && self.is_printed()
            || self.repeats > SERVER_REPEATS.max(self.lines * 3 / 4) && !self.is_document()
    }

    /// Whether it is a log, now that it has ended and its command `has_failed` or not.
    pub fn is_likely_log(&self, has_failed: bool) -> bool {
        let has_trouble = self.count(&[Sign::Trouble]) > 0;
        let is_routine = 4 * self.count(&[Sign::Routine, Sign::Tool]) > 3 * self.lines;
        // A run may print any amount of code, but one line of a tool is too little to tell that by.
        let is_run = self.of_tool() > 1 && self.is_under(3, &[Sign::Prose]) && !self.is_document();
        self.is_log()
            || self.verdict_reach > 0 && (is_run || self.is_printed())
            || has_failed && has_trouble && self.is_printed() && self.is_under(2, &[Sign::Row])
            || is_routine && (has_failed || has_trouble) && self.is_printed()
    }

    /// The same, by the lowest standard: it is more like a log than like content, or has a compiler's error.
    pub fn leans_to_log(&self) -> bool {
        self.is_likely_log(false)
            || 2 * self.of_tool() > self.count(WRITTEN) + self.count(&[Sign::Row]) / 3
            || self.count(&[Sign::Failure]) > 0 && self.located > 0
    }

    /// Whether a CI service's line, or a patch, may be only quoted here.
    pub fn may_be_quoting(&self) -> bool {
        !self.is_concluded && (self.evidence.in_fence || self.count(WRITTEN) / 2 > self.of_tool() + ENOUGH)
    }

    /// Whether it is the output of a known tool, as opposed to a script's or an unknown program's.
    pub fn is_recognised(&self) -> bool {
        self.is_forced || self.claimed >= 2 || self.located >= 2 || self.is_test_run()
    }

    pub fn is_test_run(&self) -> bool {
        self.has_summary && self.has_result
    }

    /// Weighs a line. `kind` is the format that knew it, if one did. A repeat has the template of an earlier line.
    #[inline]
    pub fn weigh(
        &mut self,
        line: &Line,
        role: Role,
        rank: Option<Rank>,
        kind: Option<Type>,
        is_repeat: bool,
    ) {
        if self.is_concluded || line.text.is_empty() {
            return;
        }
        self.first_type = self.first_type.or(kind);
        // A format may take the rest of a document for a patch, or for a tool's answer.
        if (role == Role::CONTENT && self.opens_as_code || kind.is_some_and(Type::is_git))
            && self.may_be_quoting()
        {
            return;
        }
        // Generated source counts too.
        let sign = self.evidence.read(line, role, rank, kind.is_some(), is_repeat && !self.opens_as_code);
        self.add(sign);
        let is_sentence =
            matches!(sign, Sign::Tool | Sign::Trouble | Sign::Routine | Sign::Plain | Sign::Prose);
        self.repeats += u64::from(
            is_repeat && is_sentence && !is_record(line.text) && fixed_words(line.text).nth(2).is_some(),
        );
        self.claimed += u64::from(kind.is_some());
        match role {
            Role::Start(start) if start.is_title => self.has_result = true,
            Role::Start(_) => self.located += u64::from(place::leading(line.text).is_some()),
            Role::Noise | Role::Passed(_) => self.has_result |= line.text.has_any(&["test", "Test"]),
            Role::Line(Kind::Summary | Kind::LikelySummary) => self.has_summary = true,
            _ => {}
        }
    }

    fn add(&mut self, sign: Sign) {
        self.opens_as_code |= self.lines == 0 && matches!(sign, Sign::Code | Sign::Markup);
        self.is_write_up = match sign {
            // A write-up quotes one failure, where a run goes on to more.
            Sign::Failure | Sign::Summary if self.count(&[Sign::Failure, Sign::Summary]) > 2 => false,
            Sign::Failure => {
                self.is_write_up || self.count(&[Sign::Prose]) > self.of_tool() + 1 + self.lines / 40
            }
            _ => self.is_write_up,
        };
        self.verdict_reach = match sign {
            Sign::Failure | Sign::Summary => LINES_AFTER_VERDICT,
            Sign::Tool | Sign::Routine | Sign::Detail => self.verdict_reach,
            _ => self.verdict_reach.saturating_sub(1),
        };
        self.counts[sign as usize] += 1;
        self.lines += 1;
    }

    fn is_document(&self) -> bool {
        self.opens_as_code || self.is_write_up || !self.is_under(50, &[Sign::Markup])
    }

    /// Whether little of it can be an author's.
    fn is_printed(&self) -> bool {
        self.is_under(3, WRITTEN) && !self.is_document()
    }

    fn of_tool(&self) -> u64 {
        self.count(&[Sign::Failure, Sign::Summary, Sign::Tool]) + self.claimed
    }

    /// Logs have lines like these too, so each weighs less than a tool's.
    fn of_author(&self) -> u64 {
        self.count(WRITTEN) / 2 + self.count(&[Sign::Row]) / 6
    }

    /// Whether fewer than one in so `many` lines have these signs.
    fn is_under(&self, many: u64, signs: &[Sign]) -> bool {
        many * self.count(signs) < self.lines
    }

    fn count(&self, signs: &[Sign]) -> u64 {
        signs.iter().map(|&sign| self.counts[sign as usize]).sum()
    }
}
