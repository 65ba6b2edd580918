//! Prefixes that wrap another tool's line.

use crate::text::{Text, hash};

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
pub(super) fn stamp(line: &[u8], may_have_tabs: bool) -> (Stamp, usize) {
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
    stamp(start, true).0 == Stamp::Ci || start.starts("2") && is_stamp_so_far || start.contains(&b'\t')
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
        && [a, b, c, d, e, f, g].iter().fold(true, |all, digit| all & digit.is_ascii_digit())
    {
        return (Stamp::Ci, 29);
    }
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

/// Finds the prefixes that name one of several interleaved streams.
#[derive(Default)]
pub(super) struct Prefixes {
    /// pnpm's `web test: ` is only known for a prefix once `web test$ ` has announced it.
    announced: Vec<u64>,
}

impl Prefixes {
    /// The stream that `line` belongs to and the length of its prefix, or zeros.
    #[inline(always)]
    pub fn peel(&mut self, line: &[u8], may_announce: bool) -> (u32, usize) {
        match line.first() {
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'@' | b'[' | b'#' | b'.' | b'=') => {
                match self.name_and_len(line, may_announce) {
                    Some((name, len)) => (hash(name) as u32 | 1, len.min(line.len())),
                    None => (0, 0),
                }
            }
            _ => (0, 0),
        }
    }

    /// Whether a prefix has been announced.
    pub fn expects_more(&self) -> bool {
        !self.announced.is_empty()
    }

    /// The same for a stamp or a prefix inside another, as `docker compose logs -t` prints.
    #[inline(never)]
    pub fn peel_nested(&mut self, line: &[u8]) -> (u32, usize) {
        let text = line.trim_ascii_start();
        let text = text.strip_prefix(super::BOM).unwrap_or(text);
        let stamp_len = stamp(text, true).1;
        match (self.peel(&text[stamp_len..], true), stamp_len) {
            ((0, _), 0) => (0, 0),
            ((source, len), _) => (source, line.len() - text.len() + stamp_len + len),
        }
    }

    #[inline(always)]
    fn name_and_len<'a>(&mut self, line: &'a [u8], may_announce: bool) -> Option<(&'a [u8], usize)> {
        let name_len = line.head(80).first_word().len();
        let (name, rest) = line.split_at(name_len);
        match (name, rest) {
            // kubectl's `[pod/web/app] `, and concurrently's `[0] `.
            ([b'[', inner @ .., b']'], _) => {
                (inner.starts("pod/") || matches!(inner, [b'0'..=b'9'])).then_some((name, name_len + 1))
            }
            // docker build's `#12 0.149 `.
            ([b'#', b'0'..=b'9', ..], _) => {
                let after = rest.after(" ")?.after_number()?.after(".")?.after_number()?;
                matches!(after, [] | [b' ', ..]).then_some((name, line.len() - after.len() + 1))
            }
            // valgrind's `==4412== `.
            ([b'=', ..], _) => name.after("==")?.after_number()?.is("==").then_some((name, name_len + 1)),
            // turbo's `@shop/web:test: `.
            ([task @ .., b':'], _) => is_turbo_task(task).then_some((name, name_len + 1)),
            // compose's `web-1  | `.
            (_, [b' ', b' ' | b'|', ..]) => {
                let after = rest.trim_ascii_start().after("|")?;
                (matches!(after, [] | [b' ', ..]) && is_service(name, after))
                    .then_some((name, line.len() - after.len() + 1))
            }
            _ if may_announce || self.expects_more() => self.pnpm_script(line, name_len),
            _ => None,
        }
    }

    #[inline(never)]
    fn pnpm_script<'a>(&mut self, line: &'a [u8], folder_len: usize) -> Option<(&'a [u8], usize)> {
        let script = line.get(folder_len + 1..)?;
        let end = folder_len + 1 + script.head(32).first_word().len();
        let (&mark, name) = line[..end].split_last()?;
        if mark == b'$' && self.announced.len() < 256 && !self.announced.contains(&hash(name)) {
            self.announced.push(hash(name));
        }
        let is_prefix = mark == b':' && !self.announced.is_empty() && self.announced.contains(&hash(name));
        is_prefix.then_some((name, end + 1))
    }
}

/// Whether the line surely has no indent and no prefix, given that none has been announced.
#[inline(always)]
pub(crate) fn is_at_margin(line: &[u8]) -> bool {
    match line {
        [b'0'..=b'9' | b'{', ..]
        | [b'[', b'0'..=b'9', b'0'..=b'9', ..]
        | [b'[', b'g', b'w', ..]
        | [b'!'..=b'~'] => true,
        [b'A'..=b'Z' | b'a'..=b'z', ..] => {
            let name = line.head(80).first_word();
            !(name.ends(":") && name[0].is_ascii_lowercase()
                || line[name.len()..].trim_ascii_start().starts("|"))
        }
        _ => false,
    }
}

fn is_turbo_task(task: &[u8]) -> bool {
    let is_name = |name: &[u8]| {
        name.first().is_some_and(|b| b.is_ascii_lowercase() || *b == b'@')
            && name.iter().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b"@/-_".contains(b))
    };
    task.contains(&b':') && task.split(|&b| b == b':').all(is_name) && !task.ends_any(&[":error", ":warning"])
}

/// A numbered name is surely a service. Any other could be a table's first column.
fn is_service(name: &[u8], rest: &[u8]) -> bool {
    name.iter().all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(b))
        && (matches!(name, [.., b'-' | b'_', b'0'..=b'9'] | [.., b'-' | b'_', b'0'..=b'9', b'0'..=b'9'])
            || name[0].is_ascii_lowercase() && !rest.has(" | "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn own<'a>(prefixes: &mut Prefixes, line: &'a str) -> &'a str {
        let line = &line[stamp(line.as_bytes(), true).1..];
        &line[prefixes.peel(line.as_bytes(), true).1..]
    }

    #[test]
    fn peels_each_kind_of_prefix() {
        let mut prefixes = Prefixes::default();
        assert_eq!(own(&mut prefixes, "apps/web test$ vitest"), "apps/web test$ vitest");
        for prefix in [
            "2026-01-02T03:04:05.1234567Z ",
            "2026-01-02T03:04:05.123456Z 01O ",
            "build (linux)\tRun tests\t2026-01-02T03:04:05.1234567Z ",
            "[2026-01-02T03:04:05.123Z] ",
            "web-1  | ",
            "db | ",
            "[pod/web-7d9/app] ",
            "@shop/web:test:unit: ",
            "apps/web test: ",
            "#12 0.149 ",
        ] {
            assert_eq!(own(&mut prefixes, &format!("{prefix}  error: x")), "  error: x", "{prefix}");
        }
    }

    #[test]
    fn leaves_a_tools_own_text() {
        for line in
            ["error: x", "a.c:3: x", "npm error: x", "12 | code", "cart.js | 100 | 90", "#0 0x55 in f"]
        {
            assert_eq!(own(&mut Prefixes::default(), line), line);
        }
    }
}
