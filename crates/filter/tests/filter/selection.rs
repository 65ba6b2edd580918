//! What stays and what goes.

use squeeze_filter::{Filter, Level, Pattern, Type};

use crate::support::{
    assert_cuts, assert_keeps, buried, filter, filter_with, lines, noise, options, sample, word,
};

fn warning(n: usize, name: &str) -> String {
    format!(
        "warning: the {} of `{name}` is odd\n --> src/{name}.rs:{n}:1\n  |\n1 | let {name} = some_long_expression(and, its, arguments);\n  |     ^^^ here it is, in kind {n}\n",
        word(n)
    )
}

fn traceback(n: usize) -> String {
    let frame = |name: &str| {
        format!(
            "  File \"/app/{name}{n}.py\", line 3, in {name}\n    call_the_next_function_of_{name}(with_an_argument)\n"
        )
    };
    let library = "  File \"/usr/lib/python3.11/site-packages/web/core.py\", line 9, in run\n    return handler(request)\n".repeat(3);
    format!(
        "Traceback (most recent call last):\n{}{library}{}ValueError: bad {}\n",
        frame("outer"),
        frame("inner"),
        word(n)
    )
}

#[test]
fn every_summary_line_stays_and_no_verdict_is_written() {
    let output = filter(sample("jest-suite-fails-to-load"));
    assert_keeps(&output, &["Test Suites: 1 failed", "\nTests: "]);
    assert_keeps(&filter(sample("pytest-collection-error")), &["\nE   ", " error"]);
}

#[test]
fn a_failure_in_the_middle_keeps_its_cause() {
    let crash = "fatal error: concurrent map writes\n\ngoroutine 7 [running]:\nmain.store(0x1)\n\t/app/cache.go:24 +0x13\n";
    let output = filter(format!("{}{crash}{}", noise(5000), noise(5000)));
    assert_keeps(&output, &["concurrent map writes", "main.store(0x1)", "/app/cache.go:24"]);
    assert!(output.len() < 600, "{output}");
}

#[test]
fn a_zero_count_is_no_error() {
    let hard = options(|options| options.level = Level::Hard);
    assert_cuts(
        &filter_with(buried("checked the config, with no errors to speak of"), &hard),
        &["no errors"],
    );
    assert_keeps(&filter_with(buried("checked the config, and it has errors"), &hard), &["it has errors"]);
}

