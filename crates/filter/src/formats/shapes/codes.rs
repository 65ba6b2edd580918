//! Numbers that must never merge: levels, status and exit codes, and counts of errors.

use std::ops::Range;

use crate::text::template::Templater;
use crate::text::{Text, mix, number, words};
use crate::vector::Lanes;

/// Which of a template's fields hold such numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct CodeFields {
    fields: [(u8, Meaning); 3],
    count: u8,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Meaning {
    HttpStatus,
    #[default]
    Code,
    /// Only whether it is zero matters.
    TroubleCount,
}

impl CodeFields {
    /// Looks through the line that `templater` read last.
    #[inline(never)]
    pub fn find(text: &[u8], templater: &Templater) -> CodeFields {
        let mut found = CodeFields::default();
        for (index, at) in (0..=u8::MAX).zip(templater.fields()) {
            if matches!(text[at], b'0'..=b'9' | b'-')
                && let Some(meaning) = meaning(text, at, found.status_field().is_some())
                && let Some(slot) = found.fields.get_mut(usize::from(found.count))
            {
                (*slot, found.count) = ((index, meaning), found.count + 1);
            }
        }
        found
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// A hash of their values in the line that `templater` read last.
    #[inline(always)]
    pub fn values(&self, lanes: impl Lanes, text: &[u8], templater: &Templater) -> u64 {
        let mut hash = 0;
        for &(index, meaning) in &self.fields[..self.count.into()] {
            let (value, _) = value(lanes, text, templater, index);
            hash = mix(hash, if meaning == Meaning::TroubleCount { value.min(1) } else { value });
        }
        hash
    }

    /// Where the digits lie that `values` reads.
    #[inline(always)]
    pub fn ranges(
        self,
        lanes: impl Lanes,
        text: &[u8],
        templater: &Templater,
    ) -> impl Iterator<Item = Range<usize>> {
        self.fields
            .into_iter()
            .take(self.count.into())
            .map(move |(index, _)| value(lanes, text, templater, index).1)
    }

    #[inline(always)]
    pub fn http_status(&self, lanes: impl Lanes, text: &[u8], templater: &Templater) -> Option<u16> {
        u16::try_from(value(lanes, text, templater, self.status_field()?).0).ok()
    }

    fn status_field(&self) -> Option<u8> {
        self.fields.iter().find(|field| field.1 == Meaning::HttpStatus).map(|field| field.0)
    }
}

/// The number that a field starts with, its sign aside, and where its digits lie.
#[inline(always)]
fn value(lanes: impl Lanes, text: &[u8], templater: &Templater, index: u8) -> (u64, Range<usize>) {
    let field = &text[templater.field(lanes, u32::from(index)).unwrap_or(text.len())..];
    let unsigned = field.after("-").unwrap_or(field);
    let (value, rest) = number(unsigned).unwrap_or((0, unsigned));
    (value, text.len() - unsigned.len()..text.len() - rest.len())
}

fn meaning(text: &[u8], at: usize, has_status: bool) -> Option<Meaning> {
    let field = &text[at..];
    let unsigned = field.after("-").unwrap_or(field);
    let after = unsigned.after_number()?;
    if matches!(after, [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'-' | b':' | b'/', ..] | [b'.', b'0'..=b'9', ..])
    {
        return None;
    }
    let (value, _) = number(unsigned)?;
    let gap = text[..at].iter().rev().take(4).take_while(|b| b"\":= (".contains(b)).count();
    let before = &text[..at - gap];
    let name = &before[before.len() - before.iter().rev().take_while(|b| b.is_ascii_alphabetic()).count()..];
    let is_named = |names: &[&str]| {
        name.len() >= 4
            && names.iter().any(|known| {
                name.len() >= known.len()
                    && name[name.len() - known.len()..].eq_ignore_ascii_case(known.as_bytes())
            })
    };
    let is_trouble = |word| {
        matches!(words::sense(word), words::Sense::Trouble | words::Sense::Error | words::Sense::Warning)
    };
    let may_be_status = !has_status && (100..600).contains(&value) && field.len() - after.len() == 3;
    if may_be_status
        && (is_named(&["status", "statuscode", "completed"])
            || before.ends("status_code")
            || follows_request(text, at))
    {
        Some(Meaning::HttpStatus)
    } else if value < 100_000
        && (is_named(&["status", "code", "level", "severity", "errno", "exit", "signal"]) || name.is("rc"))
    {
        Some(Meaning::Code)
    } else {
        let counted = after.after(" ").unwrap_or_default().split_while(|b| b.is_ascii_alphabetic()).0;
        (is_trouble(name) || is_trouble(counted)).then_some(Meaning::TroubleCount)
    }
}

/// Access logs give the status right after the request, or between bars before it.
fn follows_request(text: &[u8], at: usize) -> bool {
    const METHODS: &[&str] = &["GET ", "POST ", "PUT ", "PATCH ", "DELETE ", "HEAD ", "OPTIONS "];
    let before = &text[..at];
    before.ends(" ") && (before.has_any(METHODS) || before.ends("| ") && text.has_any(METHODS))
}
