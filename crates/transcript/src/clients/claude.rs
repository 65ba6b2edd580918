//! Claude Code: records form a tree through `parentUuid`, and the live branch ends at the last one.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::polls::Polls;
use super::queue::Queue;
use super::reader::{Reader, call_named, from_status, non_empty, set_outcome, starts_with_any};
use super::tools;
use crate::model::{Body, Call, Entry, History, Outcome, TaskChange, Usage};
use crate::source::json::{Json, Object};
use crate::source::{Record, Span};
use crate::text::fingerprint;

/// How the client starts the text that it sends in the user's name.
const NOT_TYPED: &str = "<command-name>|<local-command-|<bash-input>|<bash-stdout>|<bash-stderr>|\
    <task-notification>|<teammate-message|<agent-message|<user-prompt-submit-hook>|<bash-notification>|\
    [Request interrupted by user|[Image: source: |Caveat: The messages below were generated|\
    Operation stopped by hook|Stop hook feedback";
/// What the client and the editor put beside the user's words, in the same text.
const WRAPPERS: &[&str] = &["system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics"];

pub(crate) fn wrote(record: &Object<'_>) -> bool {
    matches!(&*record.string("type"), "user" | "assistant")
        && record.object("message").get("content").is_present()
}

/// Splits "Exit code 1\n..." into the status and the output.
fn exit_status(result: &str) -> Option<(i64, &str)> {
    let rest = result.strip_prefix("Exit code ")?;
    let (status, output) = rest.split_once('\n').unwrap_or((rest, ""));
    Some((status.parse().ok()?, output))
}

pub(crate) fn command_output(result: &str) -> &str {
    exit_status(result).map_or(result, |(_, output)| output)
}

/// The text between `<tag>` and `</tag>`.
fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0.trim())
}

pub(crate) fn typed_text(mut prompt: String) -> String {
    if prompt.starts_with("<command-message>") {
        let [name, arguments] =
            ["command-name", "command-args"].map(|tag| tagged(&prompt, tag).unwrap_or(""));
        // Our own commands ask for no work, and their arguments name a topic.
        let is_ours = matches!(name, "/headroom" | "/compress-session");
        return if is_ours { String::new() } else { format!("{name}\n\n{arguments}").trim().to_owned() };
    }
    if prompt.starts_with("Implement the following plan:") {
        prompt.truncate(prompt.rfind("If you need specific details from before").unwrap_or(prompt.len()));
    }
    for tag in WRAPPERS {
        let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
        if let Some((before, rest)) = prompt.split_once(&open) {
            let after =
                rest.split(&open).map(|part| part.split_once(&close).map_or(part, |(_, after)| after));
            prompt = std::iter::once(before).chain(after).collect();
        }
    }
    prompt
}

/// How a background command stands, by a poll's result or a notification.
fn background_outcome(report: &str) -> Option<Outcome> {
    let in_summary = || tagged(report, "summary")?.rsplit_once("exit code ").map(|(_, status)| status);
    let status = tagged(report, "exit_code").or_else(in_summary);
    let status = status.and_then(|status| status.trim_end_matches(')').parse().ok());
    Some(match tagged(report, "status")? {
        "completed" => status.map_or(Outcome::Done, from_status),
        "failed" => Outcome::Failed(status),
        "killed" | "stopped" => Outcome::Inconclusive,
        _ => Outcome::Running,
    })
}

/// One record of the tree. Ids are fingerprints.
struct Node {
    parent: Parent,
    /// The model response that this record is a block of.
    response: Option<u64>,
    is_boundary: bool,
    entries: Range<usize>,
}

enum Parent {
    Root,
    Named(u64),
    /// The record does not say, so the one before it stands in.
    Previous,
}

#[derive(Default)]
pub(crate) struct Tree {
    history: History,
    nodes: Vec<Node>,
    by_uuid: HashMap<u64, usize>,
    leaf: Option<usize>,
    /// The latest node without a parent, and each response's blocks by its id and their time.
    root: usize,
    by_time: HashMap<u64, usize>,
    /// For each compaction's node, the records that it left in the context.
    preserved: HashMap<usize, Vec<u64>>,
    /// Whether this is a subagent's own file, as its first message tells.
    is_sidechain: Option<bool>,
    /// Where the latest response starts among the entries, to update its usage.
    response: Option<(u64, usize)>,
    directory: String,
    queue: Queue,
    polls: Polls,
    /// For each open call that polls or stops a background command, that command's id.
    polled: HashMap<String, String>,
}