#[test]
fn status_codes_and_levels_never_merge() {
    let request = |n: usize| {
        format!(
            "time=12:00:{:02} level=info msg=request path=/a status={} failed={}",
            n % 60,
            if n == 150 { 204 } else { 200 },
            u8::from(n == 170)
        )
    };
    assert_keeps(&filter(lines(300, request)), &["status=200 failed=0 [... x298]", "status=204", "failed=1"]);
    let record = |n: usize| {
        format!(r#"{{"level":{},"time":17000000{n},"msg":"pool checked"}}"#, if n == 150 { 40 } else { 30 })
    };
    assert_keeps(&filter(lines(300, record)), &[r#"{"level":40"#]);
}

#[test]
fn a_rare_line_stays_without_any_alarming_word() {
    assert_keeps(&filter(buried("Leaving the site on the old release")), &["Leaving the site"]);
}

#[test]
fn lines_that_differ_in_one_name_are_repeats() {
    let output = filter(lines(300, |n| format!("Uploading asset {} to bucket 7", word(n))));
    assert!(output.lines().count() <= 7, "{output}");
}

#[test]
fn a_repeated_error_keeps_its_places_and_past_the_allowance_a_count() {
    let errors =
        |count| lines(count, |n| format!("src/file{n}.ts({n},1): error TS2305: Module has no member 'x'."));
    assert_keeps(&filter(noise(100) + &errors(60)), &[&errors(1), "at src/file1.ts:1; ", "src/file59.ts:59"]);
    let output = filter(errors(1000) + "Found 1000 errors.\n");
    assert_keeps(&output, &["file60.ts:60", " more like it]", "Found 1000 errors."]);
    assert_cuts(&output, &["file900.ts"]);
}

#[test]
fn the_first_warnings_stay_whole_and_the_rest_are_listed() {
    let output = filter(buried(&lines(20, |n| warning(n, "a") + &warning(n, "a"))));
    assert_keeps(&output, &["in kind 0", &format!("[... with {} at src/a.rs:19]", word(19))]);
    assert_cuts(&output, &["in kind 19"]);
}

#[test]
fn a_trace_keeps_the_users_frames_and_loses_a_librarys() {
    let output = filter(buried(&lines(5, traceback)));
    assert_keeps(&output, &["outer0.py", "outer4.py", "inner4.py", &format!("ValueError: bad {}", word(4))]);
    assert_cuts(&output, &["site-packages"]);
}

#[test]
fn recursion_is_shown_once() {
    let frames = "  File \"/app/a.py\", line 3, in ping\n    pong()\n  File \"/app/a.py\", line 6, in pong\n    ping()\n".repeat(500);
    let output = filter(format!("Traceback (most recent call last):\n{frames}RecursionError: too deep\n"));
    assert_keeps(&output, &["in ping", "in pong", "RecursionError: too deep"]);
    assert!(output.len() < 500, "{output}");
}

#[test]
fn a_heading_stays_only_with_what_is_under_it() {
    let file = |n: usize| {
        format!(
            "/app/src/{}.js\n  1:1  {}  no-var\n",
            word(n),
            if n == 50 { "error  'x' is not defined" } else { "warning  Unexpected var" }
        )
    };
    let output = filter(lines(100, file));
    assert_keeps(&output, &[&format!("/app/src/{}.js\n  1:1  error", word(50))]);
    assert_cuts(&output, &[&word(49), &word(51)]);
}

#[test]
fn what_a_passing_go_test_logs_stays_only_on_request() {
    let test = |n: usize| {
        format!(
            "=== RUN   Test{n}\n    a_test.go:9: saw {}\n--- {}: Test{n} (0.00s)",
            word(n),
            if n == 40 { "FAIL" } else { "PASS" }
        )
    };
    let output = filter(lines(80, test));
    assert_keeps(&output, &[&format!("saw {}\n--- FAIL: Test40", word(40))]);
    assert_cuts(&output, &[&word(20)]);
    assert_keeps(&filter_with(lines(80, test), &options(|options| options.verbose = true)), &[&word(20)]);
}

#[test]
fn a_diff_keeps_every_changed_line_and_says_that_it_is_trimmed() {
    let context = lines(8, |n| format!(" let unchanged_{n} = some_function(of, several, arguments);"));
    let hunk = format!("@@ -1,25 +1,27 @@\n{context}+}}\n+}}\n+}} \r\n{context}--- a comment\n{context}");
    let output = filter(format!("diff --git a/a.sql b/a.sql\nindex 1..2\n--- a/a.sql\n+++ b/a.sql\n{hunk}"));
    let closing = "[... 8 of 33 lines cut; to see a gap: squeeze show 12345678 17-24]\n";
    assert_eq!(
        output,
        format!(
            "diff --git a/a.sql b/a.sql\n@@ -1,25 +1,27 @@\n+}}\n+}}\n+}} \r\n[... lines 17-24]\n--- a comment\n{closing}"
        )
    );
}

#[test]
fn a_hunk_that_disagrees_with_its_counts_passes_whole() {
    let hunk = format!(
        "@@ -1,42 +1,42 @@\n{}- item\nplain [-old-]{{+new+}}\n",
        lines(40, |n| format!("    indented line number {n} of the file"))
    );
    assert_keeps(&filter(sample("git-diff") + "diff --git a/a b/a\n" + &hunk), &[&hunk]);
}

#[test]
fn a_lock_file_is_cut_to_its_counts() {
    let body = lines(60, |n| format!("+checksum = \"{n:064}\""));
    assert_keeps(
        &filter(format!("diff --git a/Cargo.lock b/Cargo.lock\n@@ -1 +1,60 @@\n-old\n{body}")),
        &["[... lines 3-63: +60 -1]"],
    );
}

#[test]
fn every_commit_of_a_log_is_shown() {
    let (input, output) = (sample("git-log"), filter(sample("git-log")));
    let hashes: Vec<&str> = input.lines().filter_map(|line| line.strip_prefix("commit ")?.get(..7)).collect();
    assert!(hashes.len() >= 50);
    assert_keeps(&output, &hashes);
}

#[test]
fn of_a_ci_job_only_the_failing_step_stays() {
    let step = |name: &str, body: &str| {
        format!(
            "##[group]Run {name}\n{name}\nshell: bash\nenv:\n  TOKEN: ***\n##[endgroup]\n{}{body}\n",
            noise(50)
        )
    };
    let failing = step("make test", "a.c:1:1: error: boom\n##[error]Process completed with exit code 2.");
    let job = [
        step("make setup", "a.c:1:1: warning: old\nA remark of the set-up"),
        failing,
        step("make clean", "A remark of the clean-up"),
    ]
    .concat();
    let output = filter(job);
    assert_keeps(&output, &["Run make test", "error: boom", "exit code 2"]);
    assert_cuts(&output, &["make setup", "warning: old", "A remark", "TOKEN"]);
}

#[test]
fn an_error_of_a_passing_step_does_not_hide_the_same_in_the_failing_one() {
    let step = |name: &str| {
        format!("##[group]Run {name}\n##[endgroup]\n{}error: boom\n  the reason in {name}\n", noise(50))
    };
    assert_keeps(
        &filter(step("try") + &step("test") + "##[error]Process completed with exit code 1.\n"),
        &["the reason in test"],
    );
}

#[test]
fn interleaved_streams_keep_their_own_blocks() {
    let trace = traceback(1);
    let mixed: String = trace
        .lines()
        .map(|line| format!("api-1  | {line}\ndb-1   | checkpoint 12 complete in 3 ms\n"))
        .collect();
    let output = filter(buried(&mixed));
    assert_keeps(&output, &["api-1  |   File \"/app/inner1.py\"", "api-1  | ValueError"]);
    assert_cuts(&output, &["site-packages"]);
}

#[test]
fn levels_cut_less_and_more() {
    let input = buried(
        &(warning(1, "a")
            + &lines(400, |n| format!("{} said {} to {}.", word(n), word(n * 7), word(n * 13)))
            + "error: boom"),
    );
    let [light, normal, hard] = [Level::Light, Level::Normal, Level::Hard]
        .map(|level| filter_with(&input, &options(|options| options.level = level)));
    assert_eq!(light.matches(" said ").count(), 400);
    assert!((10..200).contains(&normal.matches(" said ").count()) && normal.contains("is odd"), "{normal}");
    assert!(hard.contains("error: boom") && !hard.contains("is odd") && hard.len() < 400, "{hard}");
}

#[test]
fn the_users_rules_keep_and_drop() {
    let rules = options(|options| {
        options.keep.push(Pattern::new("batch 77 ").unwrap());
        options.drop.push(Pattern::new("batch 7|known flake").unwrap());
    });
    let output = filter_with(buried("error: known flake"), &rules);
    assert_keeps(&output, &["batch 77 "]);
    assert_cuts(&output, &["known flake"]);
}

#[test]
fn a_drop_rule_cuts_nothing_else_of_content() {
    let input =
        lines(100, |n| format!("let value = {};\n}}", if n < 50 { "secret" } else { "public" }).repeat(2));
    let output = filter_with(&input, &options(|options| options.drop.push(Pattern::new("secret").unwrap())));
    assert_cuts(&output, &["secret"]);
    assert_eq!(output.matches("public").count(), 100);
}

#[test]
fn a_failure_that_nothing_explains_keeps_a_generous_end() {
    let end = |input: &str| {
        let (mut filter, mut output) = (Filter::new(options(|_| ())), Vec::new());
        filter.feed(input.as_bytes(), &mut output);
        filter.note_failure();
        filter.finish(&mut output, || None);
        String::from_utf8(output).unwrap()
    };
    let last_words = lines(30, crate::support::remark);
    assert_keeps(&end(&(noise(500) + &last_words)), &[&last_words]);
    assert_cuts(&end(&(buried("a.c:1:1: error: boom") + &last_words)), &[&crate::support::remark(10)]);
}

#[test]
fn a_forced_type_needs_no_proof() {
    let input = lines(1000, |_| "}".repeat(10));
    assert_eq!(filter(&input), input);
    assert!(
        filter_with(&input, &options(|options| options.content_type = Type::named("generic"))).len() < 500
    );
}

#[test]
fn a_log_that_markdown_quotes_is_content() {
    let input = format!("# Example\n\n```\n{}```\n", sample("cargo-test-fail"));
    assert_eq!(filter(&input), input);
}

#[test]
fn explain_gives_each_line_its_format_and_fate() {
    let input = sample("cargo-test-fail") + "\x1b]0;title\x07\n";
    let output = filter_with(&input, &options(|options| options.explain = true));
    assert_eq!(output.lines().count(), input.lines().count());
    let about = |text: &str| crate::support::flat(output.lines().rfind(|line| line.contains(text)).unwrap());
    assert_keeps(&about("... ok"), &[" cut cargo noise known noise |"]);
    assert_keeps(&about("left:"), &[" keep cargo value part of a failure |"]);
    assert_cuts(&output, &["\x1b", "\x07"]);
}

#[test]
fn a_keep_rule_keeps_the_lines_that_end_a_ci_step() {
    let job = format!(
        "section_start:1:build\r\x1b[0KBuild\n{}section_end:2:build\r\x1b[0K\n##[group]Run make\n##[endgroup]\n{}Post job cleanup.\n{}",
        noise(200),
        noise(200),
        noise(200)
    );
    let output = filter_with(job, &options(|options| options.keep.push(Pattern::new("Post job").unwrap())));
    assert_keeps(&output, &["Post job cleanup."]);
}
