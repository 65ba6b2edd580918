//! What stays of each step of a CI job.

use squeeze_filter::Level;

use crate::support::{EXIT, assert_cuts, assert_keeps, at, filter, lines, noise, passes, remark, step, word};

#[test]
fn the_failing_step_shows_an_error_that_a_passing_step_had_word_for_word() {
    let body = passes(40) + "error: boom\n  the reason\n" + &passes(40);
    let output = filter(step("try", &body) + &step("test", &body) + EXIT);
    assert_keeps(output.split_once("Run test").unwrap().1, &["error: boom\n  the reason\n"]);
}

#[test]
fn an_unknown_line_stays_if_it_is_less_than_20_lines_from_the_failure() {
    for (between, stays) in [(18, true), (19, false)] {
        let body = format!("{}Leaving the old site\n{}{EXIT}", passes(60), passes(between));
        assert_eq!(at(Level::Hard, &step("deploy", &body)).contains("old site"), stays, "{between}");
    }
}

#[test]
fn a_job_that_breaks_off_keeps_its_last_step_as_any_log() {
    let output = filter(step("make", &(noise(200) + "error: boom\n  the reason\n" + &noise(50))));
    assert_keeps(&output, &["Run make", "error: boom\n  the reason\n", "batch 49 of 50"]);
}

#[test]
fn a_passing_step_keeps_its_summary_and_errors_only_before_a_failure() {
    let passing = |n: usize| {
        let summary =
            format!("running 9 tests\ntest result: ok. {n} passed; 0 failed; 0 ignored; 0 measured\n");
        let chatter = lines(10, |nth| remark(100 * n + nth));
        step("check", &format!("{}error: {} is odd\n\n{chatter}{summary}{chatter}", passes(20), word(n)))
    };
    let failing = step("make", &(passes(20) + EXIT));
    let output = filter([passing(1), failing.clone(), passing(2), failing].concat());
    assert_keeps(&output, &["ok. 1 passed", &format!("error: {} is odd", word(1))]);
    assert_cuts(&output, &["ok. 2 passed", &format!("error: {} is odd", word(2))]);
}

#[test]
fn a_long_diff_in_the_failing_step_keeps_its_end() {
    let file = |n| format!("diff --git a/{n}.c b/{n}.c\n@@ -1 +1 @@\n-old\n+{}", remark(n));
    let output = filter(step("git diff --exit-code", &(lines(60, file) + EXIT)));
    assert_keeps(&output, &[&remark(59), &remark(58)]);
    assert_cuts(&output, &[&remark(0)]);
}

#[test]
fn a_second_failing_step_has_an_allowance_too() {
    let failing =
        |from: usize| step("make", &(lines(30, |n| format!("warning: {}", remark(from + n))) + EXIT));
    assert_keeps(&filter(failing(0) + &failing(30)), &[&remark(29), &remark(59)]);
}
