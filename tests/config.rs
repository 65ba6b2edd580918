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
    let cases: [(&[u8], &str); 7] = [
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
fn the_folder_follows_xdg_config_home() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("settings/squeeze/config.toml", "nonsense");
    let done = outcome(sandbox.command(&[]).env("XDG_CONFIG_HOME", sandbox.work.join("settings")), "");
    assert!(done.stderr.contains(file.to_str().unwrap()));
}
