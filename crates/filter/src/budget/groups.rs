//! One change often breaks a hundred places in three ways. Each way gets an example, and the rest are listed under it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use foldhash::fast::FixedState;

use super::Policy;
use super::chooser::{Chooser, Scope};
use super::selection::{Listing, Member, Pick};
use crate::records::{Kind, Novelty, Part, Problem, Reason, Row, View, Window, without_margin};
use crate::render::marker;
use crate::text::{Text, char_start, hash, mix, number, wording, words};

/// What is known of a group, as its records are gone through.
#[derive(Default)]
struct Group {
    size: usize,
    /// How many have come so far, and how many of those were variants.
    seen: usize,
    variants: usize,
    /// Its first record that is still to be written. A marker can only stand under such a one.
    example: Option<u32>,
}

impl Chooser<'_> {
    /// Decides which problems are only listed. More input can only add to them.
    pub(super) fn fold_groups(&mut self) {
        let mut ids = self.of_kinds(&[Kind::Failure, Kind::Finding, Kind::Warning]);
        ids.retain(|&id| self.record(id).group != 0 && !self.record(id).is_open);
        ids.retain(|id| self.listed.binary_search(id).is_err());
        self.is_mass = ids.iter().filter(|&&id| !self.record(id).is_entry()).count() > Policy::MASS;
        let mut members = self.fold_unchanged_tests(&mut ids);
        let (mut groups, mut by_key) =
            (HashMap::<u64, Group, FixedState>::default(), HashMap::<u64, u32, FixedState>::default());
        ids.iter().for_each(|&id| groups.entry(self.record(id).group).or_default().size += 1);
        for id in ids {
            let record = self.record(id);
            let group = groups.entry(record.group).or_default();
            group.variants += usize::from(record.novelty == Novelty::Variant);
            group.seen += 1;
            let stays = match record.novelty {
                Novelty::New => true,
                Novelty::Variant if self.policy.keeps_variants => true,
                // The reader of a CI job cannot cheaply run it again, and the step's allowance bounds what is shown.
                _ if self.situation.scope == Scope::FailedStep && group.seen <= Policy::HANDFUL => true,
                Novelty::Variant if record.kind != Kind::Failure => {
                    !self.is_mass && group.size <= Policy::FEW
                }
                Novelty::Variant if self.is_mass && record.is_titled => group.variants < Policy::FEW,
                Novelty::Variant if record.is_entry() || !record.explains => group.variants < Policy::MASS,
                Novelty::Variant => record.is_titled || !self.is_mass && group.size <= Policy::HANDFUL,
                Novelty::Repeat => !self.is_mass && group.size <= Policy::FEW,
            };
            let example = by_key.get(&record.key).copied().or(group.example);
            if self.is_written(id) {
                self.exclusions[id as usize] = (!stays).then_some(Reason::Grouped);
            } else if let Some(example) = example.filter(|_| !stays) {
                self.exclusions[id as usize] = Some(Reason::Grouped);
                members.push(Member {
                    record: id,
                    example,
                    differs: self.record(example).key != record.key,
                    ..Member::default()
                });
            } else {
                group.example.get_or_insert(id);
                by_key.entry(record.key).or_insert(id);
            }
        }
        members.sort_by_key(|member| member.example);
        self.selection.listings = vec![Listing::Counted; members.len()];
        self.selection.members = Rc::new(members);
    }

    /// Tests that fail as they did need no example. They are listed where the first of them stands, and leave `ids`.
    fn fold_unchanged_tests(&mut self, ids: &mut Vec<u32>) -> Vec<Member> {
        let is_same =
            |&id: &u32| self.record(id).is_titled && self.has_had(self.record(id)) && !self.is_written(id);
        let mut tests: Vec<u32> = ids.iter().copied().filter(is_same).collect();
        // A marker changes square brackets, so a few such names are better left as they are.
        let is_few = tests.len() <= Policy::MASS;
        tests.retain(|&id| !(is_few && Problem::of(self.window, id).name.is_some_and(|name| name.has("]"))));
        let [example, _, ..] = tests[..] else { return Vec::new() };
        self.selection.first_unchanged = Some(example);
        ids.retain(|id| tests.binary_search(id).is_err());
        tests.iter().for_each(|&id| self.exclusions[id as usize] = Some(Reason::Grouped));
        tests.iter().map(|&record| Member { record, example, ..Member::default() }).collect()
    }

    /// The members of these kinds whose examples are shown: the first of each group, then the second, and so on.
    fn members_in_turn(&self, kinds: &[Kind]) -> Vec<usize> {
        let (mut turns, mut index) = (Vec::new(), 0);
        for group in self.selection.members.chunk_by(|a, b| a.example == b.example) {
            let example = group[0].example;
            let has_example =
                self.selection.views[example as usize] > View::Hidden || group[0].record == example;
            if kinds.contains(&self.record(example).kind) && has_example {
                turns.extend((index..index + group.len()).enumerate());
            }
            index += group.len();
        }
        turns.sort_unstable();
        turns.into_iter().map(|(_, index)| index).collect()
    }

    /// `for_paths` is the allowance for further files. Another line in a file that is named costs little.
    pub(super) fn list_places(&mut self, kinds: &[Kind], for_paths: usize) {
        let (mut paths, mut lines, turns) = (0, 0, self.members_in_turn(kinds));
        let (members, window) = (Rc::make_mut(&mut self.selection.members), self.window);
        for index in turns {
            let before = members[..index].last().filter(|before| before.example == members[index].example);
            if lines >= self.policy.places
                || paths >= for_paths && before.is_none_or(|before| before.path.is_empty())
            {
                continue;
            }
            let problem = Problem::of(window, members[index].record);
            let (path, line) =
                problem.place.map_or((Vec::new(), 0), |place| (marker::quote(place.path), place.line));
            match before.filter(|before| before.path == path) {
                Some(before) => lines += usize::from(before.line != line) * ", 123".len(),
                None if paths < for_paths => paths += path.len() + ":123; ".len(),
                None => continue,
            }
            let member = &mut members[index];
            (member.path, member.line, member.name) =
                (path, line, problem.name.map(marker::name).unwrap_or_default());
            // Its hints may quote other code, which its place shows anyway.
            if member.differs && member.name.is_empty() {
                member.differs = problem.message != Problem::of(window, member.example).message
                    || !difference(window, member.record, member.example).is_empty();
            }
            self.selection.listings[index] = Listing::Place;
            self.selection.order.push(Pick::Member(index as u32, Listing::Place));
        }
    }

    /// Adds names and what differs to the places that are listed.
    pub(super) fn list_differences(&mut self, kinds: &[Kind], allowance: usize) {
        let (mut spent, turns, mut said) =
            (0, self.members_in_turn(kinds), HashSet::<u64, FixedState>::default());
        let members = Rc::make_mut(&mut self.selection.members);
        for index in turns {
            let member = &mut members[index];
            if self.selection.listings[index] != Listing::Place || !member.differs && member.name.is_empty() {
                continue;
            }
            let key = mix(self.window.records[member.record as usize].key, member.example.into());
            // Once it has been said, a further place of it costs nothing more.
            let is_free = said.contains(&key) && member.name.is_empty();
            if spent >= allowance && !is_free {
                continue;
            } else if member.differs {
                member.difference = difference(self.window, member.record, member.example);
            }
            let text = mix(hash(&member.difference), member.example.into());
            let is_said = said.contains(&text);
            spent += usize::from(!is_said) * member.difference.len() + member.name.len();
            let place = if member.path.is_empty() {
                "; ".len()
            } else {
                member.path.len() + "[... with at :123]".len()
            };
            spent += usize::from(!is_said || !member.name.is_empty()) * place;
            said.extend([key, text]);
            self.selection.listings[index] = Listing::Whole;
            self.selection.order.push(Pick::Member(index as u32, Listing::Whole));
        }
    }

    /// Past a handful, the tallies of tests that passed fold into the last.
    pub(super) fn fold_tallies(&mut self) {
        let tally = |id: u32| {
            let text = self.window.words(self.window.head(id));
            Some((
                words::spans(text).next().map(|word| hash(&text[word])),
                id,
                tests_passed(self.window, id)?,
            ))
        };
        let mut tallies: Vec<_> =
            self.of_kinds(&[Kind::Summary, Kind::LikelySummary]).into_iter().filter_map(tally).collect();
        tallies.sort_unstable();
        // Beside a failure, what passed is a side matter.
        let most = if self.is_explained { Policy::FEW } else { Policy::HANDFUL };
        for kind in tallies.chunk_by(|a, b| a.0 == b.0).filter(|kind| kind.len() > most) {
            let (earlier, last) = (&kind[..kind.len() - 1], kind[kind.len() - 1].1);
            earlier.iter().for_each(|tally| self.exclusions[tally.1 as usize] = Some(Reason::Tallied));
            let folded = earlier.iter().filter(|tally| !self.is_written(tally.1));
            let (count, tests) =
                folded.fold((0, 0u64), |sum, tally| (sum.0 + 1, sum.1.saturating_add(tally.2)));
            self.selection.tallies.extend((count > 0).then_some((
                self.record(last).rows.start,
                count,
                tests,
            )));
        }
    }
}

