//! When an unknown line is rare enough to stay.

use squeeze_filter::Level;

use crate::support::{
    amid_passes, assert_cuts, assert_keeps, assert_shows, at, filter, filter_with, lines, noise, options,
    passes, remark, word,
};

const INFO: &str = "2026-01-02 03:04:05 INFO";

type Line = fn(usize) -> String;

#[test]
fn of_unknown_lines_that_are_alike_the_first_few_stay_or_all_in_a_light_cut() {
    let cases: [(Line, usize); 4] = [
        (|n| format!("Uploading asset {} to the bucket", word(n)), 2),
        (|n| format!("Uploading {}/{} to the bucket", word(n), word(n + 50)), 2),
        (|n| format!("{} 1200 3400 5600", word(n)), 2),
        (|n| format!("Uploading {}", remark(n)), 3),
    ];
    for (line, kept) in cases {
        let input = noise(100) + &lines(12, line) + &passes(60);
        assert_shows(&filter(&input), 12, line, 0..kept);
        assert_shows(&at(Level::Light, &input), 12, line, 0..12);
    }
}

#[test]
fn of_a_servers_records_that_are_alike_more_stay() {
    let cases: [(Line, usize); 5] = [
        (|n| format!("{INFO} user {} logged in", word(n)), 6),
        (|n| format!("{INFO} user {} left", word(n)), 6),
        (|n| format!("{INFO} started {}", word(n)), 24),
        (|n| format!("{INFO} read /{}/{} again", word(n), word(n + 50)), 12),
        (|n| format!("{INFO} made the {} backup {n}", ["Mon", "Tue", "Jan"][n % 3]), 1),
    ];
    let served = lines(100, |n| format!("{INFO} served request {n}"));
    for (line, kept) in cases {
        assert_shows(&filter(served.clone() + &lines(30, line) + &served), 30, line, 0..kept);
    }
}

#[test]
fn a_hard_cut_keeps_a_servers_warning_and_no_other_record() {
    let served = lines(100, |n| format!("{INFO} served request {n}"));
    let output = at(Level::Hard, &format!("{served}2026-01-02 03:04:05 WARN pool is low\n{served}"));
    assert_keeps(&output, &["pool is low"]);
    assert_cuts(&output, &["request 0"]);
}

#[test]
fn ten_paths_of_a_list_stay_though_paths_alone_were_cut() {
    let path = |n: usize| format!("/app/src/{}/{}.js", word(n), word(n + 50));
    let alone = lines(5, |n| format!("{}\n{}", path(20 + n), passes(3)));
    let output = filter(amid_passes(&(alone + &lines(15, path))));
    // The last path is the heading of the last line.
    assert_shows(&output, 14, path, 0..10);
    assert_cuts(&output, &[&path(23), &path(24)]);
}

#[test]
fn a_line_that_is_new_only_in_its_path_gives_way_to_one_with_new_words() {
    let pathed = |n: usize, nth: usize| format!("{} in /{}/{}", remark(n), word(n), word(100 + nth));
    let worded = |n: usize, nth: usize| format!("{} {}", word(n), remark(100 + 2 * n + nth));
    let group = |n| [pathed(n, 0), worded(n, 0), worded(n, 1), pathed(n, 1), passes(3)].join("\n");
    let output = filter(noise(100) + &lines(16, group) + &passes(10));
    assert_shows(&output, 16, |n| pathed(n, 0), 0..16);
    assert_keeps(&output, &[&worded(15, 1)]);
    assert_shows(&output, 16, |n| pathed(n, 1), []);
}

#[test]
fn the_end_of_a_run_stays_after_20_repeats_and_goes_first_after_100() {
    for (count, rivals, stays) in [(21, 1, false), (22, 1, true), (101, 100, false), (102, 100, true)] {
        let output = filter(amid_passes(&(noise(count) + &lines(rivals, remark))));
        assert_eq!(output.contains(&format!("batch {} ", count - 1)), stays, "{output}");
    }
}

#[test]
fn after_3000_rare_lines_only_trouble_is_news_until_the_next_mebibyte() {
    let flood =
        passes(60) + "\n" + &lines(3100, remark) + &passes(3) + "checked the config, and it has errors\n";
    let output = filter(flood.clone() + &passes(10));
    assert_keeps(&output, &[&remark(3000), "it has errors"]);
    assert_cuts(&output, &[&remark(3001)]);
    let verbose = options(|options| options.verbose = true);
    assert_keeps(&filter_with(flood.clone() + &passes(10), &verbose), &[&remark(3050)]);
    let filler = format!("  ✓ {}\n", "parses this ".repeat(80)).repeat(1100);
    assert_keeps(&filter(flood + &filler + "Leaving the old site\n" + &passes(10)), &["old site"]);
}

#[test]
fn a_line_with_a_word_of_trouble_is_clipped_later_than_others() {
    for (start, is_whole) in [("checked the config, and it has errors", true), ("checked the config", false)]
    {
        let line = format!("{start} {}end", "word ".repeat(90));
        let output = filter(amid_passes(&line));
        assert_keeps(&output, &[start]);
        assert_eq!(output.contains(&line), is_whole, "{output}");
    }
}
