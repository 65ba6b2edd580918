//! `--budget`, and the limits of an agent client.

use squeeze_filter::{Level, estimate_tokens};

use crate::support::{
    Live, amid_passes, assert_cuts, assert_keeps, budget, buried, client, filter_with, lines, noise, options,
    passes, remark, sample, samples, word,
};

fn many_errors() -> String {
    buried(&lines(2000, |n| format!("a.c:{n}:1: error: no member named {}", word(n))))
        + "2000 errors generated.\n"
}

#[test]
fn a_budget_holds_for_every_sample() {
    for sample in samples() {
        for tokens in [0, 12, 60, 150, 400] {
            let output = filter_with(&sample.input, &budget(tokens));
            assert!(estimate_tokens(output.as_bytes()) <= tokens, "{} in {tokens}:\n{output}", sample.name);
            assert!(tokens < 150 || output.len() > 100, "{} in {tokens}:\n{output}", sample.name);
        }
    }
}

#[test]
fn a_budget_drops_the_lowest_rank_first() {
    let input =
        buried("A rare remark on the weather of the day\nwarning: this is getting rather old\n\nerror: boom")
            + "1 failed\n";
    let output = filter_with(&input, &budget(80));
    assert_keeps(&output, &["error: boom", "1 failed"]);
    assert_cuts(&output, &["weather", "errors too"]);
}

#[test]
fn a_budget_says_when_errors_had_to_go() {
    let output = filter_with(many_errors(), &budget(500));
    assert_keeps(&output, &[&word(0), "2000 errors generated.", "errors too, to fit the limit"]);
}

#[test]
fn a_budget_cuts_content_and_leaves_what_fits() {
    let listing = sample("plain-ls-la");
    let output = filter_with(&listing, &budget(400));
    assert!(
        output.starts_with(&listing[..200]) && output.contains("content too, to fit the limit"),
        "{output}"
    );
    assert_eq!(filter_with(&listing, &budget(10_000)), listing);
}

#[test]
fn under_a_client_a_log_stays_within_the_limit_for_failures() {
    let output = filter_with(many_errors(), &client());
    assert!((7000..=9800).contains(&output.len()), "{}", output.len());
    assert_keeps(&output, &[&word(0), "2000 errors generated."]);
}

#[test]
fn under_a_client_diffs_json_and_unknown_output_pass_while_they_are_small() {
    for input in [sample("git-diff"), sample("git-show"), sample("json-one-line"), noise(200)] {
        assert_eq!(filter_with(&input, &client()), input);
    }
    assert!(filter_with(noise(400), &client()).len() < 500);
    assert!(filter_with(sample("cargo-test-fail"), &client()).len() < 2000);
}

#[test]
fn input_passes_whole_up_to_the_size_asked_for() {
    let input = sample("cargo-test-fail");
    assert_eq!(filter_with(&input, &options(|options| options.whole_up_to = input.len())), input);
    assert_ne!(filter_with(&input, &options(|options| options.whole_up_to = input.len() - 1)), input);
}

#[test]
fn a_budget_holds_for_text_with_more_tokens_than_bytes() {
    let input = passes(60) + &lines(100, |n| format!("error: {}{n}", "1,".repeat(150)));
    for tokens in [19_900, 20_000, 20_100] {
        assert!(estimate_tokens(filter_with(&input, &budget(tokens)).as_bytes()) <= tokens);
    }
}

#[test]
fn input_that_meets_its_budget_exactly_is_not_cut_for_it() {
    let input = "error: boom\n".repeat(100);
    for (lack, is_whole) in [(0, true), (1, false)] {
        let mut ceiling = budget(estimate_tokens(input.as_bytes()) - lack);
        ceiling.whole_up_to = input.len();
        assert_eq!(filter_with(&input, &ceiling) == input, is_whole);
    }
}

#[test]
fn a_ceiling_with_room_clips_no_line_shorter() {
    let line = format!("checked the config, and it has errors {}end\n", "word ".repeat(100));
    for ceiling in [budget(2000), client()] {
        assert_keeps(&filter_with(noise(400) + &line, &ceiling), &[&line]);
    }
}

#[test]
fn a_budget_keeps_the_last_line_and_then_the_latest_summaries() {
    let summary = |n| format!("test result: FAILED. {n} passed; 1 failed; 0 ignored; 0 measured");
    let summaries = lines(50, |n| format!("running 9 tests\n{}", summary(n)));
    let output = filter_with(summaries + &noise(10) + "Leaving the old site\n", &budget(200));
    assert_keeps(&output, &["Leaving the old site", &summary(49), &summary(48)]);
    assert_cuts(&output, &[&summary(0)]);
}

#[test]
fn a_budget_keeps_a_servers_warnings_before_its_other_records() {
    let record = |n| format!("2026-01-02 03:04:05 {} {}", if n == 5 { "WARN" } else { "INFO" }, remark(n));
    let output = filter_with(lines(100, record), &budget(300));
    assert_keeps(&output, &[&record(5), &record(95)]);
    assert_cuts(&output, &[&record(6)]);
}

#[test]
fn a_budget_keeps_an_errors_hint_before_its_suggested_change() {
    let change = lines(4, |n| format!("{n} + let {} = {};", remark(n), remark(n + 10).repeat(6)));
    let error = format!("error: boom\n --> src/a.rs:1:1\n{change}  = help: try the other way round\n");
    let output = filter_with(amid_passes(&error), &budget(170));
    assert_keeps(&output, &["try the other way round", &remark(0)]);
    assert_cuts(&output, &[&remark(3)]);
}

#[test]
fn a_budget_that_cuts_only_the_name_of_a_job_claims_no_lost_errors() {
    let job = format!("Current runner version: '2'\nComplete job name: {}\n", "1,".repeat(60)) + &noise(200);
    let output = filter_with(job, &budget(100));
    assert_keeps(&output, &["lines cut"]);
    assert_cuts(&output, &["job name", "errors too"]);
}

#[test]
fn under_a_client_only_content_without_errors_gets_the_limit_for_success() {
    let added = lines(2000, |n| format!("+let added_{n} = 1;"));
    let diff = format!("diff --git a/a b/a\n@@ -0,0 +1,2000 @@\n{added}");
    let mut light = client();
    light.level = Level::Light;
    for (input, sizes) in [
        (diff.clone(), 25_000..30_000),
        (format!("error: boom\n\n{diff}"), 7000..10_000),
        (noise(1000) + &lines(2000, remark), 7000..10_000),
    ] {
        let size = filter_with(input, &light).len();
        assert!(sizes.contains(&size), "{size} is not in {sizes:?}");
    }
}

#[test]
fn under_a_client_what_passed_as_content_leaves_room_for_a_later_error() {
    let mut live = Live::new(client());
    assert!(live.pause_after(&lines(600, |n| format!("let value_{n} = 1;"))).len() > 10_000);
    live.feed(&(passes(400) + &lines(20, |n| format!("error: no member named {}", word(n)))));
    assert_keeps(&live.finish(), &[&word(0), &word(19)]);
}

#[test]
fn a_small_budget_is_all_saved_for_the_end() {
    for (tokens, is_shown_early) in [(140, false), (200, true)] {
        let so_far = Live::new(budget(tokens)).pause_after(&(passes(400) + "error: boom\n" + &passes(1)));
        assert_eq!(so_far.contains("error: boom"), is_shown_early, "{so_far}");
    }
}

#[test]
fn under_a_client_a_git_log_without_patches_is_cut() {
    let input = sample("git-log");
    assert!(input.len() < 30_000 && filter_with(&input, &client()).len() < input.len());
}
