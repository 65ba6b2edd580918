//! `squeeze run` changes nothing about a command but its output.

mod common;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::Arc;

use common::{Sandbox, failing_test_log, read_until, wait_for};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};

/// Starts `squeeze run -c SCRIPT`, with its input held open.
fn start(sandbox: &Sandbox, script: &str) -> (Child, ChildStdout) {
    let mut command = sandbox.command(&["run", "-c", script]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("squeeze starts");
    let output = child.stdout.take().expect("the output is a pipe");
    (child, output)
}

fn install(sandbox: &Sandbox, name: &str, script: &str) {
    let path = sandbox.write(name, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(path, PermissionsExt::from_mode(0o755)).expect("the mode can be set");
}

#[test]
fn the_status_is_the_commands() {
    let sandbox = Sandbox::new();
    sandbox.write("plain", "");
    sandbox.shell("echo 'exit 7' >bare; chmod +x bare");
    sandbox.write("log", failing_test_log(50_000, "cause"));
    for (args, status) in [
        (&["run", "true"][..], 0),
        (&["run", "--", "sh", "-c", "exit 3"], 3),
        (&["run", "-c", "cat log; exit 101"], 101),
        (&["run", "sh", "-c", "kill -9 $$"], 137),
        (&["run", "-c", "exec >&- 2>&-; sleep 0.2; exit 4"], 4),
        (&["run", "./bare"], 7),
        (&["run", "./plain"], 126),
        (&["run", "no-such-program"], 127),
    ] {
        assert_eq!(sandbox.run(args).status, status, "{args:?}");
    }
    assert_eq!(
        sandbox.run(&["run", "no-such-program"]).stderr,
        "squeeze: no-such-program: command not found\n"
    );
}

#[test]
fn the_command_runs_once_with_exactly_its_arguments() {
    let sandbox = Sandbox::new();
    install(&sandbox, "npm", r#"printf '<%s>' "$@" | tee -a calls"#);
    let done = sandbox.run(&["run", "./npm", "run", "lint", "--", "--level", "-c", "", "a  $b", "--help"]);
    assert_eq!(done.stdout, "<run><lint><--><--level><-c><><a  $b><--help>");
    assert_eq!(fs::read_to_string(sandbox.work.join("calls")).unwrap(), done.stdout);
    assert_eq!(sandbox.run(&["run", "./npm", "-c", "--explain"]).stdout, "<-c><--explain>");
    assert_eq!(sandbox.run(&["run", "-c", "cat <<'E'\nit's\n\n$x\nE"]).stdout, "it's\n\n$x\n");
    assert_eq!(sandbox.run(&["run", "env"]).bytes, sandbox.program("env").output().unwrap().stdout);
}

#[test]
fn input_arrives_and_both_streams_keep_their_order() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.pipe(&["run", "cat"], "abc").stdout, "abc");
    let done = sandbox.run(&["run", "-c", "echo a; echo bad >&2; echo c; exit 1"]);
    assert_eq!((done.status, &*done.stdout, &*done.stderr), (1, "a\nbad\nc\n", ""));
}

#[test]
fn a_prompt_shows_and_can_be_answered() {
    let sandbox = Sandbox::new();
    let (mut child, mut output) =
        start(&sandbox, "echo ready; printf 'Continue? '; read answer; echo got $answer");
    assert_eq!(read_until(&mut output, "Continue? "), "ready\nContinue? ");
    child.stdin.take().unwrap().write_all(b"yes\n").unwrap();
    assert_eq!(io::read_to_string(output).unwrap(), "got yes\n");
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_signal_reaches_the_command_and_what_it_started() {
    for signal in [Signal::TERM, Signal::HUP] {
        // Children inherit an ignored signal, as under `nohup`, but not a handled one.
        signal_hook::flag::register_conditional_default(signal.as_raw(), Arc::new(true.into())).unwrap();
        let sandbox = Sandbox::new();
        assert!(sandbox.program("mkfifo").arg("alive").status().unwrap().success());
        let (mut child, mut output) =
            start(&sandbox, "sh -c 'echo ready; exec sleep 600 >alive'; echo after");
        read_until(&mut output, "ready\n");
        let alive = File::open(sandbox.work.join("alive")).unwrap();
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(128 + signal.as_raw()));
        // The pipe ends only when `sleep` does.
        assert_eq!(io::read_to_string(alive).unwrap(), "");
    }
}

#[test]
fn a_command_may_handle_a_signal() {
    let sandbox = Sandbox::new();
    let (mut child, mut output) =
        start(&sandbox, "trap 'echo cleaned; exit 5' TERM; echo ready; sleep 600 & wait");
    read_until(&mut output, "ready\n");
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert!(io::read_to_string(output).unwrap().contains("cleaned\n"));
    assert_eq!(child.wait().unwrap().code(), Some(5));
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let done = Sandbox::new().shell("trap '' HUP; squeeze run sh -c 'kill -HUP $$; echo alive'");
    assert_eq!((done.status, &*done.stdout), (0, "alive\n"));
}

#[test]
fn what_a_child_in_the_background_writes_later_arrives_and_does_not_hold_up_the_command() {
    let sandbox = Sandbox::new();
    let script = "(until [ -e go ] || [ ! -d \"$PWD\" ]; do sleep 0.05; done; echo late) & echo done";
    let (mut child, output) = start(&sandbox, script);
    assert!(child.wait().unwrap().success());
    sandbox.write("go", "");
    assert_eq!(io::read_to_string(output).unwrap(), "done\nlate\n");

    let sandbox = Sandbox::new();
    let log = sandbox.work.join("log");
    assert!(
        sandbox
            .command(&["run", "-c", script])
            .stdout(File::create(&log).unwrap())
            .status()
            .unwrap()
            .success()
    );
    sandbox.write("go", "");
    wait_for(|| fs::read_to_string(&log).unwrap() == "done\nlate\n");
}

#[test]
fn a_reader_does_not_wait_for_a_child_that_kept_only_standard_error() {
    let sandbox = Sandbox::new();
    let script =
        "(until [ -e go ] || [ ! -d \"$PWD\" ]; do sleep 0.05; done; echo late >&2) > log & echo done";
    let mut command = sandbox.command(&["run", "-c", script]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert_eq!(io::read_to_string(child.stdout.take().unwrap()).unwrap(), "done\n");
    sandbox.write("go", "");
    assert_eq!(child.wait_with_output().unwrap().stderr, b"late\n");
}

#[test]
fn a_request_for_detail_is_respected() {
    let sandbox = Sandbox::new();
    let case =
        |n| format!("=== RUN   TestCase{n}\n    a_test.go:9: took path {n}\n--- PASS: TestCase{n} (0.00s)\n");
    sandbox.write("log", (0..40).map(case).collect::<String>() + "PASS\nok  \texample.com/a\t0.004s\n");
    install(&sandbox, "go", "cat log");
    assert!(sandbox.run(&["run", "./go", "test", "-v"]).stdout.contains("took path 20\n"));
}

#[test]
fn recall_and_switched_off_commands_are_never_filtered() {
    let (sandbox, log) = (Sandbox::new(), failing_test_log(500, "cause"));
    assert_ne!(sandbox.pipe(&["run", "cat"], &log).stdout, log);
    assert_eq!(sandbox.run(&["run", "squeeze", "show"]).stdout, log);
    assert_eq!(sandbox.pipe(&["run", "-c", "SQUEEZE=off cat"], &log).stdout, log);
}

#[test]
fn a_terminal_gets_a_progress_line_that_is_erased() {
    let sandbox = Sandbox::new();
    let controller = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&controller).and_then(|()| pty::unlockpt(&controller)).unwrap();
    let name = pty::ptsname(&controller, Vec::new()).unwrap();
    let flags = rustix::fs::OFlags::WRONLY | rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
    let terminal = rustix::fs::open(name, flags, rustix::fs::Mode::empty()).unwrap();
    let script = "until [ -e stop ]; do for n in 1 2 3 4 5 6; do echo \"   Compiling part$n v1.0.$n\"; done; sleep 0.05; done";
    let mut child = sandbox.command(&["run", "-c", script]).stdout(terminal).spawn().unwrap();
    let mut screen = File::from(controller);
    read_until(&mut screen, ": Compiling part");
    sandbox.write("stop", "");
    let mut rest = Vec::new();
    // On Linux, the end of a terminal's output is an error.
    let _ = screen.read_to_end(&mut rest);
    assert!(child.wait().unwrap().success());
    let rest = String::from_utf8(rest).unwrap();
    assert!(!rest.rsplit_once("\r\x1b[K").unwrap().1.contains("s, line "), "{rest:?}");
}

#[test]
fn a_filter_goes_on_after_a_signal_that_it_was_to_ignore() {
    let sandbox = Sandbox::new();
    let mut filter = sandbox.program("sh");
    filter.args(["-c", "trap '' TERM; exec squeeze"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = filter.spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    for line in ["before\n", "after\n"] {
        input.write_all(line.as_bytes()).unwrap();
        read_until(&mut output, line);
        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}
