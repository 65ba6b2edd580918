//! The report on what is in context. Field names are those of `squeeze audit --json`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;

use serde::Serialize;

use crate::conversation::Conversation;
use crate::facts::Facts;
use crate::model::{Body, Client, Kind};
use crate::prompts::statements::Class;
use crate::waste::{Item, Protection, Superseded, Waste};
use squeeze_filter::Options;

/// The percentages of the window at which a report warns.
const WARNINGS: [usize; 3] = [95, 85, 70];
/// The client repeats the instructions for a compaction in the new context, so they must be short.
const MAX_PRESERVE_BYTES: usize = 2_000;
const MAX_DISCARDED_NAMES: usize = 5;

/// What is in context now. Token figures are estimates, except where the provider's are at hand.
#[derive(Serialize)]
pub struct Audit {
    pub version: u32,
    pub client: Client,
    pub turns: usize,
    pub user_prompts: usize,
    pub tool_calls: usize,
    pub failed_calls: usize,
    pub result_bytes: usize,
    pub output_tokens: usize,
    pub window: Window,
    pub by_tool: BTreeMap<String, ToolUse>,
    pub reads: Reads,
    pub recoverable_tokens: usize,
    pub actions: Vec<Advice>,
    pub waste: Vec<Wasted>,
    protected_tokens: BTreeMap<Protection, usize>,
    pub loops: Vec<Repeated>,
    pub compact_instructions: String,
    #[serde(flatten)]
    kept: Kept,
    pub history: Totals,
    skipped_lines: usize,
}

#[derive(Serialize)]
pub struct Window {
    pub size: usize,
    pub used: usize,
    pub percent: usize,
    /// The highest warning level that `percent` has reached.
    pub warning: Option<usize>,
    /// `used` rests on the provider's count.
    pub reported: bool,
    /// Nothing told the size, so it is the usual one for the client.
    pub size_assumed: bool,
}

#[derive(Default, Serialize)]
pub struct ToolUse {
    pub calls: usize,
    pub tokens: usize,
}

#[derive(Default, Serialize)]
pub struct Reads {
    pub stale: usize,
    pub superseded: usize,
    pub fresh: usize,
}

/// What to do about one kind of waste.
#[derive(Serialize)]
pub struct Advice {
    pub kind: Waste,
    pub items: usize,
    pub tokens: usize,
    pub action: &'static str,
}

#[derive(Serialize)]
pub struct Wasted {
    pub kind: Waste,
    pub turn: usize,
    pub tokens: usize,
    pub subject: String,
    pub reason: String,
    /// The turn of the edit, or of the repeat.
    later_turn: Option<usize>,
    call_id: Option<String>,
}

#[derive(Serialize)]
pub struct Repeated {
    pub subject: String,
    pub tool: String,
    pub turns: Vec<usize>,
    pub failed: bool,
}

#[derive(Serialize)]
struct Quote {
    turn: usize,
    text: String,
}

#[derive(Serialize)]
struct Kept {
    constraints: Vec<Quote>,
    decisions: Vec<Quote>,
    remarks: Vec<Quote>,
    open_tasks: Vec<Quote>,
    unresolved: Vec<Quote>,
    files_changed: Vec<String>,
}

/// The whole transcript, in context or not.
#[derive(Serialize)]
pub struct Totals {
    pub compactions: usize,
    tool_calls: usize,
    tool_calls_on_live_branch: usize,
}

