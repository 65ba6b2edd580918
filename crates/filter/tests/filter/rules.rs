//! `--keep` and `--drop`, against everything else that decides a line's fate.

use squeeze_filter::{Options, Pattern};

use crate::support::{
    EXIT, after_failure, amid_passes, assert_cuts, assert_keeps, filter, filter_with, lines, options, passes,
    step, word,
};

fn keeping(pattern: &str) -> Options {
    options(|options| options.keep.push(Pattern::new(pattern).unwrap()))
}

fn dropping(pattern: &str) -> Options {
    options(|options| options.drop.push(Pattern::new(pattern).unwrap()))
}

#[test]
fn keep_shows_known_noise() {
    assert_keeps(&filter_with(passes(200), &keeping("number 77 ")), &["number 77 "]);
}

#[test]
fn keep_changes_nothing_when_it_matches_a_headline_that_stays_anyway() {
    let frames = lines(40, |n| format!("    at call_{} (/app/src/a.js:{n}:1)", word(n)));
    let input = amid_passes(&format!("TypeError: boom\n{frames}"));
    assert_eq!(filter_with(&input, &keeping("boom")), filter(&input));
}

#[test]
fn keep_shows_a_long_line_whole() {
    let errors = lines(5, |n| format!("a.c:{n}:1: error: no '{}' here", word(n)));
    for (start, count) in [("Leaving", 600), ("Leaving", 2000), ("a.c:9:1: error: no 'x' here", 600)] {
        let line = format!("{start} {}7\n", "1234 ".repeat(count));
        assert_keeps(&filter_with(amid_passes(&(errors.clone() + &line)), &keeping("1234")), &[&line]);
    }
}

#[test]
fn drop_cuts_the_last_lines_of_a_failure_too() {
    for (count, after) in [(1, 0), (30, 0), (1, 10)] {
        let input = passes(200)
            + "Leaving the old site\n"
            + &lines(count, |n| format!("the secret is {n}"))
            + &passes(after);
        let output = after_failure(&input, &dropping("secret"));
        assert_keeps(&output, &["old site"]);
        assert_cuts(&output, &["secret"]);
    }
}

#[test]
fn drop_cuts_a_line_that_is_shorter_than_its_marker() {
    for between in ["pin\n", "---\npin\n"] {
        let errors = format!("{}error: one\n{between}error: two\n{}", passes(60), passes(60));
        for input in [step("try", &errors) + &step("make", EXIT), errors] {
            let output = filter_with(input, &dropping("pin"));
            assert_keeps(&output, &["error: one", "error: two"]);
            assert_cuts(&output, &["pin"]);
        }
    }
}

#[test]
fn drop_cuts_a_line_inside_an_error() {
    let error = "error: boom\n  note: the secret is 7\n  note: try again";
    let output = filter_with(amid_passes(error), &dropping("secret"));
    assert_keeps(&output, &["error: boom", "try again"]);
    assert_cuts(&output, &["secret"]);
}
