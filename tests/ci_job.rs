//! In a CI job, the runner gets the tool's commands, and no others.

mod common;

use std::io::Write;
use std::process::Stdio;

use common::{Sandbox, failing_test_log, outcome, read_until};

const GITHUB: &str = "GITHUB_ACTIONS";

fn in_job(variable: &str, args: &[&str], input: &str) -> String {
    outcome(Sandbox::new().command(args).arg("--no-save").env(variable, "true"), input).stdout
}

/// A failing run with these lines among its passing tests.
fn log_with(lines: &[&str], message: &str) -> String {
    lines.iter().enumerate().fold(failing_test_log(400, message), |log, (nth, line)| {
        let before = format!("test parser::tests::case_{} ", 40 * (nth + 1));
        log.replace(&before, &format!("{line}\n{before}"))
    })
}

#[test]
fn each_command_goes_out_once_and_in_order_whatever_is_cut() {
    let long = format!("::set-output name=report::{}", "word ".repeat(2000));
    let commands = [
        "::group::Tests",
        "::add-mask::first-secret",
        "  ::ADD-MASK::second-secret",
        "::warning file=a.rs,line=1::slow",
        "::warning file=a.rs,line=1::slow",
        "note ##[add-mask]third-secret",
        &long,
        "::endgroup::",
    ];
    let log = log_with(&commands, "refused third-secret");
    for args in
        [&[][..], &["--level", "hard"], &["--budget", "200"], &["--drop", "mask"], &["run", "-c", "cat"]]
    {
        let output = in_job(GITHUB, args, &log);
        let is_command = |line: &&str| line.trim_start().starts_with("::") || line.contains("##[a");
        assert_eq!(Vec::from_iter(output.lines().filter(is_command)), commands, "{args:?}");
        let (_, after) = output.split_once("::endgroup::").unwrap();
        assert!(
            after.contains("refused third-secret") && !output.contains("case_220 "),
            "{args:?}: {output}"
        );
    }
    assert!(
        in_job("TF_BUILD", &[], &log_with(&["##vso[task.setsecret]one"], "one"))
            .contains("\n##vso[task.setsecret]one\n")
    );
    assert!(!in_job("CI", &["--drop", "mask"], &log).contains("first-secret"));
}

#[test]
fn text_that_is_not_cut_keeps_its_bytes() {
    let prose = include_str!("../testdata/markdown/plan.md").repeat(8);
    for text in ["a\n", "a\r\n", &prose] {
        let input =
            format!("{text}::group::b\n{text}::add-mask::c\n::endgroup::\n{text}::debug::no line end");
        assert_eq!(in_job(GITHUB, &[], &input), input);
    }
}

#[test]
fn quoted_text_never_becomes_a_command() {
    let quoted = "\x1b[31m::error::coloured\x1b[0m\n#\x1b[0m#[error]split";
    let stopped = "::stop-commands::pause\nerror: ##[add-mask]stopped\n::pause::";
    let output = in_job(GITHUB, &[], &log_with(&["::add-mask::a", stopped], quoted));
    assert!(output.contains("\n[... quoted]::error::coloured\n##[... quoted][error]split\n"), "{output}");
    let (before, rest) = output.split_once("::stop-commands::pause\n").unwrap();
    assert!(
        ![before, rest.split_once("::pause::\n").unwrap().1].concat().contains("##[add-mask]"),
        "{output}"
    );
}

#[test]
fn no_part_of_a_secret_is_left_beside_a_clip() {
    let secret = "k7#Q$x!@".repeat(300);
    let output =
        in_job(GITHUB, &[], &failing_test_log(400, &format!("error: the token {secret} has expired")));
    assert!(output.contains("error: the token [... 2400 bytes] has expired\n"), "{output}");
}

#[test]
fn a_mask_does_not_wait_for_the_end() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&[]);
    let mut child = command.env(GITHUB, "true").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let noise = "   Compiling a v1.0.0\n".repeat(500);
    child.stdin.as_mut().unwrap().write_all(format!("{noise}::add-mask::a\n{noise}").as_bytes()).unwrap();
    read_until(child.stdout.as_mut().unwrap(), "::add-mask::a\n");
    assert!(child.wait_with_output().unwrap().status.success());
}
