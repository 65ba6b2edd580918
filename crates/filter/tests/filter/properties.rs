//! The promises, on logs that are spliced together from the samples and from junk.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use squeeze_filter::{ClientLimits, Level, Options, Pattern, Type};

use crate::promises::{PLANTED, check_all, run_split};
use crate::support::{options, samples};

static LINES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let lines =
        |input: Vec<u8>| input.split_inclusive(|&b| b == b'\n').map(<[u8]>::to_vec).collect::<Vec<_>>();
    samples().into_iter().flat_map(|sample| lines(sample.input)).collect()
});

fn spliced() -> impl Strategy<Value = Vec<u8>> {
    let excerpt = (any::<usize>(), 1..90usize).prop_map(|(start, len)| {
        LINES.iter().skip(start % LINES.len()).take(len).flatten().copied().collect()
    });
    let junk =
        prop::collection::vec(prop_oneof![4 => 0x20..0x7fu8, 1 => Just(b'\n'), 1 => 0x80..=0xffu8], 0..60);
    let long_line = (100..3000usize)
        .prop_map(|len| format!("{} error: far {}\n", "x ".repeat(len), "y".repeat(len)).into_bytes());
    let redrawn = "((\r|\x1b\\[2K|\x1b\\[1G|\x1b\\[1A|\x1b\\[3C)(got [0-9]{2}%|error: disk full|linking [a-z]{5})){1,5}\n"
        .prop_map(String::into_bytes);
    prop::collection::vec(prop_oneof![10 => excerpt, 2 => junk, 1 => long_line, 1 => redrawn], 0..8)
        .prop_map(|parts| parts.concat())
}

fn any_options() -> impl Strategy<Value = Options> {
    let level = prop::sample::select(vec![Level::Light, Level::Normal, Level::Hard]);
    let kind = prop::option::weighted(0.3, prop::sample::select(Type::all().collect::<Vec<_>>()));
    (level, kind, prop::option::weighted(0.5, 0..1500usize), any::<[bool; 4]>()).prop_map(
        |(level, kind, budget, flags)| {
            options(|options| {
                (options.level, options.content_type, options.budget, options.verbose) =
                    (level, kind, budget, flags[0]);
                options.keep.extend(flags[1].then(|| Pattern::new("cart").unwrap()));
                options.drop.extend(flags[2].then(|| Pattern::new("(?i)invoice").unwrap()));
                options.client =
                    flags[3].then_some(ClientLimits { success_bytes: 6000, failure_bytes: 2000 });
            })
        },
    )
}

fn cuts() -> impl Strategy<Value = Vec<usize>> {
    prop::collection::vec(any::<usize>(), 0..6)
}

fn config() -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(150, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn hold_for_any_log_and_any_split(input in spliced(), cuts in cuts()) {
        check_all(&input, &Options::default(), &cuts);
    }

    #[test]
    fn hold_with_any_options(input in spliced(), options in any_options(), cuts in cuts()) {
        check_all(&input, &options, &cuts);
    }

    #[test]
    fn hold_with_an_error_planted_anywhere(before in spliced(), after in spliced(), options in any_options(), cuts in cuts()) {
        check_all(&[&before, &b"\n"[..], PLANTED.as_bytes(), b"\n", &after].concat(), &options, &cuts);
    }

    #[test]
    fn hold_for_any_bytes(input in prop::collection::vec(any::<u8>(), 0..3000), cuts in cuts()) {
        check_all(&input, &Options::default(), &cuts);
    }

    #[test]
    fn a_rule_that_matches_nothing_changes_nothing(input in spliced()) {
 let plain = options(|options| options.keep.push(Pattern::new("^never matches$").unwrap()));
        prop_assert!(run_split(&input, &Options::default(), &[], false).bytes == run_split(&input, &plain, &[], false).bytes);
    }
}
