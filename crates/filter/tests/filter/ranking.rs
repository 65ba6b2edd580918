//! Where the limits of each rank lie.

use squeeze_filter::{Filter, Level, Options, estimate_tokens};

use crate::promises::{check_all, run_split};
use crate::support::{
    assert_cuts, assert_keeps, at, buried, filter, filter_with, lines, noise, options, word,
};

/// The output so far, when the input pauses after `input`.
fn after_pause(level: Level, input: &str) -> String {
    let (mut filter, mut output) = (Filter::new(options(|options| options.level = level)), Vec::new());
    filter.feed(input.as_bytes(), &mut output);
    filter.idle(&mut output, || None);
    String::from_utf8(output).unwrap()
}

#[test]
fn eight_bare_names_of_failed_tests_stay_at_any_level() {
    let input = buried(&(lines(30, |n| format!("--- FAIL: Test{} (0.00s)", word(n))) + "FAIL"));
    assert_eq!(at(Level::Hard, &input).matches("--- FAIL").count(), 8);
}

#[test]
fn an_error_keeps_200_places_at_most() {
    let input = buried(&lines(300, |n| format!("a.c:{n}:1: error: bad thing")));
    assert_eq!(at(Level::Light, &input).matches("bad thing").count(), 200);
}

#[test]
fn every_distinct_error_of_one_kind_stays_at_any_level() {
    let input = buried(&lines(60, |n| format!("a.c:{n}:1: error: no member '{}'", word(n))));
    assert_eq!(at(Level::Hard, &input).matches("no member").count(), 60);
}

#[test]
fn later_errors_of_a_kind_are_clipped_shorter() {
    let padding = "word ".repeat(100);
    let output = filter(buried(&lines(5, |n| format!("a.c:{n}:1: error: no '{}' in {padding}", word(n)))));
    let errors = output.lines().filter(|line| line.contains("error: no"));
    assert_eq!(
        errors.map(|line| line.contains(" bytes]")).collect::<Vec<_>>(),
        [false, false, false, true, true]
    );
}

#[test]
fn a_deep_trace_keeps_its_first_24_and_last_8_frames() {
    let frames = lines(60, |n| format!("    at call_{} (/app/src/a.js:{n}:1)", word(n)));
    let output = filter(buried(&format!("TypeError: boom\n{frames}")));
    let kept: Vec<usize> = (0..60).filter(|&n| output.contains(&format!("call_{} ", word(n)))).collect();
    assert_eq!(kept, (0..24).chain(52..60).collect::<Vec<_>>());
}

#[test]
fn a_pause_cuts_nothing_until_the_savings_pay_for_a_closing_line() {
    let input =
        noise(14) + "error: boom\n" + &lines(6, |n| format!("  {}", format!("{} 1, ", word(n)).repeat(15)));
    assert_eq!(after_pause(Level::Normal, &input), input);
}

#[test]
fn the_last_lines_of_a_failing_step_stay_though_they_are_repeats() {
    let job = format!(
        "##[group]Run make\n##[endgroup]\n{}##[error]Process completed with exit code 1.\n",
        noise(200)
    );
    assert_keeps(&filter(job), &["batch 199 of 200 in the queue\n##[error]"]);
}

#[test]
fn what_a_document_spent_counts_against_the_budget_of_what_follows() {
    let search = lines(300, |n| format!("src/{}.rs:{n}:    let found = 1;", word(n / 100)));
    let content = lines(100, |_| "    };".to_owned() + " }");
    let budget = estimate_tokens(content.as_bytes()) + 60;
    let input = [search.as_bytes(), content.as_bytes()].concat();
    check_all(&input, &options(|options| options.budget = Some(budget)), &[search.len()]);
}

#[test]
fn nothing_is_cut_while_the_input_may_yet_be_binary() {
    let text = format!("{}error: boom\n{}", noise(100), noise(20));
    let input = format!("{text}\0");
    assert!(run_split(input.as_bytes(), &Options::default(), &[text.len()], false).bytes == input.as_bytes());
}

#[test]
fn under_a_ceiling_only_a_summary_with_trouble_outranks_errors() {
    let summary = |verdict: &str| format!("running 9 tests\ntest result: {verdict}; 0 ignored; 0 measured\n");
    let errors = lines(200, |n| format!("error: no member named {}", word(n)));
    let input =
        errors + &summary("ok. 9 passed; 0 failed") + &summary("FAILED. 8 passed; 1 failed") + &noise(50);
    let output = filter_with(input, &options(|options| options.budget = Some(300)));
    assert_keeps(&output, &["8 passed; 1 failed"]);
    assert_cuts(&output, &["9 passed"]);
}

#[test]
fn eight_tallies_of_one_shape_stay_or_twenty_if_they_tell_of_trouble() {
    for (failed, kept) in [(0, 8), (2, 20)] {
        let tallies = lines(30, |n| format!("{} passed, {failed} failed", n + 100));
        assert_eq!(filter(buried(&tallies)).matches(" passed, ").count(), kept);
    }
}

#[test]
fn rare_lines_give_way_once_three_have_started_with_the_same_word() {
    let line = |n: usize| {
        let words = (1..[2, 3, 4, 6, 8][n % 5]).map(|nth| word(1000 + 8 * n + nth)).collect::<Vec<_>>();
        format!("{} {} {}", word(n / 5), words.join(" "), "-".repeat(120 + n % 5))
    };
    let output = filter(buried(&(lines(200, line) + &noise(5))));
    let kept = |nth| (0..200).filter(|n| n % 5 == nth && output.contains(&(line(*n) + "\n"))).count();
    assert!(kept(0) > 3 && kept(2) > 3 && kept(3) + kept(4) == 0, "{output}");
}

