//! What has changed since the baseline. A wrong "unchanged" tells an agent that its edit did nothing, so in doubt a
//! record is new.

use super::baseline::{Baseline, Entry};
use crate::lines::Line;
use crate::records::{Kind, Part, Problem, Record, Row, View, Window};
use crate::render::marker::{self, Tally};
use crate::text::template::Template;
use crate::text::volatile::Hashes;
use crate::text::{BoundedMap, Text, hash, mix};

/// A record is looked for at this many of the places where its first line stands, the latest first.
const MAX_TRIES: usize = 1000;

pub(crate) struct Changes {
    baseline: Baseline,
    /// How often each identity has come in this run.
    failures: BoundedMap<u32>,
    /// How often each record has been looked for in the baseline.
    sought: BoundedMap<u32>,
    new: u64,
    unchanged: u64,
    /// An agent's baseline has the outputs of other commands too.
    is_mixed: bool,
}

/// A line of a record that is looked for in the baseline.
struct Sought {
    hashes: Hashes,
    /// Which of them counts for this part of a record.
    hash: fn(&Hashes) -> u64,
    is_comparison: bool,
    /// The reader must have had it. Others may have been cut from the record.
    is_needed: bool,
}

impl Changes {
    pub fn new(baseline: Baseline, is_mixed: bool) -> Changes {
        let (failures, sought) = Default::default();
        Changes { baseline, failures, sought, new: 0, unchanged: 0, is_mixed }
    }

    /// Whether the baseline has each of its failures whole, so that any other is new.
    pub fn is_complete(&self) -> bool {
        self.baseline.0.outputs.iter().all(|output| !output.has_groups)
    }

    pub fn compare_line(&self, record: &mut Record, line: &Line) {
        let hashes = Hashes::of(&line.shown[usize::from(line.prefix).min(line.shown.len())..]);
        record.is_unchanged = self.starts(hashes).any(|rest| rest[0].hashes.detail == hashes.detail);
        if !record.is_unchanged && record.kind != Kind::Logged {
            let mut template = Template::default();
            template.read(line.text);
            record.is_changed_figure = self.baseline.0.figures.contains(&template.hash);
        }
    }

    /// For a record that has been trimmed. One that only repeats another is no news.
    pub fn compare_problem(&mut self, window: &mut Window, id: u32, is_news: bool) {
        let is_unchanged = self.has_record(window, id, is_news);
        window.records[id as usize].is_unchanged = is_unchanged;
        if let Some(identity) = identity(window, id) {
            self.failures.bump(identity);
            self.unchanged += u64::from(is_news && is_unchanged);
            self.new += u64::from(is_news && !is_unchanged);
        }
    }

    /// The counts for the closing line, where the baseline can give true ones.
    pub fn tally(&self) -> Option<Tally> {
        let outputs = &self.baseline.0.outputs;
        let is_only = outputs.len() == 1 && !self.is_mixed;
        let is_same_job =
            |failures: &[u64]| failures.iter().any(|&failure| self.failures.get(failure).is_some());
        let last = outputs.iter().rfind(|output| is_only || is_same_job(&output.failures))?;
        let mut earlier = BoundedMap::<u32>::default();
        let is_gone =
            |&&failure: &&u64| earlier.bump(failure) > self.failures.get(failure).copied().unwrap_or(0);
        let gone = last.failures.iter().filter(is_gone).count() as u64;
        (!last.has_groups && self.new + self.unchanged + gone > 0).then_some(Tally {
            new: self.new,
            unchanged: self.unchanged,
            gone,
        })
    }

    /// The baseline from each place where such a line stands.
    fn starts(&self, hashes: Hashes) -> impl Iterator<Item = &[Entry]> {
        let (all, latest) = (&self.baseline.0.all, self.baseline.0.latest.get(&hashes.loose).copied());
        std::iter::successors(latest, |&at| all[at as usize].earlier)
            .take(MAX_TRIES)
            .map(|at| &all[at as usize..])
    }

    /// Whether the baseline has every line of the record that would be shown, in the same order and with nothing more.
    fn has_record(&mut self, window: &Window, id: u32, is_news: bool) -> bool {
        let record = &window.records[id as usize];
        // A warning is mostly shown by its first line and place alone, so the reader may have had no more.
        let view = if record.kind == Kind::Warning { View::Location } else { View::Full };
        let sought = |row: &Row| Sought {
            hashes: Hashes::of(window.own(row)),
            hash: match row.part {
                Part::Head if record.is_titled || window.words(row).starts("File \"") => {
                    |hashes| hashes.loose
                }
                Part::Head if record.kind != Kind::Failure => |hashes| hashes.detail,
                Part::Head | Part::Message | Part::Value => |hashes| hashes.message,
                Part::Detail | Part::Follower | Part::Output => |hashes| hashes.detail,
                _ => |hashes| hashes.loose,
            },
            is_comparison: row.part == Part::Value && is_comparison(window.words(row)),
            is_needed: row.shows_in(view),
        };
        let rows = window.rows_in(id);
        let mut lines: Vec<Sought> = rows.map(sought).collect();
        for run in lines.chunk_by_mut(|a, b| a.is_comparison && b.is_comparison) {
            run.sort_by_key(|line| line.hashes.message);
        }
        // Line numbers count as no change, so a third such error in a file that had two is told only by its being a third.
        let key = lines.iter().fold(0, |key, line| mix(key, (line.hash)(&line.hashes)));
        let earlier = if is_news { self.sought.bump(key) as usize - 1 } else { 0 };
        let mut found = self.starts(lines[0].hashes).filter(|rest| {
            let mut rest = rest.iter().peekable();
            let is_there = |line: &Sought| {
                rest.next_if(|entry| (line.hash)(&entry.hashes) == (line.hash)(&line.hashes)).is_some()
                    || !line.is_needed
            };
            lines.iter().all(is_there) && !rest.peek().is_some_and(|entry| entry.goes_on)
        });
        found.nth(earlier).is_some()
    }
}

/// What a failure is known by from run to run: its test's name, or else its message. `make: *** Error 1` has none.
pub(super) fn identity(window: &Window, id: u32) -> Option<u64> {
    let record = &window.records[id as usize];
    let is_counted =
        record.explains || record.is_titled && record.kind == Kind::Failure || record.kind == Kind::Finding;
    let problem = (is_counted && !record.is_entry()).then(|| Problem::of(window, id))?;
    Some(problem.name.map_or_else(|| Hashes::of(problem.message).loose, |name| hash(&marker::name(name))))
}

/// Such a line stands by itself, and tools list them in the order of a hash table, which differs from run to run.
pub(super) fn is_comparison(text: &[u8]) -> bool {
    text.has(" != ")
}
