//! The allowances and counts that steer which of a log's lines are kept.
//!
//! An allowance is in bytes, of which a log has about three to a token. It holds for one window of a log, or for one
//! step of a CI job. A tool's own summaries have none, and an error that finds no room is counted.

use crate::options::Level;

#[derive(Clone, Copy)]
pub(crate) struct Policy {
    /// For the messages and places of distinct failures. It holds a hundred or so.
    pub headlines: usize,
    /// For failures in full. Some ten reports are as many as a reader acts on at once; the rest are brief.
    pub full_failures: usize,
    /// The same, where there are so many failures that each stands for a group, or for tests that fail in like words.
    pub full_examples: usize,
    /// The same, for those that differ from an earlier one only in names or values, and so teach less.
    pub full_variants: usize,
    /// For findings and logged errors in full.
    pub full_findings: usize,
    /// For failures in brief.
    pub brief_failures: usize,
    /// For findings, and for the places of a group. They are the list of work, so it holds some hundreds.
    pub places: usize,
    /// For the names and values in which the problems of a group differ.
    pub differences: usize,
    /// For a closing list of the failures, which has the names to rerun them by.
    pub closing_list: usize,
    /// For the errors that only the guard keeps, and for the lines that hang under them.
    pub stated: usize,
    pub under_stated: usize,
    /// For the first of each kind of warning, in brief.
    pub warnings: usize,
    /// For warnings in full, and for what differs in further ones. They seldom are what the reader came for.
    pub full_warnings: usize,
    /// For the files that the groups of warnings name, when something else explains the run.
    pub places_of_warnings: usize,
    /// For lines that look like some tool's summary. It is a guess, so it has a bound.
    pub likely_summaries: usize,
    /// For lines with a word of trouble and no more.
    pub alarms: usize,
    /// For the first line of each kind, when no failure explains the run.
    pub rare: usize,
    /// For tables, code and configuration amid a log, when no failure explains the run.
    pub data: usize,
    /// For unknown lines beside failures, which often hold a hint or the command.
    pub neighbours: usize,
    /// For the end of a run, which says how it went.
    pub end: usize,
    /// For the end of a run that failed with no failure to explain it.
    pub unexplained_end: usize,
    /// For the end of a CI step that failed. Its reader did not see it run, and cannot cheaply run it again.
    pub end_of_step: usize,
    /// For all of a CI step that failed, which is long and may be one of many. Its most important lines come first.
    pub step: usize,
    /// Of that, for errors that give no place, and what is left for the rest however many errors there are.
    pub errors_of_step: usize,
    pub rest_of_step: usize,
    /// Kinds of routine line in a server's log. Real ones have some hundreds, and one more is allowed for each 32 KiB.
    pub new_kinds: u32,
    /// Whether lines that differ in a word all stay.
    pub keeps_variants: bool,
    /// Whether a diff keeps its unchanged lines.
    pub keeps_context: bool,
}

impl Policy {
    /// In a long record, what stays of its start and of its end. The message is near one or the other.
    pub const RECORD_START: usize = 1800;
    pub const RECORD_END: usize = 1000;
    /// A brief failure has this many values, hints and messages: enough for both sides of a short diff.
    pub const BRIEF_VALUES: usize = 6;
    pub const BRIEF_DETAILS: usize = 2;
    pub const BRIEF_MESSAGES: usize = 10;
    /// Lines of a failing test's own source, above the statement that failed. Most tests are no longer.
    pub const LISTING_LINES: usize = 12;
    /// Equal lines on each side of a change, in a long diff of two values. They say where in the value it is.
    pub const DIFF_CONTEXT: usize = 3;
    /// Unknown lines on each side of a failure. Further off, they are about something else.
    pub const NEIGHBOURS: usize = 3;
    /// Lines that differ only in numbers, or in one word, may be a list and not progress. This many are held.
    pub const SIMILAR_LINES: u32 = 12;
    /// This many lines may differ in one word before they are taken for one kind.
    pub const DISTINCT_LINES: u32 = 3;
    /// After this many lines with one value, another value stands out.
    pub const USUAL_AFTER: u32 = 5;
    /// The end of a run reaches no further back than this many lines, however much of that is noise.
    pub const END_LINES: u64 = 120;
    /// A marker costs about eight tokens, and a reader who wonders about a gap loses a turn. So a gap must hold
    /// more than this. Known noise counts double.
    pub const GAP_TOKENS: usize = 26;
    /// No gap of more bytes has so few tokens, in practice.
    pub const GAP_BYTES: usize = 200;
    /// What a gap's marker takes, as a rule.
    pub const MARKER_BYTES: usize = 24;
    /// The lines under a stated error that may give its values or its place.
    pub const HANGING_LINES: usize = 5;
    /// This many problems of one kind do not pay for a group.
    pub const FEW: usize = 3;
    /// This many tallies, or errors that differ in a name, are read one by one.
    pub const HANDFUL: usize = 8;
    /// With more problems than this, a reader acts on their kinds, and not on each.
    pub const MASS: usize = 20;
    /// A marker quotes this much of what differs.
    pub const DIFFERENCE_BYTES: usize = 100;
    /// In a log that mostly repeats itself, the first lines of each kind may take one byte in this many.
    pub const RARE_SHARE: u64 = 10;
    /// Under an agent, a script's output is its answer up to this many tokens.
    pub const ANSWER_TOKENS: usize = 3000;

    const NORMAL: Policy = Policy {
        headlines: 12_000,
        full_failures: 10_000,
        full_examples: 4000,
        full_variants: 2500,
        full_findings: 3000,
        brief_failures: 16_000,
        places: 8000,
        differences: 3500,
        closing_list: 2500,
        stated: 3600,
        under_stated: 2400,
        warnings: 3000,
        full_warnings: 1200,
        places_of_warnings: 1000,
        likely_summaries: 1000,
        alarms: 1200,
        rare: 1600,
        data: 5000,
        neighbours: 1200,
        end: 200,
        unexplained_end: 2000,
        end_of_step: 3000,
        step: 8000,
        errors_of_step: 2600,
        rest_of_step: 4000,
        new_kinds: 2000,
        keeps_variants: false,
        keeps_context: false,
    };

    pub fn of(level: Level) -> Policy {
        const ALL: usize = usize::MAX;
        match level {
            Level::Normal => Policy::NORMAL,
            Level::Light => Policy {
                headlines: ALL,
                full_failures: ALL,
                full_examples: ALL,
                full_variants: ALL,
                full_findings: ALL,
                brief_failures: ALL,
                differences: ALL,
                closing_list: ALL,
                stated: ALL,
                under_stated: ALL,
                places_of_warnings: ALL,
                errors_of_step: ALL,
                places: ALL,
                warnings: ALL,
                full_warnings: ALL,
                likely_summaries: ALL,
                alarms: ALL,
                rare: ALL,
                data: ALL,
                step: ALL,
                new_kinds: u32::MAX,
                keeps_variants: true,
                keeps_context: true,
                ..Policy::NORMAL
            },
            Level::Hard => Policy {
                full_failures: 3000,
                full_examples: 1500,
                full_variants: 0,
                full_findings: 1000,
                closing_list: 0,
                under_stated: 600,
                places_of_warnings: 0,
                places: 2000,
                warnings: 0,
                full_warnings: 0,
                rare: 0,
                data: 0,
                neighbours: 300,
                end: 100,
                unexplained_end: 600,
                end_of_step: 600,
                step: 2000,
                errors_of_step: 700,
                rest_of_step: 1000,
                ..Policy::NORMAL
            },
        }
    }
}
