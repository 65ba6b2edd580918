//! The promises that hold for any input, as checks. The fuzzer uses this file too.

use std::collections::BTreeSet;

use squeeze_filter::{Filter, Options, Recall, Report, estimate_tokens};

pub const ID: &str = "12345678";
/// An error that tests plant in logs. Whatever surrounds it, it is shown or counted.
pub const PLANTED: &str = "fatal: cannot read the quokka ledger";

/// What a filter wrote, and what it reported.
pub struct Run {
    pub bytes: Vec<u8>,
    pub report: Report,
    /// Some of it was read as a document, whose lines are laid out anew.
    is_relaid: bool,
}

/// Filters `input` in reads that end at `cuts`, with a pause after each if `pauses`.
pub fn run_split(input: &[u8], options: &Options, cuts: &[usize], pauses: bool) -> Run {
    let recall = || Some(Recall { id: ID.to_owned(), partial: false });
    let mut cuts: Vec<usize> = cuts.iter().map(|cut| cut % (input.len() + 1)).collect();
    cuts.sort_unstable();
    let (mut filter, mut bytes, mut at) = (Filter::new(options.clone()), Vec::new(), 0);
    let is_document = |report: &Report| {
        ["json", "search", "listing", "source", "prose", "dependencies"].contains(&report.content_type.name())
    };
    let mut is_relaid = false;
    for cut in cuts {
        filter.feed(&input[at..cut], &mut bytes);
        if pauses {
            filter.idle(&mut bytes, recall);
        }
        is_relaid |= is_document(&filter.report()) && !bytes.is_empty();
        at = cut;
    }
    filter.feed(&input[at..], &mut bytes);
    let report = filter.finish(&mut bytes, recall);
    // A long document goes out in sections, and may have given way to a log within one read.
    is_relaid |= is_document(&report)
        || [&b" matches]\n"[..], b" items]"].iter().any(|marker| find(&bytes, marker).is_some());
    Run { bytes, report, is_relaid }
}

/// Panics unless filtering `input`, in reads that end at `cuts`, keeps every promise.
pub fn check_all(input: &[u8], options: &Options, cuts: &[usize]) {
    let whole = run_split(input, options, &[], false);
    let split = run_split(input, options, cuts, false);
    assert!(whole.bytes == split.bytes, "the output depends on how the input is split");
    let paused = run_split(input, options, cuts, true);
    for (run, is_paused) in [(&whole, false), (&paused, true)] {
        // A budget is kept in UTF-8, which takes three bytes for some characters where UTF-16 takes two.
        let is_recoded = is_utf16(input)
            && options.budget.is_some_and(|budget| is_paused || estimate_tokens(input) > budget);
        let most = if is_recoded { input.len() * 3 / 2 } else { input.len() };
        assert!(run.bytes.len() <= most, "{} bytes came of {}", run.bytes.len(), input.len());
        assert!(options.budget.is_none_or(|budget| estimate_tokens(&run.bytes) <= budget), "over the budget");
    }
    let is_asked = options.budget.is_some() || !options.drop.is_empty();
    let is_binary = input[..input.len().min(8192)].contains(&0) && !is_utf16(input);
    if !is_asked && (is_binary || estimate_tokens(input) < 250 && !is_utf16(input)) {
        assert!(whole.bytes == input, "small or binary input was changed");
    }
    if is_binary {
        return;
    }
    for run in [&whole, &paused] {
        check_planted(input, run, options);
    }
    // A budget may leave no room for the last marker, or for the recall command.
    let read = |run| shown_lines(input, run, options.budget.is_none());
    if let (Some(kept), Some(with_pauses)) = (read(&whole), read(&paused)) {
        let lost: Vec<_> = kept.difference(&with_pauses).collect();
        let has_ceiling = options.budget.is_some() || options.client.is_some();
        assert!(has_ceiling || whole.bytes == input || lost.is_empty(), "pauses lost lines {lost:?}");
    }
}

/// Panics unless the first line that is [`PLANTED`] is shown, or counted in its gap and in the closing line.
fn check_planted(input: &[u8], run: &Run, options: &Options) {
    let is_planted = |line: &[u8]| without_stamp(line) == PLANTED.as_bytes();
    let Some(index) = input.split(|&b| b == b'\n').position(is_planted) else { return };
    let output = String::from_utf8_lossy(&run.bytes);
    if run.is_relaid || output.contains("quokka") || options.budget.is_some_and(|budget| budget < 100) {
        return;
    }
    let is_around =
        |line: &&str| gap(line).is_some_and(|(first, last)| (first..=last).contains(&(index + 1)));
    let is_counted = |marker: &str| marker.contains(" error");
    let closing = output.lines().next_back().unwrap_or_default();
    // Under a ceiling, the closing line alone may stand for the last gap.
    let has_ceiling = options.budget.is_some() || options.client.is_some();
    assert!(
        output.lines().find(is_around).map_or(has_ceiling, is_counted),
        "line {} is silent in:\n{output}",
        index + 1
    );
    assert!(is_counted(closing), "the closing line counts no error: {closing}");
}

