//! A failure stays whole, and distinct failures stay apart.

use crate::support::{
    amid_passes, assert_cuts, assert_keeps, assert_shows, filter, lines, noise, passes, remark, word,
};

/// Every line of the report comes out, but for those with one of the `dispensable` words.
#[track_caller]
fn assert_whole(report: &str, dispensable: &[&str]) {
    let output = filter(amid_passes(report));
    let is_needed = |line: &&str| !dispensable.iter().any(|word| line.contains(word));
    assert_keeps(&output, &report.lines().filter(is_needed).collect::<Vec<_>>());
}

/// A pytest run with a failure for each of the `reports`, and then `rest`.
fn pytest(reports: &[String], rest: &str) -> String {
    let failures = lines(reports.len(), |n| format!("______ test_{} ______\n{}", word(n), reports[n]));
    let dots = lines(60, |n| format!("tests/test_{}.py ................ [ 50%]", word(n)));
    format!("=== test session starts ===\n{dots}=== FAILURES ===\n{failures}{rest}=== 2 failed in 1s ===\n")
}

#[test]
fn the_place_stays() {
    assert_whole(
        "/app/Tests/CartTests.swift:12: error: -[CartTests testTotal] : XCTAssertEqual failed: (\"1\") is not (\"2\")",
        &[],
    );
    assert_whole(
        "1) CartTest::testTotal\nTwo strings differ.\n--- Expected\n+++ Actual\n@@ @@\n-'a'\n+'b'\n\n/app/CartTest.php:35",
        &[],
    );
    assert_whole(
        "Failures (1):\n  JUnit Jupiter:CartTest:total()\n    MethodSource [className = 'shop.CartTest']\n    \
         => org.opentest4j.AssertionFailedError: expected: <1> but was: <2>\n       shop.CartTest.total(CartTest.java:9)",
        &[],
    );
    assert_whole(
        "Get-Item : Cannot find path 'C:\\shop' because it does not exist.\nAt C:\\build.ps1:3 char:1\n+ Get-Item C:\\shop\n\
         + ~~~~~~~~~~~~~~~~\n    + CategoryInfo          : ObjectNotFound: (C:\\shop:String) [Get-Item], ItemNotFoundException",
        &[],
    );
    let files =
        lines(9, |n| format!("/app/src/{}.js\n  1:1  error  'x' is not defined  no-undef\n", word(n)));
    assert_whole(&files, &[]);
}

#[test]
fn the_values_stay() {
    let items = lines(20, |n| format!("    missing '{}'", word(n)));
    assert_whole(&format!("error: the settings are incomplete:\n{items}"), &[]);
    assert_whole(
        "File \"a.py\", line 3, in a.total\nFailed example:\n    total([1, 2])\nExpected:\n    3\nGot:\n    4",
        &[],
    );
    assert_whole(
        "[-] adds tax 12ms\n  Expected 119, but got 120.\n  at <ScriptBlock>, C:\\a.Tests.ps1: line 4",
        &[],
    );
    let statement =
        ">       assert total(\n            [1, 2],\n        ) == {\"net\": 3}\nE       assert 4 == 3";
    let report =
        format!("    def test_total():\n        prices = load()\n{statement}\n\na.py:9: AssertionError");
    assert_keeps(&filter(pytest(&[report], "")), &["prices = load()", statement]);
}

#[test]
fn the_causes_stay() {
    assert_whole(
        "  + Exception Group Traceback (most recent call last):\n  |   File \"a.py\", line 9, in main\n  \
         | ExceptionGroup: two jobs (2 sub-exceptions)\n  +-+------- 1 -------\n    | ValueError: bad price\n    \
         +------- 2 -------\n    | KeyError: 'tax'\n    +-------------",
        &[],
    );
    let library = |name| {
        format!(
            "  File \"/usr/lib/python3.11/{name}.py\", line 9, in {name}\n    the_call_in_{name}(with, its, arguments)\n"
        )
    };
    let frames = ["first", "second", "third", "fourth"].map(library).concat();
    let trace = format!(
        "Traceback (most recent call last):\n  File \"a.py\", line 3, in main\n    run()\n{frames}OSError: no"
    );
    assert_whole(&trace, &["first", "second"]);
    assert_cuts(&filter(amid_passes(&trace)), &["in_first"]);
    assert_whole(
        "fatal: the folder belongs to someone else\nTo trust it, call:\n\n\tgit config --add safe.directory /app",
        &[],
    );
}

