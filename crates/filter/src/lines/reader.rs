//! Takes colour, stamps and prefixes off a line.

use super::escapes::{self, BOM};
use super::garbled;
use super::prefix::Sources;
use super::scan::RawLine;
use super::stamp::{self, Stamp};
use crate::text::Text;

/// One line of input, as the later stages see it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Line<'a> {
    /// Counted from 1, by line feeds.
    pub number: u64,
    /// The bytes as they came, without the line feed. A huge line is already clipped.
    pub raw: &'a [u8],
    /// What the output has if the line is kept: no colour.
    pub shown: &'a [u8],
    /// Bytes at the start of `shown` that are furniture if the log is a CI service's.
    pub stamp: u16,
    /// Bytes of `shown` before the tool's own text: the stamp, and any prefix.
    pub prefix: u16,
    /// It starts with a time stamp that is not a CI runner's.
    pub is_timed: bool,
    /// The tool's own text: no stamp, no prefix.
    pub own: &'a [u8],
    /// `own` without the whitespace around it.
    pub text: &'a [u8],
    /// Bytes of whitespace before `text`.
    pub indent: usize,
    /// Tells interleaved streams apart. 0 for a line without a prefix.
    pub source: u32,
}

#[derive(Default)]
pub(crate) struct Reader {
    sources: Sources,
    uncoloured: Vec<u8>,
    without_carets: Vec<u8>,
    repaired: Vec<u8>,
}

impl Reader {
    #[inline]
    pub fn read<'a>(&'a mut self, raw: RawLine<'a>, number: u64) -> Line<'a> {
        let mut shown = raw.bytes.strip_suffix(b"\r").unwrap_or(raw.bytes);
        shown = shown.strip_prefix(BOM).unwrap_or(shown);
        if raw.has_codes() {
            self.uncoloured.clear();
            escapes::resolve(shown, &mut self.uncoloured);
            shown = &self.uncoloured;
        }
        let columns = raw.has_marks().then(|| u16::try_from(stamp::after_columns(shown)?).ok()).flatten();
        let (mut stamp, is_timed, mut own) = match (stamp::leading(shown), columns) {
            (Some(Stamp::Runner(len)), _) => (len as u16, false, &shown[len..]),
            (Some(Stamp::Other(len)), _) => (0, true, &shown[len..]),
            (Some(Stamp::Elapsed(len)), _) => (0, false, &shown[len..]),
            (None, Some(len)) => (len, false, &shown[len.into()..]),
            (None, None) => (0, false, shown),
        };
        if stamp > 0 && raw.has_marks() && own.has("^[[") {
            self.without_carets.clear();
            escapes::strip_colours(own, "^[[", &mut self.without_carets);
            let inner = escapes::within_carets(own);
            shown = &shown[..usize::from(stamp) + inner.end];
            (stamp, own) = (stamp.saturating_add(inner.start.min(256) as u16), &self.without_carets);
        }
        let (mut source, unpeeled) = (0, own.len());
        if let Some(prefix) = self.sources.peel(own, raw.has_marks()) {
            (source, own) = (prefix.0, &own[prefix.1..]);
            // `docker compose logs -t` puts a stamp inside the prefix, and a service may have prefixes of its own.
            if let Some(Stamp::Runner(len) | Stamp::Other(len)) = stamp::leading(own) {
                own = &own[len..];
            }
            if let Some((inner, len)) = self.sources.peel(own, raw.has_marks()) {
                (source, own) = (source.wrapping_add(inner.rotate_left(7)), &own[len..]);
            }
        }
        // sbt tags each line of a test's report. The tag says nothing, and hides the indentation.
        own = own.after("[info] ").unwrap_or(own);
        let before = if stamp > 0 { stamp.into() } else { shown.len() - unpeeled };
        let prefix = (before + unpeeled - own.len()) as u16;
        if raw.has_marks() && garbled::repair(own, &mut self.repaired) {
            own = &self.repaired;
        }
        let unindented = own.unindented();
        let (text, indent) = (unindented.trim_ascii_end(), own.len() - unindented.len());
        Line { number, raw: raw.bytes, shown, stamp, prefix, is_timed, own, text, indent, source }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn own(reader: &mut Reader, line: &str) -> String {
        String::from_utf8_lossy(reader.read(RawLine::new(line.as_bytes()), 1).own).into_owned()
    }

    #[test]
    fn peels_each_kind_of_prefix() {
        let mut reader = Reader::default();
        assert_eq!(own(&mut reader, "apps/web test$ vitest"), "apps/web test$ vitest");
        for prefix in [
            "2026-01-02T03:04:05.1234567Z ",
            "2026-01-02T03:04:05.123456Z 01O ",
            "build (linux)\tRun tests\t2026-01-02T03:04:05.1234567Z ",
            "[2026-01-02T03:04:05.123Z] ",
            "web-1  | ",
            "web-1  | 2026-01-02T03:04:05.123456789Z ",
            "db | ",
            "[pod/web-7d9/app] ",
            "@shop/web:test:unit: ",
            "apps/web test: ",
            "#12 0.149 ",
            "10:00:13  ",
            "[  +12 ms] ",
            "[        ] ",
            "[CI/Run tests]   | ",
            "[info] ",
        ] {
            assert_eq!(own(&mut reader, &format!("{prefix}  error: x")), "  error: x", "{prefix}");
        }
    }

    #[test]
    fn leaves_a_tools_own_text() {
        for line in
            ["error: x", "a.c:3: x", "npm error: x", "12 | code", "cart.js | 100 | 90", "#0 0x55 in f"]
        {
            assert_eq!(own(&mut Reader::default(), line), line);
        }
    }
}
