//! Errors and warnings: which are new, and how much of each stays.

use super::parts::place_of;
use super::store::{Item, Store};
use super::{Rank, sameness};
use crate::formats::{Class, Part, Start};
use crate::text::{Memory, hash, mix};

/// This many kinds of error are shown whole, and later ones while the allowance lasts.
const WHOLE_ERRORS: u32 = 20;
const WHOLE_TRACES: u32 = 3;
const WHOLE_WARNINGS: u32 = 5;
/// Errors of one kind that are shown whole, allowance permitting.
const WHOLE_OF_A_KIND: u32 = 3;
/// Remarks of one kind that are all shown. Past that, they only list what met the same fate.
const MAX_REMARKS: u32 = 25;
/// An error keeps this many places, whatever the allowance.
const SURE_PLACES: u32 = 3;
/// No allowance would pay for more places than this.
const MAX_PLACES: u32 = 200;
/// Failed tests that are named with nothing else, whatever the allowance.
const SURE_NAMES: u32 = 8;

/// The block that is being read. Its headline is the store's item at `index`.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub start: Start,
    pub index: usize,
    pub source: u32,
}

/// How much of a block stays.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Plan {
    pub headline: Rank,
    pub place: Rank,
    /// For the message and the first values.
    pub message: Rank,
    /// For everything else that is not noise.
    pub rest: Rank,
}

impl Plan {
    const CUT: Plan = Plan::places(Rank::Cut);

    pub const fn whole(headline: Rank, rest: Rank) -> Plan {
        Plan { headline, place: headline, message: headline, rest }
    }

    const fn places(headline: Rank) -> Plan {
        Plan { headline, place: headline, message: Rank::Cut, rest: Rank::Cut }
    }
}

/// Remembers the blocks so far.
#[derive(Default)]
pub(super) struct Judge {
    /// Changes when earlier blocks are to be forgotten.
    epoch: u64,
    errors: u32,
    traces: u32,
    warnings: u32,
    names: u32,
}

impl Judge {
    /// Lets every block count as new again.
    pub fn forget(&mut self) {
        *self = Judge { epoch: self.epoch + 1, ..Judge::default() };
    }

    /// The plan for a block that has ended, and the key under which its repeats are counted.
    pub fn plan(&mut self, block: Block, store: &Store, counts: &mut Memory<u32>) -> (Plan, u64) {
        let lines = Lines { store, block, salt: mix(self.epoch, block.start.class as u64) };
        if block.start.class == Class::Warning {
            return self.warning(&lines, counts);
        }
        let has_message = lines.of(&[Part::Message, Part::Value]).next().is_some();
        let is_name = block.start.class == Class::Failure && !has_message;
        let identity = lines.identity(is_name);
        let seen = counts.bump(identity);
        // Errors with one message may still differ in what explains them.
        let is_variant = seen <= SURE_PLACES && counts.bump(lines.explained(identity)) == 1;
        let plan = if is_name && seen == 1 && lines.body().next().is_none() {
            self.names += 1;
            Plan::places(if self.names <= SURE_NAMES && self.errors == 0 {
                Rank::Headline
            } else {
                Rank::Name
            })
        } else if is_variant {
            lines.note_place(identity, counts);
            self.new_error(&lines, counts.bump(lines.kind()))
        } else if is_name {
            Plan::CUT
        } else {
            self.repeat(&lines, identity, seen, counts)
        };
        (plan, if seen == 1 && !is_name { identity } else { 0 })
    }

    fn repeat(&self, lines: &Lines, identity: u64, seen: u32, counts: &mut Memory<u32>) -> Plan {
        let is_logged = lines.block.start.class == Class::Logged;
        let (is_new_headline, is_new_place) =
            if is_logged || seen > MAX_PLACES { (false, false) } else { lines.note_place(identity, counts) };
        if !is_new_headline && !is_new_place {
            return Plan::CUT;
        }
        let rank = if counts.bump(!identity) < SURE_PLACES { Rank::Headline } else { Rank::Repeat };
        Plan { place: if is_new_place { rank } else { Rank::Cut }, ..Plan::places(rank) }
    }

