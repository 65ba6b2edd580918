//! What the reader has had already.

use squeeze_filter::{Baseline, Options};

use crate::promises::{check_all, run_split};
use crate::support::{
    EXIT, assert_cuts, assert_keeps, client, filter, filter_with, lines, options, passes, remark, sample,
    step,
};

fn after(earlier: &str) -> Options {
    let mut baseline = Baseline::default();
    baseline.add(earlier.as_bytes());
    options(|options| options.baseline = Some(baseline))
}

fn report(name: &str, line: usize, values: &str) -> String {
    let hints = lines(3, |n| format!("  hint: {}", remark(n).repeat(3)));
    format!(
        "---- {name} stdout ----\nthread '{name}' ({line}7) panicked at src/a.rs:{line}:5:\nthe totals differ\n{hints}{values}\n\n"
    )
}

fn run(reports: &[String]) -> String {
    lines(60, |n| format!("test case_{n} ... ok"))
        + &reports.concat()
        + "failures:\n\ntest result: FAILED. 2 failed\n"
}

#[test]
fn an_unchanged_failure_is_brief_with_todays_place_and_a_changed_one_whole() {
    let first = run(&[report("tax", 10, "  left: 379"), report("ship", 20, "  left: 495")]);
    let second = run(&[report("tax", 12, "  left: 379"), report("ship", 22, "  left: 496")]);
    // The reader may have had the output as it came, or as squeeze printed it.
    for earlier in [filter(&first), first] {
        let output = filter_with(&second, &after(&earlier));
        assert_keeps(
            &output,
            &["---- tax stdout ---- [... unchanged]", "src/a.rs:12:5", "the totals differ", "test result"],
        );
        assert_keeps(&output, &[report("ship", 22, "  left: 496").trim_end()]);
        assert_cuts(&output, &["left: 379"]);
        assert!(run_split(second.as_bytes(), &after(&earlier), &[], false).report.tokens_unchanged > 20);
        check_all(second.as_bytes(), &after(&earlier), &[900, 1500]);
    }
}

#[test]
fn comparisons_in_another_order_are_no_change_but_other_values_are() {
    let run = |form: &str, order: [usize; 6]| {
        let items = lines(6, |n| format!("E         {}", form.replace('@', &remark(order[n]))));
        format!(
            "____ test_count ____\nE       AssertionError: differing items\n{items}test_a.py:7: AssertionError\n{}",
            passes(60)
        )
    };
    let is_unchanged = |form: &str, order| {
        filter_with(run(form, order), &after(&run(form, [0, 1, 2, 3, 4, 5]))).contains("[... unchanged]")
    };
    assert!(is_unchanged("{'@': 4} != {'@': 2}", [3, 1, 0, 2, 5, 4]));
    assert!(!is_unchanged("{'@': 4} != {'@': 2}", [3, 1, 0, 2, 5, 6]));
    assert!(!is_unchanged("+ '@',", [3, 1, 0, 2, 5, 4]));
}

#[test]
fn values_that_have_moved_to_another_failure_or_gone_are_a_change() {
    let first = run(&[report("tax", 10, "  left: 1\n right: 2"), report("ship", 20, "  left: 3\n right: 4")]);
    for values in ["  left: 3\n right: 4", "  left: 1"] {
        assert_cuts(&filter_with(run(&[report("tax", 10, values)]), &after(&first)), &["[... unchanged]"]);
    }
}

#[test]
fn unchanged_warnings_are_cut_with_a_count() {
    let warnings = |count| passes(60) + &lines(count, |n| format!("a.c:{n}:1: warning: {}", remark(n)));
    let output = filter_with(warnings(21), &after(&warnings(20)));
    assert_keeps(&output, &[&remark(20), "20 as unchanged"]);
    assert_cuts(&output, &[&remark(3)]);
}

#[test]
fn a_passing_job_makes_a_cause_stand_out_that_has_no_shape() {
    let job =
        |middle| step("make", &format!("{}{middle}{}", lines(300, remark), lines(300, |n| remark(300 + n))));
    let failed = job("using the cached schema of last week\n") + EXIT;
    assert_cuts(&filter(&failed), &["cached schema"]);
    let output = filter_with(&failed, &after(&job("")));
    assert!(output.contains("cached schema") && output.len() < 500, "{output}");
}

#[test]
fn a_diff_is_never_cut_for_having_been_seen() {
    let diff = sample("git-diff");
    assert_eq!(filter_with(&diff, &after(&diff)), filter(&diff));
}

#[test]
fn under_an_agent_what_was_cut_before_is_not_news() {
    let remarks = lines(12, |n| format!("{}\n{}", remark(n), passes(5)));
    let input = remarks + &run(&[report("tax", 10, "  left: 379")]);
    let first = filter_with(&input, &client());
    let mut options = after(&first);
    options.client = client().client;
    let second = filter_with(&input, &options);
    let added: Vec<&str> =
        second.lines().filter(|line| !line.contains("[... ") && !first.contains(line)).collect();
    assert_eq!(added, [""; 0]);
    assert!(second.len() < first.len(), "{second}");
}

