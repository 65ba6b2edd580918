//! Edits by byte range, and the one gate that every edit passes.
//!
//! A planner only proposes edits. [`settle`] parses their result again, takes back those that changed a
//! landmark or lost a fact, and repeats until nothing is proposed that passes. So the result is checked,
//! and a second pass changes nothing, whatever the planner does.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::check::losses;
use super::document::{Document, fingerprint};

/// Real files settle in two or three rounds. One that does not is left as it was.
pub(super) const MAX_ROUNDS: usize = 10;
/// Taking edits back can reveal a fault that they hid, so one attempt is not always enough.
const MAX_ATTEMPTS: usize = 4;

/// The edits to a run of whole sections, which are made or taken back together.
pub(super) struct Edits {
    scope: Range<usize>,
    /// The end and the new text, by start.
    changes: BTreeMap<usize, (usize, String)>,
    /// The target of the one link that these edits may add.
    pub added_link: Option<String>,
}

impl Edits {
    pub fn within(scope: Range<usize>) -> Self {
        Self { scope, changes: BTreeMap::new(), added_link: None }
    }

    pub fn delete(&mut self, range: Range<usize>) {
        self.replace(range, "");
    }

    /// An edit that overlaps an earlier one is left for the next round.
    pub fn replace(&mut self, range: Range<usize>, text: &str) {
        let previous = self.changes.range(..range.end.max(range.start + 1)).next_back();
        let overlaps = previous.is_some_and(|(&start, (end, _))| *end > range.start || start == range.start);
        let is_inside =
            self.scope.start <= range.start && range.start <= range.end && range.end <= self.scope.end;
        if is_inside && !overlaps && !(range.is_empty() && text.is_empty()) {
            self.changes.insert(range.start, (range.end, text.to_owned()));
        }
    }

    /// The text of the scope with the edits made.
    pub fn applied_to(&self, source: &str) -> String {
        let mut text = String::new();
        let mut copied = self.scope.start;
        for (&start, (end, new)) in &self.changes {
            text.extend([&source[copied..start], new]);
            copied = *end;
        }
        text + &source[copied..self.scope.end]
    }
}

/// Applies what `plan` proposes until the text stands still. `None` if it does not, or fails the check.
pub(super) fn settle(original: &Document, plan: impl Fn(&Document) -> Vec<Edits>) -> Option<String> {
    let Some(mut text) = step(original, plan(original)) else { return Some(original.source.to_owned()) };
    for round in 1..MAX_ROUNDS {
        let document = Document::parse(&text);
        match step(&document, plan(&document)) {
            Some(next) => text = next,
            None => return (round == 1 || losses(original, &document).is_empty()).then_some(text),
        }
    }
    None
}

/// The text with all of the `proposed` edits that do no harm, if there are any.
fn step(before: &Document, proposed: Vec<Edits>) -> Option<String> {
    let with_text = proposed.into_iter().map(|edits| (edits.applied_to(before.source), edits));
    let mut pending: Vec<_> =
        with_text.filter(|(text, edits)| *text != before.source[edits.scope.clone()]).collect();
    for _ in 0..MAX_ATTEMPTS {
        if pending.is_empty() {
            break;
        }
        let mut text = String::with_capacity(before.source.len());
        let mut new_scopes = Vec::new();
        let mut copied = 0;
        for (new, edits) in &pending {
            text.push_str(&before.source[copied..edits.scope.start]);
            new_scopes.push(text.len()..text.len() + new.len());
            text.push_str(new);
            copied = edits.scope.end;
        }
        text.push_str(&before.source[copied..]);

        let after = Document::parse(&text);
        let lost_lines: Vec<_> = losses(before, &after).iter().map(|loss| loss.line).collect();
        let added: HashSet<_> =
            pending.iter().flat_map(|(_, edits)| &edits.added_link).map(fingerprint).collect();
        let keeps_landmarks = |old: &Range<usize>, new: &Range<usize>| {
            let is_old = |landmark: &u64| !added.contains(landmark);
            before.landmarks_in(old).filter(is_old).eq(after.landmarks_in(new).filter(is_old))
        };
        if lost_lines.is_empty() && keeps_landmarks(&(0..usize::MAX), &(0..usize::MAX)) {
            return Some(text);
        }
        let mut new_scopes = new_scopes.iter();
        pending.retain(|(_, Edits { scope, .. })| {
            let next_loss =
                lost_lines.get(lost_lines.partition_point(|&line| line < before.line_of(scope.start)));
            let loses = next_loss.is_some_and(|&line| line <= before.line_of(scope.end.saturating_sub(1)));
            new_scopes.next().is_some_and(|new| keeps_landmarks(scope, new)) && !loses
        });
    }
    None
}
