//! Codex CLI: `response_item` records are what the model saw, and `event_msg` records say what ran.

use std::borrow::Cow;
use std::collections::HashMap;

use super::polls::Polls;
use super::reader::{Reader, call_named, from_status, non_empty, set_outcome, starts_with_any};
use super::tools;
use crate::commands::effects;
use crate::model::{Action, Body, Call, Entry, Goal, History, Kind, Outcome, Usage};
use crate::source::Record;
use crate::source::json::{Json, Object};

/// How the client starts the text that it sends in the user's name.
const NOT_TYPED: &str = "<environment_context>|<user_instructions>|# AGENTS.md instructions|<turn_aborted>|\
    <user_shell_command>|<subagent_notification>|<skill>|<hook_prompt|<image|</image>";

pub(crate) fn wrote(record: &Object<'_>) -> bool {
    matches!(&*record.string("type"), "session_meta" | "response_item") && record.get("payload").is_present()
}

/// An editor puts its open files and selection first, under headings, and then one for the user's words.
pub(crate) fn typed_text(prompt: String) -> String {
    let headings = ["\n## My request for Codex:", "\n## My request:"];
    let request = headings.iter().find_map(|heading| prompt.rsplit_once(heading));
    let request = request.filter(|(before, _)| starts_with_any(before, "# "));
    request.map_or(&*prompt, |(_, typed)| typed).to_owned()
}

/// Splits "Chunk ID: ...\nProcess exited with code 1\n...\nOutput:\n..." into the head and the rest.
fn split_head(result: &str) -> (&str, &str) {
    let has_head = starts_with_any(result, "Chunk ID:|Exit code:|Wall time|Script ");
    result.split_once("\nOutput:\n").filter(|_| has_head).unwrap_or(("", result))
}

pub(crate) fn command_output(result: &str) -> Cow<'_, str> {
    let (_, body) = split_head(result);
    // A script prints each command's result as a line of JSON.
    let unwrap =
        |line| Object::parse(line).map(|chunk| chunk.get("output")).filter(|text| text.0.starts_with('"'));
    let chunks: Option<Vec<_>> = body.lines().map(|line| unwrap(line).map(Json::string)).collect();
    chunks.map_or(body.into(), |chunks| chunks.concat().into())
}

fn reported_outcome(result: &str) -> Outcome {
    let (head, body) = split_head(result);
    let in_head = head.lines().find_map(|line| {
        line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: "))?.parse().ok()
    });
    let in_body = || {
        let chunk = Object::parse(body)?;
        chunk.get("exit_code").or(chunk.object("metadata").get("exit_code")).number()
    };
    let first_line = body.lines().next().unwrap_or_default();
    let is_error = head.starts_with("Script failed") || (head.is_empty() && first_line.contains(" failed"));
    match in_head.or_else(in_body) {
        Some(status) => from_status(status),
        None if head.contains("Process running") => Outcome::Running,
        None if (is_error || head.is_empty())
            && (body.contains("ejected") || body.starts_with("aborted")) =>
        {
            Outcome::Denied
        }
        None if is_error => Outcome::Failed(None),
        None => Outcome::Done,
    }
}

fn scripted_command(script: &str, directory: &str) -> Option<Action> {
    let (_, rest) = script.split_once("tools.exec_command(").filter(|(_, rest)| !rest.contains("tools."))?;
    let action = tools::action("exec_command", Json(&rest[..=rest.find("})")?]), directory);
    (action.kind == Kind::Command && !action.subject.is_empty())
        .then_some(Action { status_hidden: true, ..action })
}

#[derive(Default)]
pub(crate) struct Rollout {
    history: History,
    directory: String,
    /// Where the latest response starts among the entries, and whether more of it may follow.
    response: Option<usize>,
    is_responding: bool,
    /// The call whose output has not come yet.
    open_call: String,
    /// What the events say that the open call did.
    observed: Vec<Action>,
    /// The one command that it names, if it is a script. Some versions record no event for that.
    scripted: Option<Action>,
    polls: Polls,
    /// For each open `write_stdin` call, its process, and whether it sends Ctrl-C.
    polled: HashMap<String, (String, bool)>,
}