#[test]
fn a_duration_or_a_digest_in_a_message_is_a_value() {
    for (before, now) in
        [("gave up after 15s", "gave up after 30s"), ("bad sum a1b2c3d4e5f6", "bad sum f1b2c3d4e5f6")]
    {
        let run = |message| run(&[report("tax", 10, "  left: 1").replace("the totals differ", message)]);
        assert_keeps(&filter_with(run(before), &after(&run(before))), &["[... unchanged]"]);
        assert_cuts(&filter_with(run(now), &after(&run(before))), &["[... unchanged]"]);
    }
}

#[test]
fn a_runners_own_timing_inside_a_failure_is_no_change() {
    let first = sample("node-test-tap");
    let second = first.replace("duration_ms: ", "duration_ms: 1");
    for earlier in [filter(&first), first] {
        assert_keeps(&filter_with(&second, &after(&earlier)), &["[... unchanged"]);
    }
}

fn trace(last: &str) -> String {
    let frame = "Traceback (most recent call last):\n  File \"/srv/a.py\", line 9, in f\n    g(row)\n";
    let chain = "\nThe above exception was the direct cause of the following exception:\n\n";
    format!("{}{frame}ValueError: empty\n{chain}{frame}{last}\n", passes(60))
}

#[test]
fn spaces_and_the_row_of_a_data_file_are_a_change() {
    for (before, now) in
        [("line 187 is bad", "line 950 is bad"), ("got 'a  b'", "got 'a    b'"), ("at a.csv:7", "at a.csv:8")]
    {
        let [before, now] = [before, now].map(|message| trace(&format!("RecordError: {message}")));
        assert_cuts(&filter_with(&now, &after(&before)), &["[... unchanged]"]);
    }
}

#[test]
fn an_unchanged_chain_shows_the_exception_that_ended_the_run() {
    let run = trace("RecordError: line 187 is bad");
    let output = filter_with(&run, &after(&run));
    assert_keeps(&output, &["[... unchanged]", "RecordError: line 187 is bad"]);
    assert_cuts(&output, &["ValueError"]);
}

#[test]
fn an_entry_in_a_closing_list_is_unchanged_only_if_its_failure_is() {
    let run = |error| {
        let report = format!("____ test_a ____\nE   KeyError: {error}\n\na.py:3: KeyError\n");
        format!(
            "{}{report}=== short test summary info ===\nFAILED a.py::test_a - KeyErr...\n=== 1 failed in 1s ===\n",
            passes(60)
        )
    };
    let output = filter_with(run("'tax'"), &after(&run("'sum'")));
    assert_keeps(&output, &["KeyError: 'tax'", "1 new, 0 unchanged"]);
    assert_cuts(&output, &["[... unchanged]"]);
}

#[test]
fn many_unchanged_failures_fold_and_the_closing_line_counts_all_three_sorts() {
    let reports = |names: &[&str]| {
        run(&Vec::from_iter(names.iter().map(|name| report(name, 10, &format!("  left: {name}\n right: 2")))))
    };
    let (first, second) = (reports(&["tax", "sum", "fee", "old"]), reports(&["tax", "sum", "fee", "new"]));
    for earlier in [filter(&first), first] {
        let output = filter_with(&second, &after(&earlier));
        assert_keeps(
            &output,
            &["[... unchanged: tax at src/a.rs:10; sum at src/a.rs:10; fee at src/a.rs:10]", "left: new"],
        );
        assert_keeps(&output, &["failures: 1 new, 3 unchanged, 1 not printed again"]);
        assert_cuts(&output, &["fixed"]);
    }
}

#[test]
fn a_figure_that_changed_stays() {
    let run =
        |rate| format!("{}Statements covered {rate} of all\n{}a.c:1:1: error: x\n", passes(60), passes(60));
    assert_keeps(&filter_with(run(99.6), &after(&run(99.8))), &["covered 99.6"]);
    assert_cuts(&filter_with(run(99.8), &after(&run(99.8))), &["covered"]);
}

fn undefined(line: usize) -> String {
    format!("a.ts({line},5): error TS2532: Object is possibly 'undefined'.")
}

#[test]
fn one_more_error_of_the_same_wording_is_new() {
    let (first, second) = (lines(100, undefined), lines(103, undefined));
    assert_keeps(&filter_with(&first, &after(&first)), &["0 new, 100 unchanged"]);
    assert_keeps(&filter_with(&second, &after(&first)), &["3 new, 100 unchanged"]);
    // The output as it was printed has only the first of them whole.
    assert_keeps(&filter_with(&second, &after(&filter(&first))), &["[... also (perhaps new) at a.ts:1, 2"]);
}

#[test]
fn under_an_agent_another_commands_failures_are_not_counted_as_gone() {
    let mut options = after(&run(&[report("tax", 10, "  left: 379")]));
    options.client = client().client;
    assert_cuts(&filter_with(lines(400, undefined), &options), &["not printed again"]);
}
