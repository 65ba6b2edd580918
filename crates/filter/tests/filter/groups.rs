//! Problems of one kind fold into an example and a list of places, and passing tallies into the last.

use crate::promises::check_all;
use crate::support::{
    Live, assert_cuts, assert_keeps, budget, client, filter, filter_with, lines, passes, remark, word,
};

fn gcc(n: usize, message: &str) -> String {
    format!("{}.c:{n}:5: {message}\n  {n} | int x{n} = f(a, b);\n      |     ^~~", ["a", "b"][n / 100 % 2])
}

#[test]
fn each_kind_has_one_example_and_then_what_differs_and_where() {
    let error =
        |n| format!("a.js({n},2): error TS7006: Parameter '{}' has no type.", ["value", "options"][n % 2]);
    let output = filter(lines(30, error) + "Found 30 errors.\n");
    let places = |first: usize| Vec::from_iter((first..30).step_by(2).map(|n| n.to_string())).join(", ");
    let group = format!(
        "{}\n[... also at a.js:{}]\n[... with 'options' at a.js:{}]\n",
        error(0),
        places(2),
        places(1)
    );
    assert!(output.starts_with(&group), "{output}");
    assert_cuts(&output, &[" errors]", "errors too"]);
}

#[test]
fn the_language_and_its_quotes_change_nothing() {
    let build = |warning: &str| {
        let output = filter(lines(40, |n| gcc(n, &format!("{} [-Wunused]", warning.replace('@', &word(n))))));
        (output.matches("[-Wunused]").count(), output.matches("[... with ").count())
    };
    for warning in [
        "warning: unused ‘@’",
        "Warnung: Variable »@« unbenutzt",
        "警告: 変数 “@” は未使用",
        "warning: unused ÔÇÿ@ÔÇÖ",
    ] {
        assert_eq!(build(warning), (1, 39), "{warning}");
    }
}

#[test]
fn a_few_failures_stay_as_they_are() {
    let errors = lines(3, |n| gcc(n, &format!("error: no member named '{}'", word(n))));
    assert_keeps(&filter(passes(60) + &errors), &[&errors]);
}

#[test]
fn values_that_differ_are_never_merged_away() {
    let report = |n| {
        format!(
            "---- t_{} stdout ----\nthread 'x' panicked at a.rs:{n}:1:\nsums differ\n  left: {n}\n right: 0\n",
            word(n)
        )
    };
    let output = filter(format!("running 400 tests\n{}failures:\n", lines(400, report)));
    assert_keeps(
        &output,
        &["[... with left: 9: t_jab at a.rs:9]", "more, not all the same, at a.rs:", ", 399]"],
    );
}

#[test]
fn under_a_ceiling_every_kind_and_the_end_go_before_any_repeat() {
    let errors = lines(600, |n| gcc(n, &format!("error: {} of '{}'", remark(n / 60), word(n))));
    let input = errors + "make: *** [all] Error 1\n";
    for ceiling in [budget(900), client()] {
        let mut live = Live::new(ceiling.clone());
        let (start, rest) = input.split_at(input.find("a.c:90:").unwrap());
        live.pause_after(start);
        live.feed(rest);
        for output in [filter_with(&input, &ceiling), live.finish()] {
            (0..10)
                .for_each(|kind| assert_keeps(&output, &[&remark(kind), &format!("int x{} =", kind * 60)]));
            assert_keeps(&output, &["make: *** [all] Error 1"]);
        }
        check_all(input.as_bytes(), &ceiling, &[4000, 20_000]);
    }
}

#[test]
fn no_heading_stands_with_nothing_under_it() {
    let input = lines(80, |n| {
        format!("a.c: In function ‘{}’:\n{}", word(n), gcc(n, &format!("error: {}", remark(n))))
    });
    for tokens in (200..400).step_by(7) {
        let output = filter_with(&input, &budget(tokens));
        assert_eq!(output.matches("In function").count(), output.matches(": error: ").count(), "{output}");
    }
}

#[test]
fn past_a_handful_passing_tallies_fold_into_the_last() {
    let tally = |n| {
        format!(
            "test result: {}. 4 passed; {} failed",
            if n == 5 { "FAILED" } else { "ok" },
            usize::from(n == 5)
        )
    };
    let run = |count| {
        filter(lines(count, |n| {
            format!("running 4 tests\n{}{}", lines(20, |n| format!("test t{n} ... ok")), tally(n))
        }))
    };
    assert_eq!(run(5).matches("test result").count(), 5);
    let output = run(30);
    assert_keeps(&output, &[&tally(5), "0 failed\n[... 28 earlier tallies like it, with 112 tests]"]);
    assert_eq!(output.matches("test result").count(), 2);
}

#[test]
fn progress_waits_at_a_pause_and_is_cut() {
    let mut live = Live::new(Default::default());
    for n in 0..15 {
        live.pause_after(&lines(4, |nth| format!("   Compiling part-{} v1.0.{n}", word(4 * n + nth))));
    }
    live.feed("    Finished `test` profile in 4.20s\n");
    assert!(live.finish().matches("Compiling").count() <= 4);
}

#[test]
fn the_names_of_passing_tests_and_counted_steps_are_cut() {
    let tape = lines(80, |n| format!("# fails when {} is missing\nok {n} should be equal", word(n)));
    assert_cuts(&filter(format!("TAP version 13\n{tape}\n# tests 80\n# pass  80\n\n# ok\n")), &["missing"]);
    let build = lines(80, |n| format!("[{n:2} of 80] Übersetze {}", remark(n)));
    assert!(filter(build + "Error: build was killed\n").len() < 300);
}

#[test]
fn a_marker_keeps_a_type_with_square_brackets_readable() {
    let error = |n| format!("a.ts({n},2): error TS2322: Type '{}' is wrong.", ["number", "string[]"][n % 2]);
    assert_keeps(&filter(lines(30, error)), &["[... with 'string⟦⟧' at a.ts:1, 3"]);
}

#[test]
fn under_a_ceiling_a_long_list_of_failed_tests_waits_for_their_reports() {
    let mut live = Live::new(client());
    let result = |n: usize, outcome| format!("tests/test_a.py::test_{} {outcome}      [ 50%]", word(n));
    live.feed(&lines(300, |n| result(n, "PASSED")));
    (300..360).for_each(|n| drop(live.pause_after(&(result(n, "FAILED") + "\n"))));
    let early = live.feed("");
    assert_eq!(early.matches("FAILED").count(), 8, "{early}");
    assert_keeps(&early, &["the rest waits for the end"]);
}
