//! How much stays of each error and warning.

use squeeze_filter::Level;

use crate::support::{
    amid_passes, assert_cuts, assert_keeps, assert_shows, at, filter, lines, noise, passes, remark, word,
};

/// Errors of the kind of `error: no 'x'`, after which one more keeps only its headline, message and place.
fn three_of_a_kind() -> String {
    lines(3, |n| format!("error: no '{}'", word(n)))
}

/// A pytest run with a failure for each of the `reports`.
fn pytest(reports: &[String]) -> String {
    let failures = lines(reports.len(), |n| format!("______ test_{} ______\n{}", word(n), reports[n]));
    format!(
        "====== test session starts ======\n{}====== FAILURES ======\n{failures}====== 2 failed in 1s ======\n",
        passes(60)
    )
}

#[test]
fn twenty_kinds_of_error_stay_whole_at_any_level() {
    let hint = |n| format!("  hint: {}", remark(n));
    let output =
        at(Level::Hard, &amid_passes(&lines(25, |n| format!("error: bad {}\n{}", word(n), hint(n)))));
    assert_shows(&output, 25, |n| format!("error: bad {}", word(n)), 0..25);
    assert_shows(&output, 25, hint, 0..20);
}

#[test]
fn errors_are_the_same_but_for_an_address_or_a_service_and_not_but_for_a_value() {
    type Line = fn(usize) -> String;
    let cases: [(Line, usize); 4] = [
        (|n| format!("error: boom at 0x7ffe000{n}"), 3),
        (|n| format!("web-{n}  | error: boom"), 1),
        (|n| format!("error: boom with flags 0x1{n}"), 8),
        (|n| format!("error: boom in ratio 16:{n}"), 8),
    ];
    for (line, kept) in cases {
        let output = at(Level::Hard, &amid_passes(&lines(8, line).repeat(2)));
        assert_eq!(output.matches("boom").count(), kept, "{output}");
    }
}

#[test]
fn a_repeated_error_keeps_its_place_without_its_message() {
    let place = |n| format!(" --> src/a.rs:{n}:1\n");
    let error = |n| format!("error: boom\n{}Caused by: the disk that holds the cache is full", place(n));
    let output = filter(amid_passes(&lines(3, error)));
    assert_shows(&output, 3, place, 0..3);
    assert_eq!(output.matches("Caused by").count(), 1, "{output}");
}

#[test]
fn a_cause_that_one_error_gives_again_is_shown_once() {
    let causes = "Caused by: the disk that holds the cache is full\n".repeat(5);
    assert_eq!(filter(amid_passes(&format!("error: boom\n{causes}"))).matches("Caused by").count(), 1);
}

#[test]
fn a_first_error_keeps_70_values_and_a_later_one_six() {
    let value = |n| format!("  + {}", remark(n));
    let error = format!("error: no 'x'\n{}", lines(100, value));
    assert_shows(&filter(amid_passes(&error)), 100, value, (0..60).chain(90..100));
    assert_shows(&filter(amid_passes(&(three_of_a_kind() + &error))), 100, value, 0..6);
}

#[test]
fn a_long_value_is_whole_in_a_first_error_and_clipped_in_a_later_one() {
    let error = format!("error: no 'x'\n  expected: {}end", "word ".repeat(90));
    assert_keeps(&filter(amid_passes(&error)), &[&error]);
    assert_keeps(&filter(amid_passes(&(three_of_a_kind() + &error))), &["expected: word", " bytes]"]);
}

#[test]
fn long_headlines_are_clipped_the_shorter_the_less_they_add() {
    let padding = "word ".repeat(90);
    let places = lines(3, |n| format!("a.c:{n}:1: error: {padding}"));
    let errors = lines(4, |n| format!("error: no '{}' {}", word(n), padding.repeat(4)));
    let names = lines(9, |n| format!("--- FAIL: Test{}/{} (0.00s)", word(n), padding.replace(' ', "_")));
    for (input, about) in [(places, 320), (errors, 320), (names, 200)] {
        let output = filter(amid_passes(&input));
        let last = output.lines().rfind(|line| line.contains("word")).unwrap();
        assert!(last.len().abs_diff(about) < 40, "{output}");
    }
}

#[test]
fn a_warning_keeps_six_lines_of_explanation_and_no_library_frames() {
    let note = |n| format!("  note: {}", remark(n));
    let frames = lines(2, |n| format!("    at load (/app/node_modules/old/index.js:{n}:1)"));
    let output = filter(amid_passes(&format!("warning: this is old\n{}{frames}", lines(10, note))));
    assert_shows(&output, 10, note, 0..6);
    assert_cuts(&output, &["node_modules"]);
}

