//! The config file.

mod common;

use common::{Sandbox, failing_test_log, outcome};

fn configured(contents: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.home.join(".config/squeeze/config.toml"), contents);
    sandbox
}

#[test]
fn rules_apply_with_a_byte_order_mark_and_crlf_and_flags_add_to_them() {
    let sandbox = configured("\u{feff}version = 1\r\nlevel = \"hard\"\r\nkeep = [\r\n  'case_77 ',\r\n]\r\n");
    let shown = sandbox.pipe(&["--keep", "case_300 "], failing_test_log(500, "cause")).stdout;
    assert!(
        shown.contains("case_77 ") && shown.contains("case_300 ") && !shown.contains("case_200 "),
        "{shown}"
    );
}

#[test]
fn a_flag_overrides_the_file() {
    let (sandbox, log) = (configured("budget = 60"), failing_test_log(500, "cause"));
    assert!(squeeze::estimate_tokens(&sandbox.pipe(&[], &log).bytes) <= 60);
    assert!(squeeze::estimate_tokens(&sandbox.pipe(&["--budget", "5000"], &log).bytes) > 60);
}

#[test]
fn an_error_names_the_file_the_line_and_the_cause() {
    let cases: [(&[u8], &str); 10] = [
        (b"[commands.make]\nexempt = []\n", ":2: unknown field `exempt`"),
        (b"[commands.make]\n\ndrop = ['(']\n", ":3: bad pattern `(`"),
        (b"\n[commands.' ']\n", ":2: name a command"),
        (b"level = 'hard'\nlevle = 1\n", ":2: unknown field `levle`"),
        (b"keep = [\n  'fine',\n  '(open',\n]\n", ":3: bad pattern `(open`: unclosed group"),
        (b"\n\nlevel = 'harder'\n", ":3: unknown variant `harder`"),
        (b"\nbudget = -5\n", ":2: the budget must be at least 1"),
        (b"version = 2\nnew_key = true\n", ":1: this squeeze reads version 1 only"),
        (b"# fine\n# caf\xe9\n", ":2: the file is not UTF-8"),
        (b"\r\nkeep = 'one\r\n", ":2: "),
    ];
    for (contents, cause) in cases {
        let done = configured(contents).pipe(&[], "text\n");
        assert_eq!((done.status, done.stderr.lines().count()), (2, 1));
        assert!(done.stderr.contains(&format!("/squeeze/config.toml{cause}")), "{}", done.stderr);
    }
}

#[test]
fn a_wrapped_command_runs_despite_a_bad_file() {
    let done = configured("keep = ['(']").run(&["run", "-c", "echo ran; exit 3"]);
    assert_eq!((done.status, &*done.stdout), (3, "ran\n"));
    assert!(done.stderr.contains("config.toml:1: bad pattern"));
}

#[test]
fn an_exempt_command_is_not_filtered() {
    let (sandbox, log) = (configured("exempt = ['cat -u']"), failing_test_log(500, "cause"));
    assert_eq!(sandbox.pipe(&["run", "/bin/cat", "-u", "-"], &log).stdout, log);
    assert_eq!(sandbox.pipe(&["run", "-c", "LANG=C cat -u"], &log).stdout, log);
    assert_eq!(sandbox.pipe(&["run", "-c", "cd . && nice -n 1 'cat' -u"], &log).stdout, log);
    assert_eq!(sandbox.pipe(&["run", "nice", "cat", "-u"], &log).stdout, log);
    assert_ne!(sandbox.pipe(&["run", "cat"], &log).stdout, log);
}

#[test]
fn a_commands_rules_apply_to_it_alone_and_a_list_gets_the_most_generous() {
    let sandbox = configured(
        "keep = ['case_11 ']
        [commands.suite]
        keep = ['case_22 ']
        drop = ['the cause']
        [commands.'suite --short']
        budget = 60
        [commands.'nice suite']
        keep = ['case_33 ']",
    );
    sandbox.write("log", failing_test_log(500, "the cause"));
    sandbox.shell("echo 'cat log' > suite; cp suite other; chmod +x suite other");
    let run = |args: &[&str]| sandbox.run(&[&["run"], args].concat()).stdout;
    let shown = |script: &str| {
        let output = run(&["-c", &format!("PATH=.:$PATH; {script}")]);
        ["case_11 ", "case_22 ", "case_33 ", "the cause"].map(|text| output.contains(text))
    };
    assert_eq!(shown("./other"), [true, false, false, true]);
    assert_eq!(shown("cd . && echo testing && A=1 ./suite -v"), [true, true, false, false]);
    assert_eq!(shown("nice suite"), [true, true, true, false]);
    assert_eq!(shown("./suite --short; ./other"), [true, true, false, true]);

    let fits = |args: &[&str]| squeeze::estimate_tokens(run(args).as_bytes()) <= 60;
    assert!(fits(&["-c", "./suite --short"]));
    assert!(!fits(&["-c", "./suite"]) && !fits(&["--budget", "900", "-c", "./suite --short"]));
}

#[test]
fn a_commands_level_replaces_the_files_and_more_words_win() {
    let sandbox = configured("level = 'hard'\ncommands.'sh log'.level = 'light'\ncommands.sh.level = 'hard'");
    let lines: String =
        (0..400).map(|n| format!("warning: unused variable `v{n}`\n --> src/a.rs:{n}:1\n\n")).collect();
    for name in ["log", "other"] {
        sandbox.write(name, format!("cat <<'E'\n{lines}{}E\n", failing_test_log(500, "cause")));
    }
    let run = |args: &[&str]| sandbox.run(&[&["run", "--no-save"], args].concat()).stdout;
    assert_eq!(run(&["sh", "log"]), run(&["--level", "light", "sh", "other"]));
    assert_ne!(run(&["sh", "log"]), run(&["sh", "other"]));
}

#[test]
fn the_folder_follows_xdg_config_home() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("settings/squeeze/config.toml", "nonsense");
    let done = outcome(sandbox.command(&[]).env("XDG_CONFIG_HOME", sandbox.work.join("settings")), "");
    assert!(done.stderr.contains(file.to_str().unwrap()));
}
