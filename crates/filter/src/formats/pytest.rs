//! pytest.

use super::{Format, Part, Role};
use crate::lines::{Line, is_at_margin};
use crate::text::{Prefixes, Text, place};
use crate::vector::ByteSet;

#[derive(Default)]
pub(super) struct Pytest {
    section: Section,
    /// The failures were told in full, so the short summary only repeats them.
    has_details: bool,
    /// The last line that was read in a traceback.
    previous: Option<Part>,
    /// The traceback is quoting a function from its first line.
    in_function: bool,
    /// The last line was an `E` line.
    in_message: bool,
}

/// `=== TITLE ===` starts a section, `___ NAME ___` a `Traceback`, and `--- Captured ... ---` `Captured`.
#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Progress,
    Traceback,
    Captured,
    Warnings,
    ShortSummary,
    /// A report in which `___ NAME ___` is no failure: coverage, passes.
    Other,
}

impl Format for Pytest {
    fn opens(line: &Line) -> bool {
        let text = line.text;
        title(text, b'=').is_some_and(|title| title.is_any(&["test session starts", "FAILURES", "ERRORS"]))
            || text.ends("%]") && (text.has("::") || dots(text).is_some())
            || text.starts_any(&["[gw", "FAILED ", "ERROR "]) && text.has(".py::")
    }

    #[inline]
    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        if let b'=' | b'_' | b'-' | b'!' = text.first()?
            && let Some(role) = self.divider(text)
        {
            return Some(role);
        }
        match self.section {
            Section::Progress => progress(line.own),
            Section::Traceback => {
                self.previous = self.traceback(line);
                self.previous.map(Role::Body)
            }
            Section::Captured | Section::Other => None,
            Section::Warnings if text.has("Warning: ") => Some(Role::WARNING),
            Section::Warnings => {
                (text.has(".py") && !text.has(" = ") || text.starts("-- Docs:")).then_some(Role::Noise)
            }
            Section::ShortSummary if text.starts_any(&["SKIPPED ", "XFAIL ", "PASSED "]) => Some(Role::Noise),
            Section::ShortSummary if text.starts_any(&["FAILED ", "ERROR "]) => {
                Some(if self.has_details { Role::FAILURE } else { Role::ERROR })
            }
            Section::ShortSummary => None,
        }
    }

    #[inline(always)]
    fn routine(&self, own: &[u8]) -> Option<Role> {
        let role = (self.section == Section::Progress && is_at_margin(own)).then(|| progress(own))?;
        role.filter(|role| matches!(role, Role::Noise | Role::Spare))
    }
}

impl Pytest {
    fn divider(&mut self, text: &[u8]) -> Option<Role> {
        if text.starts("_ _ _") {
            return Some(Role::Body(Part::Noise));
        }
        let title = title(text, text[0])?;
        let (section, role) = match (text[0], title) {
            (b'=', b"test session starts") => {
                self.has_details = false;
                (Section::Progress, Role::Noise)
            }
            (b'=', b"FAILURES" | b"ERRORS") => (Section::Progress, Role::Noise),
            (b'=', b"short test summary info") => (Section::ShortSummary, Role::Noise),
            (b'=', _) if title.starts("warnings summary") => (Section::Warnings, Role::Noise),
            (b'=', [b'0'..=b'9', ..] | b"no tests ran") | (b'!', _) => (Section::Progress, Role::Summary),
            (b'=', _) if title.starts("no tests ran") => (Section::Progress, Role::Summary),
            (b'=', _) => (Section::Other, Role::Heading),
            (b'_', _) if self.section == Section::Other => (Section::Other, Role::Noise),
            (b'_', _) => {
                (self.has_details, self.previous, self.in_function) = (true, None, false);
                (Section::Traceback, Role::FENCED_FAILURE)
            }
            (_, _) if title.starts("Captured ") && self.section != Section::Other => {
                (Section::Captured, Role::Body(Part::Output))
            }
            (_, _) if title.starts_any(&["coverage", "generated "]) => (Section::Other, Role::Noise),
            _ => return None,
        };
        self.section = section;
        Some(role)
    }

