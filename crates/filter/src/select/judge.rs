//! Errors and warnings: which are new, and how much of each stays.

use super::body::{Body, Parts};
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

/// Past this many warnings of one kind, no more of their places are shown.
const WARNINGS_OF_A_KIND: u32 = 8;

const MESSAGES: Parts = Parts::of(&[Part::Message, Part::Value]);
const FRAMES: Parts = Parts::of(&[Part::Frame, Part::Caller, Part::LibraryFrame, Part::LibraryCaller]);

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
    pub fn plan(&mut self, ended: &Ended, counts: &mut Memory<u32>) -> (Plan, u64) {
        let hashes = Hashes { ended, salt: mix(self.epoch, ended.start.class as u64) };
        if ended.start.class == Class::Warning {
            return self.warning(&hashes, counts);
        }
        let is_name = ended.start.class == Class::Failure && !ended.body.parts.has_any(MESSAGES);
        let identity = hashes.identity(is_name);
        let seen = counts.bump(identity);
        let error = Sighting { identity, seen };
        // Errors with one message may still differ in what explains them.
        let is_variant = seen <= SURE_PLACES && hashes.note_explanation(error, counts);
        let plan = if is_name && seen == 1 && ended.body.parts.is_empty() {
            self.names += 1;
            Plan::places(if self.names <= SURE_NAMES && self.errors == 0 {
                Rank::Headline
            } else {
                Rank::Name
            })
        } else if is_variant {
            hashes.note_place(error, counts);
            self.new_error(ended, counts.bump(hashes.kind()))
        } else if is_name || ended.start.class == Class::Logged || seen > MAX_PLACES {
            Plan::CUT
        } else {
            repeat(&hashes, error, counts)
        };
        (plan, if seen == 1 && !is_name { identity } else { 0 })
    }

    fn new_error(&mut self, ended: &Ended, of_its_kind: u32) -> Plan {
        if ended.start.class != Class::Failure && ended.body.parts.has_any(FRAMES) {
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
            MAX_REMARKS.. if ended.start.class == Class::Remark => Plan::places(Rank::Repeat),
            _ => Plan::whole(Rank::Headline, Rank::Cut),
        }
    }

    fn warning(&mut self, hashes: &Hashes, counts: &mut Memory<u32>) -> (Plan, u64) {
        let kind = hashes.kind();
        let of_its_kind = counts.bump(kind);
        let is_new = of_its_kind <= WARNINGS_OF_A_KIND
            && counts.bump(Count::Headline.key(kind, hashes.headline(sameness::identity))) == 1;
        if of_its_kind > 1 {
            return (if is_new { Plan::places(Rank::Repeat) } else { Plan::CUT }, 0);
        }
        self.warnings += 1;
        let is_whole = self.warnings <= WHOLE_WARNINGS;
        (if is_whole { Plan::whole(Rank::Warning, Rank::Warning) } else { Plan::places(Rank::Warning) }, kind)
    }
}

/// An error that has come before keeps what is new in its headline and its place.
fn repeat(hashes: &Hashes, error: Sighting, counts: &mut Memory<u32>) -> Plan {
    let (is_new_headline, is_new_place) = hashes.note_place(error, counts);
    if !is_new_headline && !is_new_place {
        return Plan::CUT;
    }
    let rank = if counts.bump(Count::Places.key(error.identity, 0)) < SURE_PLACES {
        Rank::Headline
    } else {
        Rank::Repeat
    };
    Plan { place: if is_new_place { rank } else { Rank::Cut }, ..Plan::places(rank) }
}

/// What is counted of an error, beside how often it came.
#[derive(Clone, Copy)]
enum Count {
    Headline,
    Place,
    Places,
    Explanation,
}

impl Count {
    #[inline(always)]
    fn key(self, error: u64, value: u64) -> u64 {
        mix(error.wrapping_add(self as u64), value)
    }
}

/// One occurrence of an error, which has come `seen` times with this one.
#[derive(Clone, Copy)]
struct Sighting {
    identity: u64,
    seen: u32,
}

impl Sighting {
    /// Remembers a hash of something about it, or 0 for none, and says whether that is new for this error.
    #[inline]
    fn note(self, what: Count, value: u64, counts: &mut Memory<u32>) -> bool {
        // Most errors come once and have no body, so what is stored is that the first did *not* lack the value.
        let had_one_at_first = what.key(!self.identity, 0);
        match (value, self.seen) {
            (0, 1) => return true,
            (0, _) if counts.get(had_one_at_first).is_none() => return false,
            (_, 1) => _ = counts.bump(had_one_at_first),
            _ => {}
        }
        counts.bump(what.key(self.identity, value)) == 1
    }
}

/// A block that has ended.
pub(super) struct Ended<'a> {
    pub start: Start,
    pub headline: &'a [u8],
    pub body: Body<'a>,
    /// Which line of the body best says where.
    pub place: Option<usize>,
}

struct Hashes<'a> {
    ended: &'a Ended<'a>,
    salt: u64,
}

impl Hashes<'_> {
    /// A failure's headline is only its test's name, so it does not count.
    #[inline(always)]
    fn headline(&self, hash_text: fn(u64, &[u8]) -> u64) -> u64 {
        match self.ended.start {
            Start { class: Class::Failure, .. } => self.salt,
            Start { key: 0, .. } => hash_text(self.salt, self.ended.headline),
            Start { key, .. } => mix(self.salt, key),
        }
    }

    fn identity(&self, is_name: bool) -> u64 {
        let headline = if is_name {
            mix(self.salt, hash(self.ended.headline))
        } else {
            self.headline(sameness::identity)
        };
        // Servers log one fixed headline over any trace, so there the place tells errors apart.
        let place = if self.ended.start.class == Class::Logged { self.place() } else { 0 };
        self.ended.body.texts_of(MESSAGES).fold(headline ^ place, self.message_hash())
    }

    /// A record's message holds ids and times, as the record itself does.
    fn message_hash(&self) -> fn(u64, &[u8]) -> u64 {
        if self.ended.start.class == Class::Logged { sameness::wording } else { sameness::identity }
    }

    fn kind(&self) -> u64 {
        let messages = self.ended.body.texts_of(Parts::of(&[Part::Message])).take(2);
        !messages.fold(mix(self.headline(sameness::kind), 1), sameness::kind)
    }

    fn place(&self) -> u64 {
        self.ended.place.map_or(0, |index| hash(self.ended.body.text(index)))
    }

    /// Remembers the details of an error, and says whether they are new.
    fn note_explanation(&self, error: Sighting, counts: &mut Memory<u32>) -> bool {
        let details = self.ended.body.texts_of(Parts::of(&[Part::Detail])).fold(0, self.message_hash());
        error.note(Count::Explanation, details, counts)
    }

    /// Remembers where this occurrence of an error is. Says whether its headline is new, and its place.
    fn note_place(&self, error: Sighting, counts: &mut Memory<u32>) -> (bool, bool) {
        (
            counts.bump(Count::Headline.key(error.identity, hash(self.ended.headline))) == 1,
            error.note(Count::Place, self.place(), counts),
        )
    }
}
