//! Which view of a record shows each of its lines. A line stays by default, and goes by exception.

use super::{Frame, Part, Reason, Row, View, Window};
use crate::budget::Policy;
use crate::text::{Text, hash};

/// Sets the views of a failure's or a warning's rows. It may be done again when the record has grown.
pub(crate) fn problem(window: &mut Window, id: u32) {
    let rows = &window.records[id as usize].rows;
    if rows.len() == 1 && window.rows[rows.start as usize].part == Part::Head {
        return;
    }
    let mut indices = Vec::with_capacity(rows.len());
    indices.extend(window.rows_of(id));
    let mut rows: Vec<Row> = indices.iter().map(|&index| window.rows[index]).collect();
    by_part(&mut rows);
    quoted_line(&mut rows, window);
    if rows.iter().any(|row| frame(row).is_some()) {
        last_exception(&mut rows);
        frames(&mut rows, window, window.records[id as usize].is_titled);
    }
    listing(&mut rows);
    runs(&mut rows, window);
    if rows.iter().map(|row| row.len as usize).sum::<usize>() > Policy::RECORD_START + Policy::RECORD_END {
        equal_values(&mut rows, window);
        middle(&mut rows);
    }
    for (&index, row) in indices.iter().zip(rows) {
        window.rows[index] = row;
    }
}

/// A hunk that agreed with its counts loses its context: without a marker at its ends, and with one within.
pub(crate) fn hunk(window: &mut Window, id: u32) {
    let range = window.records[id as usize].rows.clone();
    let rows = &mut window.rows[range.start as usize..range.end as usize];
    let is_change = |row: &Row| row.record == id && row.part == Part::Value;
    let (Some(first), Some(last)) = (rows.iter().position(is_change), rows.iter().rposition(is_change))
    else {
        return;
    };
    for (index, row) in
        rows.iter_mut().enumerate().filter(|(_, row)| row.record == id && row.part == Part::Context)
    {
        row.hide(if (first..last).contains(&index) { Reason::Context } else { Reason::Furniture });
    }
}

fn frame(row: &Row) -> Option<Frame> {
    if let Part::Frame(frame) = row.part { Some(frame) } else { None }
}

fn by_part(rows: &mut [Row]) {
    let (mut messages, mut values, mut details, mut places) = (0, 0, 0, 0);
    let first = |count: &mut usize, most: usize, view: View| {
        *count += 1;
        if *count <= most { view } else { View::Full }
    };
    for row in rows {
        row.repeats = 0;
        row.view = match row.part {
            Part::Head => View::Location,
            Part::Place => first(&mut places, 1, View::Location),
            Part::Message if messages == 0 => first(&mut messages, 1, View::Headline),
            Part::Message => first(&mut messages, Policy::BRIEF_MESSAGES, View::Brief),
            Part::Value => first(&mut values, Policy::BRIEF_VALUES, View::Brief),
            Part::Detail | Part::Follower => first(&mut details, Policy::BRIEF_DETAILS, View::Brief),
            _ => View::Full,
        };
        if row.part == Part::Boilerplate {
            row.hide(Reason::Boilerplate);
        }
    }
}

/// A label or a caret means little without the line of code above it.
fn quoted_line(rows: &mut [Row], window: &Window) {
    let is_pointer = |row: &Row| {
        matches!(row.part, Part::Source | Part::Value) && window.words(row).starts_any(&["|", "│", "^"])
    };
    if let Some(at) = (1..rows.len()).find(|&at| is_pointer(&rows[at]) && rows[at - 1].part == Part::Source) {
        (rows[at - 1].view, rows[at].view) = (View::Brief, View::Brief);
    }
}

/// Of a chain of exceptions that Python prints, the last is the one that ended the run.
fn last_exception(rows: &mut [Row]) {
    let is_raised = |&at: &usize| {
        rows[at].part == Part::Message
            && matches!(rows[at - 1].part, Part::Frame(_) | Part::AfterFrame | Part::BeforeFrame)
    };
    if rows.iter().filter_map(frame).any(|frame| frame.is_innermost_last)
        && let Some(last) = (1..rows.len()).rev().find(is_raised)
    {
        rows.iter_mut().filter(|row| row.view == View::Headline).for_each(|row| row.view = View::Brief);
        rows[last].view = View::Headline;
    }
}

