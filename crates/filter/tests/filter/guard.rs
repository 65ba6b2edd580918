//! Each distinct error that a log states is shown, or counted where it was cut.

use squeeze_filter::{Level, Options, Type, stated_errors};

use crate::promises::{PLANTED, check_all};
use crate::support::{
    EXIT, accounted, amid_passes, assert_cuts, assert_keeps, budget, buried, client, filter, filter_with,
    lines, noise, options, passes, remark, samples, step, word,
};

const FAILED_TEST: &str = "_____ test_rounding _____\n\n    def test_rounding():\n>       assert total(5) == 380\n\
                           E       assert 379 == 380\n\ntests/test_tax.py:16: AssertionError\n=== 1 failed in 1s ===\n";

fn generic() -> Options {
    options(|options| options.content_type = Type::named("generic"))
}

#[test]
fn an_error_amid_any_formats_noise_is_shown_or_counted() {
    let ways = [Options::default(), options(|options| options.level = Level::Hard), budget(300), client()];
    for (index, sample) in samples().iter().filter(|sample| sample.kind != "plain").enumerate() {
        let lines: Vec<&[u8]> = sample.input.split_inclusive(|&b| b == b'\n').collect();
        for fifth in 1..5 {
            let (before, after) = lines.split_at(lines.len() * fifth / 5);
            let input = [&before.concat(), PLANTED.as_bytes(), b"\n", &after.concat()].concat();
            check_all(&input, &ways[(index + fifth) % ways.len()], &[input.len() / 2]);
        }
    }
}

#[test]
fn an_error_that_starts_like_progress_stays() {
    let pip = |line: &str| {
        let progress = lines(300, |n| format!("Collecting {}", word(n)));
        filter(format!("{progress}{line}\n{progress}Successfully installed a-1\n"))
    };
    for line in
        ["copying a.so failed: Permission denied", "#### 41.0%curl: (56) connection reset by the peer"]
    {
        assert_keeps(&pip(line), &[line]);
    }
    let fetches = lines(3000, |n| format!("npm http fetch GET 200 /{} 9ms", word(n)));
    assert_keeps(
        &filter(format!("{fetches}npm http fetch GET /x failed: ETIMEDOUT\n{fetches}")),
        &["ETIMEDOUT"],
    );
}

#[test]
fn the_cause_stays_though_it_lies_in_another_step() {
    let (quiet, cause) = (step("lint", &noise(80)), step("test || true", &buried(FAILED_TEST)));
    let gate = step("gate", &format!("a check did not pass\n{EXIT}"));
    for job in [format!("{cause}{quiet}{gate}"), format!("{quiet}{gate}{quiet}{cause}Post job cleanup.\n")] {
        let output = filter(&job);
        assert_keeps(
            &output,
            &["Run test || true", "assert 379 == 380", "test_tax.py:16", "a check did not pass"],
        );
        assert_cuts(&output, &["Run lint"]);
    }
}

#[test]
fn a_scripts_own_text_and_a_passing_tests_name_state_no_error() {
    let echo =
        "##[group]Run check\n\x1b[36;1mcheck\x1b[0m\n\x1b[36;1m|| say error: bad tag\x1b[0m\n##[endgroup]\n";
    let job = format!("{echo}{}ok 1 - throws TypeError: x\n{}{}", noise(50), noise(50), step("make", EXIT));
    assert_cuts(&filter(job), &["bad tag", "TypeError", " error]", " errors]"]);
}

#[test]
fn what_finds_no_room_is_counted_and_can_be_listed() {
    let error = |n| format!("sync of {} failed: {}", remark(n), remark(n + 1000));
    let job = step("sync", &lines(300, |n| format!("{}\n{}", error(n), noise(8)))) + &step("make", EXIT);
    let output = filter(&job);
    let shown = output.matches(" failed: ").count();
    assert!((20..100).contains(&shown), "{output}");
    assert_eq!(accounted(&output, 0, word), 300 - shown);
    assert_keeps(
        &output,
        &[&format!(", {} errors too; to see them: squeeze show 12345678 --errors]", 300 - shown)],
    );
    assert_eq!(stated_errors(job.as_bytes()).len(), 301);
}

#[test]
fn a_lone_error_goes_before_more_of_a_common_sort() {
    let common = lines(200, |n| format!("ERROR could not fetch {}\n{}", remark(n), noise(8)));
    let job = step("sync", &format!("{PLANTED}\n{}{common}", noise(20))) + &step("make", EXIT);
    assert_keeps(&filter(job), &[PLANTED]);
}