#[test]
fn a_trace_with_only_library_frames_keeps_the_innermost_three_and_a_later_one_the_innermost() {
    let frame = |n| format!("    at call_{} (/app/node_modules/web/core.js:{n}:1)", word(n));
    assert_shows(&filter(amid_passes(&format!("TypeError: boom\n{}", lines(9, frame)))), 9, frame, 0..3);
    let caller = |n| format!("  File \"/usr/lib/python3.11/site-packages/web/core.py\", line {n}, in run");
    let trace = |nth: usize| {
        let callers = lines(9, |n| caller(9 * nth + n));
        format!("Traceback (most recent call last):\n{callers}ValueError: bad {}\n", word(nth))
    };
    assert_shows(&filter(amid_passes(&lines(4, trace))), 36, caller, [6, 7, 8, 15, 16, 17, 24, 25, 26, 35]);
}

#[test]
fn the_line_before_an_error_stays_across_one_blank_line_but_not_two() {
    for (blanks, stays) in [("\n", true), ("\n\n", false)] {
        let output = at(Level::Hard, &format!("{}{blanks}error: boom\n", noise(200)));
        assert_eq!(output.contains("batch 199 "), stays, "{output}");
    }
}

#[test]
fn twelve_first_and_six_last_lines_of_a_failed_test_stay_at_any_level() {
    let line = |n| format!("    a_test.go:9: saw {}", remark(n));
    let input = format!("=== RUN   TestA\n{}--- FAIL: TestA (0.00s)\nFAIL\n", lines(100, line));
    assert_shows(&at(Level::Hard, &input), 100, line, (0..12).chain(94..100));
}

#[test]
fn the_middle_of_captured_output_keeps_only_trouble_and_16_odd_lines() {
    type Line = fn(usize) -> String;
    let cases: [(Line, usize); 4] = [
        (|n| format!("the worker polled its queue for {n} seconds"), 1),
        (|n| format!("the worker failed to poll for {n} seconds"), 1),
        (|n| format!("the worker saw {}", remark(n)), 2),
        (|n| remark(n) + " was seen", 16),
    ];
    for (line, kept) in cases {
        let ends = |count, from| lines(count, |n| remark(from + n));
        let captured = ends(11, 100) + &lines(30, line) + &ends(3, 200);
        let report = format!("E   assert 1 == 2\n------ Captured stdout call ------\n{captured}");
        let output = at(Level::Light, &pytest(&[report]));
        assert_shows(&output, 30, line, 0..kept);
    }
}

#[test]
fn a_hard_cut_keeps_a_logged_error_only_in_the_first_failure_of_a_kind() {
    let logged = |n| format!("ERROR    app.db:db.py:9 {}", remark(n));
    let report =
        |n| format!("a.py:3: in test\nE   assert {n} == 9\n------ Captured log call ------\n{}", logged(n));
    assert_shows(&at(Level::Hard, &pytest(&[report(0), report(1)])), 2, logged, [0]);
}

#[test]
fn a_later_trace_keeps_its_top_frame() {
    let frame = |n| format!("    at call_{} (/app/src/a.js:{n}:1)", word(n));
    let trace = |nth: usize| format!("TypeError: bad {}\n{}", word(nth), lines(3, |n| frame(3 * nth + n)));
    assert_shows(&filter(amid_passes(&lines(4, trace))), 12, frame, 0..10);
}

#[test]
fn a_cause_is_not_lost_in_the_warning_of_another_service() {
    let mixed = "api-1  | error: boom\ndb-1   | warning: this is old\napi-1  | Caused by: the disk is full";
    assert_keeps(&at(Level::Hard, &amid_passes(mixed)), &["the disk is full"]);
}

#[test]
fn a_logged_error_that_comes_again_is_only_counted() {
    let output =
        filter(lines(100, |n| format!("2026-01-02 03:04:05 ERROR request {n} was lost")) + &passes(9));
    assert_eq!(output.matches("ERROR").count(), 1, "{output}");
    assert_keeps(&output, &["x100"]);
}

#[test]
fn an_error_that_comes_again_without_its_place_is_shown_once_more() {
    let bare = passes(9) + "error: boom\n";
    let output = filter(amid_passes(&format!("error: boom\n --> src/a.rs:1:1\n{}", bare.repeat(4))));
    assert_eq!(output.matches("boom").count(), 2, "{output}");
}

#[test]
fn only_the_first_24_words_tell_kinds_of_warning_apart() {
    for (words, kept) in [(22, 10), (23, 8)] {
        let warnings = lines(10, |n| format!("warning: {}{}", "rather ".repeat(words), word(n)));
        assert_eq!(at(Level::Light, &amid_passes(&warnings)).matches("warning").count(), kept);
    }
}
