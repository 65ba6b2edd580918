//! JSON, source outlines, prose, and what follows a document.

use serde_json::{Value, json};
use squeeze_filter::{Options, Type, estimate_tokens};

use crate::promises::{check_all, run_split};
use crate::support::{
    assert_cuts, assert_keeps, budget, buried, filter, filter_with, lines, noise, options, word,
};

fn records(count: usize) -> Value {
    let record = |n: usize| match n {
        _ if n == count / 2 => json!({"id": n, "state": "done", "note": "SMTP error: mailbox is full"}),
        _ if n == count / 2 + 7 => json!({"id": n, "state": "stalled", "note": null}),
        _ => json!({"id": n, "state": "done", "note": null}),
    };
    json!({"port": 5432, "blob": "é\n\"😀".repeat(900), "runs": (0..count).map(record).collect::<Vec<_>>()})
}

fn as_type(name: &str, input: &str) -> String {
    filter_with(input, &options(|options| options.content_type = Type::named(name)))
}

#[test]
fn json_keeps_keys_errors_odd_records_and_ends() {
    for count in [2000, 60_000] {
        for input in [records(count).to_string(), serde_json::to_string_pretty(&records(count)).unwrap()] {
            let output = filter(&input);
            assert_keeps(
                &output,
                &[
                    "\"port\":5432",
                    "mailbox is full",
                    "stalled",
                    "\"id\":0,",
                    &format!("\"id\":{},", count - 1),
                    "squeeze show",
                ],
            );
            let cut =
                output.split("[... ").filter_map(|rest| rest.split_once(" items]")?.0.parse::<usize>().ok());
            assert_eq!(cut.sum::<usize>() + output.matches("\"id\"").count(), count);
            assert!(output.len() < 2000, "{output}");
        }
    }
}

#[test]
fn a_short_array_keeps_its_first_30_and_last_15_percent() {
    let output = filter(serde_json::to_string_pretty(&(1000..1200).collect::<Vec<_>>()).unwrap());
    assert_keeps(&output, &["[1000,", ",1059,[... 110 items],1170,", ",1199]\n[... shortened"]);
}

fn packages(count: usize) -> Value {
    (0..count).map(|n| (word(n), json!({"version": format!("1.{n}.0"), "deps": ["a", "b"]}))).collect()
}

#[test]
fn no_program_takes_cut_json_for_the_original() {
    for value in [json!(Vec::from_iter(0..900)), json!({"text": "many words ".repeat(900)}), packages(3000)] {
        let output = filter(value.to_string());
        let first = serde_json::Deserializer::from_str(&output).into_iter::<Value>().next();
        assert!(first.unwrap().is_err(), "{output}");
    }
}

#[test]
fn json_that_loses_only_its_indentation_stays_valid() {
    let output = filter(serde_json::to_string_pretty(&packages(60)).unwrap());
    assert_eq!(output, packages(60).to_string() + "\n");
}

#[test]
fn an_error_at_the_end_of_a_long_string_stays() {
    for frames in [30, 45, 900] {
        let trace = "  in the frame of some café\n".repeat(frames) + "KeyError: 'sku'";
        let input = json!({"ids": Vec::from_iter(0..900), "stderr": trace}).to_string();
        assert_keeps(&filter(&input), &["\"stderr\":\"  in the frame", "KeyError: 'sku'\"}"]);
        check_all(input.as_bytes(), &Options::default(), &[input.len() - 9, input.len() - 300]);
    }
}

#[test]
fn json_uses_its_budget() {
    for value in [records(500), records(60_000), packages(900), json!(Vec::from_iter(0..9000))] {
        for tokens in [300, 900, 5000] {
            let used = estimate_tokens(filter_with(value.to_string(), &budget(tokens)).as_bytes());
            assert!((tokens * 3 / 4..=tokens).contains(&used), "{used} of {tokens}");
        }
    }
}

#[test]
fn json_that_is_cut_short_or_too_deep_is_text() {
    let pretty = serde_json::to_string_pretty(&records(300)).unwrap();
    let deep = "[".repeat(5000) + &"]".repeat(5000);
    for input in [&pretty[..pretty.len() - 9], &deep] {
        assert_eq!(filter(input), input);
        check_all(input.as_bytes(), &Options::default(), &[7, 900]);
    }
}

#[test]
fn an_error_after_a_huge_broken_document_stays() {
    let huge = records(60_000).to_string();
    assert_keeps(
        &filter(format!("{}\ncurl: (18) error: transfer closed\n", &huge[..huge.len() - 40])),
        &["breaks off", "transfer closed"],
    );
}

