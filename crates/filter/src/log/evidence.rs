//! What one line says of who wrote it: a tool as it ran, or an author.

use crate::guard::Rank;
use crate::lines::Line;
use crate::parse::Role;
use crate::parse::shapes::after_clock;
use crate::records::{Kind, Part};
use crate::text::content::{
    is_activity, is_code, is_data, is_listing, is_markup, is_prose, is_record, is_row,
    is_statement_or_comment, is_variable,
};
use crate::text::template::fixed_words;
use crate::text::{Text, hash_onto, number, place};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sign {
    /// The parser and the guard agree that it states an error, and it stands where a tool would put one.
    Failure,
    Summary,
    /// Any other line that only a tool prints: a result, a frame, a diagnostic, progress, or one with a time.
    Tool,
    /// It may state an error.
    Trouble,
    /// It opens with the words of a recent line.
    Routine,
    /// It hangs under a diagnostic.
    Detail,
    Plain,
    /// A row of a table or a listing.
    Row,
    Prose,
    Code,
    /// A heading, a directive, an example's prompt, or a line within fences.
    Markup,
}

impl Sign {
    pub const COUNT: usize = Sign::Markup as usize + 1;
}

#[derive(Default)]
pub(super) struct Evidence {
    pub in_fence: bool,
    /// The rows of a query's result may have a time and a level, as a log's lines do.
    in_table: bool,
    /// For recent lines: a hash of their first words, their first numbers, and how often in a row those have risen.
    openings: [(u64, [u64; 2], u8); 32],
}

impl Evidence {
    pub fn read(
        &mut self,
        line: &Line,
        role: Role,
        rank: Option<Rank>,
        is_claimed: bool,
        is_repeat: bool,
    ) -> Sign {
        let text = line.text;
        let is_numbered = || text.after_number().is_some_and(|rest| rest.trim_ascii_start().starts("|"));
        self.in_fence ^= !is_claimed && text.starts("```");
        self.in_table = !is_claimed
            && text.has_any(&["|", "-+-", "│"])
            && (self.in_table
                || text.has_any(&["--+--", "─┬─"])
                || is_numbered() && !matches!(role, Role::Part(_)));
        let is_stated = rank >= Some(Rank::Error) && text.has(" ");
        let is_timed = || line.is_timed || matches!(text[0], b'0'..=b'9' | b'[') && after_clock(text) != text;
        match role {
            _ if self.in_fence => Sign::Markup,
            // The file ends its lines with carriage returns alone, so this one is all of it.
            _ if line.raw.len() > 200 && memchr::memchr_iter(b'\n', line.shown).nth(8).is_some() => {
                Sign::Markup
            }
            _ if self.in_table || is_dated(text) => Sign::Row,
            Role::Line(Kind::Summary) => Sign::Summary,
            Role::Start(start) if is_claimed && start.kind == Kind::Failure => Sign::Failure,
            _ if is_claimed => Sign::Tool,
            // A bar that was drawn again and again is a run from start to end.
            _ if line.raw.len() > 3 * line.shown.len() + 200 && line.raw.has_any(&["\r", "1G"]) => {
                Sign::Summary
            }
            Role::Part(Part::Frame(_) | Part::Place) | Role::UnderMessage(_) => Sign::Tool,
            Role::Part(_) if place::find(text).is_some() => Sign::Tool,
            Role::Part(part) if part != Part::Source && text.ends(";") => Sign::Code,
            Role::Part(_) => Sign::Detail,
            _ if is_markup(text) => Sign::Markup,
            Role::Start(_) if is_stated && place::leading(text).is_some() => Sign::Failure,
            Role::Start(_) if place::leading(text).is_some() => Sign::Tool,
            _ if is_statement_or_comment(text) && !is_timed() => Sign::Code,
            Role::Line(Kind::Logged) if may_be_duration(text) || text.ends(">") && text.has("@") => {
                Sign::Plain
            }
            Role::Line(Kind::Alarm) if (is_timed() || text.starts("{")) && !is_row(text) => Sign::Tool,
            Role::Start(start) if start.kind == Kind::LoggedError => Sign::Tool,
            Role::Noise if !text.iter().any(u8::is_ascii_alphanumeric) => {
                if is_code(text) {
                    Sign::Code
                } else {
                    Sign::Plain
                }
            }
            Role::Noise | Role::Line(Kind::Logged | Kind::Progress) => Sign::Tool,
            _ if is_variable(text) => Sign::Row,
            // The head of a traceback ends as that of a function does.
            Role::Start(_) if line.indent == 0 && text[0].is_ascii_uppercase() && text.ends("):") => {
                Sign::Failure
            }
            _ if is_code(text) && !(text.starts("[") && matches!(role, Role::Start(_))) => Sign::Code,
            // A numbered list looks like a list of failed tests.
            Role::Start(start) if start.is_title && text[0].is_ascii_digit() => Sign::Plain,
            Role::Start(start) if is_stated && start.kind == Kind::Failure && line.indent == 0 => {
                Sign::Failure
            }
            // With no place, a rule's code or an error's constant is a name like any other.
            Role::Start(start) if start.kind == Kind::Finding && !is_stated || text.first_word().has("_") => {
                Sign::Plain
            }
            Role::Start(_) => Sign::Tool,
            Role::Line(Kind::LikelySummary) if is_summary(line) => Sign::Summary,
            _ if is_work(text) => Sign::Tool,
            _ if is_data(text) || is_listing(text) || !text.has(" ") || text.first_word().has(",") => {
                Sign::Row
            }
            _ if line.indent == 0 && (rank.is_some() || has_level(text)) => Sign::Trouble,
            _ => match self.rises(text) {
                Some(8..) if is_repeat && !is_record(text) && !text.starts("-- ") => Sign::Tool,
                Some(_) if is_activity(text) => Sign::Tool,
                // A tool's long sentences name something.
                Some(_) if !is_prose(text) || text.has_any(&["\"", "'", "/", "\\"]) => Sign::Routine,
                _ if is_prose(text) => Sign::Prose,
                _ => Sign::Plain,
            },
        }
    }

