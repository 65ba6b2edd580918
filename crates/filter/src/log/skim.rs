//! The fast paths: runs of lines that need no parsing, because the line before them says what they can be.

use crate::dedupe::{Deduper, Repeat};
use crate::lines::RawLines;
use crate::parse::Role;
use crate::records::{Reason, Recorder, Row};

/// Takes the lines that go on as the last one did, and returns how many. The next has the number `first`.
#[inline]
pub(super) fn lines(recorder: &mut Recorder, deduper: &mut Deduper, lines: &mut RawLines, first: u64) -> u64 {
    if recorder.parser.current().is_git() {
        hunk(recorder, lines, first)
    } else if recorder.parser.is_unformatted() && !deduper.is_in_step {
        repeats(recorder, deduper, lines, first)
    } else if recorder.window.is_in_gap() {
        noise(recorder, lines, first)
    } else {
        0
    }
}

/// The last line of the run is left to be read, since it may yet be shown.
#[inline(never)]
fn noise(recorder: &mut Recorder, lines: &mut RawLines, first: u64) -> u64 {
    let (count, len) = recorder.parser.skim_noise(lines.rest());
    if count > 0 {
        lines.pass(len);
        recorder.window.extend_gap(first + count - 1);
    }
    count
}

/// The guard has seen the first of each of these lines.
#[inline(never)]
fn repeats(recorder: &mut Recorder, deduper: &mut Deduper, lines: &mut RawLines, first: u64) -> u64 {
    let (mut number, mut last) = (first, None);
    while let Some(raw) = lines.peek().filter(|raw| !raw.has_codes()) {
        let text = raw.bytes.strip_suffix(b"\r").unwrap_or(raw.bytes);
        let Some(Repeat { key, stamp, prefix, is_logged }) =
            deduper.repeats.as_ref().and_then(|known| known.find(text))
        else {
            break;
        };
        let Some(count) = deduper.count_of_line(key).filter(|_| recorder.parser.follow_repeat(is_logged))
        else {
            break;
        };
        *count = count.saturating_add(1);
        let row = Row { reason: Reason::Repeat, prefix, ..Row::new(number, stamp) };
        // In a gap, only the last line keeps its text.
        if number > first && recorder.window.is_in_gap() {
            last = Some((row, text));
        } else {
            recorder.window.push_noise(row, text);
        }
        lines.pass(raw.bytes.len() + 1);
        number += 1;
    }
    if let Some((row, text)) = last {
        recorder.window.extend_gap(row.first - 1);
        recorder.window.push_noise(row, text);
    }
    number - first
}

#[inline(never)]
fn hunk(recorder: &mut Recorder, lines: &mut RawLines, first: u64) -> u64 {
    let (mut number, record) = (first, recorder.open_hunk());
    // The lines of a generated file go into a gap, which the first of them has to open.
    let is_generated = record.is_none();
    let is_under_way = !is_generated
        || recorder.window.is_in_gap()
            && recorder.window.rows.last().is_some_and(|row| row.reason == Reason::Generated);
    while is_under_way && let Some((role, count, len)) = recorder.parser.skim_hunk(lines.rest(), is_generated)
    {
        match (role, record) {
            (Role::Part(part), Some(record)) => {
                recorder.window.push_content_lines(
                    record,
                    part,
                    number..number + count,
                    &lines.rest()[..len],
                );
            }
            (Role::Generated { added, removed }, _) => {
                recorder.count_changes(number, count * u64::from(added), count * u64::from(removed));
                recorder.window.extend_gap(number + count - 1);
            }
            _ => unreachable!("a hunk is either held or generated"),
        }
        lines.pass(len);
        number += count;
    }
    number - first
}
