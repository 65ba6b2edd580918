//! A token estimate that needs no vocabulary.
//!
//! Text is split into runs as o200k_base's pre-tokenizer splits it, and each run is priced by its
//! kind, length and neighbours. Prices are in hundredths of a token, fitted by least squares.

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Digit,
    Space,
    Newline,
    Wide,
    Mark,
}

#[inline]
fn class(byte: u8) -> Class {
    const CLASSES: [Class; 256] = {
        let (mut classes, mut byte) = ([Class::Mark; 256], 0);
        while byte < 256 {
            classes[byte] = classify(byte as u8);
            byte += 1;
        }
        classes
    };
    CLASSES[usize::from(byte)]
}

const fn classify(byte: u8) -> Class {
    match byte {
        b'a'..=b'z' | b'A'..=b'Z' => Class::Letter,
        b'0'..=b'9' => Class::Digit,
        b' ' | b'\t' => Class::Space,
        b'\n' | b'\r' => Class::Newline,
        0x80.. => Class::Wide,
        _ => Class::Mark,
    }
}

/// Estimates how many o200k_base tokens `text` takes.
///
/// The estimate of several lines is never more than the sum of their estimates.
pub fn estimate_tokens(text: &[u8]) -> usize {
    hundredths(text).div_ceil(100)
}

/// The estimate before it is rounded.
pub(crate) fn hundredths(text: &[u8]) -> usize {
    let mut hundredths = 0;
    let mut before = Class::Newline;
    let mut rest = text;
    while let Some(&first) = rest.first() {
        let kind = class(first);
        let (run, tail) = rest.split_at(rest.iter().position(|&b| class(b) != kind).unwrap_or(rest.len()));
        let after = tail.first().map(|&b| class(b));
        hundredths += match kind {
            Class::Letter => letters(run, matches!(before, Class::Space | Class::Newline)),
            Class::Digit => 100 * run.len().div_ceil(3),
            Class::Space => {
                90 * (usize::from(after == Some(Class::Digit)) + usize::from(run.len() > 1) + run.len() / 64)
            }
            Class::Newline if matches!(before, Class::Mark | Class::Wide) => 12 + 6 * (run.len() - 1),
            Class::Newline => 120 + 6 * (run.len() - 1),
            Class::Wide => wide(run),
            Class::Mark => marks(run, before != Class::Space && after == Some(Class::Letter)),
        };
        (before, rest) = (kind, tail);
    }
    hundredths
}

/// A run of letters splits where its case turns upward, as in `camelCase`.
#[inline]
fn letters(run: &[u8], mut after_space: bool) -> usize {
    let words = run.chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase()));
    let price = |word: &[u8]| match (std::mem::take(&mut after_space), word) {
        (_, [_, .., b'A'..=b'Z']) => 44 + 17 * word.len(),
        (true, _) => 99 + 23 * word.len().saturating_sub(8),
        (false, _) => 93 + 17 * word.len().saturating_sub(5),
    };
    words.map(price).sum()
}

#[inline]
fn marks(run: &[u8], joins_word: bool) -> usize {
    if run.len() == 1 && run[0] != 0x1b {
        return if joins_word { 49 } else { 108 };
    }
    let escapes = 157 * run.iter().filter(|&&b| b == 0x1b).count();
    let changes = run.windows(2).filter(|pair| pair[0] != pair[1]).count();
    escapes
        + match run.len() {
            1 => 108,
            len => 83 + 52 * changes.saturating_sub(1) + 4 * (len - 1 - changes),
        }
}

fn wide(run: &[u8]) -> usize {
    let mut previous: &[u8] = &[];
    let characters = run.chunk_by(|_, next| next & 0xc0 == 0x80);
    let prices = characters.map(|character| match character {
        _ if std::mem::replace(&mut previous, character) == character && character[0] <= 0xe2 => 23,
        [0xc2..=0xdf, _] => 39,
        [0xe0..=0xe2, _, _] => 121,
        [0xe3..=0xef, _, _] => 85,
        other => 50 * other.len(),
    });
    prices.sum()
}

#[cfg(test)]
mod tests {
    use super::estimate_tokens;

    /// The true counts are o200k_base's.
    #[test]
    fn is_within_a_fifth_of_the_true_count() {
        for (text, tokens) in [
            ("The quick brown fox jumps over the lazy dog, and then it sleeps.\n", 15),
            ("2026-12-25T08:26:59.489Z GET /api/items/179 200 13ms 10.0.3.17\n", 36),
            ("test ast::parse::tests::maybe_parse_ascii_class ... ok\n", 14),
        ] {
            let estimate = estimate_tokens(text.as_bytes());
            assert!(estimate.abs_diff(tokens) * 5 <= tokens, "{estimate} for {tokens}: {text}");
        }
        assert_eq!(estimate_tokens(b""), 0);
    }
}
