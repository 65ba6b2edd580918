//! What `squeeze init bash|zsh|fish` prints, run by each of those shells that is installed.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod common;

use std::fs::{self, Permissions};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;

use common::Sandbox;

const CARGO: &str = r#"#!/bin/sh
[ -t 1 ] && place=terminal || place=pipe
echo "$# $* > $place" >> calls
[ -f out ] && seq 900 | sed 's/.*/test case_& ... ok/'
exit 3
"#;

/// How `cargo` was called by `script`, run on a terminal after `before` and the aliases, in each shell.
fn assert_calls(before: [&str; 2], script: &str, expected: &str) {
    for (shell, before, load) in [
        ("bash", before[0], "eval \"$(squeeze init bash)\""),
        ("zsh", before[0], "eval \"$(squeeze init zsh)\""),
        ("fish", before[1], "squeeze init fish | source"),
    ] {
        let sandbox = Sandbox::new();
        if shell != "bash" && sandbox.program(shell).arg("--version").output().is_err() {
            continue;
        }
        fs::set_permissions(sandbox.write("bin/cargo", CARGO), Permissions::from_mode(0o755)).unwrap();
        sandbox
            .write("script", format!("export PATH=\"$PWD/bin:$PATH\"\n{before}\n{load}\n{load}\n{script}\n"));
        let (mut screen, terminal) = common::terminal();
        let mut child = sandbox
            .program(shell)
            .arg("script")
            .stdout(terminal.try_clone().unwrap())
            .stderr(terminal)
            .spawn()
            .unwrap();
        let mut shown = String::new();
        // On Linux, the end of a terminal's output is an error.
        let _ = screen.read_to_string(&mut shown);
        assert_eq!((shown.as_str(), child.wait().unwrap().code()), ("", Some(3)), "{shell}");
        assert_eq!(fs::read_to_string(sandbox.work.join("calls")).unwrap(), expected, "{shell}");
    }
}

#[test]
fn a_noisy_call_is_wrapped_with_its_arguments_and_status() {
    assert_calls(["", ""], "cargo test 'a b' '' -- --x", "5 test a b  -- --x > pipe\n");
}

#[test]
fn other_calls_keep_the_terminal() {
    let script = "cargo run\ncargo watch\nSQUEEZE=off cargo test\ncargo test 2>errors\ncargo --help";
    let expected = ["run", "watch", "test", "test", "--help"].map(|call| format!("1 {call} > terminal\n"));
    assert_calls(["", ""], script, &expected.concat());
}

#[test]
fn output_for_a_file_is_raw() {
    assert_calls(["", ""], "cargo test > out\ngrep -c ok out > calls\nexit 3", "900\n");
}

#[test]
fn a_function_of_the_users_own_stays() {
    let own = ["cargo() { command cargo mine; }", "function cargo; command cargo mine; end"];
    assert_calls(own, "cargo test", "1 mine > terminal\n");
}
