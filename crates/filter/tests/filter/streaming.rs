//! What shows while the input is still open.

use squeeze_filter::Options;

use crate::support::{Live, assert_cuts, assert_keeps, lines, noise, options};

#[test]
fn an_error_asks_for_a_pause_and_shows_at_it() {
    let mut live = Live::new(Options::default());
    assert_eq!(live.feed(&(noise(400) + "error: boom\n")), "");
    assert!(live.filter.wants_idle());
    assert_keeps(&live.pause_after(&noise(1)), &["error: boom\n"]);
    assert!(!live.filter.wants_idle());
}

#[test]
fn an_error_in_fast_input_waits_for_no_pause() {
    let mut live = Live::new(Options::default());
    assert_keeps(&live.feed(&(noise(400) + "error: boom\n" + &noise(40_000))), &["error: boom\n"]);
    assert!(!live.filter.wants_idle());
}

#[test]
fn an_early_error_asks_for_a_pause() {
    let mut live = Live::new(Options::default());
    assert_eq!(live.feed("starting\n"), "");
    live.feed("error: boom\nretrying\n");
    assert!(live.filter.wants_idle());
    assert_eq!(live.pause_after(""), "starting\nerror: boom\nretrying\n");
    assert!(!live.filter.wants_idle());
}

#[test]
fn a_pause_shows_rare_lines_an_open_block_and_the_recall_command_once() {
    let mut live = Live::new(Options::default());
    assert_keeps(
        &live.pause_after(&(noise(400) + "Listening on port 80\n")),
        &["Listening on port 80\n", "squeeze show 12345678"],
    );
    assert_keeps(
        &live.pause_after(&(noise(50) + "error: boom\n  first half\n")),
        &["error: boom\n  first half\n"],
    );
    live.pause_after("  second half\n");
    let output = live.finish();
    assert_keeps(&output, &["error: boom\n  first half\n  second half\n"]);
    assert_eq!(output.matches("squeeze show").count(), 1);
}

#[test]
fn a_pause_in_noise_shows_nothing_more() {
    let mut live = Live::new(Options::default());
    let first = live.pause_after(&noise(400));
    assert_eq!(live.pause_after(&noise(400)), first);
    assert_eq!(live.pause_after("Processing bat"), first);
}

#[test]
fn a_prompt_shows_and_is_continued_not_split() {
    for before in [String::new(), noise(400)] {
        let mut live = Live::new(Options::default());
        assert!(live.pause_after(&(before + "Continue? ")).ends_with("Continue? "));
        assert!(live.pause_after("ye").ends_with("Continue? ye"));
        live.feed(&("s\n".to_owned() + &noise(400)));
        let output = live.finish();
        assert!(
            output.contains("Continue? yes\n")
                && output.matches("Continue").count() == 1
                && output.len() < 600,
            "{output}"
        );
    }
}

#[test]
fn in_a_ci_log_errors_wait_for_the_end_of_their_step() {
    let mut live = Live::new(Options::default());
    assert_eq!(
        live.pause_after(&format!(
            "##[group]Run make\n##[endgroup]\n{}error: boom\n{}",
            noise(200),
            noise(200)
        )),
        ""
    );
    assert!(!live.filter.wants_idle());
    live.feed("##[error]Process completed with exit code 2.\n");
    assert!(live.filter.wants_idle());
    assert_keeps(&live.pause_after(""), &["error: boom"]);
}

#[test]
fn a_budget_spends_at_most_half_before_the_end() {
    let mut live = Live::new(options(|options| options.budget = Some(600)));
    let so_far =
        live.pause_after(&(noise(400) + &lines(200, |n| format!("a.c:1:1: error: thing {n} is bad"))));
    assert_keeps(&so_far, &["thing 0 ", "the rest waits for the end"]);
    assert!(squeeze_filter::estimate_tokens(so_far.split("[... half").next().unwrap().as_bytes()) <= 300);
    assert_cuts(&so_far, &["thing 30 "]);
    live.feed("200 errors generated.\n");
    assert_keeps(&live.finish(), &["200 errors generated."]);
}

#[test]
fn content_and_an_unfinished_error_ask_for_a_pause_and_noise_does_not() {
    for (input, wants_idle) in
        [("a plain line\n".to_owned(), true), (noise(400), false), (noise(400) + "error: x ...", true)]
    {
        let mut live = Live::new(Options::default());
        live.feed(&input);
        assert_eq!(live.filter.wants_idle(), wants_idle);
        live.pause_after("");
        assert!(!live.filter.wants_idle());
    }
}

#[test]
fn a_log_is_cut_however_slowly_it_comes() {
    for pause_within_line in [false, true] {
        let mut live = Live::new(Options::default());
        for n in 0..300 {
            let name = format!("test parser::tests::case_{n} ... ");
            if pause_within_line {
                live.pause_after(&name)
            } else {
                live.feed(&name)
            };
            if pause_within_line {
                live.feed("ok\n")
            } else {
                live.pause_after("ok\n")
            };
        }
        let output = live.finish();
        assert!(output.lines().count() < 50, "{output}");
    }
}
