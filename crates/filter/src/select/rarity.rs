//! How like the earlier lines a new template is.
//!
//! Templates already merge lines that differ in numbers. This catches those that differ in a name: a
//! path, a user, a month. It runs once for each new template.

use crate::text::{Memory, Text, hash, mix, words};
use crate::vector::ByteSet;

const IN_NAME: &ByteSet = &ByteSet::ALPHANUMERIC.and("_-./\\@").and_wide();
const DIGITS_AND_SLASHES: &ByteSet = &ByteSet::DIGITS.and("/\\");
const MAX_WORDS: usize = 32;
const FLOOD: u32 = 3000;

/// How many templates so far, this one included, are alike in each way.
pub(super) struct Kinship {
    /// Equal but for the day or month.
    pub dates_aside: u32,
    /// Equal but for one word.
    pub one_word_aside: u32,
    pub paths_aside: u32,
    /// Start with the same word and are about as long.
    pub outline: u32,
    /// Start with the same word.
    pub lead: u32,
    /// How many words the line itself has.
    pub words: usize,
}

#[derive(Default)]
pub(super) struct Rarity {
    families: Memory<u32>,
    /// How many lines were found rare in the current mebibyte of input, and which one that is.
    pub rare_lines: u32,
    mebibyte: u64,
}

impl Rarity {
    /// Whether far more lines near this offset are rare than any allowance holds, so that being rare says nothing.
    pub fn is_flooded(&mut self, offset: u64) -> bool {
        if std::mem::replace(&mut self.mebibyte, offset >> 20) != offset >> 20 {
            self.rare_lines = 0;
        }
        self.rare_lines > FLOOD
    }

    /// Adds a new template. Lines with different `salt` are never kin.
    pub fn kinship(&mut self, text: &[u8], salt: u64) -> Kinship {
        let text = text.head(1024);
        let (mut terms, mut count) = ([0; MAX_WORDS], 0);
        let (mut all, mut pathless, mut lead, mut length) = (salt, salt, None, 0u64);
        let mut next_mark = DIGITS_AND_SLASHES.first_in(text);
        let mut add = |name: &[u8], is_in_path: bool| {
            let word = hash(name);
            let term = mix(word, count as u64);
            if count < MAX_WORDS {
                terms[count] = term;
            }
            (all, count) = (all.wrapping_add(term), count + 1);
            if !is_in_path {
                (pathless, lead, length) = (mix(pathless, word), lead.or(Some(word)), length + 1);
            }
        };
        for span in IN_NAME.runs(text) {
            let run = &text[span.clone()];
            if next_mark < span.end {
                next_mark = span.end + DIGITS_AND_SLASHES.first_in(&text[span.end..]);
                let names = run
                    .split(|&b| b == b'/' || b == b'\\')
                    .filter(|name| !name.iter().any(u8::is_ascii_digit));
                names.filter(|name| is_wording(name)).for_each(|name| add(name, true));
            } else if is_wording(run) {
                add(run, false);
            }
        }
        let lead = mix(salt, lead.unwrap_or(0));
        let mut kinship = Kinship {
            dates_aside: self.families.bump(mix(all, 0)),
            one_word_aside: 1,
            paths_aside: self.families.bump(mix(pathless, 1)),
            outline: self.families.bump(mix(lead, 2 + length_class(length))),
            lead: self.families.bump(lead),
            words: count,
        };
        if kinship.dates_aside == 1 && count > 1 {
            let without = terms
                .iter()
                .take(count)
                .map(|term| self.families.bump(mix(all.wrapping_sub(*term), count as u64)));
            kinship.one_word_aside = without.max().unwrap_or(1);
        } else if count == 1 && text.tokens().count() > 2 {
            // A row of a table: one name, and numbers.
            kinship.one_word_aside = self.families.bump(mix(salt, text.tokens().count() as u64));
        }
        kinship
    }
}

/// Lengths in half-steps of a doubling, so that 4 and 5 words are alike but 4 and 7 are not.
fn length_class(words: u64) -> u64 {
    u64::from((words * words).checked_ilog2().unwrap_or(0))
}

/// Whether a name without digits is part of the line's wording: it has letters, and is no day or month.
#[inline(always)]
fn is_wording(name: &[u8]) -> bool {
    const CALENDAR: &[u8] = b"MonTueWedThuFriSatSunJanFebMarAprMayJunJulAugSepOctNovDec";
    match name {
        [b'A'..=b'Z', _, _] => !CALENDAR.chunks(3).any(|known| known == name),
        [b'a'..=b'z' | b'A'..=b'Z', ..] => true,
        _ => !words::is_drawing(name),
    }
}
