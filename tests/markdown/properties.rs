//! The promises, on the fixtures and on text put together from awkward parts.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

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
