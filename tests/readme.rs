//! The README's examples do what it says.

mod common;

use common::{Sandbox, outcome};

const README: &str = include_str!("../README.md");

fn run_in_checkout(sandbox: &Sandbox, script: &str) -> common::Outcome {
    outcome(sandbox.program("sh").args(["-c", script]).current_dir(env!("CARGO_MANIFEST_DIR")), "")
}

#[test]
fn each_console_example_prints_what_is_shown() {
    let examples: Vec<&str> =
        README.split("```console\n$ ").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!examples.is_empty());
    for (command, shown) in examples.iter().filter_map(|example| example.split_once('\n')) {
        assert_eq!(run_in_checkout(&Sandbox::new(), command).stdout, shown, "{command}");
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
        assert!(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(link).exists(), "{link}");
    }
}
