//! What changes from one run to the next without meaning anything: times, ids, temporary paths and line numbers.

use super::{Text, hash_onto, place};

/// Hashes of a line without those, from the loosest to the strictest.
#[derive(Clone, Copy)]
pub(crate) struct Hashes {
    /// For a name, a place or quoted code, in which every line number may shift.
    pub loose: u64,
    /// For other text. Spaces count, and so does any line number but that of a place before a message.
    pub detail: u64,
    /// For a failure's message and values, in which a duration or a digest may be what went wrong.
    pub message: u64,
}

impl Hashes {
    pub fn of(line: &[u8]) -> Hashes {
        let (mut hashes, mut previous): ([u64; 3], &[u8]) = ([0; 3], b"");
        let mut rest = without_line_number(line.strip_suffix(b"\r").unwrap_or(line));
        // What a test compared is a value, whatever it looks like.
        let is_value = has_values(line.trim_ascii_start());
        while !rest.is_empty() {
            let (spaces, from_token) = rest.split_while(|b| b.is_ascii_whitespace());
            let (token, later) = from_token.split_while(|b| !b.is_ascii_whitespace());
            let next = later.tokens().next().unwrap_or_default();
            let is_id = previous.ends("'") && next.is("panicked")
                || previous.is_any(&["goroutine", "pid", "PID", "at"]) && !token.has(".");
            let (is_place, is_timing) = (place::is_in(token), !is_value && is_duration(token, next));
            let is_line_number = is_place || previous.is_any(&["line", "Line"]) || previous.ends(":line");
            let is_own_place = is_place && (previous.is_empty() || token.ends(":"));
            let is_volatile = is_id && !is_place || !is_value && !is_place && is_clock(token);
            let is_address =
                token.starts("+0x") || !is_value && token.has("(0x") || is_id && token.starts("0x");
            for (strictness, hash) in hashes.iter_mut().enumerate() {
                let may_vary = is_volatile || is_own_place || strictness < 2 && is_timing;
                // The spaces before a number that varies are its padding.
                *hash = if strictness > 0 && !is_timing && !is_volatile {
                    hash_onto(*hash, spaces)
                } else {
                    *hash
                };
                *hash = if token.is_empty()
                    || is_address
                    || strictness < 2 && !is_value && !is_place && is_digest(token)
                {
                    *hash
                } else if is_temporary(token) {
                    hash_letters(
                        *hash,
                        token.rsplit(|&b| b == b'/').next().filter(|name| name.has(".")).unwrap_or_default(),
                    )
                } else if may_vary || strictness == 0 && is_line_number {
                    // The digits in a file's name are part of it.
                    let name = token
                        .iter()
                        .rposition(u8::is_ascii_alphabetic)
                        .filter(|_| is_place)
                        .map_or(0, |at| at + 1);
                    hash_letters(hash_onto(*hash, &token[..name]), &token[name..])
                } else {
                    hash_onto(*hash, token)
                };
            }
            (previous, rest) = (token, later);
        }
        let [loose, detail, message] = hashes;
        Hashes { loose, detail, message }
    }
}

/// Without the number beside quoted code, or the line and column that eslint starts with.
fn without_line_number(line: &[u8]) -> &[u8] {
    let text = line.trim_ascii_start();
    let rest = text.after("> ").map_or(text, <[u8]>::trim_ascii_start).after_number().unwrap_or(text);
    match rest.after(":").and_then(Text::after_number) {
        Some(message) if message.starts("  ") => message.trim_ascii_start(),
        _ if rest.trim_ascii_start().starts_any(&["|", "│", "= "]) => rest.trim_ascii_start(),
        _ => line,
    }
}

fn has_values(line: &[u8]) -> bool {
    line.starts_any(&["E ", "+ ", "- ", "left", "right"])
        || line.has_any(&["ssert", "xpected", "eceived", "ctual", "got ", "got:", "want", " == ", " != "])
}

/// The number that a token starts with, perhaps in brackets, and the rest.
fn split_number(token: &[u8]) -> Option<(&[u8], &[u8])> {
    let token = token.split_while(|b| b"([".contains(&b)).1;
    token.first()?.is_ascii_digit().then(|| token.split_while(|b| b.is_ascii_digit() || b".:-/".contains(&b)))
}

