//! A project's rules cannot hide a failure, a summary or content.

use squeeze_filter::{Filter, Options, Pattern};

use crate::support::{filter, filter_with, options, sample, samples};

fn patterns(text: &str) -> Vec<Pattern> {
    vec![Pattern::new(text).unwrap()]
}

fn dropping(text: &str) -> Options {
    options(|options| options.shared_drop = patterns(text))
}

#[test]
fn drop_cuts_a_warning_and_the_closing_line_says_so() {
    let output = filter_with(sample("cargo-clippy"), &dropping("^warning: unneeded"));
    assert!(!output.contains("warning: unneeded") && output.contains("some by .squeeze.toml"), "{output}");
    assert_eq!(
        filter_with(sample("cargo-clippy"), &dropping("no such text")),
        filter(sample("cargo-clippy"))
    );
}

#[test]
fn drop_spares_failures_and_content() {
    for sample in samples() {
        let output = filter_with(&sample.input, &dropping(""));
        if ["plain", "diff", "gitlog", "search", "json"].contains(&&*sample.kind) {
            assert_eq!(output, filter(&sample.input), "{}", sample.name);
        } else if ["test", "trace"].contains(&&*sample.kind) {
            for needed in sample
                .must_keep
                .iter()
                .filter(|text| !text.contains("Warning") && !text.contains("deprecated"))
            {
                assert!(
                    output.contains(needed) || !filter(&sample.input).contains(needed),
                    "{}: {needed}",
                    sample.name
                );
            }
        }
    }
}

#[test]
fn drop_spares_the_end_of_a_command_that_failed_without_saying_why() {
    let log = "   Compiling a v1.0.0\n".repeat(300) + "The table is held by session 4412\n";
    let (mut filter, mut out) = (Filter::new(dropping("")), Vec::new());
    filter.feed(log.as_bytes(), &mut out);
    filter.note_failure();
    filter.finish(&mut out, || None);
    assert!(String::from_utf8(out).unwrap().contains("held by session 4412"));
}

#[test]
fn keep_yields_to_the_user_and_cannot_crowd_out_errors() {
    let log = sample("cargo-test-fail");
    let mut keeping = options(|options| options.shared_keep = patterns(" ok$"));
    assert_eq!(filter_with(&log, &keeping).matches(" ... ok").count(), 120);
    keeping.budget = Some(600);
    let output = filter_with(&log, &keeping);
    assert!(output.contains("left: 495") && output.contains("left: 379"), "{output}");
    (keeping.budget, keeping.drop) = (None, patterns(" ok$"));
    assert!(!filter_with(&log, &keeping).contains(" ... ok"));
}
