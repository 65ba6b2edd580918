//! The fourth stage: the one place that dedupes, ranks, spends the allowance and makes gaps.
//!
//! A line gets its rank when it arrives, or when its block ends, and waits in the [`store`]. The store
//! is settled at points that the content fixes: a new error ends, a CI step ends, the store fills, the
//! input ends. A pause only *previews* a settlement, and changes nothing that a later one depends on.

mod allowance;
mod block;
mod body;
mod choose;
mod ending;
mod fit;
mod hunks;
mod intake;
mod judge;
mod parts;
mod rank;
mod rarity;
mod runs;
mod sameness;
mod settle;
mod steps;
pub(crate) mod store;

use allowance::{Allowance, Purse};
use block::Block;
use judge::Judge;
pub(crate) use rank::Rank;
use rarity::Rarity;
use steps::CiStep;
use store::{Item, Store};

use crate::ceiling::{Ceiling, Size};
use crate::text::Memory;
use crate::write::Writer;
use crate::{Level, Options, Pattern, Type};

/// The store is full at about this many bytes.
const STORE_BYTES: usize = 512 << 10;

pub(crate) struct Select {
    rules: Rules,
    store: Store,
    pub writer: Writer,
    /// How often each template and each error has come.
    counts: Memory<u32>,
    rarity: Rarity,
    judge: Judge,
    block: Option<Block>,
    /// Where the open hunk's lines start in the store.
    hunk: Option<usize>,
    /// The items that wait for a test's result.
    test_output: Vec<usize>,
    /// The CI step that is being read, if this is a CI log.
    step: Option<CiStep>,
    purse: Purse,
    ceiling: Option<Ceiling>,
    /// Half of the ceiling is spent, so the rest waits for the end.
    is_holding_back: bool,
    store_limit: usize,
    /// The last line that was a path alone, and how many such came in a row.
    titles: (u64, u32),
    seen: Seen,
}

/// What the input has had so far.
#[derive(Default)]
struct Seen {
    /// The line of the last new error, or new line with a word of trouble.
    last_trouble: u64,
    /// The last line of a summary, an error or content.
    last_verdict: u64,
    has_errors: bool,
    has_content: bool,
    has_hunks: bool,
}

/// The options that bear on single lines.
struct Rules {
    keep: Vec<Pattern>,
    drop: Vec<Pattern>,
    keeps_context: bool,
    keeps_variants: bool,
    keeps_test_output: bool,
    ci_allowance: Allowance,
}

impl Select {
    pub fn new(options: &Options, writer: Writer) -> Select {
        let is_ci = options.content_type == Some(Type::CI);

        let ceiling = Ceiling::new(options);

        Select {
            rules: Rules {
                keep: options.keep.clone(),
                drop: options.drop.clone(),

                keeps_context: options.level == Level::Light || options.client.is_some(),
                keeps_variants: options.level == Level::Light || options.verbose,
                keeps_test_output: options.verbose,
                ci_allowance: Allowance::new(options, true),
            },
            store: Store::new(ceiling.is_some()),
            writer,
            counts: Memory::default(),
            rarity: Rarity::default(),
            judge: Judge::default(),
            block: None,
            hunk: None,
            test_output: Vec::new(),
            step: is_ci.then(CiStep::default),
            purse: Purse::new(Allowance::new(options, is_ci)),
            ceiling,
            is_holding_back: false,
            store_limit: ceiling
                .map_or(0, |ceiling| ceiling.most_bytes().saturating_mul(8))
                .clamp(STORE_BYTES, 256 << 20),
            titles: (0, 0),
            seen: Seen::default(),
        }
    }

    pub fn has_hunks(&self) -> bool {
        self.seen.has_hunks
    }

    /// The line of the last new error or alarm. In a CI log, errors wait for their step's end.
    pub fn last_trouble(&self) -> u64 {
        if self.step.is_some() { 0 } else { self.seen.last_trouble }
    }

    /// Whether this is a CI log or a diff, where an unfinished line is no prompt.
    pub fn has_no_prompts(&self) -> bool {
        self.step.is_some() || self.hunk.is_some()
    }

    /// What may be written while the input is open, if there is a ceiling.
    pub fn room_for_now(&self) -> Option<Size> {
        self.ceiling.map(|ceiling| ceiling.room_for_now(self.writer.books().written, self.is_content()))
    }

    /// What may be written in all before the closing line, if there is a ceiling.
    pub fn room_at_the_end(&self) -> Option<Size> {
        self.ceiling.map(|ceiling| ceiling.room_at_the_end(self.writer.books().written, self.is_content()))
    }

    pub fn is_holding_back(&self) -> bool {
        self.is_holding_back
    }

    /// Bytes that are sure to be cut, though no marker says so yet.
    pub fn unmarked_savings(&self) -> u64 {
        let books = self.writer.books();
        let gaps = self.store.items.iter().filter(|item| item.is_gap && item.last > books.shown_through);
        // A gap may have grown over lines that a pause has shown.
        let unshown = |gap: &Item| {
            if gap.first > books.shown_through {
                gap.bytes.into()
            } else {
                gap.end.saturating_sub(books.offset)
            }
        };
        gaps.map(|gap| unshown(gap).saturating_sub(store::MIN_GAP_BYTES.into())).sum()
    }

    /// Starts a new run of cut lines, since all so far are dealt with.
    pub fn seal(&mut self) {
        self.store.seal();
    }
}
