//! Marks the items to keep.

use std::cmp::Reverse;

use super::store::{Item, Store, Tie};
use super::{Allowance, Rank};
use crate::tokens::estimate_tokens;

/// About what the marker beside a kept line costs.
const MARKER_TOKENS: u32 = 4;

/// Keeps what each rank's allowance pays for, and returns what is left of it.
pub(super) fn choose(items: &mut [Item], store: &Store, mut allowance: Allowance) -> Allowance {
    let mut bidders = Vec::new();
    for (index, item) in items.iter_mut().enumerate() {
        let bids = item.rank > Rank::Cut && allowance.is_limited(item.rank);
        item.keep = item.floor > Rank::Cut || item.rank > Rank::Cut && !bids;
        if bids && allowance.has_room(item.rank) {
            bidders.push(index);
        }
    }
    bidders.sort_by_key(|&index| (items[index].order, Reverse(items[index].group)));
    for index in bidders {
        let item = &mut items[index];
        if allowance.has_room(item.rank) {
            let text = store.text(item);
            let shown = if item.limit == 0 { text } else { &text[..text.len().min(item.limit.into())] };
            item.keep |= allowance.spend(item.rank, estimate_tokens(shown) as u32 + MARKER_TOKENS);
        }
    }
    allowance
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

/// Keeps the unknown lines just before the end of a CI step, whatever stands between them.
pub(super) fn keep_end_of_step(items: &mut [Item], end: u64) {
    let near = items.iter_mut().rev().take_while(|item| item.first + 20 > end);
    near.filter(|item| item.tie == Tie::Neighbour || item.rank == Rank::Rare)
        .take(8)
        .for_each(|item| item.floor = item.floor.max(Rank::Detail));
}

/// How many items reach up to the last kept one.
pub(super) fn through_last_kept(items: &[Item]) -> usize {
    items.iter().rposition(|item| item.keep).map_or(0, |index| index + 1)
}
