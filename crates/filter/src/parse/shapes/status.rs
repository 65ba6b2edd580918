//! Numbers that must never merge: levels, status, exit and error codes, and counts of errors.

use std::ops::Range;

use crate::text::template::Template;
use crate::text::{Text, hash_onto, mix, number, words};

const METHODS: &[&str] = &["GET ", "POST ", "PUT ", "PATCH ", "DELETE ", "HEAD ", "OPTIONS "];

/// Which of a template's fields hold such numbers, as a bit for each field.
#[derive(Clone, Copy, Default)]
pub(super) struct Codes {
    exact: u32,
    /// Only whether these are zero matters.
    counts: u32,
}

#[derive(PartialEq)]
enum Meaning {
    HttpStatus,
    Code,
    TroubleCount,
}

impl Codes {
    pub fn find(text: &[u8], template: &Template) -> Codes {
        let (mut codes, mut has_status) = (Codes::default(), false);
        for (index, field) in template.fields().enumerate() {
            match meaning(text, field, has_status) {
                Some(Meaning::TroubleCount) => codes.counts |= 1 << index,
                Some(meaning) => {
                    codes.exact |= 1 << index;
                    has_status |= meaning == Meaning::HttpStatus;
                }
                None => {}
            }
        }
        codes
    }

    pub fn is_empty(self) -> bool {
        self.fields() == 0
    }

    pub fn fields(self) -> u32 {
        self.exact | self.counts
    }

    /// Adds their values in a line with this `template` to a hash.
    #[inline]
    pub fn onto(self, hash: u64, text: &[u8], template: &Template) -> u64 {
        let hash = template.chosen(self.exact).fold(hash, |hash, field| hash_onto(hash, &text[field]));
        template.chosen(self.counts).fold(hash, |hash, field| mix(hash, text[field].is("0").into()))
    }
}

/// The status of the request that the line logs.
pub(super) fn of_request(text: &[u8]) -> Option<u16> {
    if !text.has_any(&[" /", "tatus", " http"]) {
        return None;
    }
    let mut template = Template::default();
    template.read(text);
    let status =
        template.fields().find(|field| meaning(text, field.clone(), false) == Some(Meaning::HttpStatus))?;
    u16::try_from(number(&text[status])?.0).ok()
}

fn meaning(text: &[u8], field: Range<usize>, has_status: bool) -> Option<Meaning> {
    let (before, word, after) = (&text[..field.start], &text[field.clone()], &text[field.end..]);
    let word = word.strip_suffix(b".").unwrap_or(word);
    // `ORA-01017`, `E1101`.
    let (letters, digits) = word.split_while(|b| b.is_ascii_uppercase());
    let digits = digits.after("-").unwrap_or(digits);
    let is_number = digits.after_number().is_some_and(<[u8]>::is_empty);
    if !letters.is_empty() && is_number && (3..=5).contains(&digits.len()) {
        return Some(Meaning::Code);
    }
    let gap = before.iter().rev().take(4).take_while(|b| b"\"':= ([".contains(b)).count();
    let label = &before[..before.len() - gap];
    let name = &label[label.len() - label.iter().rev().take_while(|b| b.is_ascii_alphabetic()).count()..];
    let is_named = |names: &[&str]| {
        let ends_in = |known: &&str| {
            name[name.len().saturating_sub(known.len())..].eq_ignore_ascii_case(known.as_bytes())
        };
        names.iter().any(ends_in)
    };
    if word.len() == 5 && is_named(&["state"]) {
        return Some(Meaning::Code);
    } else if !letters.is_empty() || !is_number || matches!(after, [b':', b'0'..=b'9', ..]) {
        return None;
    }
    let is_trouble = |word| {
        matches!(words::sense(word), words::Sense::Trouble | words::Sense::Error | words::Sense::Warning)
    };
    let may_be_status = !has_status && matches!(word, [b'1'..=b'5', _, _]);
    if may_be_status
        && (is_named(&["status", "statuscode", "completed"])
            || label.ends("status_code")
            || follows_request(text, before))
    {
        Some(Meaning::HttpStatus)
    } else if is_named(&["status", "code", "level", "severity", "errno", "exit", "signal"])
        || name.is_any(&["error", "Error"])
        || name.is("rc")
        || may_be_status && is_named(&["returned", "responded", "http", "with", "got"])
    {
        Some(Meaning::Code)
    } else {
        let counted = after.after(" ").unwrap_or_default().split_while(|b| b.is_ascii_alphabetic()).0;
        (is_trouble(name) || is_trouble(counted)).then_some(Meaning::TroubleCount)
    }
}

/// Access logs give the status right after the request, or between bars before it.
fn follows_request(text: &[u8], before: &[u8]) -> bool {
    before.ends(" ") && (before.has_any(METHODS) || before.ends("| ") && text.has_any(METHODS))
}