impl Reader for Tree {
    fn read(&mut self, record: &Record<'_>) {
        let fields = &record.fields;
        let (kind, uuid) = (fields.string("type"), fields.string("uuid"));
        let is_message = matches!(&*kind, "user" | "assistant");
        if kind == "queue-operation" {
            return self.queue.operate(fields, record.span(fields.get("content")));
        }
        if uuid.is_empty() && !is_message {
            return;
        }
        let is_sidechain = fields.get("isSidechain").is_true();
        if is_sidechain != *self.is_sidechain.get_or_insert(is_sidechain) {
            return;
        }
        self.note_place(fields);
        // A resumed conversation may be written again from its start, under new ids and less some blocks.
        if kind == "assistant" && fields.get("timestamp").is_present() {
            let block = fingerprint((fields.object("message").get("id").0, fields.get("timestamp").0));
            let first = *self.by_time.entry(block).or_insert(self.nodes.len());
            if first < self.root {
                self.by_uuid.insert(fingerprint(uuid), first);
                return self.leaf = Some(first);
            }
        }

        let (start, mut response) = (self.history.entries.len(), None);
        let is_boundary = kind == "system" && fields.string("subtype") == "compact_boundary";
        match &*kind {
            "user" => self.user(record),
            "assistant" => response = self.assistant(record),
            "attachment" => self.attachment(record),
            _ if is_boundary => {
                let kept = fields.object("compactMetadata").object("preservedMessages").get("uuids").items();
                let kept = kept.iter().map(|uuid| fingerprint(uuid.string())).collect();
                self.preserved.insert(self.nodes.len(), kept);
            }
            _ => {}
        }
        let parent = fields.get("parentUuid").or(fields.get("logicalParentUuid"));
        let parent = match parent.is_present() {
            true => Parent::Named(fingerprint(parent.string())),
            false if is_boundary || fields.get("parentUuid").0.is_empty() => Parent::Previous,
            false => Parent::Root,
        };
        self.root = if matches!(parent, Parent::Root) { self.nodes.len() } else { self.root };
        if is_message || is_boundary {
            self.leaf = Some(self.nodes.len());
        } else if let (Parent::Named(parent), "attachment" | "system") = (&parent, &*kind)
            && self.by_uuid.contains_key(parent)
        {
            self.leaf = Some(self.nodes.len());
        }
        self.by_uuid.insert(fingerprint(uuid), self.nodes.len());
        self.nodes.push(Node { parent, response, is_boundary, entries: start..self.history.entries.len() });
    }

    fn finish(mut self: Box<Self>) -> History {
        let owned = self.history.entries.len();
        self.deliver_queued(true);
        let unanswered = self.history.entries.split_off(owned);
        let live = self.live_nodes();
        let boundaries = || (0..live.len()).filter(|&at| live[at] && self.nodes[at].is_boundary);
        let (compactions, boundary) = (boundaries().count(), boundaries().next_back().unwrap_or(0));
        let preserved = self.preserved.get(&boundary).into_iter().flatten();
        let preserved: HashSet<usize> =
            preserved.filter_map(|uuid| self.by_uuid.get(uuid).copied()).collect();

        let mut history = std::mem::take(&mut self.history);
        history.compactions = compactions;
        let mut owners =
            self.nodes.iter().enumerate().flat_map(|(at, node)| node.entries.clone().map(move |_| at));
        history.entries.retain_mut(|entry| {
            let owner = owners.next().unwrap_or_default();
            // A preserved response's usage still describes the context before the compaction.
            let is_preserved = preserved.contains(&owner) && !matches!(entry.body, Body::Response(_));
            entry.in_context = owner >= boundary || is_preserved;
            history.abandoned_calls += usize::from(!live[owner] && entry.call().is_some());
            live[owner]
        });
        history.entries.extend(unanswered);
        history
    }
}

