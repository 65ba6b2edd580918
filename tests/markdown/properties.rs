//! The promises, on the fixtures and on text put together from awkward parts.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use squeeze::estimate_tokens;
use squeeze_markdown::{Role, for_agent, minify};

use crate::promises::hold_for;
use crate::{PLAN, SKILL};

const PARTS: &str = "\n¦\n\n¦\n\n\n¦\r\n¦\r¦ ¦  ¦    ¦\t¦- ¦1. ¦> ¦- [x] ¦```¦~~~¦`a  b`¦---¦===¦**¦*¦_¦\\¦|¦| a | b |\n|---|---|\n¦\
    \n# Plan\n¦\n## Completed Sprint: 3\n¦\n## Current Sprint: 4\n¦\n## Retrospective\n¦\n## Rules\n¦**Status:** Done¦\
    Notes: ¦We spent a long while on it, and it was hard going for all of us. ¦It is worth noting that it works. ¦\
    Do not run it. ¦Ana took 3 days, which was more than we had hoped for. ¦This file is about it. ¦in order to ¦\
    [a]¦[a]: /b\n¦[c](d)¦![b](https://img.shields.io/x)¦<!-- c -->¦<div align=center>¦</div>¦<b>¦&copy;¦[^1]¦é¦$x$";

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_keeps_the_promises(parts in prop::collection::vec(prop::sample::select(PARTS.split('¦').collect::<Vec<_>>()), 0..24)) {
        hold_for(&parts.concat());
    }
}

#[test]
fn the_fixtures_keep_the_promises_with_any_line_ending() {
    for ending in ["\n", "\r\n", "\r"] {
        hold_for(&PLAN.replace('\n', ending));
        hold_for(&SKILL.replace('\n', ending));
    }
}

/// `MARKDOWN_DIRS=a:b cargo test --release --test markdown -- --ignored --nocapture`
#[test]
#[ignore = "needs folders of markdown files"]
fn real_files_keep_the_promises() {
    let mut pending: Vec<_> = std::env::split_paths(&std::env::var_os("MARKDOWN_DIRS").unwrap()).collect();
    let mut texts = std::collections::BTreeSet::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() && !path.is_symlink() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "md") {
            texts.extend(std::fs::read_to_string(path).ok().filter(|text| !text.is_empty()));
        }
    }
    texts.iter().for_each(|text| hold_for(text));
    let median_saving = |form: fn(&str) -> String| {
        let tokens = |text: &str| estimate_tokens(text.as_bytes()).max(1) as f64;
        let mut savings: Vec<_> =
            texts.iter().map(|text| 100.0 * (1.0 - tokens(&form(text)) / tokens(text))).collect();
        savings.sort_by(f64::total_cmp);
        savings[savings.len() / 2]
    };
    let (plain, agent) =
        (median_saving(|text| minify(text, Role::Standalone).text), median_saving(for_agent));
    println!("{} files; median saving in estimated tokens: {plain:.1}%, for agents {agent:.1}%", texts.len());
}
