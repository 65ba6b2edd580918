//! Odd bytes, and input that is very small or very large.

use squeeze_filter::Options;

use crate::promises::{check_all, run_split};
use crate::support::{accounted, assert_keeps, buried, filter, lines, noise, options, word};

fn bytes(input: &[u8]) -> Vec<u8> {
    run_split(input, &Options::default(), &[], false).bytes
}

#[test]
fn empty_and_short_input_comes_out_as_it_went_in() {
    for input in [
        "",
        "ok\nok\n",
        "\x1b[31merror: x\x1b[0m\r\n\n\n",
        "no line feed",
        "\u{feff}",
        &"   Compiling a v1.0.0\n".repeat(20),
    ] {
        assert_eq!(filter(input), input);
    }
    assert_eq!(bytes(b"\xff"), b"\xff");
}

#[test]
fn an_error_in_another_encoding_stays() {
    let output = bytes(&[noise(200).as_bytes(), b"error: caf\xe9\n", noise(200).as_bytes()].concat());
    assert!(output.len() < 500 && output.windows(12).any(|line| line == b"error: caf\xe9\n"));
}

#[test]
fn a_last_line_without_a_line_feed_stays() {
    assert_keeps(&filter(noise(300) + "error: cut short"), &["error: cut short\n[... "]);
}

#[test]
fn an_early_nul_means_binary_and_a_late_one_is_a_byte() {
    let early = format!("{}\0{}", noise(100), noise(400));
    assert_eq!(filter(&early), early);
    let late = filter(format!("{}error: a\0b\n{}", noise(400), noise(400)));
    assert!(late.len() < 500 && late.contains("error: a\0b\n"), "{late}");
}

#[test]
fn utf16_that_is_not_cut_stays_utf16() {
    let input: Vec<u8> = "\u{feff}hello 😀\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(bytes(&input), input);
    assert_eq!(run_split(&input, &options(|options| options.budget = Some(100)), &[], false).bytes, input);
}

#[test]
fn a_pause_adds_nothing_to_utf16_that_passes_whole() {
    let input: Vec<u8> = "\u{feff}error: one\ntwo\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for cut in 0..=input.len() {
        assert_eq!(run_split(&input, &Options::default(), &[cut, input.len()], true).bytes, input);
    }
}

#[test]
fn a_long_utf16_log_is_cut() {
    let input: Vec<u8> =
        format!("\u{feff}{}error: 😀\n", noise(20_000)).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let output = run_split(&input, &Options::default(), &[1, 1001, input.len() - 3], false).bytes;
    assert!(output.len() < 500 && String::from_utf8(output).unwrap().contains("error: 😀\n"));
}

#[test]
fn a_50_mb_line_passes_as_content() {
    let line = "한".repeat(50_000_000 / 3);
    assert!(bytes(line.as_bytes()) == line.as_bytes());
}

#[test]
fn an_error_deep_in_a_huge_line_stays() {
    for depth in [170_000, 262_000, 900_000] {
        let input =
            buried(&format!("start {} TypeError: boom {} end", "한".repeat(depth / 3), "é".repeat(200_000)));
        let output = String::from_utf8(bytes(input.as_bytes())).unwrap();
        assert_keeps(&output, &["start 한", "TypeError: boom", "é end", " bytes]"]);
        assert!(output.len() < 3000);
        check_all(input.as_bytes(), &Options::default(), &[100_000, 300_001]);
    }
}

#[test]
fn more_distinct_errors_than_any_table_holds_are_shown_or_counted() {
    let output = filter(lines(40_000, |n| {
        format!("src/a.c:{n}:1: error: no member {}\n{}", word(n), "   Compiling a v1.0.0\n".repeat(3))
    }));
    let listed = output.lines().filter(|line| line.starts_with("[... with ")).count();
    assert_eq!(output.matches("error: no member").count() + listed + accounted(&output, 0, word), 40_000);
}

#[test]
fn an_endless_block_is_cut_and_its_end_stays() {
    let printed = lines(60_000, |n| format!("polling attempt {n}"));
    let output = filter(format!(
        "running 1 test\n---- t stdout ----\n{printed}thread 't' panicked at src/a.rs:1:2:\nboom\n"
    ));
    assert_keeps(&output, &["---- t stdout ----", "src/a.rs:1:2", "boom"]);
    assert!(output.len() < 8000, "{output}");
}

#[test]
fn a_file_with_old_mac_line_ends_loses_nothing() {
    let input = crate::support::sample("cargo-test-fail").replace('\n', "\r");
    assert_keeps(&filter(&input), &["left:", "right:", "test result: FAILED"]);
}
