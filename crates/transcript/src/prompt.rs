//! Takes a prompt apart: the user's own lines, code, and pasted logs.

use super::text::clip;

/// A longer code block is pasted material, and so is a longer paragraph that is mostly not prose.
pub(super) const MAX_QUOTED_LINES: usize = 20;
const MAX_DATA_BYTES: usize = 2_000;

pub(super) enum Block<'a> {
    /// Lines between blank lines.
    Text(Vec<&'a str>),
    /// The lines inside a fence.
    Code(Vec<&'a str>),
}

pub(super) fn blocks(text: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut lines) = (Vec::new(), text.lines());
    let mut paragraph = Vec::new();
    while let Some(line) = lines.next() {
        let fence = fence_opened(line);
        // A fence that is never closed hides nothing.
        let fence = fence
            .filter(|fence| lines.clone().take(100_000).any(|line| line.trim_start().starts_with(fence)));
        if fence.is_none() && !line.trim().is_empty() {
            paragraph.push(line.trim_end());
            continue;
        }
        blocks.push(Block::Text(std::mem::take(&mut paragraph)));
        if let Some(fence) = fence {
            blocks.push(Block::Code(
                lines.by_ref().take_while(|line| !line.trim_start().starts_with(fence)).collect(),
            ));
        }
    }
    blocks.push(Block::Text(paragraph));
    blocks
}

/// The backticks with which `line` opens a code block.
pub(super) fn fence_opened(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let (ticks, info) = line.split_at(line.len() - line.trim_start_matches('`').len());
    (ticks.len() >= 3 && !info.contains('`')).then_some(ticks)
}

/// Of a paragraph that is mostly a pasted log, the lines that the user may have written.
pub(super) fn without_paste(lines: Vec<&str>, is_rule: impl Fn(&str) -> bool) -> Vec<&str> {
    if lines.len() <= MAX_QUOTED_LINES {
        return lines;
    }
    let first_word = |at: usize| lines.get(at).and_then(|line| line.split_whitespace().next());
    // A log's lines may be all words, but then they start alike.
    let is_logged = |at: &usize| {
        let repeats = [at.wrapping_sub(1), at + 1].map(first_word).contains(&first_word(*at));
        !is_list_item(lines[*at]) && (!is_prose(lines[*at]) || repeats && !lines[*at].ends_with('.'))
    };
    let logged: Vec<usize> = (1..lines.len() - 1).filter(is_logged).collect();
    let paste = match logged[..] {
        [first, .., last] if logged.len() * 2 > lines.len() => first..=last,
        _ => return lines,
    };
    let is_own = |line: &str| {
        line.starts_with(char::is_alphabetic) && (is_rule(line) || is_prose(line) && line.ends_with('.'))
    };
    (0..lines.len()).filter(|at| !paste.contains(at) || is_own(lines[*at])).map(|at| lines[at]).collect()
}

fn is_prose(line: &str) -> bool {
    let is_word = |word: &&str| {
        word.trim_matches(|c: char| c.is_ascii_punctuation())
            .chars()
            .all(|c| !c.is_ascii() || c.is_alphabetic() || c == '\'')
    };
    let tokens = line.split_whitespace().filter(|token| token.contains(char::is_alphanumeric));
    let (all, words) =
        tokens.fold((0, 0), |(all, words), token| (all + 1, words + usize::from(is_word(&token))));
    all > 0 && words * 10 >= all * 7
}

pub(super) fn is_list_item(line: &str) -> bool {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "• "].iter().any(|bullet| line.starts_with(bullet))
        || after_number.len() < line.len()
            && (after_number.starts_with(". ") || after_number.starts_with(") "))
}

/// Joins the lines of a sentence that was wrapped, keeping its line breaks. Long lines of data are clipped.
pub(super) fn unwrapped(lines: &[&str]) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for line in lines {
        let line = &*if line.len() > MAX_DATA_BYTES && !is_prose(line) {
            clip(line, MAX_DATA_BYTES)
        } else {
            (*line).into()
        };
        match joined.last_mut() {
            Some(last) if !last.ends_with(['.', '!', '?']) && !is_list_item(line) => {
                last.extend(["\n", line])
            }
            _ => joined.push(line.to_owned()),
        }
    }
    joined
}
