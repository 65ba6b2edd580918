//! Marks the items to keep.

use std::cmp::Reverse;

use super::Rank;
use super::allowance::Allowance;
use super::store::{Item, Texts, Tie};
use crate::tokens::estimate_tokens;

/// About what the marker beside a kept line costs.
const MARKER_TOKENS: u32 = 4;

/// Keeps the items that need no allowance, and returns the indices of those that do.
#[inline]
pub(super) fn keep_free(items: &mut [Item], allowance: &Allowance) -> Vec<usize> {
    let mut bidders = Vec::new();
    for (index, item) in items.iter_mut().enumerate() {
        let bids = item.rank > Rank::Cut && allowance.is_limited(item.rank);
        item.keep = item.floor > Rank::Cut || item.rank > Rank::Cut && !bids;
        if bids && allowance.has_room(item.rank) {
            bidders.push(index);
        }
    }
    bidders
}

/// Keeps the `bidders` that their ranks' allowance pays for.
pub(super) fn keep_paid(
    items: &mut [Item],
    mut bidders: Vec<usize>,
    texts: &Texts,
    allowance: &mut Allowance,
) {
    bidders.sort_by_key(|&index| (items[index].order, Reverse(items[index].group)));
    for index in bidders {
        let item = &mut items[index];
        if allowance.has_room(item.rank) {
            let text = texts.of(item);
            let shown = if item.limit == 0 { text } else { &text[..text.len().min(item.limit.into())] };
            item.keep |= allowance.spend(item.rank, estimate_tokens(shown) as u32 + MARKER_TOKENS);
        }
    }
}

/// Keeps what `allowance` pays for.
pub(super) fn choose(items: &mut [Item], texts: &Texts, mut allowance: Allowance) {
    let bidders = keep_free(items, &allowance);
    keep_paid(items, bidders, texts, &mut allowance);
}

/// Keeps each heading that has a kept line under it. A summary ends a heading's reach.
pub(super) fn keep_headings(items: &mut [Item], mut is_needed: bool) {
    for item in items.iter_mut().rev() {
        if item.tie == Tie::Heading {
            item.keep |= std::mem::take(&mut is_needed);
        } else if item.keep {
            is_needed = !matches!(item.rank, Rank::Tally | Rank::Passed | Rank::Summary | Rank::End);
        }
    }
}

/// Keeps the last `count` lines, as far back as they are of unknown worth.
pub(super) fn keep_last_neighbours(items: &mut [Item], count: usize) {
    for item in items.iter_mut().rev().take(count).take_while(|item| item.tie == Tie::Neighbour) {
        (item.keep, item.floor) = (true, item.floor.max(Rank::Detail));
    }
}

/// How many items reach up to the last kept one.
pub(super) fn through_last_kept(items: &[Item]) -> usize {
    items.iter().rposition(|item| item.keep).map_or(0, |index| index + 1)
}
