//! The store, `squeeze show` and `squeeze purge`.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod common;

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, SystemTime};

use common::{Outcome, Sandbox, failing_test_log, files_under, outcome, read_until, recall_id};

const MIB: u64 = 1 << 20;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

fn store(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(".local/state/squeeze/store/v1")
}

fn save(sandbox: &Sandbox, input: impl AsRef<[u8]>) -> String {
    recall_id(&sandbox.pipe(&[], input).stdout).expect("a recall command").into()
}

/// Makes a run's file take `bytes`, and look as if it was written `age` ago.
fn inflate(sandbox: &Sandbox, id: &str, bytes: u64, age: Duration) -> std::io::Result<()> {
    let file = File::options().write(true).open(store(sandbox).join("runs").join(id))?;
    file.set_len(bytes)?;
    file.set_modified(SystemTime::now() - age)
}

#[test]
fn five_megabytes_come_back_exactly() {
    let sandbox = Sandbox::new();
    let input = [failing_test_log(135_000, "cause").as_bytes(), b"\x1b[31m\xff\0\r\nno newline"].concat();
    let shown = sandbox.run(&["show", &save(&sandbox, &input)]);
    assert!(input.len() > 5_000_000 && shown.bytes == input);
    assert_eq!((shown.status, &*shown.stderr), (0, ""));
}

#[test]
fn the_closing_lines_command_runs_as_printed() {
    let (sandbox, log) = (Sandbox::new(), failing_test_log(500, "cause"));
    let output = sandbox.pipe(&[], &log).stdout;
    let shown = sandbox.shell(output[output.rfind("squeeze show").unwrap()..].trim_end_matches([']', '\n']));
    assert!(shown.status == 0 && shown.stdout.contains("case_250 ") && log.contains(&shown.stdout));
}

#[test]
fn ranges_and_patterns_pick_lines() {
    let sandbox = Sandbox::new();
    let id = &save(&sandbox, failing_test_log(500, "\x1b[1mleft\x1b[0m: 1\r"));
    let case = |n: usize| format!("test parser::tests::case_{n} ... ok\n");
    assert_eq!(sandbox.run(&["show", id, "2-3"]).stdout, case(0) + &case(1));
    assert_eq!(sandbox.run(&["show", "12"]).stdout, case(10));
    assert!(sandbox.run(&["show", id, "513-"]).stdout.starts_with("test result"));
    assert_eq!(
        sandbox.run(&["show", id, "1-50", "-n", "--grep", r"_\d*42 "]).stdout,
        format!("44:{}", case(42))
    );
    assert_eq!(sandbox.run(&["show", "--grep", "^left: 1$"]).stdout, "\x1b[1mleft\x1b[0m: 1\r\n");
    assert_eq!(sandbox.run(&["show", "--grep", "absent"]).status, 1);
    for (wrong, cause) in
        [("9-2", "not a range"), ("0-4", "not a range"), ("600-700", "line 513"), ("../usage", "8 digits")]
    {
        let done = sandbox.run(&["show", wrong]);
        assert!(done.status == 2 && done.stderr.contains(cause), "{done:?}");
    }
}

#[test]
fn utf16_is_numbered_by_its_decoded_lines() {
    let sandbox = Sandbox::new();
    // U+010A has a line feed for one of its bytes.
    let text = format!("\u{feff}\u{10a}\n{}", failing_test_log(500, "cause"));
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let input: Vec<u8> = text.encode_utf16().flat_map(unit).collect();
        let id = &save(&sandbox, &input);
        assert_eq!(sandbox.run(&["show", id, "1-2"]).stdout, "\u{10a}\nrunning 501 tests\n");
        assert!(sandbox.run(&["show", id]).bytes == input);
    }
}

#[test]
fn without_an_id_this_directorys_newest_run_is_shown() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["show"]).stderr.contains("no run was saved in this directory"));
    save(&sandbox, failing_test_log(300, "older"));
    save(&sandbox, failing_test_log(300, "newer"));
    outcome(sandbox.command(&[]).current_dir(&sandbox.tmp), failing_test_log(300, "elsewhere"));
    assert_eq!(sandbox.run(&["show"]).stdout, failing_test_log(300, "newer"));
}

