//! Search results.

use squeeze_filter::{Options, Type, estimate_tokens};

use crate::promises::check_all;
use crate::support::{assert_cuts, assert_keeps, client, client_with_type, filter, filter_with, lines, word};

#[test]
fn a_search_keeps_each_file_with_its_count_and_its_first_and_last_match() {
    let output = filter(lines(400, |n| {
        format!("src/{}.rs:{}:    let found_{n} = error();", word(n / 20), n % 20 + 1)
    }));
    assert_keeps(
        &output,
        &[&format!("src/{}.rs [... 2 of 20 matches]\n1: let found_0 = error();\n20: let found_19 ", word(0))],
    );
    assert_keeps(&output, &[&format!("src/{}.rs [... 1 of 20 matches]", word(19))]);
    assert_eq!(output.matches("let found").count(), 30);
    assert_eq!(
        filter(lines(100, |n| format!("a.rs:{n}:    let found = 1;"))).matches("let found").count(),
        5
    );
}

#[test]
fn a_small_search_passes_whole() {
    let input =
        lines(20, |n| format!("src/some/folder/{}.rs:{n}:    let found = look_for(this, that);", word(n)));
    assert_eq!(filter(&input), input);
}

#[test]
fn diagnostics_and_clocks_are_no_search() {
    assert_eq!(
        filter(lines(60, |n| format!("main.go:{n}:2: undefined: {}", word(n)))).matches("undefined").count(),
        60
    );
    assert_keeps(
        &filter(lines(99, |n| format!("time=2026-01-02T09:02:{n} level=info msg=tick"))),
        &["time=2026-01-02T09:02:0 "],
    );
}

const NAMES: [&str; 11] = [
    "LICENSE",
    "2024-01-notes.md",
    "docs/step-1-install.md",
    "docs/step",
    "docs/v1.x-2-old.md",
    "docs/My Notes.md",
    "data/100",
    "logs/12:30:01.log",
    "sites/example.com",
    "app/[id]/(shop)/página.tsx",
    ".env",
];

#[track_caller]
fn assert_each_file_stays(input: &str, prefix: &str) {
    let output = filter(input);
    for name in NAMES {
        let line = output.lines().find_map(|line| line.strip_prefix(&format!("{prefix}{name} [... ")));
        assert!(line.is_some_and(|count| count.ends_with(" of 12 matches]")), "{name} in:\n{output}");
    }
    check_all(input.as_bytes(), &Options::default(), &[100, 2000]);
}

#[test]
fn no_file_vanishes_whatever_its_name_or_prefix() {
    for prefix in ["", "./", "HEAD~2:", "origin/main:", "v1.x:", "3f9a12c:", "C:\\work\\"] {
        let input = lines(12 * NAMES.len(), |n| {
            format!("{prefix}{}:{}:    token = fetch(account, region)", NAMES[n / 12], n % 12 + 1)
        });
        assert_each_file_stays(&input, prefix);
    }
}

#[test]
fn no_file_vanishes_under_headings() {
    for gap in ["\n", ""] {
        let matches =
            lines(12, |n| format!("{}:    token = fetch(account)\n{}-    go()", 2 * n + 1, 2 * n + 2));
        assert_each_file_stays(&NAMES.map(|name| format!("{name}\n{matches}")).join(gap), "");
    }
}

#[test]
fn context_is_told_from_matches() {
    let input = lines(12 * NAMES.len(), |n| {
        let (name, at) = (NAMES[n / 12], 10 * (n % 12));
        format!(
            "./{name}-{}-    if ready:\n./{name}:{}:    fetch(account)\n./{name}-{}-see a.py:3:\n--",
            at + 1,
            at + 2,
            at + 3
        )
    });
    assert_each_file_stays(&input, "./");
    assert_cuts(&filter(&input), &["if ready", "see a.py"]);
}

#[test]
fn a_revision_hides_no_file_without_line_numbers() {
    let names = ["LICENSE", "src/step-1-a.rs", "src/my notes.md", "Makefile"];
    let output = filter(lines(200, |n| format!("origin/main:{}:    token = fetch(account)", names[n / 50])));
    for name in names {
        assert_keeps(&output, &[&format!("origin/main:{name} [... 5 of 50 matches]")]);
    }
}

#[test]
fn a_loggers_lines_are_no_search() {
    let input = lines(200, |n| format!("{}:app.py:12:{}", if n == 99 { "ERROR" } else { "INFO" }, word(n)));
    assert_keeps(&filter(input), &[&format!("ERROR:app.py:12:{}", word(99))]);
}

#[test]
fn an_agent_gets_an_ordinary_search_whole_and_an_oversize_one_by_file() {
    let mut options = client();
    options.content_type = Type::named("search");
    let search = |files: usize| {
        lines(files * 20, |n| format!("src/{}.rs:{}:    look_for(this);", word(n / 20), n + 1))
    };
    assert_eq!(filter_with(search(6), &options), search(6));
    let output = filter_with(search(60), &options);
    assert_eq!(output.matches(" of 20 matches]\n").count(), 60);
    assert_cuts(&output, &["[... 0 of", "[... 1 of"]);
    assert!((1800..2100).contains(&estimate_tokens(output.as_bytes())), "{output}");
    let one_file = lines(400, |n| format!("{n}:    let found = look_for(this);"));
    assert_eq!(filter_with(&one_file, &options), one_file);
}

fn for_agent() -> Options {
    client_with_type("search")
}

#[test]
fn a_searchers_own_errors_stay_wherever_they_come() {
    let matches =
        |from: usize, files| lines(files, |n| format!("src/{}.rs:1:look_for(this);", word(from + n)));
    let denied = lines(200, |n| format!("grep: proc/{n}: Permission denied"));
    for error in [
        "grep: tests: No such file or directory",
        "/usr/bin/grep: tests/a.rs: Input/output error",
        "rg: ./tests: IO error for operation on ./tests: No such file or directory (os error 2)",
        "fatal: unable to read tree 3f9a12c",
        "xargs: grep: terminated by signal 9",
        "PCRE2 match limit error in the last file",
    ] {
        for (before, after) in [(0, 3000), (1, 0), (2500, 2500), (3000, 0)] {
            let input = format!("{}{denied}{error}\n{}", matches(0, before), matches(before, after));
            let output = filter_with(input, &for_agent());
            assert_keeps(&output, &[&format!("{error}\n"), "grep: proc/0: Permission denied\n"]);
        }
    }
    let only_errors =
        filter_with(denied.repeat(9) + "grep: tests: No such file or directory\n", &for_agent());
    assert_keeps(&only_errors, &["No such file or directory\n[... 1775 more messages]\n"]);
    let torn = matches(0, 3000) + "src/z.rs:1:look_grep: tests: Permission denied\nfor(this);\n";
    assert_keeps(&filter_with(torn, &for_agent()), &["\ngrep: tests: Permission denied\n"]);
}

#[test]
fn counts_are_not_laid_out_as_matches() {
    let input =
        lines(1500, |n| format!("src/some/folder/{}.py:{}", word(n), if n % 700 == 3 { n } else { 0 }));
    let expected = [3, 703, 1403].map(|n| format!("src/some/folder/{}.py:{n}\n", word(n))).concat();
    for options in [Options::default(), client()] {
        assert!(
            filter_with(&input, &options)
                .starts_with(&format!("{expected}[... 1497 files with a count of 0]\n"))
        );
        check_all(input.as_bytes(), &options, &[100, 2000]);
    }
    let all_found = input.replace(":0", ":2");
    assert_eq!(filter(&all_found), all_found);
    assert_cuts(&filter_with(all_found, &client()), &["matches]"]);
}