impl Tree {
    fn live_nodes(&self) -> Vec<bool> {
        let mut live = vec![false; self.nodes.len()];
        let mut next = self.leaf;
        while let Some(at) = next.filter(|&at| !live[at]) {
            live[at] = true;
            next = match self.nodes[at].parent {
                Parent::Root => None,
                // If the parent's line is broken, all that came before it still counts.
                Parent::Named(uuid) => {
                    self.by_uuid.get(&uuid).copied().filter(|&p| !live[p]).or(at.checked_sub(1))
                }
                Parent::Previous => at.checked_sub(1),
            };
        }
        // Parallel calls fork the tree, so the walk can miss some blocks of a response.
        let responses: HashSet<u64> =
            self.nodes.iter().zip(&live).filter_map(|(node, live)| node.response.filter(|_| *live)).collect();
        for (node, live) in self.nodes.iter().zip(&mut live) {
            *live |= node.response.is_some_and(|response| responses.contains(&response));
        }
        live
    }

    fn note_place(&mut self, fields: &Object<'_>) {
        let (directory, branch) = (fields.string("cwd"), fields.string("gitBranch"));
        if !directory.is_empty() && directory != self.directory {
            self.directory = directory.into_owned();
            self.history.directory.get_or_insert_with(|| self.directory.clone());
        }
        if !matches!(&*branch, "" | "HEAD") && self.history.branch.as_deref() != Some(&branch) {
            self.history.branch = non_empty(branch);
        }
    }

    fn push(&mut self, body: Body) {
        self.history.entries.push(Entry::new(body));
    }

    fn user(&mut self, record: &Record<'_>) {
        self.response = self.response.filter(|(id, _)| *id != fingerprint(""));
        let content = record.fields.object("message").get("content");
        if !content.is_array() {
            return self.user_text(record, content);
        }
        for block in content.items() {
            let block = block.object();
            match &*block.string("type") {
                "tool_result" => self.result(record, &block),
                "text" => self.user_text(record, block.get("text")),
                _ => {}
            }
        }
    }

    fn user_text(&mut self, record: &Record<'_>, text: Json<'_>) {
        let (span, text) = (record.span(text), text.content().text);
        self.queue.recorded(&text);
        if record.fields.get("isCompactSummary").is_true()
            || text.starts_with("This session is being continued")
        {
            self.push(Body::Summary(span));
        } else {
            self.message(span, text, record.fields.get("isMeta").is_true());
        }
    }

    /// Adds text that was sent in the user's name.
    fn message(&mut self, span: Span, text: String, is_meta: bool) {
        self.notification(&text);
        let typed = typed_text(text);
        let is_typed = !is_meta && !typed.trim().is_empty() && !starts_with_any(&typed, NOT_TYPED);
        self.push(if is_typed { Body::Prompt(span) } else { Body::Injected(span) });
    }

    fn deliver_queued(&mut self, all: bool) {
        self.queue.take(all).into_iter().for_each(|(span, text)| self.message(span, text, false));
    }

    /// Takes the news that a background command has ended.
    fn notification(&mut self, text: &str) -> Option<()> {
        let news = tagged(text, "task-notification")?;
        let call = self.polls.latest(&mut self.history.entries, tagged(news, "task-id")?)?;
        let outcome = background_outcome(news).filter(|_| call.actions[0].outcome == Outcome::Running)?;
        // Without the output, a status that a pipe may hide proves no success.
        let is_doubtful = outcome == Outcome::Done && call.actions[0].status_hidden;
        call.actions[0].outcome = if is_doubtful { Outcome::Inconclusive } else { outcome };
        Some(())
    }

    fn attachment(&mut self, record: &Record<'_>) {
        let (attachment, rendered) = (record.fields.object("attachment"), record.fields.get("rendered"));
        // What the user types while the model is working.
        if attachment.string("type") == "queued_command"
            && matches!(&*attachment.string("commandMode"), "" | "prompt")
        {
            self.user_text(record, attachment.get("prompt"));
            return;
        }
        let queued = attachment.get("prompt").content().text;
        self.queue.recorded(&queued);
        self.notification(&queued);
        if rendered.is_present() {
            self.push(Body::Injected(record.span(rendered)));
        }
    }

