//! `--budget`, and the limits of an agent client.

use squeeze::{ClientLimits, Options, estimate_tokens};

use crate::support::{
    assert_cuts, assert_keeps, buried, filter_with, lines, noise, options, sample, samples, word,
};

fn budget(tokens: usize) -> Options {
    options(|options| options.budget = Some(tokens))
}

fn client() -> Options {
    options(|options| options.client = Some(ClientLimits { success_bytes: 30_000, failure_bytes: 10_000 }))
}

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
    assert!((7000..10_000).contains(&output.len()), "{}", output.len());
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
