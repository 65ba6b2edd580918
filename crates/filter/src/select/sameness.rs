//! When two errors are the same, and when they are only of one kind.

use std::ops::Range;

use crate::text::{NOT_WHITESPACE, Text, WHITESPACE, hash_tokens, place};
use crate::vector::ByteSet;

/// In a text of more than `KIND_BYTES`, only the first tokens count toward its kind.
const KIND_TOKENS: usize = 24;
const KIND_BYTES: usize = 100;

/// A hash of a message's words, places and addresses aside.
pub(super) fn identity(so_far: u64, text: &[u8]) -> u64 {
    hash_tokens(so_far, text, &ByteSet::DIGITS, |span| is_whereabouts(text, span.clone()).then_some(span.end))
}

#[inline(never)]
fn is_whereabouts(text: &[u8], span: Range<usize>) -> bool {
    let (before, token) = (text[..span.start].trim_ascii_end(), &text[span]);
    let follows_line =
        before.strip_suffix(b"line").is_some_and(|rest| rest.last().is_none_or(u8::is_ascii_whitespace));
    let is_line_and_column = || {
        token.after_number().and_then(|rest| rest.after(":")?.after_number()).is_some_and(<[u8]>::is_empty)
    };
    let is_address =
        || token.past("0x").is_some_and(|digits| digits.split_while(|b| b.is_ascii_hexdigit()).0.len() >= 8);
    follows_line
        || place::is_in(token)
        || before.is_empty() && is_line_and_column()
        || token.len() >= 10 && is_address()
}

/// A hash of a message's words that have no digit in them.
pub(super) fn wording(so_far: u64, text: &[u8]) -> u64 {
    hash_tokens(so_far, text, &ByteSet::DIGITS, |span| Some(span.end))
}

/// A hash of a message's kind: no names in quotes, no numbers, no paths. Its code counts.
pub(super) fn kind(so_far: u64, text: &[u8]) -> u64 {
    const IN_NUMBER_OR_PATH: &ByteSet = &ByteSet::DIGITS.and("/\\^");
    const MARKS: &ByteSet = &IN_NUMBER_OR_PATH.and("`'\"").and_wide();
    let surplus = if text.len() > KIND_BYTES { NOT_WHITESPACE.runs(text).nth(KIND_TOKENS) } else { None };
    let text = &text[..surplus.map_or(text.len(), |span| span.start)];
    hash_tokens(so_far, text, MARKS, |span| {
        let token = &text[span.clone()];
        match after_quotation(&text[span.start..]) {
            Some(rest) => Some(text.len() - rest.len() + WHITESPACE.first_in(rest)),
            None => {
                (token.iter().any(|&b| IN_NUMBER_OR_PATH.has(b)) && !is_error_code(token)).then_some(span.end)
            }
        }
    })
}

/// What follows the quotation that `text` starts with. One that is not closed takes all of it.
#[inline(always)]
fn after_quotation(text: &[u8]) -> Option<&[u8]> {
    let rest = match text.after("(").unwrap_or(text) {
        [b'`', rest @ ..] => rest.past("`"),
        [b'\'', rest @ ..] => rest.past("'"),
        [b'"', rest @ ..] => rest.past("\""),
        other => other.after("‘")?.past("’"),
    };
    Some(rest.unwrap_or_default())
}

/// `E501`, `TS2305:`, `error[E0308]:`.
fn is_error_code(token: &[u8]) -> bool {
    let code = token.past("[").unwrap_or(token);
    let (letters, rest) = code.split_while(|b| b.is_ascii_uppercase());
    !letters.is_empty() && rest.after_number().is_some_and(|rest| rest.iter().all(|b| b"]:".contains(b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_the_same_when_only_places_differ() {
        let of = |text: &str| identity(0, text.as_bytes());
        assert_eq!(of("a.ts(1,2): error TS1: bad"), of("src/b.ts(30,4): error TS1: bad"));
        assert_eq!(of("3:10  error  bad"), of("14:1    error  bad"));
        assert_ne!(of("error: expected 3 arguments"), of("error: expected 2 arguments"));
        assert_ne!(of("assert cart.total(3) == 0x10"), of("assert cart.total(4) == 0x10"));
    }

    #[test]
    fn a_kind_ignores_names_but_not_codes() {
        let of = |text: &str| kind(0, text.as_bytes());
        assert_eq!(of("unused variable: `a b` in 3 places"), of("unused variable: `c` in 4 places"));
        assert_ne!(of("error[E0308]: bad"), of("error[E0277]: bad"));
        assert_ne!(of("bad [W100: see the manual]"), of("bad [W101: see the manual]"));
    }
}