impl Conversation {
    /// Audits the context. `window` overrides the size of the window, and `options` set the filter.
    pub fn audit(&self, window: Option<usize>, options: &Options) -> io::Result<Audit> {
        let facts = Facts::of(self)?;
        let items = self.assess(&facts, options)?;
        let entries = &self.history.entries;
        let bodies = || entries.iter().filter(|entry| entry.in_context).map(|entry| &entry.body);
        let usages =
            || bodies().filter_map(|body| if let Body::Response(usage) = body { Some(usage) } else { None });
        let calls = || items.iter().filter_map(|item| Some((item, entries[item.entry].call()?)));

        let (mut by_tool, mut reads) = (BTreeMap::<String, ToolUse>::new(), Reads::default());
        for (item, call) in calls() {
            let used = by_tool.entry(call.tool.clone()).or_default();
            used.calls += 1;
            used.tokens += item.tokens + item.input_tokens;
            match item.superseded.map(|superseded| superseded.how) {
                Some(Waste::StaleRead) => reads.stale += 1,
                Some(Waste::SupersededRead) => reads.superseded += 1,
                _ => reads.fresh += usize::from(call.kind() == Kind::Read && call.succeeded()),
            }
        }
        let mut protected_tokens = BTreeMap::new();
        for (protection, tokens) in items.iter().filter_map(|item| Some((item.protection?, item.tokens))) {
            *protected_tokens.entry(protection).or_default() += tokens;
        }
        let waste = self.wasted(&items);
        let (actions, kept) = (advise(&items), self.kept(&facts));
        let loops = self.loops()?.into_iter().map(|found| Repeated {
            subject: self.label(found.call),
            tool: found.call.tool.clone(),
            turns: found.turns,
            failed: found.call.failed(),
        });
        let (preserve, discard) = (preserve(&kept, &facts), discard(&actions, &waste));
        let live_calls = self.calls().count();
        Ok(Audit {
            version: 1,
            client: self.client,
            turns: usages().count(),
            user_prompts: bodies().filter(|body| matches!(body, Body::Prompt(_))).count(),
            tool_calls: calls().count(),
            failed_calls: calls().filter(|(_, call)| call.failed()).count(),
            result_bytes: calls().map(|(item, _)| item.result_bytes).sum(),
            output_tokens: usages().fold(0, |sum, usage| usage.output.saturating_add(sum)),
            window: self.window(window, &items),
            by_tool,
            reads,
            recoverable_tokens: actions.iter().map(|advice| advice.tokens).sum(),
            protected_tokens,
            loops: loops.collect(),
            compact_instructions: format!("Preserve: {preserve} Discard: {discard}"),
            actions,
            waste,
            kept,
            history: Totals {
                compactions: self.history.compactions,
                tool_calls: live_calls + self.history.abandoned_calls,
                tool_calls_on_live_branch: live_calls,
            },
            skipped_lines: self.skipped_lines,
        })
    }

    /// The provider's last count also covers the system prompt and the tools, which no transcript shows.
    fn window(&self, size: Option<usize>, items: &[Item]) -> Window {
        let entries = &self.history.entries;
        let since = |start: usize| -> usize {
            items.iter().filter(|item| item.entry >= start).map(|item| item.tokens + item.input_tokens).sum()
        };
        let counted = entries.iter().enumerate().rev().find_map(|(at, entry)| match entry.body {
            Body::Response(usage) if entry.in_context && usage.input > 0 => {
                Some(usage.input.saturating_add(since(at)))
            }
            _ => None,
        });
        let used = counted.unwrap_or(0).max(since(0));
        let known = size.or(self.history.window).filter(|size| *size > 0);
        let size = known.unwrap_or(match self.client {
            Client::Gemini => 1_048_576,
            // A count that the usual window cannot hold shows that the model has the large one.
            _ if counted > Some(200_000) => 1_000_000,
            _ => 200_000,
        });
        let percent = used.saturating_mul(100) / size;
        let warning = WARNINGS.into_iter().find(|level| percent >= *level);
        let (reported, size_assumed) = (counted == Some(used), known.is_none());
        Window { size, used, percent, warning, reported, size_assumed }
    }

    /// Largest first.
    fn wasted(&self, items: &[Item]) -> Vec<Wasted> {
        let describe = |item: &Item| {
            let ((kind, tokens), entry) = (item.waste?, &self.history.entries[item.entry]);
            Some(Wasted {
                kind,
                turn: entry.turn,
                tokens,
                subject: entry.call().map_or("reply".to_owned(), |call| self.label(call)),
                reason: item.superseded.map_or(kind.name().to_owned(), Superseded::reason),
                later_turn: item.superseded.map(|superseded| superseded.turn),
                call_id: entry.call().map(|call| call.id.clone()),
            })
        };
        let mut waste: Vec<Wasted> = items.iter().filter_map(describe).collect();
        waste.sort_by_key(|wasted| Reverse(wasted.tokens));
        waste
    }

