//! Where a gap starts and ends, and when it is not worth a marker.

use squeeze_filter::Level;

use crate::support::{assert_cuts, assert_keeps, at, filter, lines, noise, passes};

#[test]
fn a_gap_starts_at_its_first_line_and_not_at_a_blank_one_before_it() {
    let long = format!("  ✓ {}\n", "parses this ".repeat(12));
    assert_keeps(
        &filter(format!("{}error: one\n\n{long}{long}error: two\n", passes(60))),
        &["[... lines 63-64]"],
    );
}

#[test]
fn lines_that_are_cheaper_than_a_marker_stay() {
    for (first, cheap) in [("Leaving the old site", "✓ parses\n✓ passes\n"), ("tick 1", "tick 2\ntick 3\n")]
    {
        let output = filter(format!("{}{first}\n{cheap}error: boom\n", noise(200)));
        assert_keeps(&output, &[&format!("{cheap}error: boom\n")]);
    }
}

#[test]
fn a_light_cut_keeps_the_context_of_a_diff() {
    let context = lines(8, |n| format!(" let unchanged_{n} = some_function(of, several, arguments);"));
    let hunk = format!("@@ -1,25 +1,25 @@\n{context}-old\n{context}+new\n{context}");
    let input = passes(60) + "diff --git a/a b/a\n" + &hunk;
    let output = at(Level::Light, &input);
    assert_keeps(&output, &["[... lines 1-60]", &hunk]);
    assert_cuts(&at(Level::Normal, &input), &["unchanged"]);
}

#[test]
fn a_long_diff_with_next_to_nothing_to_cut_passes_whole() {
    let hunk = |n| format!("@@ -{n},0 +{n},30 @@\n{}", lines(30, |n| format!("+let added_{n} = 1;")));
    let diff = "diff --git a/a b/a\nindex 1..2\n".to_owned() + &(0..40).map(hunk).collect::<String>();
    assert!(filter(&diff) == diff);
}
