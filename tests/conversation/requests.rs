//! What the note makes of the user's words, and of the replies to them.

use serde_json::json;

use crate::chat::{Chat, Rollout};
use crate::{note, section};

const TASK: &str = "Add an export of all orders to the admin page.";

#[test]
fn a_message_typed_during_the_work_stands_once_and_joins_the_task() {
    const TYPED: &str = "Make it one file for each month of the year.";
    const OPENED: &str = "<ide_opened_file>a.py</ide_opened_file>";
    let queued = || Chat::new(TASK).shell("ls", "a").queue("enqueue", Some(TYPED));
    let attachment = json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": TYPED}});
    for chat in [
        queued().queue("remove", None).say("Done."),
        queued().queue("remove", Some(TYPED)).record(attachment).say("Done."),
        queued().queue("dequeue", None).user(TYPED).say("Done."),
        Chat::new(TASK).shell("ls", "a").user(TYPED).user(TYPED).say("Done."),
        Chat::new(TASK)
            .shell("ls", "a")
            .queue("enqueue", Some(&format!("{OPENED}\n{TYPED}")))
            .queue("dequeue", None)
            .user(json!([{"type": "text", "text": OPENED}, {"type": "text", "text": TYPED}]))
            .say("Done."),
    ] {
        let note = note(&chat.text());
        let expected =
            format!("- Task, turn 1: {TASK}\n- Task, turn 2: {TYPED}\n- Last reply, turn 2: Done.\n");
        assert!(section(&note, "Active state").starts_with(&expected), "{note}");
    }
    assert!(note(&queued().text()).contains(TYPED), "not yet handed over");
    let taken_back = queued().queue("popAll", Some(TYPED)).queue("enqueue", Some("/compact")).say("Done.");
    assert!(!note(&taken_back.text()).contains("Task, turn 2"));
}

#[test]
fn a_bare_answer_comes_with_its_question() {
    let options = "Two ways:\n\n**Option A:** copy the rows.\n\n**Option B:** swap the tables.\n\nWhich one?";
    for (reply, answer, asked) in [
        ("I can drop the old table now. Say the word.", "yes", "I can drop the old table now. Say the word."),
        ("Pick:\n1. Copy them.\n2. Swap them.", "1", "1. Copy them."),
        (options, "b", "Which one?\n  **Option B:** swap the tables."),
        (options, "the first one, and add a test for it too", "Which one?\n  **Option A:** copy the rows."),
    ] {
        let note = note(&Chat::new(TASK).say(reply).user(answer).text());
        let expected = format!("turn 2: {answer} [in answer to: {asked}]");
        assert!(section(&note, "Decisions made").contains(&expected), "{note}");
    }
    assert!(!note(&Chat::new(TASK).say("Anything else?").user("Thanks!").text()).contains("in answer to"));
    assert!(
        !note(&Chat::new(TASK).say("Shall I?").user("ok, but why is it slow?").text()).contains("Decision")
    );
}

#[test]
fn a_form_is_quoted_without_the_clients_wording() {
    let store = json!({"id": "store", "question": "Which store?", "options": [{"label": "Redis", "description": "It needs a server."}]});
    let input = json!({"questions": [store, {"id": "port", "question": "Which port?"}]});
    let by_id =
        json!({"answers": {"port": {"answers": ["any"]}, "store": {"answers": ["Redis"]}}}).to_string();
    let prose = r#"User has answered your questions: "Which store?"="Redis", "Which port?"="any". You can now continue."#;
    for (tool, input, result) in [
        ("AskUserQuestion", input.clone(), prose),
        ("request_user_input", json!(input.to_string()), &by_id),
        ("ask_user", input, r#"{"answers":{"0":"Redis","1":"any"}}"#),
    ] {
        let note = note(&Chat::new(TASK).call(tool, input, result, false).text());
        let expected = "- Decision, turn 1: Redis [in answer to: Which store? It needs a server.]\n  any [in answer to: Which port?]\n";
        assert_eq!(section(&note, "Decisions made"), expected, "{tool}");
    }
    let unavailable = Chat::new(TASK).call(
        "request_user_input",
        json!({"questions": [store]}),
        "It is unavailable.",
        false,
    );
    assert!(!note(&unavailable.text()).contains("unavailable"));
}

#[test]
fn an_editors_wrapper_is_not_the_users_words() {
    for transcript in [
        Rollout::new(&format!(
            "# Files mentioned by the user:\n\n## a.py: Never mind\n\n## My request:\n{TASK}"
        ))
        .0,
        Chat::new(&format!("<ide_selection>Never mind</ide_selection>{TASK}")).text(),
    ] {
        let note = note(&transcript);
        assert!(note.contains(&format!("Task, turn 1: {TASK}")) && !note.contains("Never mind"), "{note}");
    }
}

#[test]
fn each_request_stands_with_its_final_reply() {
    let reply = "Two things are left.\n\n1. `a.py:4` leaks.\n2. `b.py:9` hangs.";
    let chat = Chat::new(TASK).say("Let me look.").shell("ls", "a").say("The export is in.");
    let note = note(&chat.user("Now review all of the code that you wrote.").say(reply).text());
    assert_eq!(
        section(&note, "Earlier requests").split("\n\n").next().unwrap(),
        format!("- User, turn 1: {TASK}\n- Reply, turn 3: The export is in.")
    );
    assert!(
        section(&note, "Active state").contains("left.\n  1. `a.py:4` leaks.\n  2. `b.py:9` hangs.\n"),
        "{note}"
    );
}
