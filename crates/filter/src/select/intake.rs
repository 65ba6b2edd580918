//! Gives each line its rank as it arrives.

use super::block::Block;
use super::store::Tie;
use super::{Rank, Select};
use crate::clip;
use crate::formats::{Hunk, HunkLine, Plain, Role, Step, Style, Urgency};
use crate::lines::Line;
use crate::text::{mix, words};

/// At most this many lines wait for their tests' results. Later ones count as unknown lines.
const MAX_TEST_OUTPUT: usize = 1000;
/// Of what a failed test printed, this much ranks with its name.
const SURE_TEST_OUTPUT: usize = 12;
/// Of a list of paths, this many count as rare.
const MAX_LISTED: u32 = 10;
/// Of lines that look like one summary, this many rank as such: with a word of trouble, and without.
const FAILED_TALLIES: u32 = 20;
const TALLIES: u32 = 8;
/// The last of this many lines that were cut is rare. After a very long run it goes before other rare lines.
const LONG_RUN: u64 = 20;
const VERY_LONG_RUN: u64 = 100;

impl Select {
    /// Does what `push` does where there are no patterns, and is quicker for the commonest roles.
    #[inline(always)]
    pub fn push_quickly(&mut self, line: &Line, role: Role, out: &mut Vec<u8>) {
        match (role, &self.block) {
            _ if self.hunk.is_some() => self.push(line, role, out),
            (Role::Furniture, _) => {}
            (Role::Noise, None) => _ = self.store.cut(line),
            (Role::Body(part), Some(block)) if block.source == line.source => {
                self.take_body(line, part);
                self.make_room_if_full(out);
            }
            _ => self.push(line, role, out),
        }
    }

    pub fn has_patterns(&self) -> bool {
        !self.rules.keep.is_empty() || !self.rules.drop.is_empty()
    }

    /// Takes a line that a format has laid out anew.
    #[cold]
    pub fn push_relaid(&mut self, line: &Line, out: &mut Vec<u8>) {
        self.writer.closing.trimmed = true;
        self.push(line, Role::Relaid, out);
    }

    #[inline(never)]
    pub fn push(&mut self, line: &Line, role: Role, out: &mut Vec<u8>) {
        let ends_block = |block: &Block| match role {
            Role::Furniture => false,
            Role::Body(_) => block.source != line.source,
            Role::Noise | Role::Spare | Role::Plain(_) | Role::Heading => block.source == line.source,
            _ => true,
        };
        if self.block.as_ref().is_some_and(ends_block) {
            self.close_block(out);
        }
        if self.hunk.is_some()
            && !matches!(role, Role::Hunk(Hunk { line: HunkLine::Context | HunkLine::Change, .. }))
        {
            self.close_hunk(false);
        }
        if self.rules.keep.iter().any(|pattern| pattern.is_match(line.shown)) {
            let role = match role {
                Role::Step(Step::Untitled) => Role::Step(Step::Title),
                Role::Start(_) | Role::Step(_) => role,
                _ => Role::Summary,
            };
            self.take(line, role, out);
            self.store.keep_whole(line);
        } else if self.rules.drop.iter().any(|pattern| pattern.is_match(line.shown)) {
            self.close_hunk(false);
            self.store.cut(line).tie = Tie::Unwanted;
        } else {
            self.take(line, role, out);
        }
        self.make_room_if_full(out);
    }

    #[inline]
    pub(super) fn make_room_if_full(&mut self, out: &mut Vec<u8>) {
        if self.store.load() > self.store_limit {
            self.make_room(out);
        }
    }

    #[inline(always)]
    fn take(&mut self, line: &Line, role: Role, out: &mut Vec<u8>) {
        match role {
            Role::Furniture => {}
            Role::Noise => _ = self.store.cut(line),
            Role::Spare => self.store.cut_for_now(line, Tie::Neighbour),
            Role::Heading => self.store.cut_for_now(line, Tie::Heading),
            Role::Summary => {
                // The two ranks differ only where summaries compete for room.
                let competes = self.ceiling.is_some() || self.step.is_some();
                let rank =
                    if competes && !words::has_alarm(line.text) { Rank::Passed } else { Rank::Summary };
                self.store.hold(line, rank, clip::SUMMARY);
                self.seen.last_verdict = line.number;
            }
            Role::Plain(plain) => self.take_plain(line, plain),
            Role::Start(start) => self.open_block(line, start),
            Role::Body(part) => self.take_body(line, part),
            Role::TestOutput(test) => self.take_test_output(line, test),
            Role::TestPassed(test) => {
                self.resolve_test_output(test, false);
                self.store.cut(line);
            }
            Role::Content | Role::Relaid => {
                (self.seen.has_content, self.seen.last_verdict) = (true, line.number);
                self.store.hold_content(line, Rank::Content);
            }
            Role::Hunk(hunk) => self.take_hunk_line(line, hunk),
            Role::Step(step) => self.take_step_line(line, step, out),
        }
    }