#[test]
fn a_verdict_is_not_crowded_out_by_exceptions_that_were_logged() {
    let logged = |from: usize| {
        let trace = |n| {
            format!(
                "com.acme.Z{}Exception: {}\n\tat com.acme.A.b(A.scala:{n})\n[info] - passes",
                word(n),
                remark(n)
            )
        };
        lines(150, |n| trace(from + n))
    };
    let verdict = "[info] - closes *** FAILED ***\n[info]   3 was not 0 (LedgerSpec.scala:87)\n";
    let output = filter(step("sbt test", &format!("{}{verdict}{}{EXIT}", logged(0), logged(150))));
    assert_keeps(&output, &[verdict, " errors too"]);
    assert!(output.len() < 14_000, "{}", output.len());
}

#[test]
fn an_error_under_a_warning_is_no_detail_of_it() {
    let warnings = lines(40, |n| format!("warning - unused import - lib/{}.dart:1:8 - unused", word(n)));
    let error = "  error - the name 'total' is undefined - lib/tax.dart:44:12 - undefined\n";
    assert_keeps(
        &filter(format!("{warnings}{error}{warnings}\n81 issues found.\n")),
        &[error, "81 issues found."],
    );
}

#[test]
fn the_programs_own_frames_stay_though_they_share_a_package() {
    let frames = lines(9, |n| format!("\tat com.acme.shop.{0}.run({0}.java:{n})", word(n)));
    assert_keeps(&filter(amid_passes(&format!("java.lang.IllegalStateException: x\n{frames}"))), &[&frames]);
}

#[test]
fn lines_that_end_in_a_carriage_return_alone_are_no_progress() {
    let request = |n| {
        format!("[01/Mar/2026:10:00:{:02}] \"GET /a/{n}\" {} 16\r", n % 60, if n == 40 { 502 } else { 200 })
    };
    assert_keeps(&filter((0..90).map(request).collect::<String>()), &["/a/40\" 502"]);
    let drawings: String =
        (0..200).map(|n| format!("{} {}\r", if n == 99 { "error:" } else { "doing" }, remark(n))).collect();
    assert_keeps(
        &filter_with(amid_passes(&drawings), &generic()),
        &[&format!("error: {}", remark(99)), " bytes]"],
    );
}

#[test]
fn an_error_that_comes_back_in_watch_mode_is_shown_again() {
    let error = "src/a.ts(1,14): error TS2304: Cannot find name 'max'.\n";
    let round = |errors: &str| {
        format!("{}{errors}\nFound {} errors. Watching.\n", passes(20), errors.lines().count())
    };
    let count = |rounds: [&str; 3]| filter(rounds.map(round).concat()).matches("Cannot find").count();
    assert_eq!((count([error, "", error]), count([error; 3])), (2, 1));
}

#[test]
fn a_closing_list_gets_no_holes() {
    let list = lines(15, |n| {
        format!("rspec ./spec/{0}_spec.rb:{n} # {0} {1}", word(n), ["is sent", "cannot be blank"][n % 2])
    });
    assert_keeps(
        &filter(format!("{}a.rb:1: error: x\n15 examples, 15 failures\n\n{list}", passes(90))),
        &[&list],
    );
}

#[test]
fn garbled_symbols_and_other_languages_hide_no_values() {
    let report = "FAIL a.test.js\n  ΓùÅ cart ΓÇ║ sums\n\n    expect(a).toBe(b)\n\n    Expected: 17\n    Received: 16\n";
    assert_keeps(&filter(amid_passes(report)), &["ΓùÅ cart", "Expected: 17", "Received: 16"]);
    let javac = lines(12, |n| {
        format!("A.java:{n}: エラー: 見つかりません\n  return x;\n  ^\n  シンボル: 変数 {}", word(n))
    });
    let output = filter(passes(60) + &javac);
    (0..12).for_each(|n| assert_keeps(&output, &[&word(n)]));
}

#[test]
fn a_server_without_levels_or_times_keeps_the_first_line_of_each_kind() {
    let log =
        lines(6000, |n| format!("{n} node-{} {} up", n % 7, remark(if n % 40 == 0 { n / 40 } else { 0 })));
    let output = filter(log);
    (0..150).for_each(|n| assert_keeps(&output, &[&remark(n)]));
}

#[test]
fn an_error_after_a_traceback_that_broke_off_is_not_taken_for_its_code() {
    let broken = "____ test_sum ____\n    def test_sum():\n>       assert total(\n";
    let around = |from: usize| lines(60, |n| crate::support::remark(from + n));
    let input = format!("{broken}{}{PLANTED}\n{}", around(0), around(60));
    assert_keeps(&filter(&input), &[PLANTED]);
}

#[test]
fn the_errors_of_a_saved_run_include_a_handful_that_differ_in_a_number() {
    let failed = |n: usize| format!("error: upload failed with HTTP {}", 400 + n / 2);
    assert_eq!(stated_errors(lines(6, failed).as_bytes()), [1..=1, 3..=3, 5..=5]);
    assert_eq!(stated_errors(lines(200, failed).as_bytes()).len(), 8);
}