    fn new_error(&mut self, lines: &Lines, of_its_kind: u32) -> Plan {
        let frames = [Part::Frame, Part::Caller, Part::LibraryFrame, Part::LibraryCaller];
        if lines.block.start.class != Class::Failure && lines.of(&frames).next().is_some() {
            self.traces += 1;
            return if self.traces <= WHOLE_TRACES {
                Plan::whole(Rank::First, Rank::Whole)
            } else {
                Plan::whole(Rank::Headline, Rank::Cut)
            };
        }
        self.errors += u32::from(of_its_kind == 1);
        match of_its_kind {
            1 if self.errors <= WHOLE_ERRORS => Plan::whole(Rank::First, Rank::Whole),
            ..=WHOLE_OF_A_KIND => Plan::whole(Rank::Headline, Rank::Detail),
            MAX_REMARKS.. if lines.block.start.class == Class::Remark => Plan::places(Rank::Repeat),
            _ => Plan::whole(Rank::Headline, Rank::Cut),
        }
    }

    fn warning(&mut self, lines: &Lines, counts: &mut Memory<u32>) -> (Plan, u64) {
        let kind = lines.kind();
        let of_its_kind = counts.bump(kind);
        if of_its_kind > 1 {
            let is_new = of_its_kind <= 8 && counts.bump(lines.headline_hash(sameness::identity) ^ kind) == 1;
            return (if is_new { Plan::places(Rank::Repeat) } else { Plan::CUT }, 0);
        }
        counts.bump(lines.headline_hash(sameness::identity) ^ kind);
        self.warnings += 1;
        (
            if self.warnings <= WHOLE_WARNINGS {
                Plan::whole(Rank::Warning, Rank::Warning)
            } else {
                Plan::places(Rank::Warning)
            },
            kind,
        )
    }
}

/// A block's lines, to be hashed.
struct Lines<'a> {
    store: &'a Store,
    block: Block,
    salt: u64,
}

impl Lines<'_> {
    fn headline(&self) -> &[u8] {
        self.store.own_text(&self.store.items[self.block.index])
    }

    fn body(&self) -> impl Iterator<Item = &Item> {
        self.store.items[self.block.index + 1..].iter().filter(|item| item.part.is_some())
    }

    fn of(&self, parts: &[Part]) -> impl Iterator<Item = &[u8]> {
        let wanted = self.body().filter(|item| item.part.is_some_and(|part| parts.contains(&part)));
        wanted.map(|item| self.store.own_text(item))
    }

    /// A failure's headline is only its test's name, so it does not count.
    fn headline_hash(&self, hash_text: fn(u64, &[u8]) -> u64) -> u64 {
        match self.block.start {
            Start { class: Class::Failure, .. } => self.salt,
            Start { key: 0, .. } => hash_text(self.salt, self.headline()),
            Start { key, .. } => mix(self.salt, key),
        }
    }

    fn identity(&self, is_name: bool) -> u64 {
        let headline = if is_name {
            mix(self.salt, hash(self.headline()))
        } else {
            self.headline_hash(sameness::identity)
        };
        // Servers log one fixed headline over any trace, so there the place tells errors apart.
        let place = if self.block.start.class == Class::Logged { self.place_hash() } else { 0 };
        self.of(&[Part::Message, Part::Value]).fold(headline ^ place, self.message_hash())
    }

    fn explained(&self, identity: u64) -> u64 {
        self.of(&[Part::Detail]).fold(mix(identity, 0), self.message_hash())
    }

    /// A record's message holds ids and times, as the record itself does.
    fn message_hash(&self) -> fn(u64, &[u8]) -> u64 {
        if self.block.start.class == Class::Logged { sameness::wording } else { sameness::identity }
    }

    fn kind(&self) -> u64 {
        !self.of(&[Part::Message]).take(2).fold(mix(self.headline_hash(sameness::kind), 1), sameness::kind)
    }

    /// Remembers where this occurrence of an error is. Says whether its headline is new, and its place.
    fn note_place(&self, identity: u64, counts: &mut Memory<u32>) -> (bool, bool) {
        (
            counts.bump(mix(identity, hash(self.headline()))) == 1,
            counts.bump(mix(!identity, self.place_hash())) == 1,
        )
    }

    fn place_hash(&self) -> u64 {
        let body = &self.store.items[self.block.index + 1..];
        place_of(body, self.store).map_or(0, |index| hash(self.store.own_text(&body[index])))
    }
}
