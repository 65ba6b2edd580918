//! pytest.

use super::format::{Format, Routine, failed_test, fenced_test};
use crate::lines::{Line, after_colours};
use crate::parse::role::{Role, Start};
use crate::records::{Frame, Kind, Part};
use crate::text::{ByteSet, Prefixes, Text, hash, place, words};

#[derive(Default)]
pub(super) struct Pytest {
    section: Section,
    /// The last line that was read in a traceback.
    previous: Option<Part>,
    /// Since the last frame, the traceback has marked the statement that failed.
    is_marked: bool,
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
    /// A report that was asked for, such as the slowest tests.
    Report,
    /// A report in which `___ NAME ___` is no failure.
    Passes,
    Other,
}

impl Format for Pytest {
    fn opens(line: &Line) -> bool {
        let text = line.text;
        title(text, b'=').is_some_and(|title| {
            title.is_any(&["test session starts", "FAILURES", "ERRORS", "short test summary info"])
        }) || title(text, b'_').is_some_and(|title| title.has("test"))
            || text.starts("E   ") && words::has_alarm(text)
            || text.ends("%]") && (text.has("::") || dots(text).is_some())
            || text.starts_any(&["[gw", "FAILED ", "ERROR "]) && text.has(".py::")
    }

    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        if let b'=' | b'_' | b'-' | b'!' = text.first()?
            && let Some(role) = self.divider(text)
        {
            return Some(role);
        }
        if self.section == Section::Progress && line.text.starts("E   ") {
            self.section = Section::Traceback;
        }
        match self.section {
            Section::Progress => progress(line.own),
            Section::Traceback | Section::Captured if is_closing_count(text) => {
                self.section = Section::Progress;
                Some(Role::SUMMARY)
            }
            Section::Traceback => {
                self.previous = self.traceback(line);
                self.previous.map(Role::Part)
            }
            Section::Report => Some(Role::CONTENT),
            Section::Captured | Section::Passes | Section::Other => None,
            Section::Warnings if text.has("Warning: ") => Some(Role::WARNING),
            Section::Warnings => {
                (text.has(".py") && !text.has(" = ") || text.starts("-- Docs:")).then_some(Role::Noise)
            }
            Section::ShortSummary if text.starts_any(&["SKIPPED ", "XFAIL ", "PASSED "]) => Some(Role::Noise),
            Section::ShortSummary if text.starts_any(&["FAILED ", "ERROR "]) => {
                let id = text.past(" ").unwrap_or_default();
                let name = hash(test_name(&id[..id.index_of(" - ").unwrap_or(id.len())])) as u32;
                Some(Role::Start(Start { name, ..Start::of(Kind::Failure) }))
            }
            Section::ShortSummary => None,
        }
    }

    fn routine(&self, own: &[u8]) -> Option<Routine> {
        let is_passed = self.section == Section::Progress
            && match own {
                [b'[', b'g', b'w', ..] => own.head(32).index_of("%] ").is_some_and(|at| {
                    let result = after_colours(&own[at + "%] ".len()..]);
                    result.after("PASSED").is_some_and(|name| after_colours(name).starts(" "))
                }),
                [b'a'..=b'z', .., b'a'..=b'z' | b'0'..=b'9' | b']', b' '] => {
                    own.first_word().len() + 1 == own.len() && own.has("::")
                }
                _ => own.ends("%]") && without_percent(own).ends(" PASSED"),
            };
        is_passed.then_some(Routine::Passed)
    }
}

impl Pytest {
    fn divider(&mut self, text: &[u8]) -> Option<Role> {
        if text.starts("_ _ _") {
            return Some(Role::BOILERPLATE);
        }
        let title = title(text, text[0])?;
        let in_failure = matches!(self.section, Section::Traceback | Section::Captured);
        let (section, role) = match (text[0], title) {
            (b'=', b"test session starts" | b"FAILURES" | b"ERRORS") => (Section::Progress, Role::Noise),
            (b'=', b"short test summary info") => (Section::ShortSummary, Role::Noise),
            (b'=', b"PASSES" | b"XFAILURES" | b"XPASSES") => (Section::Passes, Role::HEADING),
            (b'=', _) if title.starts("warnings summary") => (Section::Warnings, Role::Noise),
            (b'=', _) if title.starts("slowest ") => (Section::Report, Role::CONTENT),
            (b'=', _) if is_closing_count(title) || title.starts("tests finished") => {
                (Section::Progress, Role::SUMMARY)
            }
            (b'!', _) if !in_failure || text.len() > 60 => (Section::Progress, Role::SUMMARY),
            (_, _) if title.starts_any(&["coverage", "tests coverage", "generated "]) => {
                (Section::Other, Role::Noise)
            }
            // A test may print banners of its own.
            (b'=', _) if !in_failure => (Section::Other, Role::HEADING),
            (b'_', _) if self.section == Section::Passes => (Section::Passes, Role::Noise),
            (b'_', _) => {
                (self.previous, self.is_marked) = (None, false);
                (Section::Traceback, fenced_test(test_name(title)))
            }
            (b'-', _) if title.starts("Captured ") && in_failure => {
                (Section::Captured, Role::Part(Part::Output))
            }
            _ => return None,
        };
        self.section = section;
        Some(role)
    }

