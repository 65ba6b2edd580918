//! The examples in the README and the manual do what they say.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::{Sandbox, files_under, outcome};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
const README: &str = include_str!("../README.md");

fn run_in_checkout(sandbox: &Sandbox, script: &str) -> common::Outcome {
    outcome(sandbox.program("sh").args(["-c", script]).current_dir(CHECKOUT), "")
}

/// The README and each page under `docs/`, with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let paths = files_under(&Path::new(CHECKOUT).join("docs")).into_iter();
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths
        .chain([Path::new(CHECKOUT).join("README.md")])
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// The `console` blocks of a page. One that shows a code block has a longer fence.
fn examples(page: &str) -> Vec<Vec<&str>> {
    let (mut found, mut lines) = (Vec::new(), page.lines());
    while let Some(line) = lines.next() {
        if let Some(fence) = line.strip_suffix("console").filter(|fence| fence.starts_with("```")) {
            found.push(lines.by_ref().take_while(|line| *line != fence).collect());
        }
    }
    found
}

/// A shown line of `...` stands for any number of printed lines.
fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && matches(rest, &printed[1..]),
    }
}

/// A page's examples run in order beside a copy of `testdata`, each in one shell, with standard error shown.
#[test]
fn each_console_example_prints_what_is_shown() {
    assert!(!examples(README).is_empty());
    for (path, page) in pages() {
        let sandbox = Sandbox::new();
        let copy = outcome(sandbox.program("cp").args(["-R", &format!("{CHECKOUT}/testdata"), "."]), "");
        assert_eq!(copy.status, 0);
        for example in examples(&page) {
            let (commands, shown): (Vec<&str>, Vec<&str>) =
                example.iter().partition(|line| line.starts_with("$ "));
            let script: String = commands.iter().flat_map(|line| [&line[2..], "\n"]).collect();
            let printed = sandbox.shell(&format!("exec 2>&1\n{script}")).stdout;
            let lines: Vec<&str> = printed.lines().collect();
            assert!(matches(&shown, &lines), "in {}:\n{script}printed:\n{printed}", path.display());
        }
    }
}

#[test]
fn the_first_commands_work_and_the_cut_can_be_undone() {
    let sandbox = Sandbox::new();
    let script = README.split("```sh\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let commands: Vec<&str> =
        script.lines().filter_map(|line| line.find("squeeze ").map(|at| &line[at..])).collect();
    let [filter, init] = commands[..] else { panic!("{commands:?}") };
    let filtered = run_in_checkout(&sandbox, filter).stdout;
    let recall = filtered.rsplit_once(": ").unwrap().1.trim_end().trim_end_matches(']');
    assert!(run_in_checkout(&sandbox, recall).stdout.contains("RUST_BACKTRACE"), "{recall}");
    assert_eq!(sandbox.shell(init).status, 0);
}

#[test]
fn every_page_that_it_links_exists() {
    for link in README.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
        assert!(Path::new(CHECKOUT).join(link).exists(), "{link}");
    }
}
