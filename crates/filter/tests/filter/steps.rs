//! What stays of each step of a CI job.

use crate::support::{EXIT, assert_cuts, assert_keeps, filter, lines, noise, passes, remark, step};

#[test]
fn the_failing_step_shows_an_error_that_a_passing_step_had_word_for_word() {
    let body = passes(40) + "error: boom\n  the reason\n" + &passes(40);
    let output = filter(step("try", &body) + &step("test", &body) + EXIT);
    assert_keeps(output.split_once("Run test").unwrap().1, &["error: boom\n  the reason\n"]);
}

#[test]
fn a_job_that_breaks_off_keeps_its_last_step_as_any_log() {
    let output = filter(step("make", &(noise(200) + "error: boom\n  the reason\n" + &noise(50))));
    assert_keeps(&output, &["Run make", "error: boom\n  the reason\n", "batch 49 of 50"]);
}

#[test]
fn a_long_diff_in_the_failing_step_keeps_its_two_ends() {
    let file = |n| format!("diff --git a/{n}.c b/{n}.c\n@@ -1 +1 @@\n-old\n+{}", remark(n));
    let output = filter(step("git diff --exit-code", &(lines(600, file) + EXIT)));
    assert_keeps(&output, &[&remark(0), &remark(599)]);
    assert_cuts(&output, &[&remark(300)]);
}

#[test]
fn a_broken_diff_does_not_swallow_the_failure_after_it() {
    let body = format!(
        "diff --git a/a b/a\n@@ -1,9 +1,9 @@\n-old\n{}a.c:1:1: error: boom\n{}",
        noise(900),
        noise(900)
    );
    assert_keeps(&filter(step("make", &body) + EXIT), &["error: boom"]);
}

#[test]
fn a_second_failing_step_has_an_allowance_too() {
    let failing =
        |from: usize| step("make", &(lines(30, |n| format!("warning: {}", remark(from + n))) + EXIT));
    assert_keeps(&filter(failing(0) + &failing(30)), &[&remark(29), &remark(59)]);
}