#[test]
fn fifty_runs_at_once_each_recall_their_own_bytes() {
    let sandbox = &Sandbox::new();
    thread::scope(|scope| {
        for run in 0..50 {
            scope.spawn(move || {
                let log = failing_test_log(300 + 100 * run, &format!("run {run}"));
                assert_eq!(sandbox.run(&["show", &save(sandbox, &log)]).stdout, log);
            });
        }
    });
    let stats: serde_json::Value = serde_json::from_str(&sandbox.run(&["stats", "--json"]).stdout).unwrap();
    assert_eq!([&stats["total"]["runs"], &stats["total"]["recalls"]], [50, 50]);
}

#[test]
fn a_run_can_be_recalled_while_it_is_going_and_after_a_kill() {
    let (sandbox, log) = (Sandbox::new(), failing_test_log(500, "cause"));
    let mut child = sandbox.command(&[]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(log.as_bytes()).unwrap();
    let output = child.stdout.as_mut().unwrap();
    let seen = read_until(output, "squeeze show ") + &read_until(output, "]");
    let going = sandbox.run(&["show", recall_id(&seen).unwrap()]);
    child.kill().unwrap();
    child.wait().unwrap();
    for shown in [going, sandbox.run(&["show"])] {
        assert!(
            shown.stdout == log && shown.stderr.contains("still going, or was stopped"),
            "{}",
            shown.stderr
        );
    }
}

#[test]
fn no_copy_stays_when_nothing_was_cut() {
    let (sandbox, binary) = (Sandbox::new(), b"\0\x01\x02".repeat(100_000));
    assert!(sandbox.pipe(&[], &binary).bytes == binary);
    assert!(files_under(&store(&sandbox).join("runs")).is_empty());
}

#[test]
fn a_copy_past_the_cap_keeps_its_start_and_its_end_and_says_what_is_missing() {
    let sandbox = Sandbox::new();
    let filler = format!("test {} ... ok\n", "long_name_".repeat(90));
    let log = filler.repeat(48_000) + &failing_test_log(300, "cause");
    let id = &save(&sandbox, &log);
    assert_eq!(fs::metadata(store(&sandbox).join("runs").join(id)).unwrap().len(), 32 * MIB);
    let end = sandbox.run(&["show", id, "48000-"]);
    assert_eq!((end.stdout, &*end.stderr), (filler + &failing_test_log(300, "cause"), ""));

    let all = sandbox.run(&["show", id]);
    let (start, rest) = all.stdout.split_once("[... lines ").unwrap();
    let (missing, end) = rest.split_once(" are missing from the copy]\n").unwrap();
    assert!(log.starts_with(start) && log.ends_with(end) && all.stderr.contains(missing));
    assert_eq!(
        missing,
        format!("{}-{}", start.lines().count(), log.lines().count() - end.lines().count() + 1)
    );
}

#[test]
fn a_copy_that_was_cut_short_on_disk_is_noticed() {
    let (sandbox, log) = (Sandbox::new(), failing_test_log(300, "cause"));
    let id = &save(&sandbox, &log);
    inflate(&sandbox, id, 3000, Duration::ZERO).unwrap();
    let shown = sandbox.run(&["show", id]);
    assert!(log.starts_with(&shown.stdout) && shown.stderr.contains("cut short on disk"), "{shown:?}");
}

/// `squeeze ARGS` in a folder below `work`, with this environment.
fn run_as(sandbox: &Sandbox, agent: &[(&str, &str)], folder: &str, args: &[&str], input: &str) -> Outcome {
    let folder = sandbox.work.join(folder);
    fs::create_dir_all(&folder).unwrap();
    outcome(sandbox.command(args).envs(agent.iter().copied()).current_dir(folder), input)
}

#[test]
fn an_agent_reads_only_the_runs_of_its_own_conversation() {
    let (sandbox, log) = (Sandbox::new(), failing_test_log(300, "secret"));
    for variable in ["CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID"] {
        let (own, other) = ([(variable, "one")], [(variable, "two")]);
        let output = run_as(&sandbox, &own, "a", &[], &log).stdout;
        let (id, persons) = (recall_id(&output).unwrap(), save(&sandbox, &log));
        assert_eq!(run_as(&sandbox, &own, "b", &["show", id], "").stdout, log);
        assert_eq!(sandbox.run(&["show", id]).stdout, log);
        for (folder, args) in [("a", &["show", id][..]), ("a", &["show"]), (".", &["show", &persons])] {
            let refused = run_as(&sandbox, &other, folder, args, "");
            assert_eq!((refused.status, &*refused.stdout), (2, ""));
        }
    }
}

#[test]
fn an_agent_without_a_conversation_reads_only_its_own_clients_runs_in_its_project() {
    let (sandbox, log) = (Sandbox::new(), failing_test_log(300, "secret"));
    sandbox.write("a/.git/HEAD", "");
    let conversation = ("CLAUDE_CODE_SESSION_ID", "one");
    let owners: [&[_]; 8] = [
        &[],
        &[conversation],
        &[conversation, ("GEMINI_CLI", "1")],
        &[("GEMINI_CLI", "1")],
        &[("OPENCODE", "1")],
        &[("CLAUDECODE", "1")],
        &[("AI_AGENT", "one_1-0_agent")],
        &[("AI_AGENT", "other")],
    ];
    let ids =
        owners.map(|owner| recall_id(&run_as(&sandbox, owner, "a", &[], &log).stdout).unwrap().to_owned());
    for (agent, own) in owners.iter().zip(&ids).skip(1) {
        let list = run_as(&sandbox, agent, "a/src", &["show", "--list"], "").stdout;
        for id in &ids {
            let shown = run_as(&sandbox, agent, "a/src", &["show", id], "");
            let compared = run_as(&sandbox, agent, "a", &["--no-save", "--baseline", id], "");
            assert_eq!(
                [shown.stdout == log, compared.status == 0, list.contains(id)],
                [id == own; 3],
                "{agent:?}"
            );
        }
    }
    let elsewhere = run_as(&sandbox, owners[3], "b", &["show", &ids[3]], "");
    assert!(elsewhere.stderr.contains("another conversation, client or project"));
    assert_eq!(run_as(&sandbox, &[("COPILOT_CLI", "1")], "a", &["show"], "").status, 2);
}

#[test]
fn the_list_gives_each_runs_time_program_size_and_status() {
    let (sandbox, log) = (Sandbox::new(), failing_test_log(300, "cause"));
    assert!(sandbox.run(&["show", "--list"]).stdout.starts_with("No run is saved."));
    sandbox.write("Makefile", "all:\n\t@cat log; exit 1\n");
    sandbox.write("log", &log);
    let (piped, made) = (save(&sandbox, &log), sandbox.run(&["run", "make"]).stdout);
    let list = sandbox.run(&["show", "--list"]).stdout;
    let rows: Vec<Vec<_>> = list.lines().map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(rows[0], ["ID", "TIME", "PROGRAM", "BYTES", "STATUS", "DIRECTORY"]);
    assert_eq!([rows[1][0], rows[1][3], rows[1][5]], [recall_id(&made).unwrap(), "make", "2"]);
    assert_eq!(
        [rows[2][0], rows[2][3], rows[2][5], rows[2][6]],
        [&piped, "-", "-", sandbox.work.to_str().unwrap()]
    );
    assert_eq!(rows[2][4].replace(',', ""), log.len().to_string());
    assert!(rows[2][1..3].join("T").parse::<jiff::civil::DateTime>().unwrap().year() >= 2025);
    assert_eq!(sandbox.run(&["show", "--list", &piped]).status, 2);
}

#[test]
fn several_ranges_give_their_lines_once_and_in_order() {
    let sandbox = Sandbox::new();
    let id = &save(&sandbox, failing_test_log(500, "cause"));
    let lines = [2, 3, 4, 9].map(|n| format!("{n}:test parser::tests::case_{} ... ok\n", n - 2)).concat();
    for ranges in [&[id, "2-4", "9"][..], &["9", "2-3", "3-4"], &[id, "2-4,9"]] {
        assert_eq!(sandbox.run(&[&["show", "-n"], ranges].concat()).stdout, lines);
    }
    for (wrong, cause) in [("x", "`x` is not a range"), ("600-", "ends at line 513")] {
        let done = sandbox.run(&["show", id, "2-4", wrong]);
        assert!(done.status == 2 && done.stderr.contains(cause), "{done:?}");
    }
}

#[test]
fn an_agent_gets_the_errors_in_pages_that_add_up_to_all() {
    let (sandbox, agent) = (Sandbox::new(), [("CLAUDE_CODE_SESSION_ID", "one")]);
    let error = |n: u32| {
        let name: String = n.to_string().bytes().map(|digit| char::from(digit + 49)).collect();
        format!("error[E0425]: cannot find value `{name}` in this scope\n --> src/{name}.rs:1:5\n\n")
    };
    let output = run_as(&sandbox, &agent, ".", &[], &(0..900).map(error).collect::<String>()).stdout;
    let id = recall_id(&output).unwrap();
    for ranges in [&[][..], &["4-900", "1200-2400"]] {
        let args = [&["show", id, "--errors"], ranges].concat();
        let all = sandbox.run(&args);
        assert!(all.stdout.len() > 32_000 && all.stderr.is_empty(), "{all:?}");
        assert_eq!(run_as(&sandbox, &[agent[0], ("SQUEEZE", "off")], ".", &args, "").stdout, all.stdout);

        let (mut page, mut pages) = (run_as(&sandbox, &agent, ".", &args, ""), String::new());
        loop {
            assert!(page.status == 0 && page.stdout.len() <= 16_000, "{page:?}");
            assert!(page.stdout.lines().next().unwrap().contains(":error[E0425]"));
            pages += &page.stdout;
            let Some((count, next)) = page.stderr.split_once("; for the next page: squeeze ") else { break };
            let left = all.stdout[pages.len()..].lines().count();
            assert!(count.ends_with(&format!(" left: {left}")), "{count}");
            let next = Vec::from_iter(next.split_once(" (").unwrap().0.split(' '));
            page = run_as(&sandbox, &agent, ".", &next, "");
        }
        assert_eq!(pages, all.stdout);
    }
}

#[test]
fn the_last_run_is_that_of_the_same_command_directory_and_reader() {
    let sandbox = Sandbox::new();
    let log = sandbox.write("log", failing_test_log(300, "cause"));
    let (same, other) = (format!("cat '{}'", log.display()), format!("cat -u '{}'", log.display()));
    let is_compared = |agent: &[_], folder, args: &[&str]| {
        let input = fs::read_to_string(&log).unwrap();
        let done = run_as(&sandbox, agent, folder, &[args, &["--baseline", "last"]].concat(), &input);
        let is_compared = done.stdout.contains("unchanged");
        assert_eq!((done.status, done.stderr.lines().count()), (0, usize::from(!is_compared)), "{done:?}");
        is_compared
    };
    assert!(!is_compared(&[], ".", &["run", "-c", &same]));
    assert!(!is_compared(&[], ".", &["run", "-c", &other]));
    assert!(!is_compared(&[], "sub", &["run", "-c", &same]));
    assert!(!is_compared(&[("GEMINI_CLI", "1")], ".", &["run", "-c", &same]));
    assert!(!is_compared(&[("OPENCODE", "1")], ".", &[]));
    assert!(is_compared(&[], ".", &["run", "-c", &same]) && is_compared(&[], ".", &[]));

    // A run that passed in between is the last one, though it is too short to be cut.
    for args in [&["run", "-c", &same][..], &[]] {
        sandbox.write("log", "ok\n");
        sandbox.pipe(args, "ok\n");
        sandbox.write("log", failing_test_log(300, "cause"));
        assert!(!is_compared(&[], ".", args));
    }
    assert!(is_compared(&[], ".", &[]));
    sandbox.run(&["run", "echo", "all passed"]);
    assert!(!is_compared(&[], ".", &[]), "a pipe's last run may be any command's");
    sandbox.pipe(&["--baseline", "last"], "too short to be cut\n");
    assert_eq!(sandbox.run(&["show"]).stdout, "too short to be cut\n");
}

#[test]
fn what_version_2_stored_still_opens() {
    let sandbox = Sandbox::new();
    let runs = [
        ("11111111", &include_bytes!("../testdata/store-v2/conversation")[..]),
        ("22222222", include_bytes!("../testdata/store-v2/project")),
    ];
    let agent = [("CLAUDE_CODE_SESSION_ID", "one")];
    for (id, run) in runs {
        sandbox.write(store(&sandbox).join("runs").join(id), run);
        let shown = run_as(&sandbox, &agent, "/", &["show", id], "");
        assert!(shown.stdout.starts_with("test a::case_1 ... ok\n") && run.ends_with(&shown.bytes));
        assert_eq!(shown.stderr, "");
    }
    // The second does not say whose it is, so an agent has to be given its ID.
    let listed = |agent| run_as(&sandbox, agent, "/", &["show", "--list"], "").stdout;
    assert_eq!([listed(&agent), listed(&[])].map(|list| list.lines().count() - 1), [1, 2]);
    assert!(listed(&agent).contains("11111111"));
}

#[test]
fn what_version_1_stored_still_opens() {
    let sandbox = Sandbox::new();
    let (run, id) = (include_bytes!("../testdata/store-v1/run"), "94582757");
    sandbox.write(store(&sandbox).join("runs").join(id), run);
    sandbox.write(store(&sandbox).join("stats"), include_bytes!("../testdata/store-v1/stats"));
    assert!(sandbox.run(&["stats", "--json"]).stdout.contains("\"runs\": 1,"));
    let shown = sandbox.run(&["show", id]);
    let passes: String = (1..=60).map(|n| format!("test a::case_{n} ... ok\n")).collect();
    assert_eq!((shown.stdout, &*shown.stderr), (passes + "test result: ok. 60 passed; 0 failed\n", ""));
    // It names no conversation, so it counts as a person's.
    let show =
        |folder| run_as(&sandbox, &[("CLAUDE_CODE_SESSION_ID", "one")], folder, &["show", id], "").status;
    assert_eq!(["/", "."].map(show), [2, 2]);
}

#[test]
fn a_full_store_loses_its_oldest_runs() {
    let (sandbox, log) = (Sandbox::new(), failing_test_log(300, "cause"));
    let ids: Vec<_> = (0..7).map(|_| save(&sandbox, &log)).collect();
    for (hours, id) in (1..=7).rev().zip(&ids) {
        inflate(&sandbox, id, 32 * MIB, DAY / 24 * hours).unwrap();
    }
    fs::remove_file(store(&sandbox).join("usage")).unwrap();
    let large = failing_test_log(500_000, "cause");
    let newest = [save(&sandbox, &large), save(&sandbox, &large)];
    let runs = files_under(&store(&sandbox).join("runs"));
    assert!(runs.iter().map(|path| fs::metadata(path).unwrap().len()).sum::<u64>() <= 256 * MIB);
    let is_kept = |id: &String| runs.iter().any(|path| path.ends_with(id));
    assert!(!is_kept(&ids[0]) && is_kept(&ids[6]) && newest.iter().all(is_kept));
}

#[test]
fn a_copy_expires_after_seven_days_and_show_says_so() {
    let (sandbox, log) = (Sandbox::new(), failing_test_log(300, "cause"));
    let ids = [8, 8, 6].map(|days| (save(&sandbox, &log), days));
    for (id, days) in &ids {
        inflate(&sandbox, id, 4096, DAY * *days).unwrap();
    }
    let shown = sandbox.run(&["show", &ids[0].0]);
    assert!(shown.status == 2 && shown.stderr.contains("expired"));
    // This says that the last sweep was in 1970.
    fs::write(store(&sandbox).join("usage"), [0; 16]).unwrap();
    save(&sandbox, &log);
    assert_eq!(ids.map(|(id, _)| store(&sandbox).join("runs").join(id).exists()), [false, false, true]);
}

#[test]
fn files_torn_by_a_kill_do_not_break_the_next_run() {
    let (sandbox, log) = (Sandbox::new(), failing_test_log(300, "cause"));
    for (name, torn) in [
        ("usage", "\x01\x02"),
        ("stats", "\n{\"run\":{\"ti"),
        ("runs/11111111", ""),
        ("runs/22222222", "o017"),
    ] {
        sandbox.write(store(&sandbox).join(name), torn);
    }
    assert_eq!(sandbox.run(&["show"]).status, 2);
    save(&sandbox, &log);
    assert_eq!(sandbox.run(&["show"]).stdout, log);
    assert!(sandbox.run(&["stats", "--json"]).stdout.contains("\"runs\": 1,"));
}

#[test]
fn when_writes_fail_the_filter_goes_on() {
    let (sandbox, log) = (Sandbox::new(), failing_test_log(30_000, "the cause"));
    sandbox.write("log", &log);
    let unsaved = sandbox.shell("ulimit -f 0; squeeze log");
    assert!(
        unsaved.status == 0 && unsaved.stdout.contains("the cause") && recall_id(&unsaved.stdout).is_none()
    );
    assert!(files_under(&store(&sandbox).join("runs")).is_empty());

    let partly = sandbox.shell("ulimit -f 400; squeeze log");
    assert!(partly.status == 0 && partly.stdout.contains("the cause"));
    let shown = sandbox.run(&["show", recall_id(&partly.stdout).unwrap()]);
    assert!(!shown.stdout.is_empty() && log.starts_with(&shown.stdout) && shown.stderr.contains("partial"));
}

#[test]
fn without_a_home_to_write_in_the_temporary_folder_serves() {
    let (sandbox, log) = (Sandbox::new(), failing_test_log(300, "cause"));
    // Unlike a mode, a file in the way stops root too.
    sandbox.write(sandbox.home.join(".local"), "");
    let homeless = outcome(sandbox.command(&[]).env_remove("HOME"), &log).stdout;
    for id in [&save(&sandbox, &log), recall_id(&homeless).unwrap()] {
        assert_eq!(sandbox.run(&["show", id]).stdout, log);
    }
    assert_eq!(sandbox.run(&["purge"]).status, 0);
    assert!(files_under(&sandbox.tmp).is_empty() && files_under(&sandbox.work).is_empty());
}

#[test]
fn with_no_private_place_the_filter_works_and_shows_no_id() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.home.join(".local"), "");
    symlink(&sandbox.work, sandbox.tmp.join(format!("squeeze-{}", rustix::process::geteuid().as_raw())))
        .unwrap();
    let done = sandbox.pipe(&[], failing_test_log(500, "the cause"));
    assert_eq!((done.status, &*done.stderr, recall_id(&done.stdout)), (0, "", None));
    assert!(done.stdout.contains("the cause") && !done.stdout.contains("case_250"));
    assert!(files_under(&sandbox.work).is_empty());
}

#[test]
fn secrets_stay_private_and_can_be_purged() {
    let sandbox = Sandbox::new();
    sandbox.write("log", failing_test_log(500, "CANARY"));
    let holding = || {
        let files = files_under(&sandbox.home).into_iter();
        files
            .filter(|path| String::from_utf8_lossy(&fs::read(path).unwrap()).contains("CANARY"))
            .collect::<Vec<_>>()
    };
    sandbox.shell("squeeze run --no-save sh -c 'cat log' --token=CANARY");
    assert!(files_under(&sandbox.home).is_empty());

    sandbox.shell(
        "umask 000; squeeze run sh -c 'cat log' --token=CANARY; squeeze run -c 'KEY=CANARY true; cat log'",
    );
    assert!(
        holding().len() == 2 && holding().iter().all(|path| path.starts_with(store(&sandbox).join("runs")))
    );
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    for file in files_under(&sandbox.home) {
        assert_eq!((mode(&file), mode(file.parent().unwrap())), (0o600, 0o700));
    }
    assert_eq!(sandbox.run(&["purge"]).status, 0);
    assert!(files_under(&sandbox.home).is_empty());
    assert_eq!(sandbox.run(&["purge"]).stdout, "Nothing is stored.\n");
}
