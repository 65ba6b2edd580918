//! An answer is not a log.

use squeeze_filter::{Options, estimate_tokens};

use crate::support::{
    assert_cuts, assert_keeps, client, filter, filter_with, lines, noise, passes, remark, word,
};

#[test]
fn data_that_looks_like_a_log_passes_whole() {
    let manifest =
        |n| format!("---\nkind: Deployment\nmetadata:\n  name: {}\n  level: error\n  replicas: {n}", word(n));
    for input in [
        " id | at | level\n".to_owned()
            + &lines(80, |n| format!("{n:3} | 2026-01-02 03:04:05 | ERROR | job {n} failed")),
        "03:04:05 DEBUG reading the chart\n03:04:05 WARN it is old\n".to_owned() + &lines(60, manifest),
        lines(300, |n| format!("CODE_{n}: Final = {n}")) + "ERROR: Final = 0\n",
        "Modulus:\n".to_owned()
            + &lines(90, |n| format!("    00:12:34:d3:{n:02}:5e:71:09:ff:23:45:67:89:ab:cd:")),
        lines(40, |n| {
            format!("The tool reads each of the files in turn and prints what it found, {}.", remark(n))
        }) + &passes(9),
    ] {
        assert!(filter(&input) == input, "{}", &input[..80]);
    }
}

#[test]
fn what_a_test_runner_was_asked_to_list_or_time_stays() {
    let (cargo, go) = (
        lines(90, |n| format!("   Compiling a{n} v1.0.0")),
        lines(90, |n| format!("--- PASS: Test{n} (0.00s)")),
    );
    let pytest =
        "=== test session starts ===\n".to_owned() + &lines(90, |n| format!("a.py::test_{n} PASSED [ 50%]"));
    for (before, answer) in [
        (cargo, lines(400, |n| format!("parse::case_{n}: test"))),
        (go, lines(200, |n| format!("BenchmarkSum/size={n}-2 \t 1000\t {n}.5 ns/op"))),
        (
            pytest + "=== slowest durations ===\n",
            lines(200, |n| format!("0.{n:03}s call     a.py::test_{n}")),
        ),
        (passes(90), lines(40, |n| format!("sum of {n}     {n}.5 ms     {n}0 runs a second"))),
    ] {
        assert_keeps(&filter(before + &answer), &[&answer, "lines cut"]);
    }
}

#[test]
fn a_value_that_stands_out_from_its_run_stays() {
    let line = |n| format!("DEBUG step {n} has limit={}", if n == 70 { "0.25" } else { "1.0" });
    assert_keeps(&filter(lines(200, line)), &["limit=1.0 [... x199]", "step 70 has limit=0.25"]);
}

#[test]
fn listings_and_blames_with_times_and_versions_are_no_log() {
    let in_bytes = lines(200, |n| format!("2026-09-02 21:37:{:02} {:>10} logs/part-{n}.gz", n % 60, n * 977));
    let in_units = lines(200, |n| format!("2026-09-02 21:37:{:02} {n:>4} MiB logs/part-{n}.gz", n % 60));
    let found = lines(200, |n| format!("Tue Jun 24 14:42:11.0000000000 2025 {n} /srv/part-{n}.gz"));
    let blamed = lines(200, |n| {
        let code = ["", "return Err(error);", "    at least two", "INFO is a level"][n % 4];
        format!("cee7aa9c (Ada 2026-06-25 10:52:44 +0200 {n:>3}) {code}")
    });
    let dates = lines(200, |n| format!("Wed Dec 30 21:{:02}:00 UTC {}", n % 60, 2026 + n));
    let packages =
        lines(200, |n| format!("lib{n}/stable,now 1.{n} amd64 [installed,upgradable to: 1.{n}-2]"));
    for listing in [in_bytes, in_units, found, blamed, dates, packages] {
        assert_eq!(filter(&listing), listing);
    }
}

#[test]
fn rows_of_data_with_times_or_words_of_trouble_are_no_log() {
    for rows in [
        lines(200, |n| format!("2026-01-01T03:{:02}:00,user{n},{}", n % 60, ["paid", "failed"][n % 2])),
        lines(200, |n| format!("  '1.{n}.0': '2021-03-15T16:12:35.000Z',")),
        lines(200, |n| format!("id={n} name=item{n} price={}", 3 * n)),
        lines(200, |n| format!("{}_reclaim_failed {n}", word(n))),
    ] {
        assert_eq!(filter(&rows), rows);
    }
    for log in
        [lines(200, |n| format!("step={n} loss=0.{n}")), lines(200, |n| format!("worker: took job {n}"))]
    {
        assert!(filter(&log).len() < log.len() / 4);
    }
}

#[test]
fn under_an_agent_a_script_loses_only_exact_repeats_and_library_frames() {
    let mut options: Options = client();
    options.script = true;
    let frames = lines(30, |n| {
        format!("  File \"/usr/lib/python3.11/site-packages/web.py\", line {n}, in run\n    go()")
    });
    let trace = format!(
        "Traceback (most recent call last):\n{frames}  File \"a.py\", line 3, in main\n    f()\nKeyError: 1\n"
    );
    let printed = noise(40) + &lines(9, |n| format!("Collecting {}", word(n)));
    let input = format!("{printed}{}{trace}", "waiting\n".repeat(90));
    assert!(estimate_tokens(input.as_bytes()) < 3000);
    let output = filter_with(input, &options);
    assert_keeps(&output, &[&printed, "waiting [... x90]", "a.py", "KeyError"]);
    assert_cuts(&output, &["site-packages"]);

    let tests = lines(90, |n| format!("test_{} ok", word(n))) + "tests finished: 90 passed, in 0.1 seconds\n";
    assert!(filter_with(&tests, &options).len() < tests.len() / 3);
}

