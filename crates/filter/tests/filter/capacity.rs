//! Input that fills the window, or the buffer for the original.

use std::ops::Range;

use squeeze_filter::{ClientLimits, Level, Options};

use crate::promises::check_all;
use crate::support::{
    accounted, assert_cuts, assert_keeps, at, buried, filter_with, lines, noise, options, passes, remark,
    step, word,
};

/// Checks the promises with pauses on both sides of each limit, and returns the output without pauses.
fn checked(input: &str, options: &Options) -> String {
    check_all(input.as_bytes(), options, &[300_000, 700_001, (1 << 20) - 1, (1 << 20) + 1]);
    filter_with(input, options)
}

/// Distinct errors, of about 250 bytes each.
fn errors(count: usize) -> String {
    let path = "folder/".repeat(30);
    lines(count, |n| format!("{path}a.c:{n}:1: error: no member named {}", word(n)))
}

/// The level at which each of them is shown.
fn light() -> Options {
    options(|options| options.level = Level::Light)
}

/// Unknown lines that have nothing in common, of about 1,000 bytes each.
fn chatter(numbers: Range<usize>) -> String {
    numbers.map(|n| format!("{} {}\n", remark(n), word(n).repeat(330))).collect()
}

#[test]
fn a_log_with_nothing_to_cut_in_its_first_mebibyte_is_cut_later() {
    let output = checked(&(errors(4300) + &buried("error: boom")), &light());
    assert_eq!(output.matches("no member").count(), 4300);
    assert_keeps(&output, &["error: boom", "[... lines 4302-4499]"]);
}

#[test]
fn a_ceiling_keeps_the_first_errors_and_the_end_of_more_than_the_window_holds() {
    let input = errors(4300) + "4300 errors generated.\n";
    let client = ClientLimits { success_bytes: 30_000, failure_bytes: 10_000 };
    for ceiling in
        [options(|options| options.budget = Some(2000)), options(|options| options.client = Some(client))]
    {
        let output = checked(&input, &ceiling);
        assert_keeps(&output, &[&word(0), "a.c:3, 4, 5", "4300 errors generated.", "errors too"]);
        assert!(output.len() < 10_000);
    }
}

#[test]
fn a_passing_step_that_fills_the_window_gives_way_to_the_failing_one() {
    let padding = "and so on ".repeat(25);
    let chatter = lines(2500, |n| format!("{} {} {} {padding}", word(n), word(n * 7), word(n * 13)));
    let step = |name: &str, body: &str| format!("##[group]Run {name}\n##[endgroup]\n{body}{}", noise(50));
    let failure = format!("error: boom\n\n{chatter}##[error]Process completed with exit code 1.\n");
    let job = step("first", "") + &step("setup", &chatter) + &step("make test", &failure);
    let output = checked(&job, &Options::default());
    assert_keeps(&output, &["Run make test", "error: boom", "exit code 1"]);
    assert_cuts(&output, &["Run setup"]);
    assert!(output.len() < 10_000, "{output}");
}

#[test]
fn a_hunk_that_fills_the_window_keeps_every_changed_line() {
    let padding = "word ".repeat(40);
    let body = lines(2000, |n| format!("+added {n} {padding}\n {padding}\n {padding}"));
    let diff = format!("diff --git a/a b/a\n@@ -1,4000 +1,6000 @@\n{body}");
    assert_eq!(checked(&diff, &Options::default()).matches("+added").count(), 2000);
}

#[test]
fn a_test_whose_output_fills_the_window_keeps_its_failure() {
    let padding = "word ".repeat(200);
    let printed = lines(700, |n| format!("    a_test.go:9: saw {} {padding}", word(n)));
    let input =
        format!("=== RUN   TestA\n{printed}    a_test.go:12: got 1, want 2\n--- FAIL: TestA (0.00s)\nFAIL\n");
    assert_keeps(&checked(&input, &Options::default()), &["got 1, want 2", "--- FAIL: TestA"]);
}

#[test]
fn a_cut_that_would_not_pay_is_not_made_after_the_first_mebibyte() {
    let input = errors(4300) + &passes(4) + "error: boom\n";
    assert!(filter_with(&input, &light()) == input);
}

#[test]
fn a_nul_just_after_the_first_mebibyte_does_not_mean_binary() {
    let mut input = errors(4300) + &buried("error: boom");
    input.insert((1 << 20) + 100, '\0');
    assert!(filter_with(&input, &light()).contains("[... lines 4302-4499]"));
}

#[test]
fn errors_early_in_a_step_that_is_too_long_to_hold_are_shown_or_counted() {
    let body = passes(800) + &chatter(0..50) + &errors(1000) + "\n" + &chatter(50..3000);
    let so_far = at(Level::Hard, &step("make", &body));
    assert_eq!(accounted(&so_far, 1000, |n| format!("named {}\n", word(n))), 1000, "{so_far}");
}

#[test]
fn a_heading_outlasts_a_full_window() {
    let chatter = chatter(0..600);
    let output = at(Level::Hard, &format!("{}/app/src/cart.js\n{chatter}\n\nerror: boom\n", noise(400)));
    assert_keeps(&output, &["/app/src/cart.js\n", "error: boom"]);
}
