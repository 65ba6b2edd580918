//! Time stamps that stand before another tool's line.

use crate::text::Text;
use crate::vector::non_digits;

/// The time stamp that a line starts with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Stamp {
    #[default]
    None,
    /// A CI runner's, which is furniture.
    Ci,
    /// Any other, such as `docker logs -t` adds. It stays in the output.
    Other,
}

/// The kind of stamp that `line` starts with, and its length with the space after it.
#[inline(always)]
pub(super) fn leading(line: &[u8], may_have_tabs: bool) -> (Stamp, usize) {
    match line {
        [b'2', b'0', _, _, b'-', ..] => iso_stamp(line),
        [b'[', b'2', b'0', _, _, b'-', ..] => bracketed_stamp(line),
        _ if may_have_tabs && line.len() >= 32 && line[0] > b'9' => stamp_after_columns(line),
        _ => (Stamp::None, 0),
    }
}

/// Whether a line that starts so has a CI stamp, or may turn out to.
pub(super) fn may_be_stamped(start: &[u8]) -> bool {
    let is_stamp_so_far =
        start.len() < 32 && start.iter().all(|b| b.is_ascii_digit() || b"-:.TZ OE".contains(b));
    leading(start, true).0 == Stamp::Ci || start.starts("2") && is_stamp_so_far || start.contains(&b'\t')
}

/// `2026-01-02T03:04:05.1234567Z `. GitHub gives seven decimals; GitLab gives six and a stream code.
#[inline(always)]
fn iso_stamp(line: &[u8]) -> (Stamp, usize) {
    let is_clock =
        matches!(line.first_chunk::<20>(), Some([.., b'T', _, _, b':', _, _, b':', _, _, b'.' | b'Z']));
    if !is_clock {
        return (Stamp::None, 0);
    }
    if let Some([.., b'.', a, b, c, d, e, f, g, b'Z', b' ']) = line.first_chunk::<29>()
        && non_digits(u64::from_le_bytes([*a, *b, *c, *d, *e, *f, *g, b'0'])) == 0
    {
        return (Stamp::Ci, 29);
    }
    other_iso_stamp(line)
}

#[inline(never)]
fn other_iso_stamp(line: &[u8]) -> (Stamp, usize) {
    let decimals = line[20..].split_while(|b| b.is_ascii_digit()).0.len();
    let zone = if line[19] == b'Z' { 19 } else { 20 + decimals };
    match (decimals, &line[zone..]) {
        (7, [b'Z']) => (Stamp::Ci, zone + 1),
        (6, [b'Z', b' ', b'0', _, b'O' | b'E', b' ' | b'+', ..]) => (Stamp::Ci, zone + 6),
        (_, [b'Z', b' ', ..]) => (Stamp::Other, zone + 2),
        _ => (Stamp::None, 0),
    }
}

/// Jenkins: `[2026-01-02T03:04:05.123Z] `.
fn bracketed_stamp(line: &[u8]) -> (Stamp, usize) {
    match line.first_chunk::<27>() {
        Some([.., b'.', _, _, _, b'Z', b']', b' ']) => (Stamp::Other, 27),
        _ => (Stamp::None, 0),
    }
}

/// `gh run view --log` puts the job and the step, each with a tab, before the stamp.
#[inline]
fn stamp_after_columns(line: &[u8]) -> (Stamp, usize) {
    let rest = line.past("\t").and_then(|rest| rest.past("\t")).unwrap_or_default();
    let rest = rest.strip_prefix(super::BOM).unwrap_or(rest);
    match iso_stamp(rest) {
        (Stamp::Ci, len) => (Stamp::Ci, line.len() - rest.len() + len),
        _ => (Stamp::None, 0),
    }
}
