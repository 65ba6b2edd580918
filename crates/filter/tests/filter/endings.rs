//! Which of the last lines stay.

use squeeze_filter::Options;

use crate::support::{after_failure, assert_cuts, assert_keeps, filter, lines, passes};

#[test]
fn up_to_five_lines_of_noise_after_a_verdict_are_only_a_sign_off() {
    for (before, count, stays) in [
        ("12 passed, 0 failed", 5, false),
        ("12 passed, 0 failed", 6, true),
        ("Leaving the old site", 5, true),
    ] {
        let output = filter(format!("{}{before}\n{}", passes(60), passes(count)));
        assert_eq!(output.contains(&format!("number {} ", count - 1)), stays, "{output}");
    }
}

#[test]
fn a_failure_brings_back_no_lines_of_a_lock_file() {
    let body = lines(60, |n| format!("+checksum = \"{n:064}\""));
    let diff = format!("diff --git a/Cargo.lock b/Cargo.lock\n@@ -1 +1,60 @@\n-old\n{body}");
    let output = after_failure(&diff, &Options::default());
    assert_keeps(&output, &["[... lines 3-63: +60 -1]"]);
    assert_cuts(&output, &["checksum"]);
}
