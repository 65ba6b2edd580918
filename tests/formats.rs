//! `--format`, and `--json`.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod common;

use std::fs;
use std::io::Write;
use std::process::Stdio;

use common::{Sandbox, failing_test_log, outcome, read_until};
use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value, json};

fn objects(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The lines that GitHub's runner would obey, apart from those that stop and resume commands.
fn commands(output: &str) -> Vec<&str> {
    let mut stopped_by = None;
    let mut obeyed = Vec::new();
    for line in output.split(['\n', '\r']) {
        if let Some(token) = stopped_by {
            stopped_by = stopped_by.filter(|_| line != format!("::{token}::"));
        } else if let Some(token) = line.strip_prefix("::stop-commands::") {
            stopped_by = Some(token);
        } else if line.trim_start().starts_with("::") || line.replace("[... quoted]", " ").contains("##[") {
            obeyed.push(line);
        }
    }
    assert_eq!(stopped_by, None);
    obeyed
}

#[test]
fn json_gives_a_commands_problems_its_status_and_its_copy() {
    let (sandbox, log) = (Sandbox::new(), failing_test_log(2, "cause"));
    sandbox.write("test.log", &log);
    let done = sandbox.run(&["run", "--json", "-c", "cat test.log; exit 3"]);
    let [problem, .., summary, end] = &objects(&done.stdout)[..] else { panic!("{done:?}") };
    let expected = json!({
        "type": "problem", "severity": "error", "name": "parser::tests::broken", "message": "cause",
        "path": "src/parser.rs", "line": 81, "column": 5, "input_lines": [8, 10], "group": 1,
    });
    assert_eq!((problem, &summary["type"]), (&expected, &json!("summary")));
    assert_eq!((done.status, &end["status"], &end["errors"]), (3, &json!(3), &json!(1)));
    assert_eq!(sandbox.run(&["show", end["recall"].as_str().unwrap()]).stdout, log);
}

#[test]
fn json_ends_each_input_whatever_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("empty", "");
    sandbox.write("binary", b"\0\xff\x01\n\x02");
    sandbox.write("log", b"a.c:1:2: error: bad \xff byte\n");
    let done = sandbox.run(&["--json", "empty", "missing", "binary", "log"]);
    let ends = objects(&done.stdout).into_iter().filter(|object| object["type"] == "end");
    let counts: Vec<_> = ends.map(|end| json!([end["file"], end["lines"], end["errors"]])).collect();
    assert_eq!(counts, [json!(["empty", 0, 0]), json!(["binary", 2, 0]), json!(["log", 1, 1])]);
    assert!(done.status == 2 && done.stderr.contains("missing: "), "{done:?}");
}