#[test]
fn a_tests_own_text_is_not_taken_for_the_tools() {
    let report = |n| {
        format!(
            "E   assert {n} == 9\n--- Captured stdout call ---\n=== Starting the import ===\nread {}",
            remark(n)
        )
    };
    assert_shows(&filter(pytest(&[report(0), report(1), report(2)], "")), 3, report, 0..3);
    for message in ["running 2 tests", "test result: ok. 2 passed", "Compiling a v1.0.0"] {
        let tests = lines(90, |n| format!("test case_{n} ... ok"));
        let output = filter(format!("{tests}thread 'a' panicked at src/a.rs:1:1:\n{message}\n{tests}"));
        assert_keeps(&output, &[&format!("src/a.rs:1:1:\n{message}\n")]);
    }
    let oks = lines(90, |n| format!("ok {n} - parses the case"));
    let yaml =
        "  error: |-\n    type: not the runner's own key, and long enough to be cut\n    ...\n    - 999\n";
    let output = filter(format!("{oks}not ok 91 - finds \\# SKIP marks\n  ---\n{yaml}  ...\n{oks}"));
    assert_keeps(&output, &["not ok 91", yaml]);
}

#[test]
fn failures_that_differ_in_anything_are_all_shown() {
    let far = |n| format!("{} DIFFERS-{n} {}", "same words ".repeat(200), "same words ".repeat(200));
    let cases: [&dyn Fn(usize) -> (String, String); 5] = [
        &|n| (format!("E   assert False\n--- Captured stdout call ---\n{}", remark(n)), remark(n)),
        &|n| (format!("E   RuntimeError: broken\nE   {}", remark(n)), remark(n)),
        &|n| (format!("E   assert 1 == 2\nE     left: 10{n}"), format!("left: 10{n}")),
        &|n| (format!("E   OSError: [Errno 10{n}] no"), format!("Errno 10{n}")),
        &|n| (format!("E   ValueError: {}", far(n)), format!("DIFFERS-{n}")),
    ];
    for case in cases {
        let reports: Vec<String> = (0..8).map(|n| case(n).0).collect();
        assert_shows(&filter(pytest(&reports, "")), 8, |n| case(n).1, 0..8);
    }
}

#[test]
fn logged_errors_with_other_codes_are_shown_and_counted_apart() {
    for (usual, odd) in [
        ("DB-00060", "DB-01017"),
        ("upstream returned 502", "upstream returned 401"),
        ("sqlstate=40001", "sqlstate=53100"),
    ] {
        let line = |n| format!("2026-01-02 03:04:05 ERROR query {n}: {}", if n == 50 { odd } else { usual });
        assert_keeps(&filter(lines(100, line)), &[&format!("{usual} [... x99]"), odd]);
    }
}

#[test]
fn a_true_repeat_is_listed_by_its_name_and_place() {
    let report = |n| {
        format!(
            "    def test(x):\n>       check(x)\nE       ValueError: {}\n\na.py:{n}: ValueError",
            remark(0).repeat(9)
        )
    };
    let output = filter(pytest(&[10, 20, 30, 40].map(report), ""));
    assert_keeps(
        &output,
        &["a.py:10: ValueError\n[... also test_bab at a.py:20; test_cab at a.py:30; test_dab at a.py:40]"],
    );
    assert_eq!(output.matches("E       ValueError").count(), 1);
}