    #[inline]
    fn take_plain(&mut self, line: &Line, plain: Plain) {
        let tie = if plain.style == Style::Title { Tie::Heading } else { Tie::Neighbour };
        let seen = self.counts.bump(plain.template);
        let (rank, order) = match plain.style {
            Style::Tally if plain.urgency == Urgency::Alarm && seen <= FAILED_TALLIES => (Rank::Summary, 0),
            Style::Tally if seen <= TALLIES => (Rank::Tally, 0),
            Style::Title if self.continues_list(line) => (Rank::Rare, 1),
            _ if seen == 1 => self.rank_new_template(line, plain),
            _ => (Rank::Cut, 0),
        };
        if rank == Rank::Cut {
            return self.store.cut_for_now(line, tie);
        }
        if plain.urgency == Urgency::Alarm {
            self.seen.last_trouble = line.number;
        }
        if plain.style == Style::Tally {
            self.seen.last_verdict = line.number;
        }
        if plain.style != Style::Served {
            self.keep_end_of_run();
        }
        let item = self.store.hold(
            line,
            rank,
            if plain.urgency == Urgency::Alarm { clip::ERROR } else { clip::PLAIN },
        );
        if plain.style != Style::Tally {
            (item.order, item.tie, item.key) =
                (order, tie, if plain.style == Style::Title { 0 } else { plain.template });
        }
    }

    /// Whether this is one of a few paths in a row, which are a list of files rather than headings.
    fn continues_list(&mut self, line: &Line) -> bool {
        let (last, count) = self.titles;
        self.titles = (line.number, if last + 1 == line.number { count + 1 } else { 1 });
        let is_list = (2..=MAX_LISTED).contains(&self.titles.1);
        if let Some(above) = self.store.items.last_mut().filter(|above| is_list && above.tie == Tie::Heading)
        {
            (above.rank, above.order) = (Rank::Rare, 1);
        }
        is_list
    }

    /// Its rank, and its order within that rank.
    #[inline(never)]
    fn rank_new_template(&mut self, line: &Line, plain: Plain) -> (Rank, u8) {
        let is_alarm = plain.urgency == Urgency::Alarm;
        if plain.urgency == Urgency::Calm && !self.rules.keeps_variants && self.rarity.is_flooded(line.end) {
            return (Rank::Cut, 0);
        }
        let kin = self.rarity.kinship(line.text, mix(plain.codes.into(), is_alarm.into()));
        let is_record = matches!(plain.style, Style::Logged | Style::Served);
        // A line is a variant once it has this many kin. Records and alarms are spared longer than calm text.
        let is_variant = match plain.urgency {
            _ if self.rules.keeps_variants => false,
            _ if kin.dates_aside > 1 && is_record => true,
            _ if plain.style == Style::Served => {
                kin.one_word_aside > if kin.words < 4 { 24 } else { 6 } || kin.paths_aside > 12
            }
            Urgency::Alarm | Urgency::AfterError => kin.one_word_aside > 5 || kin.paths_aside > 5,
            Urgency::Calm => kin.one_word_aside > 2 || kin.paths_aside > 2 || kin.outline > 3 && !is_record,
        };
        self.rarity.rare_lines += u32::from(!is_variant);
        let order = (kin.outline.min(4) + u32::from(kin.lead > 3) + u32::from(kin.paths_aside > 1)) as u8;
        match plain.urgency {
            _ if is_variant => (Rank::Cut, 0),
            _ if plain.style == Style::Served && self.purse.left().has_room(Rank::Record) => {
                (Rank::Record, u8::from(!is_alarm))
            }
            Urgency::Alarm => (Rank::Alarm, order),
            Urgency::AfterError => (Rank::Rare, 0),
            Urgency::Calm => (Rank::Rare, order),
        }
    }

    /// The last of a long run of like lines says how far the work got.
    fn keep_end_of_run(&mut self) {
        let held_through = self.store.held_through;
        if let Some(last) = self
            .store
            .items
            .last_mut()
            .filter(|last| last.tie == Tie::Neighbour && last.first > held_through + LONG_RUN)
        {
            (last.rank, last.order) =
                (Rank::Rare, if last.first > held_through + VERY_LONG_RUN { 0 } else { 2 });
        }
    }

    fn take_test_output(&mut self, line: &Line, test: u64) {
        if self.test_output.len() >= MAX_TEST_OUTPUT {
            return self.store.cut_for_now(line, Tie::Neighbour);
        }
        let previous = self.test_output.last().map(|&index| self.store.items[index]);
        self.test_output.push(self.store.items.len());
        let item = self.store.hold(line, Rank::Detail, clip::ERROR);
        (item.tie, item.key) = (Tie::TestOutput, test);
        item.group =
            previous.filter(|previous| previous.key == test).map_or(line.number, |previous| previous.group);
    }

    pub(super) fn resolve_test_output(&mut self, test: u64, has_failed: bool) {
        let items = &mut self.store.items;
        let own: Vec<usize> = self.test_output.extract_if(.., |index| items[*index].key == test).collect();
        for (position, &index) in own.iter().enumerate() {
            let is_sure = position < SURE_TEST_OUTPUT || position + SURE_TEST_OUTPUT / 2 >= own.len();
            let item = &mut items[index];
            (item.tie, item.key) = (Tie::None, 0);
            // Its rank stays while it is kept, so that it takes the same share of the allowance either way.
            match has_failed {
                true if is_sure => item.floor = Rank::Headline,
                true => {}
                false => item.rank = if self.rules.keeps_test_output { Rank::Rare } else { Rank::Cut },
            }
        }
    }
}