#[test]
fn a_problem_does_not_wait_for_the_end() {
    for (format, wanted) in [("json", "\"group\":1}\n"), ("quickfix", "a.c:1:2: error: no x\n")] {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(&["--format", format]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(b"a.c:1:2: error: no x\n").unwrap();
        read_until(child.stdout.as_mut().unwrap(), wanted);
        assert!(child.wait_with_output().unwrap().status.success());
    }
}

#[test]
fn a_format_holds_when_filtering_is_off() {
    let (sandbox, log) = (Sandbox::new(), failing_test_log(300, "cause"));
    sandbox.write("test.log", &log);
    let done = sandbox.shell("SQUEEZE=off squeeze run --json cat test.log");
    assert_eq!(objects(&done.stdout)[0]["line"], 81);
    sandbox.write(sandbox.home.join(".config/squeeze/config.toml"), "exempt = ['cat']");
    let output = sandbox.run(&["run", "--format", "github", "cat", "test.log"]).stdout;
    assert!(output.contains(&log) && commands(&output).len() == 1, "{output}");
}

#[test]
fn data_in_a_ci_job_holds_no_command_and_loses_no_mask() {
    let log = format!("::add-mask::secret\n{}", failing_test_log(2, "a ###\x1b[0m[error]b \u{9b}2J"));
    for format in ["json", "quickfix"] {
        let done = outcome(Sandbox::new().command(&["--format", format]).env("GITHUB_ACTIONS", "true"), &log);
        assert!(commands(&done.stdout).is_empty() && !done.stdout.contains('\u{9b}'), "{done:?}");
        assert!(
            done.stdout.contains("[error]b") && done.stderr.starts_with("::add-mask::secret\n"),
            "{done:?}"
        );
    }
}

#[test]
fn quickfix_lets_no_message_take_over_the_place() {
    let log =
        "a.py:3: error: bad at b.py:4:5: x and c(6): y\na.c:1:2: error: key \"k\" of row 7: gone at 12:30\n";
    assert_eq!(
        Sandbox::new().pipe(&["--format", "quickfix"], log).stdout,
        "a.py:3: error: bad at b.py:4:5 : x and c(6) : y\na.c:1:2: error: key \"k\" of row 7 : gone at 12:30\n"
    );
}

#[test]
fn quickfix_says_when_no_error_has_a_place() {
    let done = Sandbox::new().pipe(&["--format", "quickfix"], "error: linker `cc` not found\n");
    assert!(
        done.stdout.is_empty() && done.stderr.contains("1 error with no place; see: squeeze show"),
        "{done:?}"
    );
}

#[test]
fn github_obeys_only_masks_and_annotations() {
    let noise = "::add-mask::secret\n::notice::fake\nsee ##[group]fake\n::stop-commands::x\n::x::\n";
    for passing in [2, 400] {
        let log = noise.to_owned() + &failing_test_log(passing, "100% of ::a, ##[debug]b") + "no line end";
        let output = Sandbox::new().pipe(&["--format", "github"], log).stdout;
        let annotation = "::error file=src/parser.rs,line=81,col=5,title=parser%3A%3Atests%3A%3Abroken::100%25 of ::a, ##[debug]b";
        assert_eq!(commands(&output), ["::add-mask::secret", annotation], "{output}");
        assert!(output.contains("\n100% of ::a, ##[debug]b\n"), "{output}");
    }
}

#[test]
fn github_gets_ten_groups_of_a_level_with_places_first() {
    let sandbox = Sandbox::new();
    sandbox.write("web/a.ts", "");
    let errors: String = (0..30).map(|n| format!("a.ts({n},1): error TS{}: bad\n", 1000 + n / 2)).collect();
    sandbox.write("log", format!("a.ts(1,1): warning TS2000: odd\nerror: no place\n{errors}"));
    let output =
        sandbox.shell("export GITHUB_WORKSPACE=$PWD; cd web; squeeze --format github ../log ../log").stdout;
    let found = commands(&output);
    assert_eq!(found[1], "::error file=web/a.ts,line=2,col=1,title=TS1001::bad%0A[... 1 more of this kind]");
    assert!(found[..10].iter().all(|line| line.starts_with("::error file=")), "{found:?}");
    assert!(found[10..].iter().all(|line| line.starts_with("::warning file=")), "{found:?}");
}

#[test]
fn the_step_summary_is_added_to_and_quotes_the_log_as_text() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("summary", "earlier");
    let run = || {
        let log = failing_test_log(2, "````\n  left: <img src=x>\n right: [a](b)");
        outcome(sandbox.command(&["--format", "github"]).env("GITHUB_STEP_SUMMARY", &path), log)
    };
    run();
    let report = fs::read_to_string(&path).unwrap();
    assert!(
        report.starts_with("earlier\n") && report.contains("1 failed") && report.contains("<img"),
        "{report}"
    );
    let is_markup =
        |event| matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. }));
    assert!(!Parser::new(&report).any(is_markup), "{report}");

    fs::write(&path, vec![b'x'; 1 << 20]).unwrap();
    let done = run();
    assert!(done.status == 0 && done.stderr.contains("larger than GitHub allows"), "{done:?}");
    assert_eq!(fs::metadata(&path).unwrap().len(), 1 << 20);
}

#[test]
fn a_bad_combination_is_an_error_and_runs_nothing() {
    let sandbox = Sandbox::new();
    for (flags, cause) in [
        ("--format xml", "possible values: text, json, quickfix, github"),
        ("--json --format github", "cannot be used with"),
        ("--explain --format github", "--explain cannot be used with --format github"),
        ("--json --budget 100", "--budget cannot be used with --format json"),
        ("--format quickfix --keep x", "--keep cannot be used with --format quickfix"),
    ] {
        let done = sandbox.shell(&format!("squeeze run {flags} touch ran"));
        assert!(done.status == 2 && done.stderr.contains(cause), "{done:?}");
    }
    assert!(!sandbox.work.join("ran").exists());
}
