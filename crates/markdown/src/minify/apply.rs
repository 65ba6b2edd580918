//! Makes the edits that a planner proposes, less those that change an invariant or lose a fact.
//!
//! It repeats until nothing is proposed that passes, so a second pass changes nothing, whatever the planner does.

use std::collections::HashSet;
use std::ops::Range;

use crate::check::losses;
use crate::document::category::Category;
use crate::document::html;
use crate::document::{Document, fingerprint};
use crate::minify::edit::Edits;

/// Real files need two or three rounds. One that needs more is left as it was.
pub(crate) const MAX_ROUNDS: usize = 10;
/// Taking edits back can reveal a fault that they hid, so one attempt is not always enough.
const MAX_ATTEMPTS: usize = 4;

/// Applies what `plan` proposes until the text stands still. `None` if it does not, or fails the check.
pub(crate) fn apply(
    original: &Document,
    default: Category,
    plan: impl Fn(&Document) -> Vec<Edits>,
) -> Option<String> {
    let Some(mut text) = step(original, default, plan(original)) else {
        return Some(original.source.to_owned());
    };
    for round in 1..MAX_ROUNDS {
        let document = Document::parse(&text);
        match step(&document, default, plan(&document)) {
            Some(next) => text = next,
            None => return (round == 1 || losses(original, &document, default).is_empty()).then_some(text),
        }
    }
    None
}

/// The text with all of the `proposed` edits that do no harm, if there are any.
fn step(before: &Document, default: Category, mut proposed: Vec<Edits>) -> Option<String> {
    let verbatim = html::verbatim_ranges(before.source);
    proposed.iter_mut().for_each(|edits| edits.spare(&verbatim));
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
        let lost_lines: Vec<_> = losses(before, &after, default).iter().map(|loss| loss.line).collect();
        let added: HashSet<_> =
            pending.iter().flat_map(|(_, edits)| &edits.added_link).map(fingerprint).collect();
        let keeps_invariants = |old: &Range<usize>, new: &Range<usize>| {
            let is_old = |invariant: &u64| !added.contains(invariant);
            before.invariants_in(old).filter(is_old).eq(after.invariants_in(new).filter(is_old))
        };
        if lost_lines.is_empty() && keeps_invariants(&(0..usize::MAX), &(0..usize::MAX)) {
            return Some(text);
        }
        let mut new_scopes = new_scopes.iter();
        pending.retain(|(_, Edits { scope, .. })| {
            let next_loss =
                lost_lines.get(lost_lines.partition_point(|&line| line < before.line_of(scope.start)));
            let loses = next_loss.is_some_and(|&line| line <= before.line_of(scope.end.saturating_sub(1)));
            new_scopes.next().is_some_and(|new| keeps_invariants(scope, new)) && !loses
        });
    }
    None
}
