//! Log or content.

use squeeze_filter::Options;

use crate::support::{Live, after_failure, assert_keeps, filter, lines, remark, word};

const TRACE: &str =
    "Traceback (most recent call last):\n  File \"load.py\", line 3, in main\n    read()\nKeyError: 'size'\n";

#[track_caller]
fn assert_log(input: &str, wanted: &str) {
    let output = filter(input);
    assert_keeps(&output, &[wanted]);
    assert!(output.len() < input.len() / 2, "{output}");
}

#[track_caller]
fn assert_content(input: &str) {
    let output = filter(input);
    assert!(output == input, "{output}");
}

/// Lines that a log would lose, and that are no sign of one.
fn routine(count: usize) -> String {
    lines(count, |n| format!("kopiere Datei nach out/{}.bin", word(n)))
}

fn prose(count: usize) -> String {
    lines(count, |n| format!("{} and {} came to the same end.", remark(2 * n), remark(2 * n + 1)))
}

#[test]
fn a_failure_makes_a_log_of_a_dump_of_the_environment() {
    let dump = lines(300, |n| format!("    export OPT_{}\\=/opt/kit", word(n).to_uppercase()));
    let error = "/src/Door.swift:8:2: error: no member 'open'";
    assert_log(&format!("Run script\n{dump}{error}\n{}", routine(300)), error);
}

#[test]
fn a_summary_makes_a_log_of_a_page_that_a_test_printed() {
    let page = lines(300, |n| format!("  <li class=\"row\">{n}</li>"));
    let output =
        filter(format!("page was:\n{page}{}Finished in 2 seconds\n9 examples, 1 failure\n", routine(90)));
    assert_keeps(&output, &["9 examples, 1 failure", "lines cut"]);
}

#[test]
fn statements_after_a_time_are_a_servers_log() {
    let statements =
        lines(300, |n| format!("2026-05-04 08:00:{:02} LOG: DELETE FROM jobs WHERE id = {n};", n % 60));
    assert_log(&format!("{statements}2026-05-04 08:01:00 ERROR: relation is locked\n"), "relation is locked");
}

#[test]
fn a_compilers_code_makes_a_log_in_any_language() {
    let steps =
        lines(200, |n| format!("  La cible \"{}\" est ignorée, car elle est déjà à jour ici.", word(n)));
    let error = "Porte.cs(4,9): error CS0246: Le type est introuvable";
    assert_log(&format!("{steps}{error}\n{steps}"), error);
}

#[test]
fn one_line_of_trouble_makes_a_log_of_routine() {
    for trouble in ["copy failed: out/big.bin is locked", "FEHLER (Ziel): kein Platz", "ОШИБКА: нет места"]
    {
        assert_log(&format!("{}{trouble}\n{}", routine(100), routine(100)), trouble);
    }
}

#[test]
fn routine_is_a_log_only_if_its_command_failed() {
    let input = routine(200) + "kein Platz mehr\n";
    assert_content(&input);
    let output = after_failure(&input, &Options::default());
    assert!(output.contains("kein Platz mehr") && output.len() < input.len() / 2, "{output}");
}

#[test]
fn source_and_listings_pass_whole_though_their_command_failed() {
    let source = lines(200, |n| format!("let size{n} = measure({n});"));
    for content in [source, lines(200, |n| format!("./out/part-{n}.bin"))] {
        let input = content + "Could not read ./private\n";
        assert_eq!(after_failure(&input, &Options::default()), input);
    }
}

#[test]
fn a_counter_is_progress_whatever_its_words() {
    for (count, measure) in [("cycle", "loss="), ("Durchlauf", "Fehlbetrag "), ("шаг", "потеря ")] {
        assert_log(&lines(400, |n| format!("{count} {n} {measure}0.{}", n * 37 % 89)), count);
    }
}

#[test]
fn numbers_that_count_no_work_are_data() {
    assert_content(&lines(300, |n| format!("{n},cold and wet,{}", n * 37 % 89)));
    assert_content(&lines(300, |n| format!("id={n} price={}", n * 37 % 89)));
    assert_content(&lines(300, |n| format!("shelf {} holds {}", n * 37 % 89, n % 7)));
}

#[test]
fn a_document_that_quotes_a_failure_is_content() {
    let quoted = routine(40) + TRACE;
    assert_log(&quoted, "KeyError");
    assert_content(&format!("Loading fails\n\n```\n{quoted}```\n"));
    assert_content(&format!("Loading fails\n\n## Steps\n\n## Output\n\n{quoted}"));
    assert_content(&format!("{}{quoted}", prose(8)));
    let asserts = lines(20, |n| format!("assert_shown(EXPECTED, {n});"));
    assert_content(&format!("const EXPECTED: &str = \"\\\n{quoted}\";\n{asserts}"));
}

#[test]
fn a_summary_in_quotes_is_no_verdict() {
    assert_content(&(routine(90) + "    Then the output has \"2 examples, 1 failure\"\n"));
}

#[test]
fn generated_source_that_counts_is_content() {
    assert_content(&format!("// Generated.\n{}", lines(300, |n| format!("DATA table+{}(SB)/8, $7", 8 * n))));
}

#[test]
fn a_patch_amid_prose_is_content() {
    let context = lines(60, |n| format!(" let unchanged_{n} = some_function(of, several, arguments);"));
    assert_content(&format!("{}--- a/a\n+++ b/a\n@@ -1,61 +1,61 @@\n{context}-a\n+b\n", prose(20)));
}

#[test]
fn commits_with_their_dates_are_content() {
    assert_content(&lines(200, |n| format!("2026-05-04 08:{:02}:00 +0200 Bump the parser to 1.{n}", n % 60)));
}

#[test]
fn a_failure_is_enough_at_a_pause() {
    let input = routine(300) + TRACE;
    let output = Live::new(Options::default()).pause_after(&input);
    assert!(output.contains("KeyError") && output.len() < input.len() / 2, "{output}");
}