fn is_utf16(input: &[u8]) -> bool {
    input.starts_with(b"\xff\xfe") || input.starts_with(b"\xfe\xff")
}

/// The numbers of the input's lines that the output shows. Panics unless the output is the input's
/// own lines, in order, and every other line is furniture or lies in a marked gap.
///
/// `None` for what is laid out anew, and for input that has markers of its own.
fn shown_lines(input: &[u8], run: &Run, has_room: bool) -> Option<BTreeSet<usize>> {
    let lines: Vec<Vec<u8>> = input.split_inclusive(|&b| b == b'\n').map(without_colour).collect();
    if run.is_relaid || is_utf16(input) || lines.iter().any(|line| find(line, b"[... ").is_some()) {
        return None;
    }
    let has_diff = lines.iter().any(|line| {
        find(line, b"@@ -").is_some() || find(line, b"diff -").is_some() || find(line, b"--- ").is_some()
    });
    let has_commits = lines.iter().any(|line| find(line, b"commit ").is_some());
    let is_furniture = |line: &[u8]| {
        let visible = without_controls(line);
        let text = without_stamp(&visible);
        text.trim_ascii().is_empty()
            || has_diff
                && [&b" "[..], b"index ", b"--- ", b"+++ ", b"similarity ", b"\\ "]
                    .iter()
                    .any(|start| find(text, start).is_some())
            || without_prefix(text).is_empty()
            || has_commits && is_in_header(line)
    };
    let (mut next, mut kept, mut cut) = (0, BTreeSet::new(), 0);
    for shown in run.bytes.split_inclusive(|&b| b == b'\n').map(without_colour) {
        let context = String::from_utf8_lossy(&shown);
        if let Some((first, last)) = gap(&context) {
            // A prompt that was drawn over afterwards counts as not shown.
            if next == first && is_redrawn(&lines[next - 1]) {
                kept.remove(&next);
                next -= 1;
            }
            assert!(next < first && last <= lines.len(), "{context} is out of order, after line {next}");
            assert!(
                lines[next..first - 1].iter().all(|line| is_furniture(line)),
                "unmarked cut before {context}"
            );
            (next, cut) = (last, cut + last - first + 1);
        } else if !(context.starts_with("[... ")
            && context.ends_with(']')
            && context.matches(']').count() == 1
            || shown.trim_ascii().is_empty())
        {
            let following = || lines[next..].iter().find(|line| !is_furniture(line));
            // Texts that were drawn over each other in one line may come out as several.
            let mut drawn = lines[..next].iter().rev().take_while(|line| is_redrawn(line)).take(8);
            if drawn.any(|line| is_drawn_in(line, &shown))
                && !following().is_some_and(|line| is_shown_as(line, &shown) || is_drawn_in(line, &shown))
            {
                continue;
            }
            loop {
                assert!(next < lines.len(), "not from the input: {context}");
                if is_shown_as(&lines[next], &shown)
                    || is_drawn_in(&lines[next], &shown)
                    || is_short_header(&lines[next..], &shown)
                {
                    break;
                }
                assert!(is_furniture(&lines[next]), "line {} is gone unmarked, before {context}", next + 1);
                next += 1;
            }
            next += 1;
            kept.extend((!is_furniture(&lines[next - 1])).then_some(next));
        }
    }
    if !has_room {
        return Some(kept);
    }
    assert!(
        lines[next..].iter().all(|line| is_furniture(line)),
        "unmarked cut after line {next}: {:?}\n{}",
        String::from_utf8_lossy(&lines[next.saturating_sub(1)..].join(&b'\n')),
        String::from_utf8_lossy(&run.bytes)
    );
    assert_eq!(cut as u64, run.report.lines_cut, "the count of cut lines is wrong");
    let last = run.bytes.trim_ascii_end().rsplit(|&b| b == b'\n').next().unwrap_or_default();
    assert!(cut == 0 || find(last, format!("squeeze show {ID}").as_bytes()).is_some(), "no closing line");
    Some(kept)
}

fn is_redrawn(line: &[u8]) -> bool {
    line.contains(&b'\r') || line.contains(&0x1b)
}

/// Whether `line` moves the cursor, and has the characters of `shown` in order, its spaces and markers aside.
fn is_drawn_in(line: &[u8], shown: &[u8]) -> bool {
    let (mut rest, mut is_in_marker) = (line.iter(), false);
    let mut is_there = |at: usize| {
        is_in_marker |= shown[at..].starts_with(b"[... ");
        let is_own = is_in_marker || shown[at] == b' ';
        is_in_marker &= shown[at] != b']';
        is_own || rest.any(|&byte| byte == shown[at])
    };
    is_redrawn(line) && (0..shown.len()).all(&mut is_there)
}