#[test]
fn of_a_plan_the_changes_stay_and_the_rest_goes() {
    let change =
        "  # db.main must be replaced\n-/+ resource \"db\" \"main\" {\n      ~ size = 1 -> 2\n    }\n";
    for (routine, answer) in [
        (lines(200, |n| format!("queue.q[{n}]: Refreshing state... [id={}]", word(n))), change),
        (lines(200, |n| format!("service/{} unchanged", word(n))), "deployment.apps/web configured\n"),
        (
            lines(100, |n| format!("TASK [{}] ****\nok: [web]", word(n))),
            "TASK [restart] ****\nchanged: [web]\n",
        ),
    ] {
        let output = filter(format!("{routine}{answer}{routine}"));
        assert!(output.contains(answer) && output.len() < 600, "{output}");
    }
}

#[test]
fn normal_and_context_diffs_keep_every_line() {
    let normal =
        lines(60, |n| format!("{n}c{n}\n< 03:04:05 INFO took {n} ms\n---\n> 03:04:06 INFO took {n} ms"));
    let context = lines(60, |n| {
        format!(
            "***************\n*** {n},{n} ****\n! 03:04:05 INFO a {n}\n--- {n},{n} ----\n! 03:04:05 INFO b {n}"
        )
    });
    for diff in [normal, context] {
        assert_keeps(&filter(passes(60) + &diff), &[diff.trim_start_matches("***************\n")]);
    }
}

#[test]
fn control_bytes_in_a_changed_line_are_content() {
    let context = lines(40, |n| format!(" let unchanged_{n} = some_function(of, several, arguments);"));
    let changes = "-plain\n+\x1b[31mpl\rain\n";
    assert_keeps(
        &filter(format!("diff --git a/a b/a\n@@ -1,41 +1,41 @@\n{context}{changes}")),
        &[changes, "shortened"],
    );
}

#[test]
fn a_commit_keeps_a_hash_that_git_can_tell_and_its_own_header_lines() {
    let commit = |hash: String, extra| {
        format!(
            "commit {hash}\n{extra}Author: Ann Lee <ann@example.com>\nDate:   Fri Jan 2 03:04:05 2026 +0000\n\n    Change\n"
        )
    };
    let log = lines(30, |n| {
        commit(
            format!("{n:09}").repeat(5)[..if n == 9 { 14 } else { 40 }].to_owned(),
            if n == 5 { "Good signature\n" } else { "" },
        )
    });
    assert_keeps(
        &filter(log),
        &[
            "\n000000003000 Ann Lee Jan 2 2026\n",
            "\n00000000900000 Ann",
            "\n000000005000\nGood signature\nAuthor",
        ],
    );

    let context = lines(9, |n| format!(" let unchanged_{n} = some_function(of, several, arguments);"));
    let subject = |n| format!("abcdef{n} Bump the parser from 1.{n} to 2.{n}");
    let output = filter(lines(30, |n| {
        format!("{}\ndiff --git a/a b/a\n@@ -1,10 +1,10 @@\n{context}-a\n+b", subject(n))
    }));
    (0..30).for_each(|n| assert_keeps(&output, &[&subject(n)]));
}

#[test]
fn a_number_far_larger_than_those_before_it_stands_out() {
    let run =
        lines(300, |n| format!("step {n} gradient {}.{}", if n == 150 { 91822 } else { n % 3 }, n % 97));
    let output = filter(&run);
    assert_keeps(&output, &["step 150 gradient 91822"]);
    assert!(output.len() < run.len() / 8, "{output}");
}

#[test]
fn a_list_of_tests_passes_whole_though_it_ends_in_a_count() {
    let list = lines(150, |n| format!("  Test #{n}: cart_{}", word(n))) + "\nTotal Tests: 150\n";
    assert_eq!(filter(&list), list);
}

#[test]
fn what_apt_would_remove_stays() {
    let (names, steps) =
        (lines(20, |n| format!("  {}", word(n))), lines(20, |n| format!("Remv {} [1.0]", word(n))));
    let fetched =
        lines(90, |n| format!("Get:{} http://mirror.example stable/main {} [9 kB]", n + 1, word(n)));
    let output = filter(format!("{fetched}The following packages will be REMOVED:\n{names}{steps}"));
    assert_keeps(&output, &[&names, &steps]);
    assert_cuts(&output, &["Get:40"]);
}

#[test]
fn a_percentage_after_a_tag_is_progress() {
    let progress = lines(90, |n| format!("<s> [bundler.Progress] {n}% building {}", word(n)));
    assert_cuts(&filter(progress + "compiled with 1 error in 466 ms\n"), &["40% building"]);
}

#[test]
fn notes_with_codes_offsets_or_a_quoted_verdict_are_no_log() {
    let codes = lines(90, |n| format!("CP{}: Raster fonts {} half wide", 900 + n % 5, word(n % 3)));
    let offsets = lines(400, |n| {
        if n % 9 == 0 { format!("-3:30:52 - Local {} 19{n}", word(n)) } else { format!("R d {n} o") }
    });
    let quoted = lines(60, |n| format!("Usage {n}\n=====")) + "            Successfully uninstalled shop\n";
    for notes in [codes, offsets, quoted] {
        assert_eq!(filter(&notes), notes);
    }
}