    fn kept(&self, facts: &Facts<'_>) -> Kept {
        let quote = |turn, text: &str| Quote { turn, text: text.to_owned() };
        let quotes = |class| facts.of_class(class).map(|said| quote(said.turn, &said.what.text)).collect();
        let failed = facts.unresolved().map(|failure| failure.last);
        Kept {
            constraints: quotes(Class::Constraint),
            decisions: quotes(Class::Decision),
            remarks: quotes(Class::Remark),
            open_tasks: facts.open_tasks.iter().map(|task| quote(task.turn, &task.what.text)).collect(),
            unresolved: failed.map(|last| quote(last.turn, &self.attempted(last))).collect(),
            files_changed: facts.files.iter().map(|file| self.shown(file.path).to_owned()).collect(),
        }
    }
}

/// The kinds of waste that occur, most tokens first.
pub(crate) fn advise(items: &[Item]) -> Vec<Advice> {
    let mut by_kind = BTreeMap::new();
    for (kind, tokens) in items.iter().filter_map(|item| item.waste) {
        let action = match kind {
            Waste::StaleRead => "Drop the reads of files that were edited since",
            Waste::SupersededRead => "Drop the reads that were made again",
            Waste::ShellOutput => "Cut shell output to its errors and summaries",
            Waste::RepeatedSearch => "Keep only the last run of each search",
            Waste::RepeatedFailure => "Keep only the last of each repeated failure",
            Waste::ReplacedInput => "Keep only the last version of each plan, task list and written file",
            Waste::Chatter => "Drop the assistant's preambles, echoes and sign-offs",
        };
        let advice = by_kind.entry(kind).or_insert(Advice { kind, items: 0, tokens: 0, action });
        advice.items += 1;
        advice.tokens += tokens;
    }
    let mut actions: Vec<Advice> = by_kind.into_values().collect();
    actions.sort_by_key(|advice| Reverse(advice.tokens));
    actions
}

/// Names as much as fits, the most vital first, and always asks for the rest by kind.
fn preserve(kept: &Kept, facts: &Facts<'_>) -> String {
    fn quoted(what: &str, quotes: &[Quote]) -> Vec<String> {
        quotes.iter().map(|quote| format!("{what}\"{}\"", quote.text)).collect()
    }
    let files =
        (!kept.files_changed.is_empty()).then(|| format!("the changes to {}", kept.files_changed.join(", ")));
    let groups = [
        quoted("", &kept.constraints),
        quoted("", &kept.decisions),
        facts.task().map(|request| format!("the task \"{}\"", request.text)).collect(),
        quoted("the open step ", &kept.open_tasks),
        quoted("the error of ", &kept.unresolved),
        files.into_iter().collect(),
        quoted("", &kept.remarks),
    ];
    let mut line = String::from("word for word, all of the user's constraints and decisions");
    for group in groups {
        // The newest get the room first, and each goes in before those.
        let start = line.len();
        for part in group.iter().rev() {
            if line.len() + part.len() <= MAX_PRESERVE_BYTES {
                let part = part.split_whitespace().collect::<Vec<_>>().join(" ");
                if !line.contains(part.trim_matches('"')) {
                    line.insert_str(start, &format!("; {part}"));
                }
            }
        }
    }
    line + "."
}

fn discard(actions: &[Advice], waste: &[Wasted]) -> String {
    let parts = actions.iter().map(|advice| {
        let mut names: Vec<&str> = Vec::new();
        for wasted in waste.iter().filter(|wasted| wasted.kind == advice.kind && wasted.call_id.is_some()) {
            if names.len() < MAX_DISCARDED_NAMES && !names.contains(&&*wasted.subject) {
                names.push(&wasted.subject);
            }
        }
        let what = match advice.kind {
            Waste::ShellOutput => "shell output other than errors and summaries",
            kind => kind.name(),
        };
        if names.is_empty() { what.to_owned() } else { format!("{what} ({})", names.join(", ")) }
    });
    let parts: Vec<String> = parts.collect();
    if parts.is_empty() {
        "tool output that has served its purpose.".to_owned()
    } else {
        parts.join("; ") + "."
    }
}
