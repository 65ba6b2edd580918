//! How many tokens each rank may have.

use super::Rank;
use crate::{Level, Options};

const RANKS: usize = Rank::Wanted as usize + 1;
const UNLIMITED: u32 = u32::MAX;
/// In this many bytes of input, a spent allowance grows back whole.
const REFILL_BYTES: u64 = 1 << 20;

/// Tokens for each rank. What ranks as an error has no limit.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Allowance([u32; RANKS]);

impl Allowance {
    pub fn new(options: &Options, in_ci: bool) -> Allowance {
        use Rank::{
            Alarm, Aside, Content, Detail, Name, Passed, Rare, Record, Repeat, Tally, Warning, Whole,
        };
        let limits: &[(Rank, u32)] = match (options.level, in_ci) {
            (Level::Light, _) => &[],
            (Level::Normal, false) => &[
                (Rare, 450),
                (Record, 25_000),
                (Repeat, 250),
                (Name, 250),
                (Tally, 400),
                (Alarm, 700),
                (Warning, 1500),
                (Detail, 1500),
            ],
            (Level::Normal, true) => &[
                (Aside, 160),
                (Rare, 180),
                (Repeat, 0),
                (Name, 150),
                (Tally, 60),
                (Alarm, 320),
                (Warning, 80),
                (Detail, 200),
                (Content, 200),
                (Passed, 80),
                (Whole, 600),
            ],
            (Level::Hard, _) => &[
                (Aside, 0),
                (Rare, 0),
                (Record, 0),
                (Repeat, 0),
                (Name, 0),
                (Tally, 100),
                (Alarm, 150),
                (Warning, 0),
                (Detail, 0),
            ],
        };
        let mut allowance = Allowance([UNLIMITED; RANKS]);
        for &(rank, tokens) in limits {
            allowance.0[rank as usize] = tokens;
        }
        if options.verbose {
            allowance.0[Rare as usize] = allowance.0[Rare as usize].max(4000);
        }
        allowance
    }

    #[inline]
    pub fn is_limited(&self, rank: Rank) -> bool {
        self.0[rank as usize] != UNLIMITED
    }

    pub fn has_room(&self, rank: Rank) -> bool {
        self.0[rank as usize] > 0
    }

    /// Takes `tokens` if they are there. If not, the rank gets nothing more.
    pub fn spend(&mut self, rank: Rank, tokens: u32) -> bool {
        let left = &mut self.0[rank as usize];
        let fits = tokens <= *left;
        *left = left.saturating_sub(tokens);
        fits
    }
}

/// What is left of an allowance as the input goes by.
pub(super) struct Purse {
    full: Allowance,
    left: Allowance,
    is_full: bool,
    /// Where in the input it last grew back.
    refilled_at: u64,
}

impl Purse {
    pub fn new(full: Allowance) -> Purse {
        Purse { full, left: full, is_full: true, refilled_at: 0 }
    }

    pub fn start_over(&mut self, full: Allowance) {
        *self = Purse { refilled_at: self.refilled_at, ..Purse::new(full) };
    }

    pub fn left(&self) -> &Allowance {
        &self.left
    }

    /// What may be spent before the end. Half of the room for rare lines waits for later ones.
    pub fn for_now(&self) -> Allowance {
        let mut allowance = self.left;
        if allowance.is_limited(Rank::Rare) {
            allowance.0[Rank::Rare as usize] /= 2;
        }
        allowance
    }

    /// What may be spent at the end, which always has half of the full allowance.
    pub fn for_the_end(&self) -> Allowance {
        Allowance(std::array::from_fn(|rank| self.left.0[rank].max(self.full.0[rank] / 2)))
    }

    /// Gives the next CI step as much as the end has.
    pub fn top_up(&mut self) {
        self.left = self.for_the_end();
    }

    /// Pays for what brought `offered` down to `unspent`.
    pub fn pay(&mut self, offered: &Allowance, unspent: &Allowance) {
        self.left = Allowance(std::array::from_fn(|rank| {
            self.left.0[rank].saturating_sub(offered.0[rank] - unspent.0[rank])
        }));
        self.is_full = false;
    }

    /// Grows back for the input up to `offset`.
    #[inline]
    pub fn refill(&mut self, offset: u64) {
        let bytes = offset.saturating_sub(std::mem::replace(&mut self.refilled_at, offset)).min(REFILL_BYTES);
        if !self.is_full {
            for (left, &full) in self.left.0.iter_mut().zip(&self.full.0) {
                *left = left.saturating_add((u64::from(full) * bytes / REFILL_BYTES) as u32).min(full);
            }
            self.is_full = self.left == self.full;
        }
    }
}
