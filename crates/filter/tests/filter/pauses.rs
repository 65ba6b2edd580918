//! What a pause must not show, lose or spoil.

use squeeze_filter::Options;

use crate::support::{
    EXIT, Live, assert_cuts, assert_keeps, client, filter, lines, noise, passes, remark, step, word,
};

#[test]
fn a_new_line_with_a_word_of_trouble_asks_for_a_pause() {
    for (line, wants_idle) in [("checked the config, and it has errors", true), ("checked the config", false)]
    {
        let mut live = Live::new(Options::default());
        live.feed(&format!("{}{line}\n", noise(400)));
        assert_eq!(live.filter.wants_idle(), wants_idle, "{line}");
    }
}

#[test]
fn a_pause_speaks_of_no_limit_where_there_is_none() {
    assert_cuts(&Live::new(Options::default()).pause_after(&(noise(400) + "Ready\n")), &["limit"]);
}

#[test]
fn a_step_after_a_failed_one_waits_for_its_end_too() {
    let mut live = Live::new(Options::default());
    assert_keeps(&live.pause_after(&step("make", &(noise(400) + EXIT))), &[EXIT]);
    live.feed(&step("clean", "error: boom\nerror: unfinished ..."));
    assert!(!live.filter.wants_idle());
    assert_cuts(&live.pause_after(""), &["boom", "unfinished"]);
}

#[test]
fn a_short_line_after_what_a_pause_let_through_gets_no_marker() {
    let mut live = Live::new(Options::default());
    assert_eq!(live.pause_after(&passes(3)), passes(3));
    live.feed(&format!("  ✓ a\nerror: boom\n{}", passes(400)));
    assert_keeps(&live.finish(), &["(1 ms)\n  ✓ a\nerror: boom\n"]);
}

#[test]
fn a_git_log_that_pauses_after_each_line_loses_none() {
    let commit = |n: usize| {
        let header =
            format!("commit {n:040}\nAuthor: A <a@example.com>\nDate:   Fri Jan 2 03:04:05 2026 +0000");
        format!(
            "{header}\n\n    {}\n\n    {}\n\n    {}\n",
            remark(3 * n),
            remark(3 * n + 1),
            remark(3 * n + 2)
        )
    };
    let (start, mut live) = (lines(80, commit), Live::new(Options::default()));
    let rest = lines(3, |n| commit(80 + n));
    live.feed(&start);
    for line in rest.split_inclusive('\n') {
        live.pause_after(line);
    }
    let (output, unpaused) = (live.finish(), filter(start + &rest));
    assert_keeps(&output, &unpaused.lines().filter(|line| !line.starts_with("[...")).collect::<Vec<_>>());
}

#[test]
fn a_failure_after_a_pause_brings_back_no_more_than_was_saved() {
    for input in (10..50).flat_map(|count| [passes(count), passes(count) + "Ready\n" + &passes(30)]) {
        let mut live = Live::new(Options::default());
        live.pause_after(&input);
        live.filter.note_failure();
        let output = live.finish();
        assert!(output.len() <= input.len(), "{output}");
    }
}

#[test]
fn the_prompt_of_a_program_under_cargo_run_shows() {
    let build = lines(300, |n| format!("   Compiling a{n} v1.0.0"));
    let input = build + "    Finished `dev` profile in 1s\n     Running `target/debug/app`\nWelcome\nName? ";
    assert!(Live::new(Options::default()).pause_after(&input).ends_with("Name? "));
}

fn diagnostics(range: std::ops::Range<usize>) -> String {
    range.map(|n| format!("a{n}.c:{n}:5: error: no member named '{}'\n", word(n))).collect()
}

#[test]
fn a_pause_lets_no_log_past_the_clients_limit() {
    for before in [150, 1300] {
        let mut live = Live::new(client());
        live.pause_after(&diagnostics(0..before));
        live.feed(&diagnostics(before..3000));
        let output = live.finish();
        assert!(output.len() <= 10_000, "{} bytes after {before} lines", output.len());
        assert_keeps(&output, &["a0.c:0:5"]);
    }
}

#[test]
fn a_compiler_that_pauses_under_an_agent_is_not_taken_for_a_script() {
    let warning =
        |n| format!("a.c:{n}:5: warning: may fall through [-Wfall]\n  {n} | case {n}:\n      | ^~~~");
    let input = "a.c:1:1: error: expected ';'\n".to_owned() + &lines(55, warning);
    let shown = Live::new(client()).pause_after(&input);
    assert_keeps(&shown, &["expected ';'"]);
    assert!(2 * shown.len() < input.len(), "{shown}");
}

#[test]
fn a_gap_after_a_prompt_has_a_line_of_its_own() {
    let mut live = crate::support::Live::new(crate::support::budget(200));
    assert_eq!(live.pause_after("Name: "), "Name: ");
    live.feed(&("x%".repeat(600) + "\n" + &lines(200, |n| format!("{n} | {}", crate::support::word(n)))));
    let output = live.finish();
    assert!(output.starts_with("Name: \n[... line"), "{output}");
}
