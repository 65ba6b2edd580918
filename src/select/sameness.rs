//! When two errors are the same, and when they are only of one kind.

use crate::text::{NOT_WHITESPACE, Text, hash_onto, place};
use crate::vector::ByteSet;

/// Each token, and whether it has one of the `marks`.
#[inline(always)]
fn marked_tokens<'a>(text: &'a [u8], marks: &'a ByteSet) -> impl Iterator<Item = (&'a [u8], bool)> {
    let mut next_mark = marks.first_in(text);
    NOT_WHITESPACE.runs(text).map(move |span| {
        let is_marked = next_mark < span.end;
        if is_marked {
            next_mark = span.end + marks.first_in(&text[span.end..]);
        }
        (&text[span], is_marked)
    })
}

/// A hash of a message's words, places and addresses aside.
pub(super) fn identity(mut so_far: u64, text: &[u8]) -> u64 {
    let mut previous: &[u8] = b"";
    for (token, has_digit) in marked_tokens(text, &ByteSet::DIGITS) {
        if !(has_digit && is_whereabouts(token, previous)) {
            so_far = hash_onto(so_far, token);
        }
        previous = token;
    }
    so_far
}

#[inline(never)]
fn is_whereabouts(token: &[u8], before: &[u8]) -> bool {
    let is_line_and_column = || {
        token.after_number().and_then(|rest| rest.after(":")?.after_number()).is_some_and(<[u8]>::is_empty)
    };
    let is_address =
        || token.past("0x").is_some_and(|digits| digits.split_while(|b| b.is_ascii_hexdigit()).0.len() >= 8);
    place::is_in(token) || before.is("line") || before.is_empty() && is_line_and_column() || is_address()
}

/// A hash of a message's words that have no digit in them.
pub(super) fn wording(so_far: u64, text: &[u8]) -> u64 {
    marked_tokens(text, &ByteSet::DIGITS)
        .fold(so_far, |so_far, (token, has_digit)| if has_digit { so_far } else { hash_onto(so_far, token) })
}

/// A hash of a message's kind: no names in quotes, no numbers, no paths. Its code counts.
pub(super) fn kind(mut so_far: u64, text: &[u8]) -> u64 {
    const IN_NUMBER_OR_PATH: &ByteSet = &ByteSet::DIGITS.and("/\\^");
    let mut closer: Option<&str> = None;
    for (token, varies) in marked_tokens(text, IN_NUMBER_OR_PATH).take(24) {
        let quoted = match (closer, token.after("(").unwrap_or(token)) {
            (Some(close), rest) => Some((close, rest)),
            (_, [b'`', rest @ ..]) => Some(("`", rest)),
            (_, [b'\'', rest @ ..]) => Some(("'", rest)),
            (_, [b'"', rest @ ..]) => Some(("\"", rest)),
            (_, rest) => rest.after("‘").map(|rest| ("’", rest)),
        };
        match quoted {
            Some((close, rest)) => closer = (!rest.has(close)).then_some(close),
            None if !varies || is_error_code(token) => so_far = hash_onto(so_far, token),
            None => {}
        }
    }
    so_far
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
    }
}
