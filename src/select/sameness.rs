//! When two errors are the same, and when they are only of one kind.

use crate::text::{Text, hash, mix, place};

/// A hash of a message's words, places and addresses aside.
pub(super) fn identity(mut so_far: u64, text: &[u8]) -> u64 {
    let mut previous: &[u8] = b"";
    for token in text.tokens() {
        let before = std::mem::replace(&mut previous, token);
        if !(token.iter().any(u8::is_ascii_digit) && is_whereabouts(token, before)) {
            so_far = mix(so_far, hash(token));
        }
    }
    so_far
}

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
    text.tokens()
        .filter(|token| !token.iter().any(u8::is_ascii_digit))
        .fold(so_far, |so_far, token| mix(so_far, hash(token)))
}

/// A hash of a message's kind: no names in quotes, no numbers, no paths. Its code counts.
pub(super) fn kind(mut so_far: u64, text: &[u8]) -> u64 {
    let mut closer: Option<&str> = None;
    for token in text.tokens().take(24) {
        let mut rest = token.after("(").unwrap_or(token);
        if closer.is_none() {
            let quotes = [("`", "`"), ("'", "'"), ("\"", "\""), ("‘", "’")];
            if let Some((open, close)) = quotes.into_iter().find(|(open, _)| rest.starts(open)) {
                (closer, rest) = (Some(close), &rest[open.len()..]);
            } else if is_code(token) || !token.iter().any(|b| b.is_ascii_digit() || b"/\\^".contains(b)) {
                so_far = mix(so_far, hash(token));
            }
        }
        closer = closer.filter(|close| !rest.has(close));
    }
    so_far
}

/// `E501`, `TS2305:`, `error[E0308]:`.
fn is_code(token: &[u8]) -> bool {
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
