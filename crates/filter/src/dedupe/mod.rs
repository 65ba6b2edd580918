//! The third stage: compares each record with those before it, and with the baseline.

mod baseline;
mod changes;
mod lines;
mod problems;
mod repeats;

pub use baseline::Baseline;
pub(crate) use changes::Changes;
pub(crate) use problems::Groups;
pub(crate) use repeats::{Repeat, Repeats};

use crate::budget::Policy;
use crate::lines::Line;
use crate::options::Options;
use crate::parse::{Parser, shapes};
use crate::records::{Kind, Novelty, Reason, Record, Row, Sink, Window, trim};
use crate::text::{BoundedMap, hash, words};
use crate::types::Type;

/// Remembers the records so far, by their hashes.
pub(crate) struct Deduper {
    lines: BoundedMap<lines::Seen>,
    /// How often each problem has come, and each family of lines.
    counts: BoundedMap<u32>,
    /// For each problem at each place, the last round that had it.
    places: BoundedMap<u32>,
    groups: Groups,
    /// How often the run has given one tally, as a tool in watch mode does after each round.
    round: u32,
    /// Each CI step shows its own lines, whatever an earlier one had.
    step: u64,
    /// In a CI step, of which little but the end is shown, lines that differ in a word are not taken for one kind.
    pub is_in_step: bool,
    /// The last line that was like an earlier one.
    pub last_repeat: u64,
    /// How many more kinds of routine line a server's log may show.
    new_kinds_left: u32,
    /// `None` if a rule or a note has to see each line.
    pub repeats: Option<Repeats>,
    pub changes: Option<Changes>,
    policy: Policy,
}

impl Deduper {
    pub fn new(options: &Options, can_skim: bool) -> Deduper {
        let (lines, counts, places, groups) = Default::default();
        let policy = Policy::of(options.level);
        Deduper {
            lines,
            counts,
            places,
            groups,
            round: 0,
            step: 0,
            is_in_step: false,
            last_repeat: 0,
            new_kinds_left: policy.new_kinds,
            repeats: can_skim.then(Repeats::default),
            changes: options
                .baseline
                .clone()
                .map(|baseline| Changes::new(baseline, options.client.is_some())),
            policy,
        }
    }

    /// How many records have come with this key.
    pub fn count(&self, key: u64) -> u32 {
        self.lines.get(key).map(|seen| seen.count).or(self.counts.get(key).copied()).unwrap_or(1)
    }

    pub fn start_step(&mut self) {
        self.lines.clear();
        self.places.clear();
        self.step += 1;
    }

    pub fn allow_a_new_kind(&mut self) {
        self.new_kinds_left = self.new_kinds_left.saturating_add(1).min(self.policy.new_kinds);
    }

    /// Sets the record's key and novelty from its first line. Returns whether it is worth holding.
    #[inline]
    fn compare_line(&mut self, record: &mut Record, line: &Line, parser: &mut Parser) -> bool {
        record.key = parser.shapes.key(line);
        let found = self.compare(record.kind, record.key, line.text, parser.shapes.template(line));
        (record.kind, record.novelty) =
            found.map_or((record.kind, Novelty::Repeat), |found| (found.kind, found.novelty));
        if found.is_some_and(|found| !found.is_counted) {
            record.key = 0;
        }
        if record.novelty != Novelty::New {
            self.last_repeat = line.number;
        }
        found.is_some()
    }

    /// Remembers a line that was cut as a repeat, unless its digits could make it something else.
    fn learn_repeat(&mut self, key: u64, line: &Line, parser: &mut Parser) {
        let (is_logged, steady) = (parser.shapes.of(line).is_logged(), self.steady_fields(key));
        let Some(repeats) = self.repeats.as_mut().filter(|_| line.source == 0 && parser.is_unformatted())
        else {
            return;
        };
        if is_logged || words::find(line.text, |_, _| true).is_none() {
            let codes = if is_logged { parser.shapes.code_fields() } else { 0 };
            let offset = line.shown.len().saturating_sub(line.own.len()) + line.indent;
            let fields = parser.shapes.template(line).chosen(codes | steady);
            let ranges = fields.map(|field| offset + field.start..offset + field.end);
            repeats.learn(
                line.shown,
                Repeat { key, prefix: line.prefix, stamp: line.stamp, is_logged },
                ranges,
            );
        }
    }
}

impl Sink for Deduper {
    #[inline]
    fn line(&mut self, record: &mut Record, row: &Row, line: &Line, parser: &mut Parser) -> Option<Reason> {
        let kind = record.kind;
        let is_tally = match kind {
            Kind::Summary | Kind::LikelySummary => line.text.iter().any(u8::is_ascii_digit),
            Kind::Alarm | Kind::Logged => parser.current() != Type::SERVER && shapes::counts(line.text),
            _ => false,
        };
        if is_tally {
            let text = shapes::after_clock(line.text);
            self.round = self
                .round
                .max(self.counts.bump(words::spans(text).next().map_or(0, |word| hash(&text[word]))));
        }
        if !matches!(kind, Kind::Text | Kind::Logged | Kind::Alarm | Kind::LikelySummary | Kind::LoggedError)
        {
            return None;
        }
        // A server repeats itself for ever, so its repeats are no list.
        let is_server = kind != Kind::Text && parser.current() == Type::SERVER;
        if is_server
            && kind == Kind::Logged
            && self.new_kinds_left == 0
            && !row.is_guarded()
            && !parser.shapes.has_key(line)
        {
            return Some(Reason::OverAllowance);
        }
        let is_held = (self.compare_line(record, line, parser) || kind == Kind::LikelySummary)
            && !(is_server && record.novelty == Novelty::Repeat);
        if !is_held && !row.is_guarded() && kind != Kind::LoggedError {
            if !self.is_in_step && (is_server || kind == Kind::Text) && self.count(record.key) > 1 {
                self.learn_repeat(record.key, line, parser);
            }
            return Some(Reason::Repeat);
        }
        if record.novelty == Novelty::New && kind == Kind::Logged {
            self.new_kinds_left = self.new_kinds_left.saturating_sub(1);
        }
        if let Some(changes) = self.changes.as_ref().filter(|_| kind != Kind::LikelySummary) {
            changes.compare_line(record, line);
        }
        None
    }

    fn problem(&mut self, window: &mut Window, id: u32) -> bool {
        let is_news = self.compare_problem(window, id);
        if is_news || self.changes.is_some() {
            trim::problem(window, id);
        }
        if let Some(changes) = &mut self.changes {
            changes.compare_problem(window, id, is_news);
        }
        if is_news {
            self.groups.assign(window, id, self.step, self.changes.as_ref());
        }
        is_news
    }
}
