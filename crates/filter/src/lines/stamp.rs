//! Time stamps that stand before another tool's line.

use super::escapes::BOM;
use crate::text::Text;

/// The length of a stamp, with the space after it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stamp {
    /// As a CI runner writes it.
    Runner(usize),
    /// Any other, such as `docker logs -t` adds.
    Other(usize),
    /// The time that the work has taken.
    Elapsed(usize),
}

#[inline]
pub(super) fn leading(line: &[u8]) -> Option<Stamp> {
    match line {
        [b'2', b'0', _, _, b'-', ..] => iso_stamp(line),
        // Jenkins: `[2026-01-02T03:04:05.123Z] `.
        [b'[', b'2', b'0', _, _, b'-', ..] => {
            matches!(line.first_chunk::<27>()?, [.., b'.', _, _, _, b'Z', b']', b' '])
                .then_some(Stamp::Runner(27))
        }
        // Jenkins' Timestamper sets its clock off by two spaces.
        [b'0'..=b'2', b'0'..=b'9', b':', _, _, b':', _, b'0'..=b'9', b' ', b' ', ..] => {
            Some(Stamp::Other(10))
        }
        [b'[', b' ' | b'+' | b'0'..=b'9', ..] => elapsed(line),
        _ => None,
    }
}

/// `[  +12 ms] `, `[        ] ` or `[   3.104s] `.
fn elapsed(line: &[u8]) -> Option<Stamp> {
    let (number, rest) = line[1..].split_while(|b| b.is_ascii_digit() || b" +.,".contains(&b));
    let rest = rest.after("ms").or(rest.after("s")).or(number.is("        ").then_some(rest))?.after("]")?;
    matches!(rest, [] | [b' ', ..]).then_some(Stamp::Elapsed((line.len() - rest.len() + 1).min(line.len())))
}

/// A line without its carriage return and a runner's stamp.
#[inline]
pub(crate) fn without_stamp(raw: &[u8]) -> &[u8] {
    let line = raw.strip_suffix(b"\r").unwrap_or(raw);
    if let Some(Stamp::Runner(len)) = leading(line) { &line[len..] } else { line }
}

/// `gh run view --log` puts the job and the step, each with a tab, before the stamp.
pub(super) fn after_columns(line: &[u8]) -> Option<usize> {
    let rest = line.past("\t")?.past("\t")?;
    let rest = rest.strip_prefix(BOM).unwrap_or(rest);
    match iso_stamp(rest)? {
        Stamp::Runner(len) => Some(line.len() - rest.len() + len),
        _ => None,
    }
}

/// Whether a line that starts so has a runner's stamp, or may turn out to.
pub(super) fn may_be_stamped(start: &[u8]) -> bool {
    let is_stamp_so_far =
        start.len() < 32 && start.iter().all(|b| b.is_ascii_digit() || b"-:.TZ OE".contains(b));
    matches!(leading(start), Some(Stamp::Runner(_)))
        || start.starts("2") && is_stamp_so_far
        || start.contains(&b'\t')
}

/// `2026-01-02T03:04:05.1234567Z `. GitHub and Azure give seven decimals; GitLab gives six and a stream code.
#[inline]
fn iso_stamp(line: &[u8]) -> Option<Stamp> {
    let [.., b'T', _, _, b':', _, _, b':', _, _, after_clock @ (b'.' | b'Z')] = line.first_chunk::<20>()?
    else {
        return None;
    };
    if let Some([.., b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'Z', b' ']) =
        line.first_chunk::<29>()
    {
        return Some(Stamp::Runner(29));
    }
    let decimals = line[20..].split_while(|b| b.is_ascii_digit()).0.len();
    let zone = if *after_clock == b'Z' { 19 } else { 20 + decimals };
    match (decimals, &line[zone..]) {
        (7, [b'Z']) => Some(Stamp::Runner(zone + 1)),
        (6, [b'Z', b' ', b'0', _, b'O' | b'E', b' ' | b'+', ..]) => Some(Stamp::Runner(zone + 6)),
        (_, [b'Z', b' ', ..]) => Some(Stamp::Other(zone + 2)),
        _ => None,
    }
}
