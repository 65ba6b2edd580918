//! Which of the user's sentences are rules, and which text is a paste.

use crate::chat::Chat;
use crate::common::Sandbox;
use crate::{audit_of, note};

/// The sentences that the audit keeps of a prompt, each with the name of its list.
fn sorted(prompt: &str) -> Vec<(&'static str, String)> {
    let sandbox = Sandbox::new();
    let audit = audit_of(&sandbox, &Chat::new(prompt).save(&sandbox));
    let quotes = |list| {
        audit[list]
            .as_array()
            .unwrap()
            .iter()
            .map(move |quote| (list, quote["text"].as_str().unwrap().to_owned()))
    };
    ["constraints", "decisions", "remarks"].into_iter().flat_map(quotes).collect()
}

fn rules(prompt: &str) -> Vec<String> {
    sorted(prompt).into_iter().filter(|(list, _)| *list != "remarks").map(|(_, text)| text).collect()
}

/// The prompt as the note quotes it.
fn quoted(prompt: &str) -> String {
    let note = note(&Chat::new(prompt).say("Noted.").text());
    note.split_once("Task, turn 1: ").unwrap().1.split("\n- Last reply").next().unwrap().replace("\n  ", "\n")
}

#[test]
fn a_sentence_without_a_cue_is_still_kept() {
    for sentence in [
        "Postgres it is.",
        "The vendor folder belongs to another team.",
        "Write comments in British English.",
        "Ändere die Datenbank auf keinen Fall.",
        "データベースは変更しないでください。",
        "Add retries with exponential backoff.",
        "Build against version 2.",
        "How about npm?",
        "Could you use tabs in the Makefile?",
    ] {
        assert_eq!(sorted(sentence), [("remarks", sentence.to_owned())]);
    }
}

#[test]
fn sentences_are_sorted_and_thanks_are_dropped() {
    assert_eq!(
        sorted("Thanks! Run the tests. Don’t push. Let's go with SQLite. Why is it slow?"),
        [("constraints", "Don’t push.".to_owned()), ("decisions", "Let's go with SQLite.".to_owned())]
    );
}

#[test]
fn a_list_or_a_code_block_stays_with_its_introduction() {
    for prompt in ["Do not touch:\n- vendor/\n- build.rs", "Always start files with:\n```\n// MIT\n```"] {
        assert_eq!(sorted(prompt), [("constraints", prompt.to_owned())]);
    }
}

#[test]
fn terse_rules_and_prescribed_code_are_not_taken_for_a_paste() {
    let schema = format!("Use this schema:\n```\n{}```", "column_1 int,\n".repeat(30));
    for prompt in [
        "Rules:\nsrc/gen/** = generated\npy>=3.9\nruff==0.5\n80 cols\n/v1/* frozen\nTZ=UTC",
        "Keep it.",
        &schema,
    ] {
        assert_eq!(sorted(prompt).iter().map(|(_, text)| text).collect::<Vec<_>>(), [prompt]);
    }
}

#[test]
fn a_long_paste_is_cited_and_the_words_around_it_stay() {
    let log = "2026-01-02T03:04:05Z GET /cart/17 status=500 took=31ms\n".repeat(40);
    let sections: String =
        (0..40).map(|n| format!("\n## Part {n}\n\nEach page must load in {n} ms or less.\n")).collect();
    let letter =
        "\nThe tenant must not paint the walls, and shall pay on the first day of the month.\n".repeat(40);
    for paste in [
        format!("```\n{log}```\n"),
        log,
        "PASS renders the cart\n".repeat(40),
        "  at Foo.bar(Foo.java:1)\n\n  The value must not be null.\n\n".repeat(40),
        sections + "\n",
        letter + "\n",
    ] {
        let text = format!("Here it is.\n{paste}Never restart it.");
        let prompt = quoted(&text);
        let lines: Vec<&str> = prompt.lines().filter(|line| !line.is_empty()).collect();
        assert!(
            matches!(lines[..], ["Here it is.", cited, "Never restart it."] if cited.contains("at line 1 of")),
            "{prompt}"
        );
        assert_eq!(rules(&text), ["Never restart it."]);
    }
}

#[test]
fn a_short_log_is_quoted_and_sets_no_rule() {
    for log in [
        "error[E0502]: cannot borrow `a`\n --> src/a.rs:3:5\nhelp: you must clone it",
        "Traceback (most recent call last):\n  File \"a.py\", line 1\nValueError: size must be positive",
        "Run make\na.c:3:1: error: only one is allowed\nYou must run configure first.",
        "Step 4/9 : RUN pip install -r req.txt\nCollecting numpy==1.9\nPython must be at least 3.9",
        "[12:00:01] WARN the key should never be empty",
        "fatal: this operation must be run in a work tree",
    ] {
        let text = format!("it broke\n\n{log}");
        assert_eq!(quoted(&text), text.replace("\n\n", "\n"));
        assert_eq!(rules(&text), [""; 0]);
    }
}

#[test]
fn a_long_dictated_prompt_is_no_paste() {
    let text =
        "So I think the page is slow, and I want you to look at why it is. ".repeat(60) + "Never push.";
    assert!(rules(&text) == ["Never push."] && !quoted(&text).contains("pasted"));
}

#[test]
fn a_report_a_question_or_a_wish_is_no_rule() {
    for sentence in [
        "The page does not load.",
        "I don't see the button.",
        "It always crashes, no idea why.",
        "The numbers don't add up.",
        "Shouldn't we keep the cache?",
        "Must it be JSON?",
        "That should be enough.",
        "It only happens without a login.",
        "No tests were found.",
        "It is the linter, not the build.",
    ] {
        assert_eq!(rules(sentence), [""; 0]);
    }
}

#[test]
fn an_order_is_a_rule_wherever_its_clause_stands() {
    for sentence in [
        "Please don't push.",
        "Fix it, but keep the API.",
        "Rename it and never force-push.",
        "To be clear: no new dependencies.",
        "Ids must be stable.",
        "I don't want a new dependency.",
        "You should never edit vendor/.",
    ] {
        assert_eq!(sorted(sentence), [("constraints", sentence.to_owned())]);
    }
}

#[test]
fn an_announced_paste_sets_no_rule_and_the_users_own_list_does() {
    let page = "A lock must be held while the index is written.\n\n".repeat(8);
    for lead in ["Is this safe? The guide says:", "Man page:"] {
        assert_eq!(rules(&format!("{lead}\n\n{page}Never restart it.")), ["Never restart it."]);
    }
    let list = format!(
        "The docs need these changes:\n{}- Never say simply.",
        "- Explain how the lock is taken.\n".repeat(10)
    );
    assert_eq!(rules(&list), [list.as_str()]);
}
