//! Small things done to text throughout this crate.

pub(crate) mod words;

use std::borrow::Cow;

use squeeze_filter::estimate_tokens;

pub(crate) const HEADLINE_BYTES: usize = 200;

pub(crate) fn tokens(text: &str) -> usize {
    estimate_tokens(text.as_bytes())
}

/// As [`tokens`], from a quarter of each kilobyte. A short text is counted in full.
pub(crate) fn sampled_tokens(text: &str) -> usize {
    const STRIDE: usize = 1024;
    if text.len() < STRIDE {
        return tokens(text);
    }
    let samples = || text.as_bytes().chunks(STRIDE).map(|chunk| &chunk[..chunk.len().min(STRIDE / 4)]);
    samples().map(estimate_tokens).sum::<usize>() * text.len() / samples().map(<[u8]>::len).sum::<usize>()
}

/// Whether `word` is on a short list with spaces between its words.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}

/// The start and the end of `text` in about `budget` tokens, with a marker that cites `line` for the rest.
pub(crate) fn abridged(text: &str, budget: usize, line: usize) -> String {
    let size = tokens(text);
    if size <= budget + budget / 4 {
        return text.to_owned();
    }
    let bytes = text.len() * budget / size;
    let head = &text[..text.floor_char_boundary(bytes * 2 / 3)];
    let tail = &text[text.ceil_char_boundary(text.len() - bytes / 3)..];
    // Each part ends with a line or a sentence, if that costs at most half of it.
    let ends = ["\n", ". ", " "];
    let head_end = ends.iter().find_map(|end| head.rfind(end).filter(|at| at * 2 > head.len()));
    let tail_start = ends.iter().find_map(|end| tail.find(end).filter(|at| at * 2 < tail.len()));
    let (head, tail) =
        (&head[..head_end.map_or(head.len(), |at| at + 1)], &tail[tail_start.map_or(0, |at| at + 1)..]);
    format!("{}\n[... whole at line {line} of the transcript]\n{}", head.trim_end(), tail.trim_start())
}

/// The line of an output that most likely names the cause of a failure.
pub(crate) fn error_line(output: &str) -> Option<&str> {
    output.lines().find(|line| "error Error ERROR fatal FAIL".split(' ').any(|word| line.contains(word)))
}

/// At most `bytes` of `text`, with a marker if that is not all.
pub(crate) fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    format!("{}[... clipped]", &text[..text.floor_char_boundary(bytes)]).into()
}

/// The start of `text`, on one line.
pub(crate) fn headline(text: &str, bytes: usize) -> String {
    match text.trim().split_once('\n') {
        Some((first, _)) if first.len() <= bytes => format!("{} [... clipped]", first.trim_end()),
        _ => clip(text.trim(), bytes).into_owned(),
    }
}

/// `text` as a code block that nothing inside it can close.
pub(crate) fn fenced(text: &str) -> String {
    let fence = "`".repeat(3.max(longest_backtick_run(text) + 1));
    format!("{fence}\n{}\n{fence}", text.trim_end_matches('\n'))
}

/// The start of a command or an error, as a code span.
pub(crate) fn brief(text: &str) -> String {
    code(&headline(&text.replace('\0', ""), HEADLINE_BYTES))
}

/// A command or a path as a code span.
pub(crate) fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_backtick_run(text) + 1);
    let pad = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// "1 call", "2 calls".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "turn 3", "turns 3, 4, 9", and for many, the first and last few.
pub fn turns(turns: &[usize]) -> String {
    let mut turns = turns.to_vec();
    turns.dedup();
    let list = |turns: &[usize]| turns.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    match turns.len() {
        1 => format!("turn {}", turns[0]),
        ..=6 => format!("turns {}", list(&turns)),
        len => format!("turns {} ... {}", list(&turns[..3]), list(&turns[len - 2..])),
    }
}

/// `path` made absolute against `directory`, if that is known, without `.` and `..`.
pub(crate) fn resolve(directory: &str, path: &str) -> String {
    let (directory, path) = (with_slashes(directory), with_slashes(path));
    let base = if path.starts_with(['/', '~']) { "" } else { &directory };
    let mut parts = Vec::new();
    for part in base.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    let root = if base.starts_with('/') || path.starts_with('/') { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}

/// `C:\app` as `/c/app`, which is how Git Bash on the same machine spells it.
fn with_slashes(path: &str) -> String {
    let path = path.replace('\\', "/");
    let [drive, b':', b'/', ..] = *path.as_bytes() else { return path };
    format!("/{}{}", drive.to_ascii_lowercase() as char, &path[2..])
}

/// `path` as seen from `directory`, if it lies inside.
pub(crate) fn relative<'a>(directory: &str, path: &'a str) -> &'a str {
    let inside = path.strip_prefix(directory).and_then(|rest| rest.strip_prefix('/'));
    inside.filter(|_| !directory.is_empty()).unwrap_or(path)
}

/// A hash that is the same in every process.
pub(crate) fn fingerprint(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_path_resolve_alike() {
        for path in ["src/a.rs", "./src//a.rs", "../app/src/a.rs", "/app/src/a.rs"] {
            assert_eq!(resolve("/app", path), "/app/src/a.rs");
        }
        assert_eq!(relative("/app", "/apple/a.rs"), "/apple/a.rs");
    }

    #[test]
    fn a_sample_is_close_to_the_full_count() {
        for text in
            [include_str!("../waste/mod.rs"), include_str!("../../../../testdata/transcripts/gemini.jsonl")]
        {
            assert!(sampled_tokens(text).abs_diff(tokens(text)) * 10 < tokens(text));
        }
    }

    #[test]
    fn quoted_text_cannot_close_its_fence() {
        assert_eq!(fenced("```\n# x\n"), "````\n```\n# x\n````");
    }
}