#[test]
fn findings_keep_their_places_without_a_word_of_trouble() {
    type Line = fn(usize) -> String;
    let cases: [Line; 3] = [
        |n| format!("src/{}.py:{n}:5: B007 Loop variable is not used", word(n)),
        |n| format!("[warn] src/{}/panel.tsx", word(n)),
        |n| format!("cp: cannot stat 'assets/{}.json': No such file or directory", word(n)),
    ];
    for line in cases {
        assert_shows(&filter(amid_passes(&lines(60, line))), 60, |n| format!("/{}", word(n)), 0..60);
    }
}

#[test]
fn a_test_is_named_once_unless_only_the_closing_list_has_it() {
    let tests = lines(90, |n| format!("test case_{n} ... ok"));
    let list = "failures:\n    the_first_test_that_failed\n    the_second_test_that_failed\n\ntest result: FAILED. 2 failed\n";
    let report = "---- the_second_test_that_failed stdout ----\nthread 'a' panicked at a.rs:1:1:\nboom\n\n";
    let output = filter(format!("{tests}test the_second_test_that_failed ... FAILED\n{tests}{report}{list}"));
    assert_keeps(&output, &["the_first_test_that_failed", "---- the_second"]);
    assert_cuts(&output, &["... FAILED"]);
    let closing = "=== short test summary info ===\nFAILED a.py::test_unseen - KeyError\n";
    assert_keeps(&filter(pytest(&["E   assert 0".into()], closing)), &["a.py::test_unseen"]);
}

#[test]
fn a_long_failure_keeps_its_two_ends_and_counts_a_line_that_it_repeats() {
    let printed = lines(500, remark) + &"polling the queue\n".repeat(50);
    let output =
        filter(pytest(&[format!("E   assert 0\n--- Captured stdout call ---\n{printed}the end")], ""));
    assert_keeps(&output, &[&remark(0), &remark(499), "polling the queue [... x50]", "the end"]);
    assert_cuts(&output, &[&remark(250)]);
}

#[test]
fn beside_a_clear_failure_a_line_that_is_merely_new_goes() {
    let far = format!("{}{}\n{}", passes(30), remark(1).repeat(6), passes(30));
    assert_keeps(&filter(&far), &[&remark(1)]);
    assert_cuts(&filter(far + "a.c:1:1: error: boom\n"), &[&remark(1)]);
}

#[test]
fn the_closing_line_suggests_a_gap_in_a_failure() {
    let frames = lines(20, |n| format!("    at run (/app/node_modules/web/core.js:{n}:1)"));
    let output =
        filter(format!("{}TypeError: boom\n    at total (/app/a.js:1:1)\n{frames}1 failed\n", noise(300)));
    assert_keeps(&output, &["squeeze show 12345678 303-322]"]);
}

#[test]
fn logs_of_unlisted_tools_are_cut() {
    let ninja = lines(300, |n| format!("[{n}/301] Building C object {}.o", word(n)))
        + "FAILED: a.o\ncc -c a.c -o a.o\na.c:1:1: error: boom\n";
    let tex = lines(200, |n| format!("(/usr/share/texmf/tex/latex/{}.sty)", word(n)))
        + "! Undefined control sequence.\nl.7 \\foo\n";
    let table = lines(400, |n| format!("asset {}.js {n} KiB [emitted]", word(n)))
        + "compiled with 2 errors in 90 ms\n";
    for (input, wanted) in [(ninja, "cc -c a.c"), (tex, "l.7 \\foo"), (table, "2 errors")] {
        let output = filter(&input);
        assert!(output.contains(wanted) && output.len() < input.len() / 3, "{output}");
    }
}

#[test]
fn show_finds_each_failures_whole_block() {
    let found = squeeze_filter::failures(
        b"ok\n---- a stdout ----\nthread 'a' panicked at a.rs:1:1:\nboom\n\nfailures:\n",
    );
    assert_eq!((found[0].first_line, found[0].last_line), (2, 4));
    assert_keeps(&found[0].title, &["---- a stdout", "boom"]);
}
