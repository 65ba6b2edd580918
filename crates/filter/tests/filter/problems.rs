//! Problems as data.

use std::fs;

use squeeze_filter::{Baseline, Event, Options, Problem, Problems, Severity, Type};

use crate::support::{options, sample, samples};

fn events_in_pieces(input: &[u8], options: &Options, size: usize) -> Vec<Event> {
    let (mut problems, mut events) = (Problems::new(options), Vec::new());
    input.chunks(size).for_each(|piece| problems.feed(piece, &mut events));
    problems.finish(&mut events);
    events
}

fn problems_with(input: impl AsRef<[u8]>, options: &Options) -> Vec<Problem> {
    let problem = |event| if let Event::Problem(problem) = event { Some(problem) } else { None };
    events_in_pieces(input.as_ref(), options, usize::MAX).into_iter().filter_map(problem).collect()
}

fn problems(input: impl AsRef<[u8]>) -> Vec<Problem> {
    problems_with(input, &Options::default())
}

/// `PATH:LINE NAME-OR-CODE` of each problem.
fn outline(input: &str) -> Vec<String> {
    let outline = |problem: Problem| {
        let label = problem.name.or(problem.code).unwrap_or_default();
        let path = problem.path.unwrap_or_default().replace("/home/dev/shop/", "");
        format!("{path}:{} {label}", problem.line.unwrap_or(0)).trim().to_owned()
    };
    problems(input).into_iter().map(outline).collect()
}

