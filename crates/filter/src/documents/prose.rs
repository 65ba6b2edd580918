//! The gist of prose: headings, rules, conclusions, and the sentences that are densest in specifics.

use std::cmp::Reverse;
use std::ops::Range;

use super::units::{HARD, LIGHT, NORMAL, Units, lines};
use crate::text::{Text, words};

const HEADING: u8 = 90;
/// Of the other sentences, the densest stay, up to this share of their bytes.
const KEPT_PERCENT: usize = 30;
/// The same at the light level.
const LIGHT_PERCENT: usize = 60;
/// Fenced code and tables count as this dense.
const CODE_DENSITY: u8 = 25;

pub(super) fn units(text: &[u8]) -> Units {
    let mut units = Units::default();
    // The index and the density of each unit that is scored against the others.
    let mut rivals = Vec::new();
    for block in blocks(text) {
        let block_text = text[block.clone()].trim_ascii();
        if block_text.starts("#") || block_text.ends_any(&["===", "---"]) && block_text.len() < 200 {
            units.push(block.end, HEADING);
        } else if block_text.starts_any(&["```", "|"]) {
            rivals.push((units.len() as u32, CODE_DENSITY));
            units.push(block.end, HARD);
        } else {
            for bytes in sentences(text, block) {
                let sentence = &text[bytes.clone()];
                if !is_rule_or_conclusion(sentence) {
                    rivals.push((units.len() as u32, density(sentence)));
                }
                units.push(bytes.end, HARD);
            }
        }
    }
    score_by_density(&mut units, rivals);
    units
}

fn score_by_density(units: &mut Units, mut rivals: Vec<(u32, u8)>) {
    rivals.sort_unstable_by_key(|&(index, density)| (Reverse(density), index));
    let total: usize = rivals.iter().map(|&(index, _)| units.bytes(index as usize).len()).sum();
    let mut taken = 0;
    for (index, density) in rivals {
        let percent = 100 * taken / total.max(1);
        units.scores[index as usize] = match percent {
            ..KEPT_PERCENT if density > 0 => NORMAL + (KEPT_PERCENT - 1 - percent) as u8,
            ..LIGHT_PERCENT => LIGHT + (LIGHT_PERCENT - 1 - percent) as u8 / 4,
            _ => 1 + (100 - percent) as u8 / 2,
        };
        taken += units.bytes(index as usize).len();
    }
}

/// Paragraphs, headings, list items and fenced code, each with the blank lines after it.
fn blocks(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let (mut in_fence, mut has_ended) = (false, true);
    let starts = lines(text).filter_map(move |bytes| {
        let line = text[bytes.clone()].trim_ascii();
        let is_item = line.starts_any(&["- ", "* ", "#", "```"])
            || line.after_number().is_some_and(|rest| rest.starts(". "));
        let starts_block = !in_fence && !line.is_empty() && (has_ended || is_item);
        in_fence ^= line.starts("```");
        has_ended = line.is_empty() || line.starts_any(&["#", "```"]);
        starts_block.then_some(bytes.start)
    });
    split(0..text.len(), starts)
}

/// A sentence ends at a full stop before a capital, and takes the whitespace after it.
fn sentences(text: &[u8], block: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let stops = block.clone().skip(3).filter(|&at| b".!?".contains(&text[at]));
    let starts = stops.filter_map(move |at| {
        let (gap, next) = text[at + 1..block.end].split_while(|b| b.is_ascii_whitespace());
        let is_capital = next.first().is_some_and(|b| b.is_ascii_uppercase() || *b == b'`');
        let is_abbreviation = text[..at].ends_any(&["e.g", "i.e", " vs", "Mr", "Dr"]);
        (!gap.is_empty() && is_capital && !is_abbreviation).then_some(at + 1 + gap.len())
    });
    split(block, starts)
}

/// The parts of `whole` between the rising offsets in `cuts`. None is empty.
fn split(whole: Range<usize>, cuts: impl Iterator<Item = usize>) -> impl Iterator<Item = Range<usize>> {
    let ends = cuts.chain([whole.end]);
    ends.scan(whole.start, |start, end| Some(std::mem::replace(start, end)..end))
        .filter(|part| !part.is_empty())
}

fn is_rule_or_conclusion(sentence: &[u8]) -> bool {
    const WORDS: &[&str] = &[
        "must",
        "never",
        "always",
        "shall",
        "should",
        "required",
        "cannot",
        "warning",
        "important",
        "therefore",
        "conclusion",
        "conclude",
        "decided",
        "decision",
        "recommend",
    ];
    let is_listed = |span: Range<usize>| {
        WORDS.iter().any(|word| sentence[span.clone()].eq_ignore_ascii_case(word.as_bytes()))
    };
    words::spans(sentence).any(is_listed)
        || sentence.has_any(&["Do not ", "do not ", "Don't ", "In short", "In summary", "As a result"])
}

/// The share of its words, in percent, that are numbers, names, code or links.
fn density(sentence: &[u8]) -> u8 {
    let is_specific = |&(index, token): &(usize, &[u8])| {
        token.iter().any(|b| b.is_ascii_digit() || b"`/_=%$".contains(b))
            || index > 0 && token.len() > 1 && token[0].is_ascii_uppercase()
    };
    let specifics = sentence.tokens().enumerate().filter(is_specific).count();
    (100 * specifics / (sentence.tokens().count() + 2)) as u8
}
