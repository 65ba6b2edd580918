//! Causes that are easy to lose, and content that is easy to take for a log.

use squeeze_filter::Level;

use crate::support::{assert_keeps, buried, filter, filter_with, lines, noise, options, word};

fn hard(input: &str) -> String {
    filter_with(input, &options(|options| options.level = Level::Hard))
}

#[test]
fn numbered_causes_stay() {
    let report = "Error: could not start\n\nCaused by:\n    0: reading the config\n    1: missing\n    2: No such file (os error 2)";
    assert_keeps(&hard(&buried(report)), &["0: reading the config", "1: missing", "2: No such file"]);
}

#[test]
fn traces_under_one_log_headline_are_told_apart() {
    let request = |n: usize| {
        let trace = format!(
            "Traceback (most recent call last):\n  File \"/app/a.py\", line 3, in get\n    rows[key]\nKeyError: '{}'",
            word(n / 2)
        );
        format!(
            "{}2026-01-02 03:04:05 ERROR request failed\n{trace}",
            "2026-01-02 03:04:05 INFO request done\n".repeat(20)
        )
    };
    assert_eq!(filter(lines(14, request) + "\n" + &noise(20)).matches("KeyError").count(), 7);
}

#[test]
fn every_undefined_symbol_stays() {
    let output = hard(&buried(&lines(40, |n| {
        format!("/usr/bin/ld: b.c:(.text+0x{n}): undefined reference to `f{n}'")
    })));
    assert_eq!(output.matches("undefined reference").count(), 40);
}

#[test]
fn a_long_list_of_a_programs_remarks_is_cut_short() {
    let output = hard(&buried(&lines(500, |n| format!("find: '/proc/{}': Permission denied", word(n)))));
    assert!((40..100).contains(&output.matches("Permission denied").count()), "{output}");
}

#[test]
fn crashes_without_the_word_error_stay() {
    for line in [
        "thread 'main' has overflowed its stack",
        "terminate called after throwing an instance of 'std::bad_alloc'",
        "free(): double free detected in tcache 2",
        "./run.sh: line 3: X: unbound variable",
        "CONFLICT (content): Merge conflict in a.rs",
        "exit status 2",
    ] {
        assert_keeps(&hard(&buried(line)), &[line]);
    }
}

#[test]
fn the_root_cause_of_a_long_error_stays() {
    let padding = "while doing a thing: ".repeat(100);
    assert_keeps(
        &filter(buried(&format!("error: {padding}caused by: NEEDLE {padding}"))),
        &["caused by: NEEDLE"],
    );
    assert_keeps(
        &filter(buried(&format!(r#"{{"level":"error","error":"{padding}{padding}NEEDLE"}}"#))),
        &["NEEDLE"],
    );
}

#[test]
fn tables_with_times_and_files_with_like_lines_are_content() {
    for input in [
        lines(300, |n| format!("2026-01-02 03:04:{:02},{},{n}", n % 60, word(n))),
        lines(300, |n| format!("2026-01-02T03:04:{:02}\t{}\t{n}", n % 60, word(n))),
        lines(300, |n| format!("2026-01-02+03:04:{:02}.5 ./src/{}.rs", n % 60, word(n))),
        lines(300, |n| format!("require \"lib/v{n}/{}\"", word(n))),
        lines(300, |n| format!("-- step {n} of the {} migration", word(n))),
        lines(300, |n| format!("{}", 100_000 + n)),
        lines(300, |n| format!("var x{n} /* ERROR cycle */ = {}", word(n))),
        lines(300, |n| format!("let t{n} = parse(\"2026-01-02 03:04:05 INFO\");")),
    ] {
        assert!(filter(&input) == input, "{}", &input[..80]);
    }
}

#[test]
fn what_cargo_run_prints_is_the_answer() {
    let rows = lines(60, |n| format!("mail{n},parse,{n}"));
    let build = lines(50, |n| format!("   Compiling {} v1.0.0", word(n)));
    assert_keeps(&filter(format!("{build}     Running `target/debug/report`\n{rows}")), &[&rows]);
}

#[test]
fn keep_shows_a_line_of_a_ci_runners_own() {
    let job = format!("##[group]Run make\n##[endgroup]\n{}Post job cleanup.\n{}", noise(200), noise(200));
    let output = filter_with(
        job,
        &options(|options| options.keep.push(squeeze_filter::Pattern::new("Post job").unwrap())),
    );
    assert_keeps(&output, &["Post job cleanup.\n"]);
}

#[test]
fn a_step_that_only_reports_a_failure_keeps_the_error_of_the_step_before() {
    let tests = format!(
        "##[group]Run make test || true\n##[endgroup]\n{}",
        buried(
            "src/cart.c:12:3: error: no member named total in struct cart, which the checkout of an order needs in order to add it up"
        )
    );
    let check = "##[group]Run test -f passed\n##[endgroup]\n##[error]Process completed with exit code 1.\n";
    assert_keeps(&filter(tests + check), &["no member named total", "exit code 1"]);
}

#[test]
fn a_compilers_errors_after_a_search_all_stay() {
    let search = lines(300, |n| format!("src/a.go:{n}:\tfound := {}", word(n)));
    let errors = lines(12, |n| format!("src/b.go:{n}:2: undefined: {}", word(n)));
    assert_keeps(&filter(search + &errors), &[&errors]);
}
