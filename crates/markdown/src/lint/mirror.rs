//! Compares instruction files that are kept as copies of each other, one for each client.

use similar::{Algorithm, DiffTag, capture_diff_slices, diff_ratio};

use crate::document::{Document, simplified};
use crate::lexicon::listed;
use crate::lint::finding::{Finding, Problem};

/// Copies differ in these words on purpose.
const CLIENT_WORDS: &str = "claude code ai codex gemini cli agents agent openai anthropic";
/// A diff of unlike files takes quadratic time, and no client loads one this long.
const MAX_LINES: usize = 5_000;

/// Where `copy` differs from `original`, or `None` if under half of their lines are the same.
pub(crate) fn differences(copy: &Document, original: &Document, name: &str) -> Option<Vec<Finding>> {
    let ((old_starts, old), (new_starts, new)) = (lines(original), lines(copy));
    let steps =
        (old.len().max(new.len()) <= MAX_LINES).then(|| capture_diff_slices(Algorithm::Myers, &old, &new))?;
    let start = |starts: &[usize], at: usize| starts.get(at).or(starts.last()).copied().unwrap_or(0);
    let findings = steps.iter().filter(|step| step.tag() != DiffTag::Equal).map(|step| {
        let (there, here) =
            (start(&old_starts, step.old_range().start), start(&new_starts, step.new_range().start));
        let (how, document, at) = match step.tag() {
            DiffTag::Delete => ("only there", original, there),
            DiffTag::Insert => ("only here", copy, here),
            _ => ("here", copy, here),
        };
        let text: String = document.source[document.line_at(at)].chars().take(100).collect();
        let message = format!("differs from its mirror {name}:{}; {how}: {text}", original.line_of(there));
        Finding::new(copy, here, Problem::Mirror, message)
    });
    (diff_ratio(&steps, old.len(), new.len()) >= 0.5).then(|| findings.collect())
}

/// The start and the words of each line that has any.
fn lines(document: &Document) -> (Vec<usize>, Vec<String>) {
    let lines = document.line_starts.iter().map(|&start| {
        let words = document.source[document.line_at(start)].split_whitespace();
        let is_client =
            |word: &&str| simplified(word).split(' ').next().is_some_and(|first| listed(CLIENT_WORDS, first));
        (start, words.filter(|word| !is_client(word)).collect::<Vec<_>>().join(" "))
    });
    lines.filter(|(_, words)| words.contains(char::is_alphanumeric)).unzip()
}