/// The user's frames stay once each, and a library's only where it raised the error.
fn frames(rows: &mut [Row], window: &Window, is_test: bool) {
    // Rust gives a function's name and its place a line each, and only the place shows whose it is.
    for at in 1..rows.len() {
        if frame(&rows[at]).is_some_and(|frame| frame.is_library)
            && window.words(&rows[at]).starts("at ")
            && window.words(&rows[at - 1]).after_number().is_some()
            && let Part::Frame(name) = &mut rows[at - 1].part
        {
            name.is_library = true;
        }
    }
    let mut inward = Vec::with_capacity(rows.len());
    inward.extend((0..rows.len()).filter(|&at| frame(&rows[at]).is_some()));
    let is_innermost_last = frame(&rows[inward[0]]).is_some_and(|frame| frame.is_innermost_last);
    let is_own = |row: &Row| frame(row).is_some_and(|frame| !frame.is_library);
    let mut seen = Vec::new();
    for &at in &inward {
        if !is_own(&rows[at]) {
            rows[at].hide(Reason::LibraryFrame);
        } else if seen.contains(&hash(window.words(&rows[at]))) {
            rows[at].hide(Reason::Recursion);
        } else if seen.len() < 256 {
            seen.push(hash(window.words(&rows[at])));
        }
    }
    if !is_innermost_last {
        inward.reverse();
    }
    // Python's last frame is often a helper, and the call to it says more.
    let is_head_a_frame = window.words(&rows[0]).has(":in ");
    for &at in inward.iter().rev().take(usize::from(!is_head_a_frame) + usize::from(is_innermost_last)) {
        if is_own(&rows[at]) || is_test_machinery(window.words(&rows[at])) {
            break;
        }
        rows[at].view = View::Full;
    }
    if rows.iter().all(|row| row.part != Part::Place) {
        let mut own = inward.iter().copied().filter(|&at| is_own(&rows[at]));
        let (innermost, outermost) = (own.next_back(), own.next().filter(|_| is_test));
        for at in [innermost.or(inward.last().copied()), outermost].into_iter().flatten() {
            rows[at].view = View::Location;
        }
    }
    follow_frames(rows.iter_mut(), Part::AfterFrame);
    follow_frames(rows.iter_mut().rev(), Part::BeforeFrame);
}

/// A frame that only reports a failed assertion says nothing of its cause.
fn is_test_machinery(frame: &[u8]) -> bool {
    frame.has_any(&[
        "ssert", "expect", "unittest", "pytest", "jest", "vitest", "junit", "panic", "unwind", "node:",
        "runtime",
    ])
}

/// Gives each row that is a `follower` the fate of the last frame before it.
fn follow_frames<'a>(rows: impl Iterator<Item = &'a mut Row>, follower: Part) {
    let (mut view, mut reason) = (View::Full, Reason::LibraryFrame);
    for row in rows {
        match row.part {
            Part::Frame(_) => (view, reason) = (row.view, row.reason),
            part if part != follower => {}
            _ if view == View::Hidden => row.hide(if reason.keeps() { Reason::LibraryFrame } else { reason }),
            _ if view == View::Location => row.view = View::Brief,
            _ => {}
        }
    }
}

/// Of the functions that a traceback quotes, the failing test's own stays.
fn listing(rows: &mut [Row]) {
    let first_frame = rows.iter().position(|row| frame(row).is_some()).unwrap_or(rows.len());
    let quoted = rows.iter_mut().enumerate().rev().filter(|(_, row)| row.part == Part::Listing);
    let mut left = Policy::LISTING_LINES;
    for (at, row) in quoted {
        match left.checked_sub(1).filter(|_| at < first_frame) {
            Some(fewer) => left = fewer,
            None => row.hide(Reason::FarInside),
        }
    }
}

/// A line that comes many times in a row is shown once, with its count.
pub(crate) fn runs(rows: &mut [Row], window: &Window) {
    for run in rows.chunk_by_mut(|a, b| a.len == b.len && a.len > 0 && window.words(a) == window.words(b)) {
        if let [first, others @ ..] = run
            && others.len() >= 3
            && first.view != View::Hidden
        {
            first.repeats = others.len() as u32 + 1;
            others.iter_mut().for_each(|row| row.hide(Reason::Recursion));
        }
    }
}

/// Of a long diff of two values, the changed lines stay, with those beside them.
fn equal_values(rows: &mut [Row], window: &Window) {
    let changes: Vec<bool> = rows
        .iter()
        .map(|row| {
            let text = window.words(row);
            let value = text.after("E ").map_or(text, <[u8]>::trim_ascii_start);
            row.part == Part::Value && value.starts_any(&["+ ", "- ", "? "])
        })
        .collect();
    // A list has dashes too, but no plus signs.
    if !rows.iter().zip(&changes).any(|(row, &is_change)| is_change && window.words(row).has("+ ")) {
        return;
    }
    for (at, row) in rows.iter_mut().enumerate() {
        let near = at.saturating_sub(Policy::DIFF_CONTEXT)..changes.len().min(at + Policy::DIFF_CONTEXT + 1);
        if row.view == View::Full
            && matches!(row.part, Part::Value | Part::Detail)
            && !changes[near].contains(&true)
        {
            row.hide(Reason::Context);
        }
    }
}

/// A long record keeps its two ends. Its values have room of their own, so that what surrounds them goes first.
fn middle(rows: &mut [Row]) {
    let has_start = rows[0].part == Part::Head;
    for is_value in [true, false] {
        let mut rest =
            rows.iter_mut().filter(|row| row.view == View::Full && (row.part == Part::Value) == is_value);
        let mut bytes = 0;
        while has_start
            && bytes < Policy::RECORD_START
            && let Some(row) = rest.next()
        {
            bytes += row.size();
        }
        bytes = 0;
        while bytes < Policy::RECORD_END
            && let Some(row) = rest.next_back()
        {
            bytes += row.size();
        }
        rest.for_each(|row| row.hide(Reason::FarInside));
    }
}