    fn traceback(&mut self, line: &Line) -> Option<Part> {
        let text = line.text;
        self.in_message &= matches!(text, [b'E'] | [b'E', b' ', ..]);
        match text {
            [b'E'] => Some(Part::Noise),
            [b'E', b' ', ..] if std::mem::replace(&mut self.in_message, true) && !has_message(text) => {
                Some(Part::Value)
            }
            [b'E', b' ', ..] => Some(Part::Message),
            [b'>', b' ', ..] => Some(Part::Caret),
            _ if text.starts_any(&["def ", "async def ", "@", "class "]) => {
                self.in_function = true;
                Some(Part::Noise)
            }
            _ if let Some(place) =
                place::leading(text).filter(|place| place.rest.starts(":") || place.rest.is_empty()) =>
            {
                self.in_function = false;
                let is_library = place::is_library(&text[..text.len() - place.rest.len()]);
                Some(if is_library { Part::LibraryCaller } else { Part::Caller })
            }
            _ if self.in_function || text.starts("[gw") || text.ends(">") && text.has(" at 0x") => {
                Some(Part::Noise)
            }
            _ if line.indent > 0 && matches!(self.previous, Some(Part::Caller | Part::LibraryCaller)) => {
                Some(Part::Trail)
            }
            [b'^' | b'~', ..] => Some(Part::Noise),
            _ => None,
        }
    }
}

/// Whether an `E` line starts an exception of its own.
fn has_message(text: &[u8]) -> bool {
    let name = text[1..].trim_ascii_start().split_while(|b| b != b':' && b != b' ').0;
    name.ends_any(&["Error", "Exception"])
}

/// The words of `=== TITLE ===`, for any rule character.
fn title(text: &[u8], rule: u8) -> Option<&[u8]> {
    let (before, rest) = text.split_while(|b| b == rule);
    let after = rest.iter().rev().take_while(|&&b| b == rule).count();
    let title = rest[..rest.len() - after].after(" ")?.strip_suffix(b" ")?;
    (!before.is_empty() && before.len().abs_diff(after) <= 1).then_some(title)
}

#[inline(always)]
fn progress(own: &[u8]) -> Option<Role> {
    let text = own.trim_ascii();
    let outcome = if text.starts("[gw") {
        text.head(32).index_of("%] ").map_or(&[][..], |at| text[at + 3..].first_word())
    } else {
        let result = without_percent(text);
        &result[result.iter().rposition(|&b| !b.is_ascii_uppercase()).map_or(0, |at| at + 1)..]
    };
    match outcome {
        b"PASSED" | b"SKIPPED" | b"XFAIL" | b"XPASS" => Some(Role::Noise),
        b"FAILED" | b"ERROR" if text.has("::") => Some(Role::FAILURE),
        // xdist prints each test's name as it starts. So does a test that hangs.
        _ if own.ends(" ") && text.has("::") => Some(Role::Spare),
        _ if text.ends("%]") && text.has_any(&[" SKIPPED (", " XFAIL ("]) => Some(Role::Noise),
        _ if let Some(dots) = dots(text) => {
            Some(if memchr::memchr2(b'F', b'E', dots).is_some() { Role::Spare } else { Role::Noise })
        }
        _ => text.starts_any(HEADER).then_some(Role::Noise),
    }
}

const HEADER: &Prefixes = &Prefixes::new(&[
    "platform ",
    "cachedir: ",
    "rootdir: ",
    "configfile: ",
    "plugins: ",
    "testpaths: ",
    "hypothesis profile ",
    "collecting ",
    "collected ",
    "created: ",
    "scheduling tests ",
    "asyncio: ",
    "benchmark: ",
    "metadata: ",
]);

#[inline]
fn without_percent(text: &[u8]) -> &[u8] {
    match text {
        [rest @ .., b'[', _, _, _, b'%', b']'] => {
            let mut rest = rest;
            while let Some(shorter) = rest.strip_suffix(b"        ") {
                rest = shorter;
            }
            rest.trim_ascii_end()
        }
        _ => text,
    }
}

/// The results in `tests/test_a.py ..F.s [ 40%]`.
fn dots(text: &[u8]) -> Option<&[u8]> {
    const NO_RESULT: &ByteSet = &ByteSet::of(".sxXFE").others();
    let results = without_percent(text);
    let file = results.first_word();
    let dots = if file.ends(".py") { results[file.len()..].trim_ascii_start() } else { results };
    (!dots.is_empty() && !NO_RESULT.is_in(dots)).then_some(dots)
}