/// A clock, a date or a share of the work done.
fn is_clock(token: &[u8]) -> bool {
    split_number(token).is_some_and(|(number, rest)| {
        let count = |mark| number.iter().filter(|&&b| b == mark).count();
        count(b':') >= 2 || count(b'-') + count(b'/') == 2 || rest.is("%]")
    })
}

fn is_duration(token: &[u8], next: &[u8]) -> bool {
    split_number(token).is_some_and(|(_, rest)| {
        let unit = if rest.is_empty() { next } else { rest }.split_while(|b| !b")],.;".contains(&b)).0;
        unit.is_any(&["ns", "us", "µs", "ms", "s", "sec", "secs", "seconds", "m", "min"])
    })
}

fn is_temporary(token: &[u8]) -> bool {
    token.has_any(&["/tmp/", "/var/folders/", "\\Temp\\"]) && !place::is_in(token)
}

/// A long run of hexadecimal digits, as in a commit's hash or a build's name.
fn is_digest(token: &[u8]) -> bool {
    token
        .split(|b| !b.is_ascii_hexdigit())
        .any(|run| run.len() >= 12 && run.iter().any(u8::is_ascii_alphabetic))
}

fn hash_letters(hash: u64, token: &[u8]) -> u64 {
    token.split(u8::is_ascii_digit).filter(|part| !part.is_empty()).fold(hash, hash_onto)
}

#[cfg(test)]
mod tests {
    fn stable_hash(line: &[u8]) -> u64 {
        super::Hashes::of(line).loose
    }

    #[test]
    fn times_ids_temporary_paths_and_line_numbers_are_no_change() {
        for (before, after) in [
            ("thread 'a' (12) panicked at src/a.rs:9:5:", "thread 'a' (4711) panicked at src/a.rs:10:5:"),
            ("--- FAIL: TestA (0.01s)", "--- FAIL: TestA (12.30s)"),
            ("2026-01-02 03:04:05,120 WARN slow", "2026-01-03 13:14:15,999 WARN slow"),
            ("File \"a.py\", line 9, in f", "File \"a.py\", line 12, in f"),
            ("9 | let x = 1;", "10 | let x = 1;"),
            ("3:10  error  no-undef", "4:10  error  no-undef"),
            ("cannot open /tmp/tmpa1b2/out.csv", "cannot open /tmp/tmpzz_9/out.csv"),
            ("E  where <Cart object at 0x7f08fea1>", "E  where <Cart object at 0x7fb2c3d4>"),
        ] {
            assert_eq!(stable_hash(before.as_bytes()), stable_hash(after.as_bytes()), "{before}");
        }
    }

    #[test]
    fn in_a_message_only_its_own_place_may_shift() {
        let is_same = |a: &str, b: &str| {
            super::Hashes::of(a.as_bytes()).message == super::Hashes::of(b.as_bytes()).message
        };
        assert!(is_same("a.c:9:5: error: no x", "a.c:10:5: error: no x"));
        assert!(!is_same("RecordError: line 187 is bad", "RecordError: line 950 is bad"));
        assert!(!is_same("ValueError: bad row at a.csv:187", "ValueError: bad row at a.csv:950"));
        assert!(!is_same("left: \"a  b\"", "left: \"a    b\""));
        assert!(!is_same("- total", "- total "));
    }

    #[test]
    fn one_digit_in_a_value_is_a_change() {
        for (before, after) in [
            ("left: 379", "left: 378"),
            ("Expected: 30s", "Expected: 31s"),
            ("assert '03:04:05' == x", "assert '03:04:06' == x"),
            ("src/a1.rs:3: x", "src/a2.rs:3: x"),
            ("9 | let x = 1;", "9 | let x = 2;"),
            ("bad byte 0x1f", "bad byte 0x2f"),
        ] {
            assert_ne!(stable_hash(before.as_bytes()), stable_hash(after.as_bytes()), "{before}");
        }
    }
}
