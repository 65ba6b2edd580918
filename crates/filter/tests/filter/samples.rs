//! Every captured log, as it came and as other tools and systems would hand it over.

use std::{env, fs};

use squeeze_filter::Options;

use crate::promises::{check_all, run_split};
use crate::support::{Sample, filter, flat, samples};

fn assert_evidence(sample: &Sample, how: &str, output: &str, wanted: impl Fn(&str) -> bool) {
    let (output, is_json) = (flat(output), sample.kind == "json");
    for evidence in sample.must_keep.iter().filter(|evidence| wanted(evidence)) {
        let is_there =
            output.contains(&flat(evidence)) || is_json && output.contains(&evidence.replace("\": ", "\":"));
        assert!(is_there, "{} {how} lost {evidence:?}", sample.name);
    }
}

#[test]
fn each_gives_its_expected_output() {
    for sample in samples() {
        let (output, path) = (
            run_split(&sample.input, &Options::default(), &[], false).bytes,
            sample.folder.join("expected.log"),
        );
        assert_evidence(&sample, "as it came", &String::from_utf8_lossy(&output), |_| true);
        if sample.kind == "plain" {
            assert!(output == sample.input, "{} is content, and was changed", sample.name);
        } else if env::var_os("UPDATE_EXPECTED").is_some() {
            fs::write(path, output).unwrap();
        } else {
            let advice = "if that is meant, run the tests with UPDATE_EXPECTED=1 and read the diff";
            assert!(
                fs::read(path).is_ok_and(|expected| expected == output),
                "{} changed: {advice}",
                sample.name
            );
        }
    }
}

#[test]
fn each_keeps_the_promises() {
    for sample in samples() {
        let len = sample.input.len();
        check_all(&sample.input, &Options::default(), &[len / 4, len / 2, len / 4 * 3]);
    }
}

#[test]
fn one_byte_at_a_time_changes_nothing() {
    for sample in samples() {
        let cuts: Vec<usize> = (0..sample.input.len()).collect();
        let output = run_split(&sample.input, &Options::default(), &cuts, false).bytes;
        assert_eq!(String::from_utf8_lossy(&output), filter(&sample.input), "{}", sample.name);
    }
}

#[test]
fn the_evidence_survives_any_wrapping() {
    let wrappings: [(&str, &str, &str); 6] = [
        ("with CRLF", "", "\r"),
        ("in colour", "\x1b[1;31m", "\x1b[0m"),
        ("with CI time stamps", "2026-01-02T03:04:05.1234567Z ", ""),
        ("from compose", "web-1  | ", ""),
        ("from kubectl", "[pod/web-7d9/app] ", ""),
        ("indented", "    ", ""),
    ];
    for sample in samples() {
        let text = String::from_utf8_lossy(&sample.input).into_owned();
        // A runner does not stamp its lines twice.
        for (how, before, after) in
            wrappings.into_iter().filter(|wrapping| sample.kind != "ci" || !wrapping.1.starts_with('2'))
        {
            let wrapped: String = text
                .trim_start_matches('\u{feff}')
                .lines()
                .map(|line| format!("{before}{line}{after}\n"))
                .collect();
            let output = filter(wrapped).replace("\x1b[1;31m", "").replace("\x1b[0m", "");
            assert_evidence(&sample, how, &output, |_| true);
        }
    }
}

#[test]
fn line_ends_colour_and_encoding_do_not_change_what_is_kept() {
    for sample in samples().iter().filter(|sample| filter(&sample.input).contains("lines cut")) {
        let text =
            String::from_utf8_lossy(&sample.input).trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let utf16 =
            |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect();
        let copies: [(&str, Vec<u8>); 5] = [
            ("CRLF", text.replace('\n', "\r\n").into()),
            ("colour", text.replace('\n', "\x1b[0m\n\x1b[32m").trim_end_matches("\x1b[32m").into()),
            ("a byte order mark", format!("\u{feff}{text}").into()),
            ("UTF-16LE", utf16(u16::to_le_bytes)),
            ("UTF-16BE", utf16(u16::to_be_bytes)),
        ];
        for (how, copy) in copies {
            assert_eq!(
                filter(copy).replace('\r', ""),
                filter(&text).replace('\r', ""),
                "{} with {how}",
                sample.name
            );
        }
    }
}

#[test]
fn cut_off_anywhere_it_shows_the_errors_before_the_cut() {
    let is_report = |sample: &Sample| ["test", "build", "lint", "trace"].contains(&sample.kind.as_str());
    for sample in samples().iter().filter(|sample| is_report(sample)) {
        for end in (1..24).map(|part| sample.input.len() * part / 24) {
            let start = &sample.input[..end];
            let text = flat(&String::from_utf8_lossy(start));
            // A name may be evidence only because of what follows it.
            let is_before_cut = |evidence: &str| {
                evidence.contains(' ')
                    && text.contains(&flat(evidence))
                    && flat(&String::from_utf8_lossy(&sample.input)).matches(&flat(evidence)).count() == 1
            };
            assert_evidence(sample, &format!("cut off at byte {end}"), &filter(start), is_before_cut);
        }
    }
}