impl Reader for Rollout {
    fn read(&mut self, record: &Record<'_>) {
        let payload = || record.fields.object("payload");
        match &*record.fields.string("type") {
            "session_meta" | "turn_context" => {
                let payload = payload();
                self.directory =
                    non_empty(payload.string("cwd")).unwrap_or(std::mem::take(&mut self.directory));
                let history = &mut self.history;
                history.directory = history.directory.take().or(non_empty(&*self.directory));
                history.branch = non_empty(payload.object("git").string("branch")).or(history.branch.take());
            }
            "response_item" => self.item(record, &payload()),
            "event_msg" => self.event(&payload()),
            "token_usage_record" => {
                self.note_usage(&payload().object("usage"));
                self.is_responding = false;
            }
            "compacted" => {
                let payload = payload();
                let in_context = self.history.entries.iter_mut().rev().take_while(|entry| entry.in_context);
                in_context.for_each(|entry| entry.in_context = false);
                self.history.compactions += 1;
                (self.response, self.is_responding) = (None, false);
                self.push(Body::Summary(record.span(payload.get("message"))));
            }
            _ => {}
        }
    }

    fn finish(self: Box<Self>) -> History {
        self.history
    }
}

impl Rollout {
    fn push(&mut self, body: Body) {
        self.history.entries.push(Entry::new(body));
    }

    fn respond(&mut self) {
        if !std::mem::replace(&mut self.is_responding, true) {
            self.response = Some(self.history.entries.len());
            self.push(Body::Response(Usage::default()));
        }
    }

    fn note_usage(&mut self, usage: &Object<'_>) {
        let start = self.response.and_then(|at| self.history.entries.get_mut(at));
        if let (Some(start), Some(input)) = (start, usage.get("input_tokens").count()) {
            start.body =
                Body::Response(Usage { input, output: usage.get("output_tokens").count().unwrap_or(0) });
        }
    }

    fn item(&mut self, record: &Record<'_>, item: &Object<'_>) {
        match &*item.string("type") {
            "message" if item.string("role") == "assistant" => {
                self.respond();
                self.push(Body::Reply(record.span(item.get("content"))));
            }
            "message" => {
                self.is_responding = false;
                for part in item.get("content").items() {
                    let text = typed_text(part.content().text);
                    let is_typed = item.string("role") == "user"
                        && !text.trim().is_empty()
                        && !starts_with_any(&text, NOT_TYPED);
                    self.push(if is_typed { Body::Prompt } else { Body::Injected }(record.span(part)));
                }
            }
            "reasoning" => self.respond(),
            "function_call" | "custom_tool_call" => self.call(record, item),
            "function_call_output" | "custom_tool_call_output" => self.result(record, item),
            _ => {}
        }
    }

    fn call(&mut self, record: &Record<'_>, item: &Object<'_>) {
        self.respond();
        let (tool, input) = (item.string("name").into_owned(), item.get("arguments").or(item.get("input")));
        let arguments = item.string("arguments");
        let arguments = if arguments.is_empty() { input } else { Json(arguments.trim()) };
        let action = tools::action(&tool, arguments, &self.directory);
        self.open_call = item.string("call_id").into_owned();
        self.scripted = scripted_command(&input.string(), &self.directory);
        if tool == "write_stdin" {
            let arguments = arguments.object();
            let process = arguments.get("session_id").0.trim_matches('"').to_owned();
            self.polled.insert(self.open_call.clone(), (process, arguments.string("chars").contains('\x03')));
        }
        // A command that ended since the last call belongs to the script that polls it.
        if !input.0.contains("tools.write_stdin") {
            self.observed.clear();
        }
        self.push(Body::Call(Box::new(Call::new(self.open_call.clone(), tool, record.span(input), action))));
    }