    fn assistant(&mut self, record: &Record<'_>) -> Option<u64> {
        let message = record.fields.object("message");
        let content = message.get("content");
        // The client's own notices, such as a failed request, pose as responses.
        if message.string("model") == "<synthetic>" {
            return None;
        }
        let (id, usage) = (fingerprint(message.string("id")), message.object("usage"));
        let count = |key| usage.get(key).count().unwrap_or(0);
        let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"].map(count);
        let input = input.into_iter().fold(0, usize::saturating_add);
        let start = Body::Response(Usage { input, output: count("output_tokens") });
        match self.response {
            Some((open, at)) if open == id => self.history.entries[at].body = start,
            _ => {
                self.deliver_queued(false);
                self.response = Some((id, self.history.entries.len()));
                self.push(start);
            }
        }
        if !content.is_array() {
            self.push(Body::Reply(record.span(content)));
        }
        for block in content.items() {
            let block = block.object();
            match &*block.string("type") {
                "text" => self.push(Body::Reply(record.span(block.get("text")))),
                "tool_use" => {
                    let (tool, input) = (block.string("name").into_owned(), block.get("input"));
                    let action = tools::action(&tool, input, &self.directory);
                    let id = block.string("id").into_owned();
                    if matches!(&*tool, "BashOutput" | "TaskOutput" | "KillShell" | "TaskStop") {
                        let input = input.object();
                        let process = input.get("task_id").or(input.get("bash_id")).or(input.get("shell_id"));
                        self.polled.insert(id.clone(), process.string().into_owned());
                    }
                    self.push(Body::Call(Box::new(Call::new(id, tool, record.span(input), action))));
                }
                _ => {}
            }
        }
        // Ids repeat where a transcript was pieced together, so a response is known by its place.
        self.response.map(|(_, at)| at as u64)
    }

    fn result(&mut self, record: &Record<'_>, block: &Object<'_>) {
        let (id, content) = (block.string("tool_use_id"), block.get("content"));
        let text = || content.content().text;
        let entries = &mut self.history.entries;
        if let Some(replayed) = call_named(entries, &id).filter(|call| call.result.is_some()) {
            return replayed.result = Some(record.span(content));
        }
        let mut outcome = Outcome::Done;
        if block.get("is_error").is_true() {
            outcome = error_outcome(record, &text());
        } else if let Some(process) = self.polled.get(&*id) {
            match (background_outcome(&text()), self.polls.latest(entries, process)) {
                (Some(polled), Some(_)) => {
                    self.polls.tie(entries, process, &id);
                    outcome = polled;
                }
                (None, Some(stopped)) if stopped.actions[0].outcome == Outcome::Running => {
                    stopped.actions[0].outcome = Outcome::Inconclusive;
                }
                _ => {}
            }
        } else if let Some(rest) = content.0.strip_prefix("\"Command running in background") {
            let process = rest.trim_start_matches(" with ID: ").split(|c: char| !c.is_alphanumeric()).next();
            self.polls.started(process.unwrap_or_default(), &id);
            outcome = Outcome::Running;
        }
        self.polled.remove(&*id);
        let Some(call) = call_named(entries, &id) else { return };
        call.result = Some(record.span(content));
        let action = &mut call.actions[0];
        set_outcome(action, outcome, || command_output(&text()).to_owned());
        if let Some(TaskChange::Add(task)) = &mut action.tasks {
            // "Task #2 created successfully: ..."
            task.id =
                text().split('#').nth(1).and_then(|rest| rest.split(' ').next()).unwrap_or_default().into();
        }
    }
}

fn error_outcome(record: &Record<'_>, text: &str) -> Outcome {
    // The last two are for a call that was to run beside one that failed.
    const REFUSALS: &str = "Permission to use|The user doesn't want to|[Request interrupted|\
        <tool_use_error>Sibling tool call|<tool_use_error>Cancelled";
    if record.fields.get("toolDenialKind").is_present() || starts_with_any(text, REFUSALS) {
        Outcome::Denied
    } else {
        Outcome::Failed(exit_status(text).map(|(status, _)| status))
    }
}