#[test]
fn lines_of_json_data_are_content() {
    let input = lines(300, |n| format!(r#"{{"id":{n},"price":{}}}"#, n * 3));
    assert_eq!(filter(&input), input);
}

#[test]
fn an_outline_keeps_all_but_the_bodies() {
    let body = |indent: &str, end: &str| lines(60, |n| format!("{indent}total += weigh({n}){end}"));
    let (braces, python) = (body("        ", ";"), body("        ", ""));
    for (source, wanted) in [
        (
            format!(
                "use std::fs;\n#[derive(Debug)]\nstruct Cart {{\n    items: u32,\n}}\nimpl Cart {{\n    pub fn total(\n        &self,\n    ) -> u32 {{\n{braces}    }}\n}}\n"
            ),
            &["use std::fs;", "#[derive", "items: u32", "&self,\n    ) -> u32"][..],
        ),
        (
            format!(
                "import os\nclass Cart:\n    @cache\n    def total(self):\n{python}        except KeyError:\n            raise Empty()\n{python}"
            ),
            &["import os", "@cache", "def total", "except KeyError:\n            raise"],
        ),
        (
            format!(
                "import a from 'a';\ninterface Item {{\n  sku: string;\n}}\nexport const total = (items: Item[]) => {{\n{braces}}};\n"
            ),
            &["import a", "sku: string", "const total"],
        ),
        (
            format!(
                "package cart\nfunc (c *Cart) Total() int {{\n{python}}}\ntype Item struct {{\n\tSku string\n}}\n"
            ),
            &["func (c *Cart)", "Sku string"],
        ),
        (
            format!(
                "public class Cart {{\n    private int count;\n    @Override\n    public int total(int a) {{\n{braces}    }}\n}}\n"
            ),
            &["private int count", "@Override", "int total"],
        ),
        (
            format!("#include <stdio.h>\nstatic int total(int a)\n{{\n{braces}}}\nint count;\n"),
            &["#include", "static int total", "int count"],
        ),
    ] {
        assert_eq!(filter(&source), source);
        let outline = as_type("source", &source);
        assert_keeps(&outline, wanted);
        assert_cuts(&outline, &["weigh(20)"]);
    }
}

#[test]
fn the_gist_of_prose_keeps_headings_rules_and_specifics() {
    let filler =
        "People have talked about this at great length, and there is much that one could say about it. "
            .repeat(3);
    let text = lines(5, |n| {
        format!(
            "## Part {n}\n\n{filler}You must never deploy on day {n}. {filler}\nThe Kafka queue in `eu-{n}` holds 40 GB. {filler}\n"
        )
    });
    assert_eq!(filter(&text), text);
    let gist = as_type("prose", &text);
    assert_keeps(&gist, &["## Part 3", "You must never deploy on day 3.", "`eu-3` holds 40 GB."]);
    assert!(gist.len() * 3 < text.len(), "{gist}");
}

fn matches(files: usize, each: usize) -> String {
    lines(files * each, |n| {
        format!("src/{}.rs:{}:    let found = look_for(this);", word(n / each), n % each + 1)
    })
}

/// The output when the input pauses between `first` and `rest`.
fn with_pause(first: &str, rest: &str, options: &Options) -> String {
    let input = [first, rest].concat();
    check_all(input.as_bytes(), options, &[first.len()]);
    String::from_utf8(run_split(input.as_bytes(), options, &[first.len()], true).bytes).unwrap()
}

#[test]
fn json_gets_one_closing_line_when_the_input_pauses_after_it() {
    for budget in [None, Some(400)] {
        let output = with_pause(&records(500).to_string(), "\n", &options(|options| options.budget = budget));
        assert_eq!(output.matches("squeeze show").count(), 1, "{output}");
    }
}

#[test]
fn content_that_follows_a_document_passes_whole() {
    let source = lines(200, |n| format!("    let value = values[{n}];\n    }}"));
    let second_document = serde_json::to_string_pretty(&records(100)).unwrap();
    for document in [records(500).to_string() + "\n", matches(3, 100)] {
        for content in [source.trim_start(), &second_document, "done"] {
            let output = with_pause(&document, content, &Options::default());
            assert_keeps(&output, &[content]);
            assert_eq!(output.matches("squeeze show").count(), 1, "{output}");
            assert!(output.ends_with(content) || output.contains(&format!("{}\n[... ", content.trim_end())));
        }
    }
}

#[test]
fn a_log_that_follows_a_document_is_cut_and_keeps_its_line_numbers() {
    let log = buried("error: boom");
    assert_keeps(
        &with_pause(&matches(3, 100), &log, &Options::default()),
        &["[... lines 302-499]", "error: boom"],
    );
    assert_keeps(&filter(matches(2000, 5) + &log), &["[... lines 10002-10199]", "error: boom"]);
    let output = with_pause(&(records(500).to_string() + "\n"), &log, &Options::default());
    assert_keeps(&output, &["[... lines 3-200]", "error: boom", " of 402 lines cut"]);
}

#[test]
fn a_long_line_that_follows_a_search_keeps_its_error() {
    let line = format!("{}error: boom\n", "some words ".repeat(900));
    assert_keeps(
        &with_pause(&matches(3, 100), &buried(&line)[noise(200).len()..], &Options::default()),
        &["error: boom"],
    );
}

#[test]
fn a_section_that_is_best_left_whole_is_read_once() {
    let input = lines(2100, |n| format!("a/{}.c:1:;", word(n))) + &buried("error: boom");
    check_all(input.as_bytes(), &Options::default(), &[20_000, 26_000]);
    assert_keeps(&filter(&input), &["error: boom", " of 2501 lines cut"]);
}

#[test]
fn later_sections_of_a_search_never_outgrow_the_input() {
    let short_matches = lines(1900, |n| format!("a/{}.c:1:;", word(n)));
    assert_keeps(&with_pause(&matches(3, 100), &short_matches, &Options::default()), &[" more files]"]);
}

#[test]
fn content_just_over_its_budget_does_not_grow() {
    let input = lines(200, |n| format!("}}{n};}}"));
    let tokens = estimate_tokens(input.as_bytes());
    for budget in tokens - 40..tokens {
        let options = options(|options| options.budget = Some(budget));
        check_all(input.as_bytes(), &options, &[]);
        assert_keeps(&filter_with(&input, &options), &["squeeze show"]);
    }
}
