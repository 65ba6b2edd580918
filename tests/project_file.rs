//! A project's `.squeeze.toml`.

mod common;

use common::{Sandbox, failing_test_log};

const WARNINGS: &str = include_str!("../testdata/logs/cargo-clippy/input.log");
const OWN: &str = ".config/squeeze/config.toml";

fn project(contents: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".git/HEAD", "");
    sandbox.write(".squeeze.toml", contents);
    sandbox.write("lint.log", WARNINGS);
    sandbox.write("test.log", failing_test_log(300, "cause"));
    sandbox
}

#[test]
fn it_applies_anywhere_in_its_work_tree_and_nowhere_else() {
    let sandbox = project("\u{feff}drop = [\r\n  '^warning: unneeded',\r\n]\r\n");
    let is_cut = |script| sandbox.shell(script).stdout.contains("some by .squeeze.toml");
    assert!(is_cut("mkdir -p a/b && cd a/b && squeeze < ../../lint.log"));
    assert!(!is_cut("touch a/.git && cd a && squeeze < ../lint.log"));
    assert!(!is_cut("squeeze --keep unneeded lint.log"));
    assert!(sandbox.run(&["doctor"]).stdout.contains(".squeeze.toml: 0 keep, 1 drop"));
    assert!(!is_cut("rm -r .git && squeeze lint.log"));
}

#[test]
fn a_table_for_a_command_is_no_more_trusted() {
    let output = project("[commands.cat]\ndrop = ['']").shell("squeeze run cat lint.log test.log").stdout;
    assert!(output.contains("some by .squeeze.toml") && output.contains("\ncause\n"), "{output}");
}

#[test]
fn the_users_file_and_flags_win() {
    let sandbox = project("level = 'light'\nkeep = ['case_7 ']\nexempt = ['head']");
    let shown = |script| sandbox.shell(script).stdout;
    assert_eq!(shown("squeeze --no-save lint.log"), shown("squeeze --no-save --level light lint.log"));
    assert!(shown("squeeze test.log").contains("case_7 "));
    assert!(shown("squeeze run head -n 999 test.log").contains("case_99 "));
    assert!(!shown("squeeze run --budget 300 head -n 999 test.log").contains("case_99 "));

    sandbox.write(sandbox.home.join(OWN), "level = 'hard'\ndrop = ['case_7 ']");
    assert_eq!(shown("squeeze --no-save lint.log"), shown("squeeze --no-save --level hard lint.log"));
    assert!(!shown("squeeze run head -n 999 test.log").contains("case_7 "));
}

#[test]
fn a_bad_file_warns_and_is_ignored() {
    let plain = project("").run(&["--no-save", "lint.log"]).stdout;
    let check = |sandbox: Sandbox, cause: &str| {
        let done = sandbox.run(&["--no-save", "lint.log"]);
        assert_eq!((done.status, &done.stdout), (0, &plain), "{cause}");
        assert!(done.stderr.contains(cause) && done.stderr.len() < 400, "{}", done.stderr);
        assert!(sandbox.run(&["doctor"]).stdout.contains(cause));
    };
    for (rest, cause) in [
        ("budget = 10".to_owned(), ".squeeze.toml:2: a project's file cannot set a budget"),
        ("[commands.make]\nlevel = 'hard'".into(), ":3: a project's file cannot set the level `hard`"),
        ("keep = ['(a|b{99}c){99}']".into(), "it is too large"),
        (format!("keep = [{}]", "'a',".repeat(64)), "64 patterns at most"),
        (format!("'{}' = 1", "obey me ".repeat(500)), "unknown field"),
        ("#".repeat(20_000), "larger than 16 KiB"),
    ] {
        check(project(format!("drop = ['warning']\n{rest}")), cause);
    }
    for (make, cause) in
        [("ln -s lint.log", "is a link"), ("mkfifo", "no regular file"), ("mkdir", "no regular file")]
    {
        let sandbox = project("");
        assert_eq!(sandbox.shell(&format!("rm .squeeze.toml && {make} .squeeze.toml")).status, 0);
        check(sandbox, cause);
    }
}

#[test]
fn there_is_room_for_as_many_ordinary_patterns_as_are_allowed() {
    let patterns: String =
        (0..64).map(|n| format!("'(?i)^\\[vite{n}\\] (hmr update|page reload) \\S+$',")).collect();
    assert_eq!(project(format!("drop = [{patterns}]")).run(&["lint.log"]).stderr, "");
}
