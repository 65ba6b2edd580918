//! Cuts what was chosen down to what a ceiling has room for.

use std::cmp::Reverse;

use super::Rank;
use super::store::Item;
use crate::ceiling::{Size, most_that_fit};
use crate::clip;

/// Unmarks kept items, from the lowest rank up, until they `fit`. Returns the highest rank that went.
pub(super) fn fit(items: &mut [Item], room: Size, mut fits: impl FnMut(&[Item]) -> bool) -> Option<Rank> {
    let rank = |item: &Item| item.rank.max(item.floor);
    // One long line must not take all the room.
    let longest = room.tokens.min(room.bytes / 4).clamp(clip::BRIEF.into(), u16::MAX.into()) as u16;
    items.iter_mut().for_each(|item| item.limit = item.limit.min(longest));
    let mut kept: Vec<usize> = (0..items.len()).filter(|&index| items[index].keep).collect();
    // Of errors and content the first matter most, and of all else the last.
    let favours_last = |rank| {
        !matches!(
            rank,
            Rank::Context | Rank::Content | Rank::Headline | Rank::Whole | Rank::First | Rank::Warning
        )
    };
    kept.sort_by_key(|&index| {
        let item = &items[index];
        (Reverse(rank(item)), item.order, if favours_last(rank(item)) { !item.group } else { item.group })
    });
    let mut keep_only = |count: usize, items: &mut [Item]| {
        kept.iter().enumerate().for_each(|(position, &index)| items[index].keep = position < count);
        fits(items)
    };
    let fitting = most_that_fit(kept.len().min(room.bytes).min(room.tokens), |count| keep_only(count, items));
    keep_only(fitting, items);
    kept[fitting..].iter().map(|&index| items[index].rank).filter(|&rank| rank < Rank::End).max()
}
