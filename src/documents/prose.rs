//! The gist of prose: headings, rules, conclusions, and the sentences that are densest in specifics.

use std::ops::Range;

use super::digest::{HARD, LIGHT, NORMAL, Unit, lines};
use crate::text::{Text, words};

const HEADING: u8 = 90;
/// Of the other sentences, the densest stay, up to this share of their bytes.
const KEPT_PERCENT: usize = 30;

pub(super) fn units(text: &[u8]) -> Vec<Unit> {
    let mut units = Vec::new();
    let mut ranked = Vec::new();
    for block in blocks(text) {
        let block_text = text[block.clone()].trim_ascii();
        if block_text.starts("#") || block_text.ends_any(&["===", "---"]) && block_text.len() < 200 {
            units.push(Unit { bytes: block, score: HEADING });
        } else if block_text.starts_any(&["```", "|"]) {
            ranked.push((units.len(), 25));
            units.push(Unit { bytes: block, score: 1 });
        } else {
            for bytes in sentences(text, block) {
                let sentence = &text[bytes.clone()];
                if !is_rule_or_conclusion(sentence) {
                    ranked.push((units.len(), density(sentence)));
                }
                units.push(Unit { bytes, score: HARD });
            }
        }
    }
    ranked.sort_by_key(|&(_, density)| std::cmp::Reverse(density));
    let total: usize = ranked.iter().map(|&(index, _)| units[index].bytes.len()).sum();
    let mut taken = 0;
    for (index, density) in ranked {
        let percent = 100 * taken / total.max(1);
        units[index].score = match percent {
            ..KEPT_PERCENT if density > 0 => NORMAL + (KEPT_PERCENT - 1 - percent) as u8,
            ..60 => LIGHT + (59 - percent) as u8 / 4,
            _ => 1 + (100 - percent) as u8 / 2,
        };
        taken += units[index].bytes.len();
    }
    units
}

/// Paragraphs, headings, list items and fenced code, each with the blank lines after it.
fn blocks(text: &[u8]) -> Vec<Range<usize>> {
    let mut blocks: Vec<Range<usize>> = Vec::new();
    let (mut in_fence, mut has_ended) = (false, true);
    for bytes in lines(text) {
        let line = text[bytes.clone()].trim_ascii();
        let is_item = line.starts_any(&["- ", "* ", "#", "```"])
            || line.after_number().is_some_and(|rest| rest.starts(". "));
        match blocks.last_mut() {
            Some(block) if in_fence || line.is_empty() || !has_ended && !is_item => block.end = bytes.end,
            _ => blocks.push(bytes),
        }
        in_fence ^= line.starts("```");
        has_ended = line.is_empty() || line.starts_any(&["#", "```"]);
    }
    blocks
}

/// A sentence ends at a full stop before a capital, and takes the whitespace after it.
fn sentences(text: &[u8], block: Range<usize>) -> Vec<Range<usize>> {
    let mut starts = vec![block.start];
    for at in block.clone().skip(3).filter(|&at| b".!?".contains(&text[at])) {
        let (gap, next) = text[at + 1..block.end].split_while(|b| b.is_ascii_whitespace());
        let is_abbreviation = text[..at].ends_any(&["e.g", "i.e", " vs", "Mr", "Dr"]);
        if !gap.is_empty()
            && next.first().is_some_and(|b| b.is_ascii_uppercase() || *b == b'`')
            && !is_abbreviation
        {
            starts.push(at + 1 + gap.len());
        }
    }
    starts.iter().zip(starts.iter().skip(1).chain([&block.end])).map(|(&start, &end)| start..end).collect()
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
fn density(sentence: &[u8]) -> usize {
    let is_specific = |&(index, token): &(usize, &[u8])| {
        token.iter().any(|b| b.is_ascii_digit() || b"`/_=%$".contains(b))
            || index > 0 && token.len() > 1 && token[0].is_ascii_uppercase()
    };
    100 * sentence.tokens().enumerate().filter(is_specific).count() / (sentence.tokens().count() + 2)
}