/// If a summary is the tally of tests that all passed, how many it counts: `12 passed`, `Passed: 12`, `12 examples`.
pub(crate) fn tests_passed(window: &Window, id: u32) -> Option<u64> {
    let text = Some(window.words(window.head(id))).filter(|_| !window.records[id as usize].is_bad_news)?;
    let count = |name: &str| {
        let (before, after) = text.split_at(text.index_of(name)?);
        let labelled =
            after.first_word().ends(":").then(|| number(after.past(":")?.trim_ascii_start())).flatten();
        let digits = before.rsplit(|&b| b == b' ').nth(1).and_then(number).filter(|found| found.1.is_empty());
        Some(labelled.or(digits)?.0)
    };
    ["pass", "Pass", "tests", "Tests", "examples", "specs"]
        .into_iter()
        .find_map(count)
        .or(text.starts("ok ").then_some(0))
}

/// What a record says that its example does not: names in the message, or else values, or else details.
fn difference(window: &Window, id: u32, example: u32) -> Vec<u8> {
    let (own, other) = (Problem::of(window, id), Problem::of(window, example));
    let told = |id, parts: &'static [Part]| {
        let rows = window.rows_in(id).skip(1);
        let is_code = |row: &Row| {
            window
                .rows
                .get(window.rows.partition_point(|next| next.first <= row.last))
                .is_some_and(|next| window.words(next).starts("^"))
        };
        rows.filter(move |row| parts.contains(&row.part) && row.view > View::Headline && !is_code(row))
            .map(|row| without_margin(window.words(row)).split_while(|b| b"^~|_ ".contains(&b)).1)
            .filter(|text| !text.starts_any(&["help:", "note:", "= ", "? "]) && !text.has(": note:"))
    };
    let lines = |parts| {
        told(id, parts)
            .filter(|text| !told(example, parts).take(100).any(|known| known == *text))
            .take(Policy::BRIEF_VALUES)
    };
    let mut parts = wording::differences(own.message, other.message);
    // A place at the end of a message is given anyway.
    if let Some(place) = own.place {
        parts.retain(|&part| {
            part != place.path
                && !(own.message.has(":")
                    && number(part).is_some_and(|(n, _)| n == place.line || Some(n) == place.column))
        });
    }
    // Which of several names has changed is clear only in the message itself.
    if parts.len() > usize::from(own.name.is_none())
        && (own.message.len() <= Policy::DIFFERENCE_BYTES || own.name.is_some())
    {
        parts = vec![own.message];
    }
    if parts.is_empty() {
        parts.extend(lines(&[Part::Message, Part::Value]));
    }
    if parts.is_empty() {
        parts.extend(lines(&[Part::Detail, Part::Follower, Part::Output]));
    }
    let parts = parts
        .iter()
        .map(|part| part.strip_suffix(b",").unwrap_or(part).tokens().collect::<Vec<_>>().join(&b' '));
    let mut text = marker::quote(&parts.collect::<Vec<_>>().join(&b", "[..]));
    if text.len() > Policy::DIFFERENCE_BYTES {
        text.truncate(char_start(&text, Policy::DIFFERENCE_BYTES));
        text.extend_from_slice(b"...");
    }
    text
}
