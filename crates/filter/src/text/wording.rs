//! A message's wording: what stays the same when only its names and values change, in any language.

use super::{Text, hash_onto, words};

/// A quoted name is no longer than this. Further on, a quote closes something else.
const MAX_QUOTED_BYTES: usize = 2000;

/// A word, a quoted name or a run of other characters.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Piece<'a> {
    pub text: &'a [u8],
    pub start: usize,
    pub is_name: bool,
}

pub(crate) fn pieces(message: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        at += message[at..].iter().position(|b| !b.is_ascii_whitespace())?;
        let (before, rest) = message.split_at(at);
        let (len, is_name) = quoted(before, rest).map_or_else(|| word(rest), |len| (len, true));
        at += len;
        // `undefined: total`.
        let is_name = is_name || at == message.len() && before.ends(": ") && rest[0].is_ascii_lowercase();
        Some(Piece { text: &rest[..len], start: before.len(), is_name })
    })
}

/// The length of the quoted name that `rest` starts with. Quotes past ASCII, and garbled ones, are pieces of their own.
fn quoted(before: &[u8], rest: &[u8]) -> Option<usize> {
    let rest = rest.head(MAX_QUOTED_BYTES);
    match (before.last().copied().unwrap_or(b' '), rest[0]) {
        (last, _) if last.is_ascii_alphanumeric() => None,
        (_, open @ (b'\'' | b'"' | b'`' | b'{')) => {
            let close = if open == b'{' { b'}' } else { open };
            let closes = |&at: &usize| !rest.get(at + 2).is_some_and(u8::is_ascii_alphanumeric);
            let other = if open == b'`' { b'\'' } else { close };
            let first = |mark| memchr::memchr_iter(mark, &rest[1..]).find(closes);
            first(close).or_else(|| first(other)).map(|at| at + 2)
        }
        (last, ..0x80) if !last.is_ascii() || before.ends("« ") => {
            let (name, after) = rest.split_while(|b| b.is_ascii());
            let opening = &before[..before.iter().rposition(u8::is_ascii).map_or(0, |at| at + 1)];
            let is_in_word = opening.last().is_some_and(u8::is_ascii_alphabetic);
            let is_closed = !after.is_empty() && (!name.ends(" ") || after.starts("»"));
            (is_closed && !is_in_word).then(|| name.trim_ascii_end().len())
        }
        _ => None,
    }
}

fn word(rest: &[u8]) -> (usize, bool) {
    if !rest[0].is_ascii() {
        return (rest.split_while(|b| !b.is_ascii()).0.len(), false);
    }
    let is_in_word = |b: u8| b.is_ascii_alphanumeric() || b"_$/\\.-@".contains(&b);
    let mut word = rest.split_while(is_in_word).0;
    word = word.strip_suffix(b".").unwrap_or(word);
    let is_plain = word.iter().all(|b| b.is_ascii_alphabetic() || *b == b'-')
        && !word.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let is_class = words::is_exception(word.rsplit(|&b| b == b'.').next().unwrap_or(word));
    (word.len().max(1), !is_plain && !is_class)
}

/// A message's first words, names aside, dealt into three hands and hashed. Messages that differ in one word agree in two.
pub(crate) fn hands(message: &[u8]) -> ([u64; 3], usize) {
    let is_word =
        |piece: &Piece| !piece.is_name && (piece.text[0].is_ascii_alphabetic() || !piece.text[0].is_ascii());
    pieces(message).filter(is_word).take(24).fold(([0; 3], 0), |(mut hands, count), piece| {
        hands[count % 3] = hash_onto(hands[count % 3], piece.text);
        (hands, count + 1)
    })
}

/// The names and words of `message` that `other` has not in their place.
pub(crate) fn differences<'a>(message: &'a [u8], other: &[u8]) -> Vec<&'a [u8]> {
    let (own, others): (Vec<Piece>, Vec<Piece>) = (pieces(message).collect(), pieces(other).collect());
    let differs = |(piece, other): &(&Piece, &Piece)| piece.text != other.text;
    if own.len() == others.len() {
        return own.iter().zip(&others).filter(differs).map(|(piece, _)| piece.text).collect();
    }
    let is_new =
        |piece: &&Piece| piece.text[0].is_ascii() && others.iter().all(|other| other.text != piece.text);
    let new: Vec<&[u8]> = own.iter().filter(is_new).map(|piece| piece.text).collect();
    if new.is_empty() { vec![message] } else { new }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_known_in_any_quotes() {
        for (open, close) in
            [("'", "'"), ("`", "'"), ("‘", "’"), ("„", "“"), ("»", "«"), ("« ", " »"), ("ÔÇÿ", "ÔÇÖ")]
        {
            let [a, b] =
                ["cart", "long int"].map(|name| format!("Variable {open}{name}{close} wird nicht verwendet"));
            assert_eq!(hands(a.as_bytes()), hands(b.as_bytes()), "{a}");
            assert!(
                matches!(differences(b.as_bytes(), a.as_bytes())[..], [name] if name.has("long int") && !name.has("wird"))
            );
        }
        assert_eq!(hands("属性“CartId”为空".as_bytes()), hands("属性“tax”为空".as_bytes()));
    }

    #[test]
    fn other_words_and_other_exceptions_are_other_wording() {
        assert_ne!(hands(b"cast of 'a' may wrap"), hands(b"cast of 'a' may truncate"));
        assert_ne!(hands(b"KeyError: 'a'"), hands(b"TypeError: 'a'"));
        assert_eq!(hands(b"Line too long (94 > 88)"), hands(b"Line too long (101 > 88)"));
    }
}
