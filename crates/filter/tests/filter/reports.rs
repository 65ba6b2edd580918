//! The ways in which test runners lay out a failure's report.

use crate::support::{amid_passes, assert_cuts, assert_keeps, filter, lines, passes, remark};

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
