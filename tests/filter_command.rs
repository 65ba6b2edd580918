//! `squeeze [FILE...]`: files, flags, links, odd input and output.

mod common;

use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, io, thread};

use common::{Sandbox, failing_test_log, files_under, outcome, read_until, recall_id};
use rustix::process::{Pid, Signal, kill_process};

#[test]
fn small_input_passes_whole_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    for input in ["", "ok\nok\n", "no final newline"] {
        let done = sandbox.pipe(&[], input);
        assert_eq!((done.status, &*done.stdout, &*done.stderr), (0, input, ""));
    }
    assert!(files_under(&sandbox.home).is_empty() && files_under(&sandbox.tmp).is_empty());
}

#[test]
fn a_failing_log_is_cut_and_the_status_is_zero() {
    let done = Sandbox::new().pipe(&[], failing_test_log(500, "the cause"));
    assert_eq!(done.status, 0);
    assert!(done.stdout.contains("the cause\n") && !done.stdout.contains("case_250"), "{}", done.stdout);
}

#[test]
fn a_missing_file_is_named_and_the_others_are_filtered() {
    let sandbox = Sandbox::new();
    sandbox.write("a.log", "first\n");
    sandbox.write("b.log", "last\n");
    let done = sandbox.pipe(&["a.log", "no\x1b[2Jsuch.log", "-", "b.log"], "piped\n");
    assert_eq!((done.status, &*done.stdout), (2, "first\npiped\nlast\n"));
    assert_eq!(done.stderr, "squeeze: no\\u{1b}[2Jsuch.log: No such file or directory (os error 2)\n");
}

#[test]
fn a_read_error_is_not_the_end_of_input() {
    let done = Sandbox::new().run(&["."]);
    assert_eq!((done.status, &*done.stderr), (2, "squeeze: .: Is a directory (os error 21)\n"));
}

#[test]
fn a_command_or_a_type_in_place_of_a_file_gets_a_hint() {
    let sandbox = Sandbox::new();
    let done = sandbox.run(&["cargo", "test", "--release"]);
    assert_eq!(done.status, 2);
    assert!(
        done.stderr.contains("`squeeze run cargo test --release` or `cargo test --release 2>&1 | squeeze`")
    );
    assert!(sandbox.run(&["generic"]).stderr.contains("`squeeze -t generic`"));
    sandbox.write("cargo", "a file after all\n");
    assert_eq!(sandbox.run(&["cargo"]).stdout, "a file after all\n");
}

#[test]
fn bad_flags_are_usage_errors_that_name_the_cause() {
    let sandbox = Sandbox::new();
    for (args, cause) in
        [(["-t", "nope"], "generic"), (["--keep", "("], "unclosed group"), (["--budget", "0"], "'0'")]
    {
        let done = sandbox.run(&args);
        assert!(done.status == 2 && done.stderr.contains(cause), "{done:?}");
    }
}

#[test]
fn the_switch_passes_everything_through() {
    let (sandbox, log) = (Sandbox::new(), failing_test_log(5000, "cause"));
    for args in [&["--budget", "100"][..], &["run", "cat"]] {
        assert_eq!(outcome(sandbox.command(args).env("SQUEEZE", "off"), &log).stdout, log);
    }
    assert!(files_under(&sandbox.home).is_empty());
}

#[test]
fn a_budget_holds_for_all_files_together() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.log",
        (0..900).map(|n| format!("src/f{n}.c:1:2: error: no member m{n}x\n")).collect::<String>(),
    );
    let done = sandbox.run(&["--budget", "600", "a.log", "a.log", "a.log"]);
    assert!((100..=600).contains(&squeeze::estimate_tokens(&done.bytes)), "{}", done.stdout);
}

#[test]
fn a_link_stands_for_its_type() {
    let sandbox = Sandbox::new();
    for _again in 0..2 {
        assert_eq!(sandbox.run(&["types", "--link", "bin"]).status, 0);
    }
    let types: Vec<serde_json::Value> =
        serde_json::from_str(&sandbox.run(&["types", "--json"]).stdout).unwrap();
    assert_eq!(types.len(), fs::read_dir(sandbox.work.join("bin")).unwrap().count());
    // The name of a subcommand is only a file to a link.
    sandbox.write("show", failing_test_log(100, "cause"));
    for name in types.iter().map(|known| known["name"].as_str().unwrap()) {
        let linked = sandbox.shell(&format!("bin/squeeze-{name} show --explain"));
        assert_eq!(
            (linked.status, linked.stdout),
            (0, sandbox.run(&["-t", name, "--explain", "./show"]).stdout)
        );
    }
}

#[test]
fn a_link_never_replaces_a_file() {
    let sandbox = Sandbox::new();
    let own = sandbox.write("bin/squeeze-generic", "mine");
    let done = sandbox.run(&["types", "--link", "bin"]);
    assert!(done.status == 2 && done.stderr.contains("squeeze-generic"));
    assert_eq!(fs::read(own).unwrap(), b"mine");
}

#[test]
fn an_error_in_a_bad_encoding_on_an_unfinished_line_stays() {
    let input = [failing_test_log(500, "cause").as_bytes(), b"error: caf\xe9"].concat();
    let done = Sandbox::new().pipe(&[], input);
    assert!(memchr::memmem::find(&done.bytes, b"error: caf\xe9").is_some(), "{}", done.stdout);
}

#[test]
fn a_line_of_fifty_megabytes_finishes() {
    let done = Sandbox::new().pipe(&["--no-save"], "한".repeat(50_000_000 / 3));
    assert_eq!((done.status, &*done.stderr), (0, ""));
    assert!(done.stdout.starts_with('한'));
}

#[test]
fn a_closed_output_ends_endless_input_quietly() {
    let sandbox = Sandbox::new();
    for script in ["yes | squeeze", "squeeze run yes", "squeeze types", "squeeze man", "squeeze stats --json"]
    {
        let (_, closed) = io::pipe().unwrap();
        let done = sandbox.program("sh").args(["-c", script]).stdout(closed).output().unwrap();
        assert_eq!((done.status.code(), &done.stderr[..]), (Some(0), &b""[..]), "{script}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_output_is_an_error() {
    let done = Sandbox::new().shell("echo text | squeeze >/dev/full");
    assert!(done.status == 2 && done.stderr.contains("cannot write the output: No space left"), "{done:?}");
}

#[test]
fn a_slow_output_that_does_not_block_gets_everything() {
    let sandbox = Sandbox::new();
    let binary: Vec<u8> = (0..1_000_000_u32).map(|n| (n % 251) as u8).collect();
    sandbox.write("binary", &binary);
    let (mut reader, writer) = io::pipe().unwrap();
    rustix::io::ioctl_fionbio(&writer, true).unwrap();
    let mut child = sandbox.command(&["binary"]).stdout(writer).spawn().unwrap();
    thread::sleep(Duration::from_millis(300));
    let mut seen = Vec::new();
    reader.read_to_end(&mut seen).unwrap();
    assert!(child.wait().unwrap().success() && seen == binary);
}

#[test]
fn an_error_shows_while_input_is_open_and_a_signal_closes_the_output() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command(&[]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    input.write_all((failing_test_log(500, "the cause") + "Continue? ").as_bytes()).unwrap();
    assert!(read_until(&mut output, "Continue? ").contains("the cause"));
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert!(recall_id(&io::read_to_string(output).unwrap()).is_some());
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
}
