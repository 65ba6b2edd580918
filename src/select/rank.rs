//! How much a line matters, and how many tokens each rank may have.

use crate::{Level, Options};

/// Lowest first. A ceiling drops lines in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// Goes without a marker.
    Furniture,
    #[default]
    Cut,
    /// An error in a CI step that passed. A later step may fail because of it.
    Aside,
    /// Unknown, and unlike the lines before it.
    Rare,
    /// The first of its kind in a server's log.
    Record,
    /// One more place of an error or a warning that was shown.
    Repeat,
    /// One more name in a long list of failed tests.
    Name,
    /// Looks like the summary of something that went well.
    Tally,
    Alarm,
    Warning,
    /// Explains an error, beyond what the reader is promised.
    Detail,
    /// A diff's context, where it is wanted.
    Context,
    Content,
    /// A tool's summary with no trouble in it.
    Passed,
    /// The headline, message or place of an error.
    Headline,
    /// The rest of the first error of a kind.
    Whole,
    /// The headline, message or place of the first error of a kind.
    First,
    Summary,
    /// The last lines, and a CI job's name.
    End,
    /// Matches `--keep`.
    Wanted,
}

const RANKS: usize = Rank::Wanted as usize + 1;
const UNLIMITED: u32 = u32::MAX;

impl Rank {
    /// Why a line of this rank was kept, for `--explain`.
    pub fn reason(self) -> &'static str {
        match self {
            Rank::Furniture | Rank::Cut => "cheaper than a marker",
            Rank::Aside => "from a step that passed",
            Rank::Rare => "rare",
            Rank::Record | Rank::Warning | Rank::Whole | Rank::First => "first of its kind",
            Rank::Repeat | Rank::Name => "a repeat, within the allowance",
            Rank::Alarm => "rare, with a word of trouble",
            Rank::Detail | Rank::Context => "explains a kept line",
            Rank::Content => "content",
            Rank::Headline => "names an error",
            Rank::Tally | Rank::Passed | Rank::Summary => "a summary",
            Rank::End => "the end",
            Rank::Wanted => "matches --keep",
        }
    }
}

/// Tokens for each rank. What ranks as an error has no limit.
#[derive(Clone, Copy)]
pub(crate) struct Allowance([u32; RANKS]);

impl Allowance {
    /// In this many bytes of input, a spent allowance grows back whole.
    const REFILL_BYTES: u64 = 1 << 20;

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

    /// What may be spent before the end. Half of the room for rare lines waits for later ones.
    pub fn for_now(mut self) -> Allowance {
        if self.is_limited(Rank::Rare) {
            self.0[Rank::Rare as usize] /= 2;
        }
        self
    }

    /// What may be spent at the end, which always has half of the `full` allowance.
    pub fn for_the_end(self, full: &Allowance) -> Allowance {
        Allowance(std::array::from_fn(|rank| self.0[rank].max(full.0[rank] / 2)))
    }

    /// What is left after `offered` came down to `unspent`, and `bytes` of input went by.
    pub fn carried_over(
        self,
        offered: &Allowance,
        unspent: &Allowance,
        full: &Allowance,
        bytes: u64,
    ) -> Allowance {
        Allowance(std::array::from_fn(|rank| {
            let regrown = u64::from(full.0[rank]) * bytes.min(Self::REFILL_BYTES) / Self::REFILL_BYTES;
            let left = self.0[rank].saturating_sub(offered.0[rank] - unspent.0[rank]);
            left.saturating_add(regrown as u32).min(full.0[rank])
        }))
    }
}
