//! Which lines of a block stay, given its plan.

use super::judge::Plan;
use super::store::{Item, Texts, Tie};
use super::{Rank, sameness};
use crate::clip;
use crate::formats::{Class, Part, Start};
use crate::text::{Memory, Text, hash, words};

/// Ranks the lines of a block. `items` starts with its headline, and `place` counts from the line after that.
pub(super) fn apply(plan: Plan, start: Start, place: Option<usize>, items: &mut [Item], texts: &Texts) {
    let Some((headline, body)) = items.split_first_mut() else { return };
    headline.rank = plan.headline;
    if matches!(plan.headline, Rank::Name | Rank::Repeat) {
        // The first names are as good as the last, and easier to find again.
        headline.group = 0;
    }
    if plan.message == Rank::Cut && start.brief > 0 {
        headline.limit = start.brief;
    } else if plan.rest == Rank::Cut && headline.limit > 0 {
        headline.limit = if plan.headline == Rank::Name { clip::BRIEF + 40 } else { clip::PLAIN };
    }
    if plan.headline == Rank::Cut || body.is_empty() {
        return;
    }
    let mut ranker = (plan.message > Rank::Cut).then(|| Ranker::new(plan, start, body));
    for item in body.iter_mut() {
        let Some(part) = item.part else { continue };
        if let Some(ranker) = &mut ranker {
            item.rank = ranker.rank(part, texts.own(item));
        }
        (item.group, item.order) = (headline.group, u8::from(part == Part::Output));
        item.limit = item.limit.min(if plan.rest == Rank::Cut { clip::PLAIN } else { u16::MAX });
    }
    if let Some(place) = place {
        body[place].rank = plan.place;
    }
    if plan.rest > Rank::Cut {
        tie_neighbours(body, plan.rest);
    }
}

/// Quoted code stays with its caret, and a frame's other lines with the frame.
fn tie_neighbours(body: &mut [Item], rest: Rank) {
    if !body.iter().any(|item| matches!(item.part, Some(Part::Caret | Part::Value))) {
        body.iter_mut()
            .filter(|item| item.part == Some(Part::Source))
            .take(8)
            .for_each(|item| item.rank = rest);
    }
    for index in (1..body.len()).rev() {
        let (above, below) = (body[index - 1], body[index]);
        let holds = matches!(
            (above.part, below.part),
            (Some(Part::Source), Some(Part::Caret | Part::Value)) | (Some(Part::Lead), Some(_))
        );
        if holds && above.last + 1 == below.first {
            body[index - 1].rank = below.rank.min(rest);
        }
        if below.part == Some(Part::Trail) && matches!(above.part, Some(Part::Caller | Part::Frame)) {
            body[index].rank = above.rank.min(rest);
        }
    }
}

/// Ranks a block's lines in order. Of a long run of one part, the first and the last stay.
struct Ranker {
    plan: Plan,
    is_warning: bool,
    has_own_place: bool,
    /// For each sort of line, how many have come and how many there are.
    tallies: [(u32, u32); Sort::COUNT],
    seen: Memory<u32>,
    /// Frames and lines of text that stay for being unlike the others, which share one count.
    odd_lines: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Message,
    Value,
    Text,
    Complaint,
    Place,
    Caret,
    Frame,
    Library,
    Tied,
}

impl Sort {
    const COUNT: usize = Sort::Tied as usize + 1;

    fn of(part: Part) -> Sort {
        match part {
            Part::Message => Sort::Message,
            Part::Value => Sort::Value,
            Part::Detail | Part::Output => Sort::Text,
            Part::Complaint => Sort::Complaint,
            Part::Place => Sort::Place,
            Part::Caret => Sort::Caret,
            Part::Frame | Part::Caller => Sort::Frame,
            Part::LibraryFrame | Part::LibraryCaller => Sort::Library,
            Part::Source | Part::Lead | Part::Trail | Part::Noise => Sort::Tied,
        }
    }
}

impl Ranker {
    fn new(plan: Plan, start: Start, body: &[Item]) -> Ranker {
        let mut tallies = [(0, 0); Sort::COUNT];
        body.iter().filter_map(|item| item.part).for_each(|part| tallies[Sort::of(part) as usize].1 += 1);
        let has_own_place = tallies[Sort::Frame as usize].1 + tallies[Sort::Place as usize].1 > 0;
        Ranker {
            plan,
            is_warning: start.class == Class::Warning,
            has_own_place,
            tallies,
            seen: Memory::default(),
            odd_lines: 0,
        }
    }

    fn rank(&mut self, part: Part, text: &[u8]) -> Rank {
        let Plan { message, rest, .. } = self.plan;
        let sort = Sort::of(part);
        let (count, total) = &mut self.tallies[sort as usize];
        *count += 1;
        let (count, total) = (*count, *total);
        let is_at_ends = |first: u32, last: u32| count <= first || count + last > total;
        let stays = match sort {
            Sort::Message => {
                return if total == 1 || self.seen.bump(hash(text)) == 1 { message } else { Rank::Cut };
            }
            Sort::Value if count <= 6 => return message,
            Sort::Complaint => return if message == Rank::First { Rank::Headline } else { rest },
            _ if rest == Rank::Cut => return rest,
            _ if self.is_warning => count <= 6 && !matches!(sort, Sort::Library | Sort::Tied),
            Sort::Value => is_at_ends(60, 10),
            Sort::Text => return self.rank_text(text, is_at_ends(12, 3)),
            Sort::Place => count <= 4,
            Sort::Caret => is_at_ends(6, 3),
            // Recursion repeats frames, and the first round shows them all.
            Sort::Frame => {
                self.seen.bump(hash(text)) == 1 && (self.is_among_first_odd(24) || is_at_ends(0, 8))
            }
            Sort::Library if part == Part::LibraryCaller => !self.has_own_place && is_at_ends(0, 3),
            Sort::Library => !self.has_own_place && count <= 3,
            Sort::Tied => false,
        };
        if stays { rest } else { Rank::Cut }
    }

    /// In the middle of a long text, such as captured output, only lines unlike the others stay.
    fn rank_text(&mut self, text: &[u8], is_at_ends: bool) -> Rank {
        let of_its_kind = self.seen.bump(sameness::kind(1, text));
        if is_at_ends && of_its_kind <= 4 {
            self.plan.rest
        } else if of_its_kind == 1 && words::has_alarm(text) {
            self.plan.rest.min(Rank::Detail)
        } else if of_its_kind == 1 && self.seen.bump(hash(text.head(5))) <= 2 && self.is_among_first_odd(16) {
            self.plan.rest.min(Rank::Rare)
        } else {
            Rank::Cut
        }
    }

    fn is_among_first_odd(&mut self, limit: u32) -> bool {
        self.odd_lines += 1;
        self.odd_lines <= limit
    }
}

/// Keeps the line just before a block, which often says what was being done.
pub(super) fn keep_lead_in(items: &mut [Item], index: usize) {
    let first = items[index].first;
    if let Some(before) =
        items[..index].last_mut().filter(|item| item.tie == Tie::Neighbour && item.last + 2 >= first)
    {
        before.floor = before.floor.max(Rank::Detail);
    }
}
