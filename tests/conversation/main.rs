//! `squeeze audit`, `compact` and `handoff`, and the hooks that use them.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod audit;
mod chat;
#[path = "../common/mod.rs"]
mod common;
mod compact;
mod handoff;
mod hook;
mod input;
mod progress;
mod promises;
mod requests;
mod rules;

use common::{Outcome, Sandbox};
use serde_json::Value;

fn fixture(name: &str) -> String {
    format!("{}/testdata/transcripts/{name}.jsonl", env!("CARGO_MANIFEST_DIR"))
}

/// Runs `squeeze ARGS`, which must succeed.
fn run(sandbox: &Sandbox, args: &[&str]) -> Outcome {
    let outcome = sandbox.run(args);
    assert_eq!(outcome.status, 0, "{args:?}: {}", outcome.stderr);
    outcome
}

fn audit_of(sandbox: &Sandbox, transcript: &str) -> Value {
    serde_json::from_str(&run(sandbox, &["audit", "--json", transcript]).stdout).unwrap()
}

/// The hand-off note for a transcript.
fn note(transcript: &str) -> String {
    let outcome = Sandbox::new().pipe(&["handoff", "-"], transcript);
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
    outcome.stdout
}

/// One field of each object in a list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

/// The text under a heading of a markdown document, or nothing.
fn section<'a>(document: &'a str, heading: &str) -> &'a str {
    let rest = document.split_once(&format!("## {heading}\n")).map_or("", |(_, rest)| rest);
    rest.split("\n## ").next().unwrap()
}

/// What the `squeeze show` command in `marker` prints.
fn recall(sandbox: &Sandbox, marker: &str) -> String {
    let id = &marker.rsplit_once("squeeze show ").unwrap().1[..8];
    run(sandbox, &["show", id]).stdout
}