    fn traceback(&mut self, line: &Line) -> Option<Part> {
        let text = line.text;
        self.in_message &= matches!(text, [b'E'] | [b'E', b' ', ..]);
        let is_after_frame = matches!(self.previous, Some(Part::Frame(_) | Part::AfterFrame));
        match text {
            [b'E'] => Some(Part::Source),
            [b'E', b' ', ..] if std::mem::replace(&mut self.in_message, true) && !has_message(text) => {
                Some(Part::Value)
            }
            [b'E', b' ', ..] => Some(Part::Message),
            [b'>', b' ', ..] => {
                self.is_marked = true;
                Some(Part::BeforeFrame)
            }
            _ if let Some(place) =
                place::leading(text).filter(|place| place.rest.starts(":") || place.rest.is_empty()) =>
            {
                self.is_marked = false;
                let is_library = place::is_library(&text[..text.len() - place.rest.len()]);
                Some(Part::Frame(Frame { is_library, is_innermost_last: true }))
            }
            _ if text.starts("<frozen ") => {
                Some(Part::Frame(Frame { is_library: true, is_innermost_last: true }))
            }
            _ if text.starts("[gw") || text.starts("self = <") && text.has(" at 0x") => {
                Some(Part::Boilerplate)
            }
            _ if line.indent > 0 && is_after_frame => Some(Part::AfterFrame),
            _ if self.is_marked
                && line.indent > 0
                && (self.previous == Some(Part::BeforeFrame) || words::is_drawing(text)) =>
            {
                Some(Part::BeforeFrame)
            }
            // The arguments of a function stand above it.
            _ if line.indent == 0 && text[text.first_word().len()..].trim_ascii_start().starts("= ") => {
                Some(Part::Listing)
            }
            _ if text.starts_any(&["def ", "async def ", "@", "class "])
                || line.indent > 0 && self.previous == Some(Part::Listing) =>
            {
                Some(Part::Listing)
            }
            _ => None,
        }
    }
}

/// `2 failed, 9 passed in 0.1s`.
fn is_closing_count(text: &[u8]) -> bool {
    text.starts("no tests ran")
        || text.after_number().is_some_and(|rest| {
            rest.starts_any(&[
                " failed",
                " passed",
                " error",
                " skipped",
                " warning",
                " xfailed",
                " deselected",
            ]) && rest.has(" in ")
        })
}

/// `test_total[1-2]`, from a node id or a failure's title.
fn test_name(id: &[u8]) -> &[u8] {
    let path = id.split_while(|b| b != b'[').0;
    &id[path.iter().rposition(|b| b".: ".contains(b)).map_or(0, |at| at + 1)..]
}

/// Whether an `E` line starts an exception of its own.
fn has_message(text: &[u8]) -> bool {
    let name = text[1..].trim_ascii_start().split_while(|b| b != b':' && b != b' ').0;
    name.ends_any(&["Error", "Exception"])
}

/// The words of `=== TITLE ===`, for any rule character.
fn title(text: &[u8], rule: u8) -> Option<&[u8]> {
    text.first().filter(|&&first| first == rule)?;
    let (before, rest) = text.split_while(|b| b == rule);
    let after = rest.iter().rev().take_while(|&&b| b == rule).count();
    let title = rest[..rest.len() - after].after(" ")?.strip_suffix(b" ")?;
    (before.len().abs_diff(after) <= 1).then_some(title)
}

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
        b"FAILED" | b"ERROR" if text.has("::") => {
            let result = without_percent(text);
            let id = result.strip_suffix(outcome).or(text.past("%] ").and_then(|rest| rest.past(" ")));
            Some(failed_test(test_name(id.unwrap_or(text).trim_ascii())))
        }
        // xdist prints each test's name as it starts. So does a test that hangs.
        _ if own.ends(" ") && text.has("::") => Some(Role::PROGRESS),
        _ if text.ends("%]") && text.has_any(&[" SKIPPED (", " XFAIL ("]) => Some(Role::Noise),
        _ if let Some(dots) = dots(text) => {
            Some(if memchr::memchr2(b'F', b'E', dots).is_some() { Role::PROGRESS } else { Role::Noise })
        }
        // What `--collect-only` prints.
        _ if text.starts("<") && text.ends(">") => Some(Role::CONTENT),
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
    if NO_RESULT.has(*results.last()?) {
        return None;
    }
    let file = results.first_word();
    let dots = if file.ends(".py") { results[file.len()..].trim_ascii_start() } else { results };
    (!dots.is_empty()
        && dots.iter().fold(true, |all, &b| all & matches!(b, b'.' | b's' | b'x' | b'X' | b'F' | b'E')))
    .then_some(dots)
}