    fn result(&mut self, record: &Record<'_>, item: &Object<'_>) {
        self.is_responding = false;
        let (id, output) = (item.string("call_id"), item.get("output"));
        let result = output.content().text;
        let (head, entries) = (split_head(&result).0, &mut self.history.entries);
        let mut outcome = reported_outcome(&result);
        if let Some((process, interrupts)) = self.polled.remove(&*id) {
            // Without a head it is the client's complaint, as when the process is gone.
            let is_tied = !head.is_empty() && self.polls.tie(entries, &process, &id).is_some();
            if matches!(outcome, Outcome::Failed(_)) && (interrupts || head.is_empty())
                || !is_tied && outcome == Outcome::Done
            {
                outcome = Outcome::Inconclusive;
            }
        } else if let Some(process) =
            head.lines().find_map(|line| line.strip_prefix("Process running with session ID "))
        {
            self.polls.started(process.trim(), &id);
        }
        let Some(call) = call_named(entries, &id) else { return };
        call.result = Some(record.span(output));
        if self.observed.is_empty()
            && head.starts_with("Script completed")
            && let Some(mut action) = self.scripted.take()
        {
            set_outcome(&mut action, outcome, || command_output(&result).into_owned());
            self.observed.push(action);
        }
        if call.id == self.open_call && !self.observed.is_empty() {
            call.actions = std::mem::take(&mut self.observed);
            // So that any script that runs settles an earlier one that would not.
            call.actions.iter_mut().for_each(|action| action.goals.insert(0, Goal::of(&call.tool)));
        } else if !call.failed() || call.is_partial() {
            set_outcome(&mut call.actions[0], outcome, || command_output(&result).into_owned());
        }
    }

    fn event(&mut self, event: &Object<'_>) {
        match &*event.string("type") {
            "item_completed" => self.completed(&event.object("item")),
            "patch_apply_end" if event.string("call_id") != self.open_call => self.completed(event),
            "token_count" => {
                let info = event.object("info");
                self.note_usage(&info.object("last_token_usage"));
                self.history.window = info.get("model_context_window").count().or(self.history.window);
            }
            "thread_rolled_back" => {
                let entries = &mut self.history.entries;
                let prompts =
                    (0..entries.len()).rev().filter(|&at| matches!(entries[at].body, Body::Prompt(_)));
                let cut =
                    prompts.take(event.get("num_turns").count().unwrap_or(0)).last().unwrap_or(entries.len());
                self.history.abandoned_calls +=
                    entries.drain(cut..).filter(|entry| entry.call().is_some()).count();
                (self.response, self.is_responding) = (None, false);
            }
            _ => {}
        }
    }

    fn completed(&mut self, item: &Object<'_>) {
        let mut action = match &*item.string("type") {
            "CommandExecution" => {
                let directory = item.string("cwd");
                let directory = directory.strip_prefix("file://").filter(|path| !path.contains('%'));
                effects::action(
                    &tools::command_line(item.get("command")),
                    directory.unwrap_or(&self.directory),
                )
            }
            "FileChange" | "patch_apply_end" => {
                let changes = item.object("changes");
                let changes: Vec<_> =
                    changes.fields().map(|(path, how)| (path, how.object().string("type"))).collect();
                let files = changes.iter().map(|(path, how)| (&**path, how == "delete"));
                let edit = tools::edit(files, item.get("changes"), &self.directory);
                Action { overwrites: changes.iter().all(|(_, how)| how == "add"), ..edit }
            }
            _ => return,
        };
        let outcome = match (&*item.string("status"), item.get("exit_code").number()) {
            ("declined", _) => Outcome::Denied,
            (_, Some(status)) => from_status(status),
            ("failed", None) => Outcome::Failed(None),
            _ => Outcome::Done,
        };
        let output = || item.string("aggregated_output").into_owned();
        // A direct call has the event's id, and may end long after its first output. A script's has not.
        match call_named(&mut self.history.entries, &item.string("id")) {
            Some(call) if call.actions[0].outcome == Outcome::Polled => {
                if let Some(poll) = self.polls.latest(&mut self.history.entries, &item.string("process_id"))
                    && poll.actions[0].outcome == Outcome::Running
                {
                    set_outcome(&mut poll.actions[0], outcome, output);
                }
            }
            Some(call) if call.kind() != Kind::Other => set_outcome(&mut call.actions[0], outcome, output),
            _ => {
                set_outcome(&mut action, outcome, output);
                self.observed.push(action);
            }
        }
    }
}
