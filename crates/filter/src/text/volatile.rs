//! What changes from one run to the next without meaning anything: times, ids, temporary paths and line numbers.

use super::{Text, hash_onto, place};

/// Hashes of a line without those. Every other digit counts.
#[derive(Clone, Copy)]
pub(crate) struct Hashes {
    pub stable: u64,
    /// For a failure's message, in which a duration or a digest may be what went wrong.
    pub message: u64,
}

impl Hashes {
    pub fn of(line: &[u8]) -> Hashes {
        let (mut hashes, mut previous): ([u64; 2], &[u8]) = ([0; 2], b"");
        let mut tokens = without_line_number(line).tokens().peekable();
        // What a test compared is a value, whatever it looks like.
        let is_value = has_values(line);
        while let Some(token) = tokens.next() {
            let next = tokens.peek().copied().unwrap_or_default();
            let is_line_number = previous.is_any(&["line", "Line"]) || previous.ends(":line");
            let is_id = previous.ends("'") && next.is("panicked")
                || previous.is_any(&["goroutine", "pid", "PID", "at"]) && !token.has(".");
            if is_temporary(token) {
                let name = token.rsplit(|&b| b == b'/').next().unwrap_or(token);
                hashes = hashes.map(|hash| hash_letters(hash, if name.has(".") { name } else { b"" }));
            } else if place::is_in(token) {
                // The digits in a file's name are part of it.
                let (path, numbers) =
                    token.split_at(token.iter().rposition(u8::is_ascii_alphabetic).map_or(0, |at| at + 1));
                hashes = hashes.map(|hash| hash_letters(hash_onto(hash, path), numbers));
            } else if !(token.starts("+0x") || !is_value && token.has("(0x") || is_id && token.starts("0x")) {
                let is_volatile = is_line_number || is_id || !is_value && is_clock(token);
                let add = |hash, is_volatile| {
                    if is_volatile { hash_letters(hash, token) } else { hash_onto(hash, token) }
                };
                let [stable, message] = &mut hashes;
                *message = add(*message, is_volatile);
                if is_value || !is_digest(token) {
                    *stable = add(*stable, is_volatile || !is_value && is_duration(token, next));
                }
            }
            previous = token;
        }
        let [stable, message] = hashes;
        Hashes { stable, message }
    }
}

/// Without the number beside quoted code, or the line and column that eslint starts with.
fn without_line_number(line: &[u8]) -> &[u8] {
    let rest = line.after("> ").map_or(line, <[u8]>::trim_ascii_start).after_number().unwrap_or(line);
    match rest.after(":").and_then(Text::after_number) {
        Some(message) if message.starts("  ") => message,
        _ if rest.trim_ascii_start().starts_any(&["|", "│"]) => rest,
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
        super::Hashes::of(line).stable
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
