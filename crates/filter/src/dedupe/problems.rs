//! Failures and warnings. They are repeats if their messages, values and causes agree, and of one group if their codes
//! and their wording do.

use super::{Changes, Deduper};
use crate::budget::Policy;
use crate::records::{Kind, Novelty, Part, Problem, Window, without_place};
use crate::text::template::fixed_words;
use crate::text::{BoundedMap, Text, hash, hash_onto, mix, wording, words};

const MAX_KINDS: usize = 500;

impl Deduper {
    /// Compares a record that has ended. Returns whether it adds anything to those before it.
    pub(super) fn compare_problem(&mut self, window: &mut Window, id: u32) -> bool {
        let (identity, place) = hashes(window, id);
        let record = &mut window.records[id as usize];
        match record.kind {
            // Its test may yet pass.
            Kind::TestOutput => return true,
            // Its first line has been compared already, by its template.
            Kind::LoggedError => {
                let has_new_cause = !record.is_bare && self.counts.bump(mix(record.key, identity)) == 1;
                record.novelty = if has_new_cause { Novelty::New } else { record.novelty };
                return record.novelty != Novelty::Repeat;
            }
            _ => {}
        }
        // A bare title says nothing of how its test failed.
        let identity = if record.is_titled && record.is_bare { place } else { identity };
        record.key = mix(identity, self.step << 8 | (record.kind as u64) << 1 | u64::from(record.is_aside));
        let (key, heading, explains) = (record.key, record.heading, record.explains);
        // Some tools name the file once, above its findings.
        let file =
            window.records.get(heading as usize).map_or(0, |_| hash(window.words(window.head(heading))));
        let mut is_new_here = false;
        let round = self.places.entry(mix(mix(key, place), file), || {
            is_new_here = true;
            self.round
        });
        // It was missing for a whole round, so it was fixed and has come back.
        let is_back = self.round - std::mem::replace(round, self.round) >= 2 && explains;
        let record = &mut window.records[id as usize];
        record.key = if is_back { mix(key, self.round.into()) } else { key };
        record.group = if is_back { self.round.into() } else { 0 };
        record.novelty = if self.counts.bump(record.key) == 1 { Novelty::New } else { Novelty::Repeat };
        is_new_here || is_back
    }
}

/// The hash of what went wrong, and that of the record's test and places.
fn hashes(window: &Window, id: u32) -> (u64, u64) {
    let record = &window.records[id as usize];
    let (mut identity, mut place, mut code, mut own_place) = (0, record.source.into(), 0, &b""[..]);
    for row in window.rows_in(id) {
        let mut text = window.words(row);
        match row.part {
            Part::Head if record.kind == Kind::LoggedError => continue,
            Part::Head if !record.is_titled => {
                place = hash_onto(place, text);
                let message = without_place(text);
                (own_place, text) = (&text[..text.len() - message.len()], message);
            }
            Part::Frame(frame) if frame.is_library => continue,
            Part::Head | Part::Place | Part::Frame(_) => {
                place = hash_onto(place, text);
                continue;
            }
            // It may be the next piece of progress, whose numbers differ each time.
            Part::Follower => {
                identity = fixed_words(text).fold(identity, hash_onto);
                continue;
            }
            // A note may give the same place again.
            Part::Detail => text = text.strip_prefix(own_place).unwrap_or(text),
            // A bare `AssertionError` leaves it to the code to say what went wrong.
            Part::Message if code != 0 && !text.has(" ") => identity = mix(identity, code),
            Part::Message | Part::Value | Part::Output => {}
            Part::Source if identity == 0 => {
                code = hash_onto(code, text);
                continue;
            }
            Part::AfterFrame if !words::is_drawing(text) => {
                code = hash(text);
                continue;
            }
            _ => continue,
        }
        identity = without_addresses(identity, text);
    }
    // A test's report that only quotes code is told from others by that.
    (if identity == 0 { code } else { identity }, place)
}

/// Adds `text` to a hash, without the addresses of objects.
fn without_addresses(mut hash: u64, mut text: &[u8]) -> u64 {
    while let Some(at) = text.index_of(" at 0x") {
        hash = hash_onto(hash, &text[..at]);
        text = text[at + 6..].split_while(|b| b.is_ascii_hexdigit()).1;
    }
    hash_onto(hash, text)
}

/// The kinds of problem so far.
#[derive(Default)]
pub(crate) struct Groups {
    /// The group of each record's key, and of each wording.
    known: BoundedMap<u64>,
    /// For wordings that differ in one word: the last group of their own that they got, and how many there have been.
    families: BoundedMap<(u64, u32)>,
}

impl Groups {
    /// Gives a record that has been trimmed its group.
    pub(super) fn assign(&mut self, window: &mut Window, id: u32, step: u64, changes: Option<&Changes>) {
        let record = &window.records[id as usize];
        if matches!(record.kind, Kind::TestOutput | Kind::LoggedError) || record.is_aside {
            return;
        }
        // What has changed needs an example of its own, where the baseline can tell.
        let is_apart = record.is_unchanged && changes.is_some_and(Changes::is_complete);
        let salt = mix(
            mix(step, record.group),
            u64::from(record.source) << 2 | u64::from(record.is_entry()) << 1 | u64::from(is_apart),
        );
        let known = self.known.get(mix(record.key, salt)).copied();
        let (group, is_new) = match known {
            Some(group) => (group, false),
            None if record.is_titled && record.is_bare => (salt, self.known.get(salt).is_none()),
            // No more kinds than this can be shown, so the rest are only counted.
            None if window.kinds >= MAX_KINDS => return,
            None => self.of(&Problem::of(window, id), mix(salt, record.kind as u64)),
        };
        window.kinds += usize::from(is_new);
        let record = &mut window.records[id as usize];
        self.known.insert(if group == salt { salt } else { mix(record.key, salt) }, group);
        record.group = group;
        if is_new {
            record.novelty = Novelty::New;
        } else if record.novelty == Novelty::New {
            record.novelty = Novelty::Variant;
        }
    }

    /// A problem's group, and whether it is the first of that.
    pub fn of(&mut self, problem: &Problem, salt: u64) -> (u64, bool) {
        let (hands, count) = wording::hands(problem.message);
        let salt = hash_onto(mix(salt, problem.name.is_some().into()), problem.code.unwrap_or_default());
        let own = hands.iter().fold(salt, |hash, &hand| mix(hash, hand));
        if let Some(&group) = self.known.get(own) {
            return (group, false);
        }
        // A word that differs again and again is a name, though it has no quotes.
        let mut group = own;
        for left_out in (0..3).filter(|_| count >= 2) {
            let pair = mix(
                mix(salt ^ (count << 2 | left_out) as u64, hands[(left_out + 1) % 3]),
                hands[(left_out + 2) % 3],
            );
            let (last, members) = self.families.entry(pair, || (own, 0));
            *members += 1;
            if *members > Policy::DISTINCT_LINES { group = *last } else { *last = own }
        }
        self.known.insert(own, group);
        (group, group == own)
    }
}