/// Lines that have nothing in common.
fn remarks(count: usize) -> String {
    lines(count, |n| (0..12).map(|nth| word(12 * n + nth)).collect::<Vec<_>>().join(" "))
}

#[test]
fn the_end_of_a_long_run_goes_before_other_rare_lines() {
    assert_keeps(&filter(noise(200) + &remarks(100) + &noise(50)), &["batch 199 of 200"]);
}

#[test]
fn a_prompt_comes_with_the_two_lines_before_it() {
    let (before, output) =
        (remarks(10), after_pause(Level::Hard, &(noise(200) + &remarks(10) + "Continue? ")));
    let kept: Vec<usize> = (0..10).filter(|&n| output.contains(before.lines().nth(n).unwrap())).collect();
    assert_eq!(kept, [8, 9]);
}

#[test]
fn an_open_warning_is_no_waiting_error() {
    let mut filter = Filter::new(Options::default());
    filter.feed((noise(400) + "warning: this is old\n").as_bytes(), &mut Vec::new());
    assert!(!filter.wants_idle());
}

#[test]
fn of_much_output_of_a_failed_test_the_start_and_the_last_six_lines_stay() {
    let printed = lines(400, |n| format!("    a_test.go:9: saw {} here", word(n)));
    let output = filter(format!("=== RUN   TestA\n{printed}--- FAIL: TestA (0.00s)\nFAIL\n"));
    let saw = |n| output.contains(&format!("saw {} ", word(n)));
    assert!((0..40).chain(394..400).all(saw) && !(300..394).any(saw), "{output}");
}

#[test]
fn a_line_of_seven_words_is_no_repeat_of_lines_of_four() {
    let short = lines(6, |n| format!("Syncing {} {} {}", word(n), word(n + 10), word(n + 20)));
    let output = filter(buried(&(short + "Syncing took the old route this time")));
    assert_keeps(&output, &["took the old route"]);
    assert_cuts(&output, &[&word(4)]);
}

#[test]
fn logged_errors_with_one_headline_differ_by_their_messages() {
    let record = |n: usize| {
        format!(
            "2026-01-02 03:04:05 ERROR request failed\nTraceback (most recent call last):\n  File \"/app/a.py\", line 3, in get\n    load()\nValueError: bad {} in row {n}",
            word(n % 2)
        )
    };
    let served = lines(100, |n| format!("2026-01-02 03:04:05 INFO served request {n}"));
    let output = filter(served.clone() + &lines(10, record) + &served);
    assert_keeps(&output, &[&word(0), &word(1)]);
    assert_eq!(output.matches("ValueError").count(), 2, "{output}");
}

#[test]
fn warnings_that_differ_only_in_their_codes_are_of_different_kinds() {
    let warnings = lines(20, |n| format!("a.c:1:1: warning: C{}: this is rather old", 4100 + n));
    assert_eq!(filter(buried(&warnings)).matches("rather old").count(), 20);
}

#[test]
fn a_full_store_is_written_while_the_input_is_open() {
    let (mut filter, mut output) = (Filter::new(Options::default()), Vec::new());
    filter.feed((noise(200) + &remarks(2500).replace(" ", &" ".repeat(12))).as_bytes(), &mut output);
    assert_keeps(&String::from_utf8(output).unwrap(), &["batch 199 of 200"]);
}

#[test]
fn a_line_that_is_clipped_as_it_is_stored_gets_a_closing_line() {
    let error = format!("error: boom {}\n", "word ".repeat(2000));
    assert_keeps(&filter(error), &[" bytes]", "squeeze show"]);
    let diff = format!("diff --git a/a b/a\n@@ -1 +1 @@\n-old\n+{}\n", "word ".repeat(60_000));
    assert_keeps(&filter(diff), &[" bytes]", "squeeze show"]);
}

#[test]
fn context_after_a_change_that_opens_its_hunk_is_a_marked_gap() {
    let context = lines(30, |n| format!(" let unchanged_{n} = some_function(of, several, arguments);"));
    let output = filter(format!("diff --git a/a b/a\n@@ -1,31 +1,31 @@\n-old\n{context}+new\n"));
    assert_keeps(&output, &["-old\n[... lines 4-33]\n+new\n"]);
}

#[test]
fn a_budget_keeps_the_start_of_a_long_run_of_changes() {
    let diff =
        format!("diff --git a/a b/a\n@@ -0,0 +1,900 @@\n{}", lines(900, |n| format!("+let added_{n} = 1;")));
    let output = filter_with(diff, &options(|options| options.budget = Some(2000)));
    assert_keeps(&output, &["added_0 ", "added_100 ", "content too"]);
}

#[test]
fn last_lines_that_are_taken_out_of_a_gap_leave_the_rest_of_it_marked() {
    let (mut filter, mut output) = (Filter::new(Options::default()), Vec::new());
    filter.feed(lines(500, |n| format!("   Compiling a{n} v1.0.0")).as_bytes(), &mut output);
    filter.note_failure();
    filter.finish(&mut output, || None);
    assert!(
        output.starts_with(b"[... lines 1-460]\n   Compiling a460 "),
        "{}",
        String::from_utf8_lossy(&output)
    );
}

#[test]
fn the_errors_of_steps_that_passed_keep_their_own_text() {
    let step = |n: usize| {
        format!(
            "##[group]Run {}\n##[endgroup]\n{}error: the {} is odd\n\n{}",
            word(n),
            noise(50),
            word(n),
            noise(50)
        )
    };
    let job = lines(4, step) + "##[error]Process completed with exit code 1.\n";
    check_all(job.as_bytes(), &Options::default(), &[]);
    assert_keeps(&filter(job), &[&format!("error: the {} is odd", word(2))]);
}