fn captured(tool: &str) -> String {
    fs::read_to_string(format!("{}/../../testdata/problems/{tool}.log", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn a_failed_test_is_one_problem_at_its_deepest_own_frame() {
    for (log, expected) in [
        (
            captured("go-test"),
            "c_test.go:4 TestA|c_test.go:10 TestB/x|c_test.go:10 TestB/y|cart/c.go:2 TestC",
        ),
        (sample("go-test-json"), "money_test.go:92 TestRefund/too_much"),
        (captured("minitest"), "cart.rb:3 CartTest#test_b|t.rb:4 CartTest#test_a"),
        (captured("rspec"), "./spec/c_spec.rb:3 cart adds|./cart.rb:3 cart totals"),
        (
            captured("mocha"),
            "test/m.spec.js:4 cart adds|cart.js:1 cart total counts|test/m.spec.js:7 cart total compares",
        ),
        (
            sample("node-test-tap").replace("/srv/app/web/", ""),
            "test/cart.test.js:43 ships free over 50.00|src/cart.js:3 prints the city of a pickup order",
        ),
        (
            sample("cargo-nextest-fail"),
            "src/shipping.rs:16 shop shipping::tests::is_free_at_the_threshold|\
             src/tax.rs:16 shop tax::tests::rounds_to_nearest_cent",
        ),
    ] {
        assert_eq!(outline(&log).join("|"), expected);
    }
}

#[test]
fn a_finding_has_its_place_wherever_its_tool_puts_that() {
    for (tool, expected) in [
        ("shellcheck-gcc", "a.sh:2 SC2283|a.sh:3 SC2086"),
        ("shellcheck", "a.sh:2 SC2283|a.sh:3 SC2086"),
        ("javac", "A.java:3 rawtypes|A.java:3 rawtypes|A.java:3 unchecked|A.java:4|A.java:5"),
        ("oxlint", "cart.js:2|cart.js:6|cart.js:7"),
        ("ruff-grouped", "cart.py:1 F401|cart.py:2 F821"),
        ("bandit", "./cart.py:1|./cart.py:2"),
        ("biome", "cart.js:2 lint/suspicious/noDoubleEquals"),
        ("jshint", "cart.js:6|cart.js:7"),
        (
            "rubocop",
            "cart.rb:1 Lint/UselessAssignment|cart.rb:1 Style/FrozenStringLiteralComment|cart.rb:1 Style/StringLiterals",
        ),
    ] {
        let mut found = outline(&captured(tool));
        found.sort_by_key(|line| line.split(' ').next().map(String::from));
        assert_eq!(found.join("|"), expected);
    }
    assert_eq!(
        outline(&captured("stylelint"))[2..4],
        ["a.css:2 block-no-empty", "b.css:1 property-no-unknown"]
    );
}

#[test]
fn each_line_of_pytests_shortest_report_is_a_problem() {
    assert_eq!(outline(&captured("pytest-line"))[..2], ["test_cart.py:3", "test_cart.py:5"]);
}

#[test]
fn every_occurrence_is_given_and_a_file_is_remembered_however_many_it_has() {
    let findings: String =
        (1..=20_000).map(|n| format!("  {n}:5  error  'v{n}' is not defined  no-undef\n")).collect();
    let found = problems(format!("C:\\My Shop\\cart.js\n{findings}"));
    assert_eq!(found.len(), 20_000);
    for (problem, line) in found.iter().zip(1..) {
        assert_eq!((problem.path.as_deref(), problem.line), (Some("C:\\My Shop\\cart.js"), Some(line)));
        assert_eq!((problem.group, problem.input_lines.clone()), (1, line + 1..=line + 1));
    }
}

#[test]
fn content_has_none() {
    let is_content = |kind: &str| ["plain", "diff", "gitlog", "search", "json"].contains(&kind);
    for sample in
        samples().into_iter().filter(|sample| is_content(&sample.kind) && sample.name != "go-test-json")
    {
        assert_eq!(problems(&sample.input), [], "{}", sample.name);
    }
    let diff = "diff --git a/a.log b/a.log\n--- a/a.log\n+++ b/a.log\n@@ -1,2 +1,2 @@\n error: kept\n-error: old\n+a.c:1:2: error: new\n";
    for input in [diff, include_str!("../../src/guard/stated.rs"), include_str!("../../../../README.md"), ""]
    {
        assert_eq!(problems(input), []);
    }
    let as_source = options(|options| options.content_type = Type::named("source"));
    assert_eq!(problems_with(sample("tsc-errors"), &as_source), []);
}

#[test]
fn a_log_of_one_line_has_its_problem() {
    for (line, severity) in [
        ("error: linker `cc` not found", Severity::Error),
        ("a.c:1:2: warning: unused x [-Wunused]\n", Severity::Warning),
        ("ls: cannot access 'x': No such file or directory\n", Severity::Error),
    ] {
        assert_eq!(
            Vec::from_iter(problems(line).iter().map(|problem| problem.severity)),
            [severity],
            "{line}"
        );
    }
}

#[test]
fn splits_line_ends_and_encodings_change_nothing() {
    let plain = Options::default();
    for sample in samples() {
        let whole = events_in_pieces(&sample.input, &plain, usize::MAX);
        assert_eq!(events_in_pieces(&sample.input, &plain, 7), whole, "{}", sample.name);
    }
    for log in [sample("tsc-errors"), sample("pytest-fail"), captured("stylelint")] {
        let saved = format!("\u{feff}{}", log.replace('\n', "\r\n"));
        assert_eq!(problems(&saved), problems(&log));
        assert_eq!(problems(Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes))), problems(&log));
    }
}

#[test]
fn a_pause_gives_the_last_problem_unless_it_is_within_a_line() {
    let (mut problems, mut events) = (Problems::new(&Options::default()), Vec::new());
    problems.feed(b"error[E0308]: mismatched types\n --> src/a", &mut events);
    problems.idle(&mut events);
    assert_eq!(events, []);
    problems.feed(b".rs:3:5\n", &mut events);
    problems.idle(&mut events);
    assert!(matches!(&events[..], [Event::Problem(Problem { line: Some(3), .. })]), "{events:?}");
}

#[test]
fn a_baseline_tells_old_problems_from_new_ones() {
    let log = sample("cargo-test-fail");
    let mut baseline = Baseline::default();
    baseline.add(log.replace("379", "378").as_bytes());
    let found = problems_with(&log, &options(|options| options.baseline = Some(baseline)));
    assert_eq!((found[0].unchanged, found[1].unchanged), (Some(true), Some(false)));
    assert_eq!(problems(&log)[0].unchanged, None);
}

#[test]
fn a_long_message_is_clipped_between_words() {
    let found = problems(format!("error: the token {} has expired\n", "k7Qx".repeat(600)));
    assert_eq!(found[0].message, "the token [... 2412 bytes]");
}

#[test]
fn the_place_of_a_logged_line_is_no_problem() {
    let logged =
        "  console.log\n    cart is ready\n\n      at Object.log (test/setup.js:28:13)\n\n".repeat(3);
    assert_eq!(outline(&(logged + &sample("jest-fail"))), outline(&sample("jest-fail")));
}
