//! Input that goes past a bound comes out as it should.

use squeeze_filter::{Filter, Options, Pattern, Type, estimate_tokens};

use crate::promises::run_split;
use crate::support::{
    assert_keeps, filter, filter_with, lines, noise, options, remark, sample, samples, word,
};

/// The output, which a rule that matches nothing must not change.
#[track_caller]
fn with_an_idle_rule(input: &str) -> String {
    let plain = filter_with(input, &options(|options| options.keep.push(Pattern::new("^never$").unwrap())));
    assert!(filter(input) == plain);
    plain
}

#[test]
fn a_status_code_tells_lines_apart_that_differ_only_in_digits() {
    let request = |n, status| {
        format!(
            "10.0.0.{} - - [02/Jan/2026:03:04:05 +0000] \"GET /items/{} HTTP/1.1\" {status} 18",
            n % 10,
            100 + n
        )
    };
    let input = lines(800, |n| {
        request(
            n,
            [(300, 404), (500, 503), (600, 204)].iter().find(|odd| odd.0 == n).map_or(200, |odd| odd.1),
        )
    });
    let output = with_an_idle_rule(&input);
    assert_keeps(
        &output,
        &["items/400 HTTP/1.1\" 404", "items/600 HTTP/1.1\" 503", "items/700 HTTP/1.1\" 204", "[... x797]"],
    );
}

#[test]
fn no_two_sets_of_codes_merge() {
    let closed = |level, code| format!("{{\"level\":{level},\"msg\":\"socket closed\",\"code\":{code}}}\n");
    let exited = |code: i64| format!("2026-01-02 03:00:00 ERROR worker exited with code {code}\n");
    let cases = [
        (closed(30, 1000), (1001..1010).map(|code| closed(50, code)).collect::<Vec<_>>()),
        (exited(1), [3_221_225_477, 3_221_225_495, -1_073_741_819, -1_073_741_801].map(exited).to_vec()),
    ];
    for (usual, odd) in cases {
        let output = with_an_idle_rule(&(usual.repeat(300) + &odd.concat() + &usual.repeat(300)));
        assert_keeps(&output, &odd.iter().map(|line| line.trim_end()).collect::<Vec<_>>());
    }
}

#[test]
fn a_huge_array_ends_in_two_records_wherever_it_was_last_pruned() {
    for count in (60_000..66_000).step_by(1500) {
        let items: Vec<String> = (0..count).map(|n| n.to_string()).collect();
        let expected = format!("[0,1,2,[... {} items],{},{}]\n[... ", count - 5, count - 2, count - 1);
        let output = filter(format!("[{}]", items.join(",")));
        assert!(output.starts_with(&expected), "{output}");
    }
}

/// Such a rule also turns off every fast path.
#[test]
fn skimming_changes_nothing() {
    let start = sample("cargo-test-pass").repeat(20);
    with_an_idle_rule(&(noise(5000) + &lines(900, |n| format!("y\nlimit is {}", n / 800))));
    for sample in
        samples().iter().filter(|sample| !["json", "plain", "search"].contains(&sample.kind.as_str()))
    {
        let text = String::from_utf8_lossy(&sample.input).repeat(3);
        for input in [start.clone() + &text, start.clone() + &text.replace('\n', "\r\n")] {
            with_an_idle_rule(&input);
            let cuts: Vec<usize> = (0..input.len()).step_by(211).collect();
            assert!(
                run_split(input.as_bytes(), &Options::default(), &cuts, false).bytes
                    == filter(&input).as_bytes()
            );
        }
    }
}

#[test]
fn skimming_passes_over_no_coloured_failure() {
    let xdist = |n: usize| {
        let (name, result) =
            (format!("tests/test_a.py::test_{n}"), if n % 300 == 299 { "FAILED" } else { "PASSED" });
        format!("{name} \n[gw1]\x1b[36m [ 50%] \x1b[0m\x1b[32m{result}\x1b[0m {name} ")
    };
    let nextest = |n: usize| {
        let result = if n % 300 == 299 { "FAIL" } else { "PASS" };
        format!("\x1b[32;1m        {result}\x1b[0m [   0.007s] \x1b[34;1mshop tests::test_{n}\x1b[0m")
    };
    for run in [lines(1500, xdist), lines(1500, nextest)] {
        with_an_idle_rule(&run);
        assert_keeps(&filter(&run), &["test_1199", "test_1499"]);
    }
}

#[test]
fn a_server_whose_every_line_is_new_shows_its_first_kinds_and_all_errors() {
    let line =
        |n| format!("2026-01-02 03:04:05 {} {}", if n % 1000 == 999 { "ERROR" } else { "INFO" }, remark(n));
    let output = filter(lines(9000, line));
    assert_keeps(&output, &[&line(0), &line(1500), &line(4999), &line(8999)]);
    assert!(!output.contains(&line(5500)));
}

