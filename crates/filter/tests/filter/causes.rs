//! Causes that are easy to lose, and content that is easy to take for a log.

use squeeze_filter::Level;

use crate::support::{
    accounted, amid_passes, assert_cuts, assert_keeps, assert_shows, budget, buried, filter, filter_with,
    lines, noise, options, passes, word,
};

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
    assert!(output.len() < 4000 && output.matches("Permission denied").count() == 1, "{output}");
    assert_eq!(accounted(&output, 500, |n| format!("/{}'", word(n))), 500, "{output}");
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
    let output = filter(search + &errors);
    assert_keeps(&output, &["src/b.go:0:2: undefined: aab", "with lab at src/b.go:11]"]);
}

#[test]
fn a_hint_after_a_note_on_a_library_stays() {
    let error = "error[E0277]: the trait bound `Key: Eq` is not satisfied\n --> src/lib.rs:5:44\n  |\n\
        note: required by a bound in `HashMap::insert`\n \
        --> /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/collections/hash/map.rs:1296:4\n\
        help: consider annotating `Key` with `#[derive(Eq)]`\n  |\n3 + #[derive(Eq)]\n4 | pub struct Key(u32);\n  |";
    assert_keeps(&filter(amid_passes(error)), &["help: consider annotating", "3 + #[derive(Eq)]"]);
}

#[test]
fn the_type_that_a_system_header_wants_stays() {
    let note =
        "/usr/include/stdio.h:350:38: note: expected ‘FILE * restrict’ but argument is of type ‘char *’";
    let error =
        format!("bad.c:3:36: error: passing argument 1 of ‘fprintf’ from incompatible pointer type\n{note}");
    assert_keeps(&filter(amid_passes(&error)), &[note]);
}

#[test]
fn what_a_failing_file_of_tests_printed_stays() {
    let console = |text: &str| {
        format!("  ● Console\n\n    console.log\n      {text}\n\n      at log (a.test.js:2:28)\n\n")
    };
    let failure = "  ● cart › total\n\n    TypeError: rates is null\n\n      at total (a.test.js:3:72)\n";
    let (failing, passing) = (console("rates loaded: none"), console("computing the tax"));
    let run =
        format!("PASS b.test.js\n{passing}{}FAIL a.test.js\n{failing}{failure}{}", passes(60), passes(60));
    assert_keeps(&filter(&run), &["rates loaded: none"]);
    assert_cuts(&filter(&run), &["computing the tax"]);
    let results = lines(90, |n| format!("ok {n} - adds {n}"));
    let tap = format!(
        "TAP version 13\n# rates loaded: none\n{results}not ok 90 - total\n  ---\n  expected: 9\n  ...\n"
    );
    assert_keeps(&filter(tap), &["rates loaded: none"]);
}

#[test]
fn a_long_diff_of_values_keeps_its_changes_and_little_else() {
    let equal = |from: usize| {
        lines(100, |n| format!("E               'key_{}': 'the same on both sides',", from + n))
    };
    let change = "E         -     'key_100': 'wanted',\nE         +     'key_100': 'other',\n";
    let head = "____ test_big ____\nE       AssertionError: assert got == want\nE         Full diff:\n";
    let output = filter(format!("{head}{}{change}{}test_a.py:7: AssertionError\n", equal(0), equal(101)));
    assert_keeps(&output, &[change, "key_99", "key_101"]);
    assert_cuts(&output, &["key_20'", "key_190"]);
}

#[test]
fn under_a_budget_other_errors_go_before_more_of_the_same() {
    let same = lines(25, |n| {
        format!("m.py:{n}: error: Unsupported operand types\nm.py:{n}: note: Left operand is None")
    });
    assert_keeps(
        &filter_with(same + "m.py:79: error: Name \"x\" is not defined\n", &budget(200)),
        &["is not defined"],
    );
    let report =
        |name: &str, message: &str| format!("____ test_{name} ____\nE   {message}\ntest_a.py:8: Error\n");
    let like = lines(40, |n| report(&word(n), &format!("AssertionError: assert {n} == 99")));
    assert_keeps(
        &filter_with(like + &report("key", "KeyError: 'missing'"), &budget(300)),
        &["KeyError: 'missing'"],
    );
}

#[test]
fn a_test_that_should_panic_is_named_once() {
    let results = lines(60, |n| format!("test case_{n} ... ok"));
    let report =
        "failures:\n\n---- rejects stdout ----\nnote: test did not panic as expected at src/lib.rs:64:28\n";
    assert_cuts(
        &filter(format!("{results}test rejects - should panic ... FAILED\n{results}{report}")),
        &["should panic"],
    );
}

#[test]
fn a_compilers_command_line_goes_though_it_names_an_error() {
    let commands = lines(60, |n| format!("cc -O2 -Werror -c -o {0}.o {0}.c", word(n)));
    let output = filter(format!("{commands}a.c:3:9: error: ‘n’ undeclared\nmake: *** [a.o] Error 1\n"));
    assert_keeps(&output, &["‘n’ undeclared", "Error 1"]);
    assert_shows(&output, 60, |n| format!(" {}.c\n", word(n)), [59]);
}

#[test]
fn a_traceback_without_its_first_line_keeps_its_error() {
    let frames = "  File \"/srv/app/test_sum.py\", line 9, in test_sum\n    assert total() == 3\n";
    let output = filter(amid_passes(&format!("____ test_sum.py:test_sum ____\n{frames}AssertionError")));
    assert_keeps(&output, &[&format!("{frames}AssertionError\n")]);
}
