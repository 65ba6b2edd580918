//! How much a line matters.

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