#[test]
fn runs_of_empty_lines_are_counted() {
    let input = noise(300) + &"\n".repeat(20_000) + "error: boom\n" + &noise(300);
    assert_keeps(&with_an_idle_rule(&input), &["\nerror: boom\n", "of 20601 lines cut"]);
}

#[test]
fn a_hunk_of_many_short_stretches_keeps_every_change() {
    let input = "diff --git a/a b/a\n@@ -1,9000 +1,18000 @@\n".to_owned() + &" a\n+b\n".repeat(9000);
    let output = with_an_idle_rule(&(noise(300) + &input));
    assert_eq!(output.matches("+b\n").count(), 9000);
}

#[test]
fn a_failure_after_thousands_of_passing_steps_stays() {
    let step = |n| format!("##[group]Run make {}\n##[endgroup]\nall good here", word(n));
    let input = lines(6000, step)
        + "##[group]Run make last\n##[endgroup]\nerror: boom\n##[error]Process completed with exit code 1.\n";
    let output = filter(input);
    assert!(output.starts_with("[... lines 1-18000]\n##[group]Run make last\n"), "{output}");
    assert_keeps(&output, &["error: boom\n"]);
}

#[test]
fn a_long_line_that_is_asked_for_stays_whole() {
    let line = format!("Leaving {}\n", "1234 ".repeat(2000));
    let input = noise(400) + &line + &noise(400);
    assert_keeps(
        &filter_with(input, &options(|options| options.keep.push(Pattern::new("Leaving").unwrap()))),
        &[&line],
    );
}

#[test]
fn a_huge_key_or_number_ends_a_document_and_nothing_goes_unmarked() {
    let start = format!("[{}", "{\"id\":1,\"name\":\"some words to fill it\"},".repeat(30_000));
    for token in [format!("{{\"{}\":1}}", "k".repeat(9000)), "7".repeat(9000)] {
        let input = format!("{start}{token}]\n");
        let whole = filter(&input);
        assert!(whole.contains(&token[2..]), "{}", &whole[..whole.len().min(600)]);
        let cuts = [start.len() + 1000, start.len() + 5000];
        assert!(run_split(input.as_bytes(), &Options::default(), &cuts, false).bytes == whole.as_bytes());
    }
}

#[test]
fn a_prompt_of_a_program_that_cargo_runs_shows_at_a_pause() {
    let input = lines(300, |n| format!("   Compiling a{n} v1.0.0"))
        + "     Running `target/debug/app`\nWelcome\nName? ";
    let (mut filter, mut out) = (Filter::new(Options::default()), Vec::new());
    filter.feed(input.as_bytes(), &mut out);
    filter.idle(&mut out, || None);
    assert!(out.ends_with(b"Welcome\nName? "), "{}", String::from_utf8_lossy(&out));
}

#[test]
fn a_document_waits_for_the_end_if_half_of_the_budget_is_too_little() {
    let input = format!("[{}0]\n", "{\"id\":1234567},".repeat(200));
    let options = options(|options| options.budget = Some(140));
    let output = run_split(input.as_bytes(), &options, &[input.len()], true).bytes;
    assert!(output.starts_with(b"[{\"id\":1234567},"), "{}", String::from_utf8_lossy(&output));
}

#[test]
fn a_prompt_that_turns_out_to_be_columns_before_a_stamp_is_continued() {
    let (start, line) = (noise(300), "Build the docs\tSet up\t2026-06-03T14:07:11.0816844Z Current state\n");
    let output =
        run_split((start.clone() + line).as_bytes(), &Options::default(), &[start.len() + 10], true).bytes;
    let output = String::from_utf8_lossy(&output);
    assert_keeps(&output, &[line]);
    assert_eq!(output.matches("Current state").count(), 1);
}

#[test]
fn a_pause_before_the_first_step_does_not_cost_the_last_line() {
    let script = lines(60, |n| format!("install {} and {}", word(n), word(n + 100)));
    let input = noise(40)
        + "Setting up\nfor the job\nto come\nnow\n##[group]Run make\n"
        + &script
        + "the last line\n";
    for cuts in [&[][..], &[10, 1418, 1700]] {
        let output = run_split(input.as_bytes(), &Options::default(), cuts, true).bytes;
        assert_keeps(&String::from_utf8_lossy(&output), &["\nthe last line\n"]);
    }
}

#[test]
fn a_tiny_budget_holds_though_a_line_starts_before_a_pause() {
    let input = "Name? and then many more words than there is room for\n";
    for budget in 1..60 {
        let options =
            options(|options| (options.budget, options.content_type) = (Some(budget), Type::named("cargo")));
        let output = run_split(input.repeat(20).as_bytes(), &options, &[1, 6], true).bytes;
        assert!(estimate_tokens(&output) <= budget, "{budget}: {}", String::from_utf8_lossy(&output));
    }
}
