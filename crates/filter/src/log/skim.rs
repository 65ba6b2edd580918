//! The fast paths: runs of lines that need no parsing, because the line before them says what they can be.

use super::recorder::Recorder;
use super::repeats::Repeat;
use crate::lines::{Line, RawLines};
use crate::parse::Role;
use crate::record::Reason;
use crate::text::words;
use crate::window::Row;

impl Recorder {
    /// Takes the lines that go on as the last one did, and returns how many. The next has the number `first`.
    #[inline]
    pub fn skim(&mut self, lines: &mut RawLines, first: u64) -> u64 {
        if self.parser.current().is_git() {
            self.skim_hunk(lines, first)
        } else if self.parser.is_unformatted() && !self.deduper.is_in_step {
            self.skim_repeats(lines, first)
        } else if self.window.is_in_gap() {
            self.skim_noise(lines, first)
        } else {
            0
        }
    }

    /// Remembers a line that was cut as a repeat, unless its digits could make it something else.
    pub(super) fn learn_repeat(&mut self, key: u64, line: &Line) {
        let is_logged = self.parser.shapes.of(line).is_logged();
        if line.source != 0
            || !self.parser.is_unformatted()
            || !is_logged && words::find(line.text, |_, _| true).is_some()
        {
            return;
        }
        let codes = if is_logged { self.parser.shapes.code_fields() } else { 0 };
        let offset = line.shown.len().saturating_sub(line.own.len()) + line.indent;
        let fields = self.parser.shapes.template(line).chosen(codes | self.deduper.steady_fields(key));
        let ranges = fields.map(|field| offset + field.start..offset + field.end);
        self.repeats.learn(line.shown, Repeat { key, stamp: line.stamp, is_logged }, ranges);
    }

    /// The last line of the run is left to be read, since it may yet be shown.
    #[inline(never)]
    fn skim_noise(&mut self, lines: &mut RawLines, first: u64) -> u64 {
        let (count, len) = self.parser.skim_noise(lines.rest());
        if count > 0 {
            lines.pass(len);
            self.window.extend_gap(first + count - 1);
        }
        count
    }

    #[inline(never)]
    fn skim_repeats(&mut self, lines: &mut RawLines, first: u64) -> u64 {
        let (mut number, mut last) = (first, None);
        while let Some(raw) = lines.peek().filter(|raw| !raw.has_codes) {
            let text = raw.bytes.strip_suffix(b"\r").unwrap_or(raw.bytes);
            let Some(Repeat { key, stamp, is_logged }) = self.repeats.find(text) else { break };
            let Some(count) =
                self.deduper.count_of_line(key).filter(|_| self.parser.follow_repeat(is_logged))
            else {
                break;
            };
            *count = count.saturating_add(1);
            let row = Row { reason: Reason::Repeat, ..Row::new(number, stamp) };
            // In a gap, only the last line keeps its text.
            if number > first && self.window.is_in_gap() {
                last = Some((row, text));
            } else {
                self.window.push_noise(row, text);
            }
            lines.pass(raw.bytes.len() + 1);
            number += 1;
        }
        if let Some((row, text)) = last {
            self.window.extend_gap(row.first - 1);
            self.window.push_noise(row, text);
        }
        number - first
    }

    #[inline(never)]
    fn skim_hunk(&mut self, lines: &mut RawLines, first: u64) -> u64 {
        let (mut number, record) = (first, self.open_hunk());
        // The lines of a generated file go into a gap, which the first of them has to open.
        let is_generated = record.is_none();
        let is_under_way = !is_generated
            || self.window.is_in_gap()
                && self.window.rows.last().is_some_and(|row| row.reason == Reason::Generated);
        while is_under_way && let Some((role, count, len)) = self.parser.skim_hunk(lines.rest(), is_generated)
        {
            match (role, record) {
                (Role::Part(part), Some(record)) => {
                    self.window.push_content_lines(
                        record,
                        part,
                        number..number + count,
                        &lines.rest()[..len],
                    );
                }
                (Role::Generated { added, removed }, _) => {
                    self.count_changes(number, count * u64::from(added), count * u64::from(removed));
                    self.window.extend_gap(number + count - 1);
                }
                _ => unreachable!("a hunk is either held or generated"),
            }
            lines.pass(len);
            number += count;
        }
        number - first
    }
}