/// The line without its escape sequences, and without the marks that CI runners draw and erase.
fn without_controls(line: &[u8]) -> Vec<u8> {
    let is_mark = |text: &&[u8]| [&b"travis_"[..], b"section_"].iter().any(|mark| find(text, mark).is_some());
    let mut visible = Vec::new();
    for drawing in line.split(|&b| b == b'\r').filter(|drawing| !is_redrawn(line) || !is_mark(drawing)) {
        let mut pieces = drawing.split(|&b| b == 0x1b);
        visible.extend(pieces.next().unwrap_or_default());
        for piece in pieces {
            let len = match piece {
                [b'[', rest @ ..] => 2 + rest.iter().take_while(|b| (0x20..0x40).contains(*b)).count(),
                [b']' | b'_', ..] => piece.iter().position(|&b| b == 7).map_or(piece.len(), |at| at + 1),
                [b'(' | b')', ..] => 2,
                _ => 1,
            };
            visible.extend(piece.get(len..).unwrap_or_default());
        }
    }
    visible
}

/// Whether it is a line of a commit's header that the short form stands for, or the empty graph beside one.
fn is_in_header(line: &[u8]) -> bool {
    let text = &line[line.iter().take_while(|b| b"*|/\\_ ".contains(b)).count()..];
    text.is_empty()
        || ["Author", "Date:", "Merge:", "Commit"].iter().any(|name| text.starts_with(name.as_bytes()))
}

/// Whether `shown` is made of the words of the commit's header that `lines` start with.
fn is_short_header(lines: &[Vec<u8>], shown: &[u8]) -> bool {
    let len = 1 + lines[1..].iter().take_while(|line| is_in_header(line)).count();
    let header = lines[..len].join(&b' ');
    find(&lines[0], b"commit ").is_some()
        && shown.split(|&b| b == b' ').all(|word| find(&header, word).is_some())
}

fn gap(line: &str) -> Option<(usize, usize)> {
    let range = line.strip_prefix("[... line")?.trim_start_matches('s').trim().split([']', ':']).next()?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    Some((first.parse().ok()?, last.parse().ok()?))
}

/// Whether the pieces of `shown`, between its markers, stand in `line` in order.
fn is_shown_as(mut line: &[u8], mut shown: &[u8]) -> bool {
    if find(shown, b"[... ").is_none() {
        // A line's own text may end in what looks like a stamp, and is no blank line for that.
        return line == shown
            || without_stamp(line) == without_stamp(shown) && !without_stamp(shown).is_empty()
            || without_stamp(line) == shown
            || find(line, b"^[[").is_some() && find(line, shown).is_some();
    }
    while !shown.is_empty() {
        let (piece, rest) = shown.split_at(find(shown, b"[... ").unwrap_or(shown.len()));
        let Some(at) = find(line, piece.trim_ascii_end()) else { return false };
        line = &line[at + piece.trim_ascii_end().len()..];
        shown = find(rest, b"]").map_or(&[], |end| &rest[end + 1..]);
    }
    true
}

fn find(text: &[u8], needle: &[u8]) -> Option<usize> {
    let Some(&first) = needle.first() else { return Some(0) };
    memchr::memchr_iter(first, text).find(|&at| text[at..].starts_with(needle))
}

fn without_stamp(line: &[u8]) -> &[u8] {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let is_stamp = |&zone: &usize| {
        line[zone] == b'Z' && line[zone - 8] == b'.' && line[zone - 7..zone].iter().all(u8::is_ascii_digit)
    };
    // `gh` puts a job and a step before the stamp, and their names may hold anything.
    let third_column = line.splitn(3, |&b| b == b'\t').nth(2).filter(|_| !line.starts_with(b"20"));
    let third_column = third_column.map(|rest| rest.strip_prefix("\u{feff}".as_bytes()).unwrap_or(rest));
    let after_columns = third_column.filter(|rest| rest.len() > 27).map(|rest| line.len() - rest.len() + 27);
    after_columns
        .into_iter()
        .chain(27..line.len())
        .find(is_stamp)
        .map_or(line, |zone| line.get(zone + 2..).unwrap_or_default())
}

/// A line that is only a stream's prefix is a blank line of that stream.
fn without_prefix(line: &[u8]) -> &[u8] {
    let line = line.trim_ascii();
    let is_prefix = line.split(|&b| b == b' ').filter(|word| !word.is_empty()).count() <= 2
        && b"|:]=".contains(line.last().unwrap_or(&b':'));
    if is_prefix && line.len() > 2 { &[] } else { line }
}

/// The line without its ending and its colour codes.
fn without_colour(line: &[u8]) -> Vec<u8> {
    let (mut plain, mut rest) = (Vec::new(), line);
    while let Some(at) = find(rest, b"\x1b[") {
        let len = rest[at + 2..].iter().take_while(|b| b.is_ascii_digit() || **b == b';').count();
        let is_colour = rest.get(at + 2 + len) == Some(&b'm');
        plain.extend_from_slice(&rest[..if is_colour { at } else { at + 2 }]);
        rest = &rest[at + 2 + if is_colour { len + 1 } else { 0 }..];
    }
    plain.extend_from_slice(rest);
    while plain.pop_if(|last| b"\r\n".contains(last)).is_some() {}
    plain
}
