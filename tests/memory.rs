//! The filter in little memory, on input that goes on far past each of its limits.

// macOS does not enforce a limit on address space.
#![cfg(target_os = "linux")]

mod common;

use common::{Sandbox, outcome};

/// Address space, in KiB. The program's code and libraries take about a third of it in a debug build.
const CAP: usize = 64 << 10;

/// Filters `input` under the cap. A fault or an allocation that fails shows on standard error.
#[track_caller]
fn assert_fits(flags: &str, input: &str) {
    let script = format!("ulimit -v {CAP} && exec squeeze --no-save {flags} >/dev/null");
    let done = outcome(Sandbox::new().program("sh").args(["-c", &script]), input);
    assert_eq!((done.status, done.stderr.as_str()), (0, ""));
}

/// `start`, and then more of `piece` than the cap could hold.
fn endless(start: &str, piece: &str) -> String {
    start.to_owned() + &piece.repeat((CAP << 10) / piece.len())
}

#[test]
fn an_endless_line() {
    assert_fits("", &endless(&"   Compiling a v1.0.0\n".repeat(100), "x"));
}

#[test]
fn an_endless_hunk() {
    let start = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -0,0 +1,999999 @@\n";
    assert_fits("", &endless(start, &format!("+{}\n", "x".repeat(4000))));
}

#[test]
fn an_endless_header_of_a_commit() {
    assert_fits("", &endless("commit 0123456789abcdef\n", &format!("Date: {}\n", "x".repeat(4000))));
}

#[test]
fn endless_nesting_in_json() {
    assert_fits("", &endless("", "["));
}

#[test]
fn an_endless_string_in_json() {
    assert_fits("", &endless("[1,2,\"", "x"));
}

#[test]
fn content_of_very_short_lines_under_a_budget() {
    assert_fits("--budget 1000", &"a\n".repeat(1 << 20));
}

#[test]
fn a_search_whose_matches_are_all_wanted() {
    let text = "x".repeat(200);
    let input: String = (0..200_000).map(|n| format!("src/a{}.rs:{n}:{text}\n", n / 1000)).collect();
    assert_fits("--keep x", &input);
}

#[test]
fn endless_problems_as_data_and_as_annotations() {
    let text = "x ".repeat(900);
    let input: String = (0..26_000).map(|n| format!("a{n}.c:1:2: error: {text}\n")).collect();
    for format in ["json", "github"] {
        assert_fits(&format!("--format {format}"), &input);
    }
}
