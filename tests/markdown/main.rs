//! `squeeze minify` and `squeeze lint`.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod check;
#[path = "../common/mod.rs"]
mod common;
mod files;
mod forms;
mod lint;
mod memory;
mod promises;
mod properties;
mod treatments;

const PLAN: &str = include_str!("../../testdata/markdown/plan.md");
const SKILL: &str = include_str!("../../testdata/markdown/skill.md");
