//! Prefixes that wrap another tool's line.

use super::stamp;
use crate::text::{Text, hash};
use crate::vector::ByteSet;

/// The first lines show whether prefixes stand inside a stamp or an indent.
const SAMPLED_LINES: u64 = 4;
const MAX_NAME: usize = 80;
/// How a prefix may start.
const STARTS: &ByteSet = &ByteSet::LETTERS.and("@.[#=");

/// Finds the prefixes that name one of several interleaved streams.
#[derive(Default)]
pub(super) struct Prefixes {
    /// pnpm's `web test: ` is only known for a prefix once `web test$ ` has announced it.
    announced: Vec<u64>,
    /// One of the first lines had a prefix inside a stamp or an indent, so the others may too.
    is_nested: bool,
    /// The first lines are past, and have shown no such prefix and announced none.
    is_settled: bool,
}

impl Prefixes {
    /// Whether the first word of a line is too little to tell that it has no prefix.
    #[inline(always)]
    pub fn may_be_anywhere(&self) -> bool {
        !self.is_settled
    }

    /// A quick test that most lines without a prefix fail.
    #[inline(always)]
    pub fn may_start(&self, line: &[u8], may_announce: bool) -> bool {
        match *line {
            _ if self.may_be_anywhere() => true,
            [first, second, ..] if STARTS.has(first) => match (first, second) {
                (b'a'..=b'z' | b'A'..=b'Z', _) => may_announce || ends_like_a_name(line),
                (b'@', b'@') | (b'#', b'#') => false,
                _ => true,
            },
            _ => false,
        }
    }

    /// The stream that `line` belongs to and the length of its prefixes, or zeros.
    #[cold]
    pub fn peel_all(&mut self, line: &[u8], may_announce: bool, number: u64) -> (u32, usize) {
        let (mut source, mut len) = self.peel(line, may_announce);
        let is_sample = number <= SAMPLED_LINES && !matches!(line, [b' ', b'!'..=b'~', ..]);
        if source != 0 || self.is_nested || is_sample {
            let (inner, inner_len) = self.peel_nested(&line[len..]);
            self.is_nested |= source == 0 && (inner_len > 0 || self.expects_more());
            (source, len) = (source.wrapping_add(inner.rotate_left(7)), len + inner_len);
        }
        self.is_settled = number >= SAMPLED_LINES && !self.is_nested && !self.expects_more();
        (source, len)
    }

    #[inline(always)]
    fn peel(&mut self, line: &[u8], may_announce: bool) -> (u32, usize) {
        if line.starts_any(&["@@", "##"]) {
            return (0, 0);
        }
        let found = line
            .first()
            .filter(|&&first| STARTS.has(first))
            .and_then(|_| self.name_and_len(line, may_announce));
        found.map_or((0, 0), |(name, len)| (hash(name) as u32 | 1, len.min(line.len())))
    }

    /// Whether a prefix has been announced.
    fn expects_more(&self) -> bool {
        !self.announced.is_empty()
    }

    /// Peels a stamp or a prefix inside another, as `docker compose logs -t` prints.
    #[inline(never)]
    fn peel_nested(&mut self, line: &[u8]) -> (u32, usize) {
        let text = line.trim_ascii_start();
        let text = text.strip_prefix(super::BOM).unwrap_or(text);
        let stamp_len = stamp::leading(text, true).1;
        match (self.peel(&text[stamp_len..], true), stamp_len) {
            ((0, _), 0) => (0, 0),
            ((source, len), _) => (source, line.len() - text.len() + stamp_len + len),
        }
    }

    #[inline(always)]
    fn name_and_len<'a>(&mut self, line: &'a [u8], may_announce: bool) -> Option<(&'a [u8], usize)> {
        let name_len = line.head(MAX_NAME).first_word().len();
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

/// Whether the first word ends as that of `web:test: ` or `web-1  | ` does.
#[inline(always)]
fn ends_like_a_name(line: &[u8]) -> bool {
    let (name, rest) = line.split_at(line.head(MAX_NAME).first_word().len());
    name.ends(":") || matches!(rest, [b' ', b' ' | b'|', ..])
}

/// Whether the line surely has no indent and no prefix, given that none has been announced.
#[inline(always)]
pub(crate) fn is_at_margin(line: &[u8]) -> bool {
    match line {
        // A bracket starts a prefix only as `[pod/` or `[0]`.
        [b'0'..=b'9' | b'{', ..]
        | [b'[', b'a'..=b'o' | b'q'..=b'z', ..]
        | [b'[', b'0'..=b'9', b'0'..=b'9', ..] => true,
        [b'A'..=b'Z' | b'a'..=b'z', ..] => {
            let name = line.head(MAX_NAME).first_word();
            !(name.ends(":") && name[0].is_ascii_lowercase() || line[name.len()..].unindented().starts("|"))
        }
        _ => false,
    }
}

fn is_turbo_task(task: &[u8]) -> bool {
    const FOREIGN: &ByteSet = &ByteSet::DIGITS.and("abcdefghijklmnopqrstuvwxyz@/-_:").others();
    let is_name = |name: &[u8]| name.first().is_some_and(|b| b.is_ascii_lowercase() || *b == b'@');
    !FOREIGN.is_in(task)
        && task.has(":")
        && task.split(|&b| b == b':').all(is_name)
        && !task.ends_any(&[":error", ":warning"])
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
        let line = &line[stamp::leading(line.as_bytes(), true).1..];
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
