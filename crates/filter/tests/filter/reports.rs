//! The ways in which test runners lay out a failure's report.

use crate::support::{amid_passes, assert_cuts, assert_keeps, filter, lines, passes, remark, word};

#[test]
fn a_report_behind_a_bar_is_no_quoted_code() {
    let first = " ✘ Cart merges\n   │\n   │ Failed asserting that two arrays are equal.\n   │ -    'a' => 379\n   \
        │ +    'a' => 380\n   │\n   │ /srv/app/ShopTest.php:23\n";
    let second = " ✘ User merges\n   │\n   │ DivisionByZeroError: Division by zero\n   │\n   │ /srv/app/ShopTest.php:73\n";
    let output = filter(amid_passes(&format!("{first}{}{second}", passes(30))));
    assert_keeps(&output, &[first, second]);
    assert_cuts(&output, &["same as"]);
}

#[test]
fn reports_that_only_quote_other_code_are_no_repeats() {
    let report =
        |name: &str| format!(" ✘ {name} merges\n   12 | assert({name}.is_merged());\n{}", passes(30));
    assert_keeps(&filter(report("cart") + &report("user")), &["cart.is_merged", "user.is_merged"]);
}

#[test]
fn a_failed_tests_bare_name_heads_its_report() {
    let report = "  cart merges empty input\n\n  a.test.mjs:22\n\n  Difference (- actual, + expected):\n\n    {\n  \
        -   total: 380,\n  +   total: 379,\n    }\n\n\n\n";
    let other = "  TypeError: rates is null\n      at total (/srv/app/a.test.mjs:72:41)\n";
    let run =
        format!("  ✘ [fail]: cart merges empty input\n{}\n{report}{}{other}", passes(60), lines(9, remark));
    assert_keeps(&filter(amid_passes(&run)), &["a.test.mjs:22", "-   total: 380,\n  +   total: 379,"]);
}

#[test]
fn output_between_rules_under_a_result_stays() {
    let rule = "―".repeat(30);
    let report = format!(
        " 21/150 cart_merges   FAIL   0.02s   exit status 1\n>>> /srv/app/t 20\n{rule}\ntotal is 380\n{rule}"
    );
    assert_keeps(&filter(amid_passes(&report)), &["total is 380"]);
}

#[test]
fn a_label_under_a_message_brings_its_value_along() {
    let report = "a_spec.lua:22: Expected objects to be the same.\nPassed in:\n(table) {\n[a] = 1\n[b] = {\n[1] = 2\n\
        [2] = 4 } }\nExpected:\n(table) {\n[a] = 1 }\n";
    assert_keeps(&filter(amid_passes(report)), &[report]);
}

#[test]
fn the_tests_after_a_failed_one_are_not_its_message() {
    let names = |from: usize| lines(60, |n| format!("  {}", remark(from + n)));
    let report = "  1) cart merges\n     Failure/Error: expect(total).to eq(3)\n     # ./a_spec.rb:22\n";
    let output = filter(format!(
        "{}  cart merges (FAILED - 1)\n{}\n{report}\n120 examples, 1 failure\n",
        names(0),
        names(100)
    ));
    assert_keeps(&output, &[report]);
    assert_cuts(&output, &[&remark(110)]);
}

#[test]
fn a_result_in_lower_case_after_dots_counts() {
    let steps = lines(90, |n| format!("    Given {} ... passed in 0.001s", remark(n)));
    let output = filter(format!("{steps}    Then the total is 20 ... failed in 0.001s\n{steps}"));
    assert_keeps(&output, &["the total is 20 ... failed"]);
    assert_cuts(&output, &[&remark(40)]);
}

#[test]
fn bare_assertions_differ_by_their_code() {
    let report = |name: &str, code: &str| {
        format!(
            "FAIL: test_{name} (test_a.T.test_{name})\nTraceback (most recent call last):\n  \
             File \"/srv/app/test_a.py\", line 9, in test_{name}\n    assert {code}\nAssertionError\n\n"
        )
    };
    let (first, second) = (report("login", "user in admins"), report("total", "sum(prices) == 4"));
    let run = |other: &str| filter(format!("{}{first}{other}Ran 62 tests in 0.1s\n", passes(60)));
    assert_keeps(&run(&second), &["user in admins", "sum(prices) == 4"]);
    let many = |code: fn(usize) -> String| run(&lines(4, |n| report(&word(n), &code(n))));
    assert_cuts(&many(|n| format!("{} in admins", word(n))), &["[... also"]);
    assert_keeps(&many(|_| "user in admins".into()), &["[... also test_aab"]);
}

#[test]
fn a_subtests_message_keeps_the_line_that_names_it() {
    let started = |from: usize| lines(40, |n| format!("=== RUN   TestRead/case_{}", from + n));
    let failed = "=== RUN   TestRead/Trim\n    read_test.go:44: got 1, want 2\n";
    let output = filter(format!("{}{failed}{}--- FAIL: TestRead (0.00s)\nFAIL\n", started(0), started(40)));
    assert_keeps(&output, &[failed]);
}

#[test]
fn a_title_between_rules_stays_with_its_failure_and_passing_checks_go() {
    let (dashes, dots) = ("-".repeat(70), ".".repeat(70));
    let case = |n: usize| {
        let result = if n == 30 { "FAILED" } else { "PASSED" };
        format!(
            "{dashes}\n{}\n{dashes}\nk.cpp:{n}\n{dots}\n\nk.cpp:{n}: {result}:\n  CHECK( total == {n} )\n",
            remark(n)
        )
    };
    let output = filter(lines(60, case) + "test cases: 60 | 59 passed | 1 failed\n");
    assert_keeps(&output, &[&remark(30), "k.cpp:30: FAILED:\n  CHECK( total == 30 )"]);
    assert_cuts(&output, &[&remark(10), "k.cpp:10: PASSED"]);
}

#[test]
fn a_diff_goes_on_after_its_pointer_line() {
    let report = "Traceback (most recent call last):\n  File \"/srv/app/test_a.py\", line 9, in test_net\n    check()\n\
        FailTest: the totals differ\n- {'net': 24}\n?         ^^\n\n+ {'net': 17}\n?         ^^\n";
    assert_keeps(&filter(amid_passes(&(report.to_owned() + &lines(9, remark)))), &["+ {'net': 17}"]);
}

#[test]
fn a_result_that_is_drawn_over_its_name_or_in_a_cell_counts() {
    let drawn = lines(90, |n| format!("    {0}: \r  ✔ {0}: 0ms", remark(n)));
    let cells = lines(90, |n| format!("{} fails      | PASS |", remark(n)));
    for run in [drawn, cells] {
        assert!(filter(format!("{run}90 tests, 90 passed\n")).len() < run.len() / 8);
    }
}