    /// If a recent line opened as this one does: how often in a row their numbers have risen, as a counter's do.
    fn rises(&mut self, text: &[u8]) -> Option<u8> {
        let mut words = fixed_words(text).filter(|word| word.len() > 1 && !word.has("/"));
        let words = hash_onto(hash_onto(0, words.next()?), words.next()?);
        let mut found =
            text.split(|b| b.is_ascii_whitespace() || b.is_ascii_punctuation()).filter_map(number);
        let numbers = [(); 2].map(|()| found.next().map_or(0, |found| found.0));
        let last = &mut self.openings[words as usize % 32];
        let is_known = last.0 == words;
        *last = (words, numbers, if is_known && numbers > last.1 { last.2.saturating_add(1) } else { 0 });
        is_known.then_some(last.2)
    }
}

/// A document indents output or puts it in quotes. Listings and metrics have numbers beside the same words.
fn is_summary(&Line { text, indent, .. }: &Line) -> bool {
    let ends_list = text.past("Total Tests: ").is_some_and(|count| count.after_number() == Some(b""));
    indent < 8 && !text.has("\"") && !is_listing(text) && !text.first_word().has("_") && !ends_list
}

/// `Lese Paketlisten...`, `checking for x... yes`, or a long command line as a build echoes it.
fn is_work(text: &[u8]) -> bool {
    let flags = || text.tokens().filter(|token| matches!(token, [b'-', _, ..])).count();
    text[0].is_ascii_alphabetic()
        && text.past("...").is_some_and(|result| result.len() < 16)
        && !is_prose(text)
        || text.len() > 200 && text.has(" /") && !text.has("$") && flags() >= 8
}

/// `FEHLER: `, `CONFLIT (contenu) : `: a level in any language that has capitals.
fn has_level(text: &[u8]) -> bool {
    let (label, rest) = text.split_while(|b| !b" :".contains(&b));
    (rest.starts_any(&[": ", " : "]) || rest.starts(" (") && rest.has_any(&["): ", ") : "]))
        && str::from_utf8(label).is_ok_and(|word| word.len() > 4 && word.chars().all(char::is_uppercase))
}

/// git and mail date a line with a numeric zone. A log has a level or a tag after one.
fn is_dated(text: &[u8]) -> bool {
    matches!(after_clock(text), [b' ', b'+' | b'-', b'0' | b'1', _, _, b'0' | b'5', b' ' | b'\t', rest @ ..]
        if !matches!(rest, [b'[', ..] | [b'A'..=b'Z', b'A'..=b'Z', ..]))
}

/// Whether the line's clock has an hour of one digit, as lengths of time and offsets do.
fn may_be_duration(text: &[u8]) -> bool {
    let timed = &text[..text.len() - after_clock(text).len()];
    matches!(timed.rsplit(|&b| b == b' ' || b == b'-').next(), Some([_, b':', ..]))
}
