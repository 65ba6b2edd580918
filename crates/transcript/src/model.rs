//! One model of a conversation, whichever client recorded it.

use std::hash::Hash;

use serde::Serialize;

use crate::source::Span;
use crate::text::fingerprint;

/// The agent client that wrote a transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Client {
    /// Claude Code.
    Claude,
    /// Codex CLI.
    Codex,
    /// Gemini CLI.
    Gemini,
}

/// The live branch of a conversation, from its start.
#[derive(Default)]
pub(crate) struct History {
    pub entries: Vec<Entry>,
    pub directory: Option<String>,
    pub branch: Option<String>,
    /// The size of the context window, if the client records it.
    pub window: Option<usize>,
    pub compactions: usize,
    /// Calls on branches that were rewound.
    pub abandoned_calls: usize,
}

pub(crate) struct Entry {
    /// Model responses are numbered from 1. What leads up to a response has its number.
    pub turn: usize,
    /// False once a compaction has taken it out of the context.
    pub in_context: bool,
    pub body: Body,
}

impl Entry {
    pub fn new(body: Body) -> Entry {
        Entry { turn: 0, in_context: true, body }
    }

    pub fn call(&self) -> Option<&Call> {
        match &self.body {
            Body::Call(call) => Some(call),
            _ => None,
        }
    }
}

pub(crate) enum Body {
    /// What the human typed.
    Prompt(Span),
    /// The start of a model response.
    Response(Usage),
    /// What the model said.
    Reply(Span),
    Call(Box<Call>),
    /// What a compaction left of all that came before.
    Summary(Span),
    /// What the client added by itself: reminders, settings, the output of hooks.
    Injected(Span),
}

/// The tokens that the provider counted for one response. Zero when it is not recorded.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub input: usize,
    pub output: usize,
}

pub(crate) struct Call {
    pub id: String,
    pub tool: String,
    pub input: Span,
    /// Absent while the call is running, or if it was interrupted.
    pub result: Option<Span>,
    /// Never empty. A script that calls several tools has several.
    pub actions: Vec<Action>,
    /// If this call polls a command that was left running, the results that came of it before.
    pub earlier_results: Vec<Span>,
}

impl Call {
    pub fn new(id: String, tool: String, input: Span, action: Action) -> Call {
        Call { id, tool, input, result: None, actions: vec![action], earlier_results: Vec::new() }
    }

    /// Whether its result is only a part of what a command printed.
    pub fn is_partial(&self) -> bool {
        !self.earlier_results.is_empty()
            || matches!(self.actions[0].outcome, Outcome::Running | Outcome::Polled)
    }

    /// What all its actions have in common.
    pub fn kind(&self) -> Kind {
        let kind = self.actions[0].kind;
        if self.actions.iter().all(|action| action.kind == kind) { kind } else { Kind::Command }
    }

    /// Equal for calls that ask for the same thing.
    pub fn key(&self) -> u64 {
        self.actions.iter().fold(0, |key, action| key.rotate_left(7) ^ action.key)
    }

    pub fn failed(&self) -> bool {
        self.actions.iter().any(|action| matches!(action.outcome, Outcome::Failed(_) | Outcome::Denied))
    }

    pub fn succeeded(&self) -> bool {
        self.result.is_some() && self.actions.iter().all(|action| action.outcome == Outcome::Done)
    }

    pub fn subject(&self) -> String {
        self.actions.iter().map(|action| action.subject.as_str()).collect::<Vec<_>>().join("; ")
    }
}

/// What a call does, whether through a tool made for it or through the shell.
#[derive(Clone, Default)]
pub(crate) struct Action {
    pub kind: Kind,
    pub is_shell: bool,
    /// The command, path or pattern, clipped.
    pub subject: String,
    /// Equal for actions with the same input.
    pub key: u64,
    /// What it tries for.
    pub goals: Vec<Goal>,
    pub reads: Vec<Excerpt>,
    pub writes: Vec<Write>,
    /// Its input holds the whole new text of those files.
    pub overwrites: bool,
    /// It runs git to make a commit.
    pub commits: bool,
    /// It runs code that was written for this one run.
    pub is_throwaway: bool,
    pub tasks: Option<TaskChange>,
    /// The command whose exit status this is only looks something up.
    pub lookup: Lookup,
    /// A later command hides the exit status, so only the output tells of a failure.
    pub status_hidden: bool,
    pub outcome: Outcome,
}

impl Action {
    pub fn is_check(&self) -> bool {
        self.goals.iter().any(|goal| goal.is_check)
    }

    /// The files that it did change. A command that failed may have written before it did.
    pub fn written(&self) -> &[Write] {
        match (self.outcome, self.kind) {
            (Outcome::Done, _) | (Outcome::Failed(_) | Outcome::Inconclusive, Kind::Command) => &self.writes,
            _ => &[],
        }
    }
}

/// A change to a file, whose path is absolute where the directory is known.
#[derive(Clone)]
pub(crate) struct Write {
    pub path: String,
    pub deletes: bool,
}

/// The part that a look-up, such as `grep`, `which` or `ls`, has in a command list's exit status.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Lookup {
    #[default]
    None,
    /// The status is that of a look-up.
    Certain,
    /// It may also be that of another command, as in `make && grep x log`.
    Possible,
}

/// One command of a list, the file of an edit, or else the tool.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Goal {
    pub exact: u64,
    /// Goals that include this one, as a test's file and the whole suite include the test.
    pub wider: [u64; 2],
    /// It runs tests, a build or a linter.
    pub is_check: bool,
}

impl Goal {
    pub fn of(what: impl Hash) -> Goal {
        let exact = fingerprint(what);
        Goal { exact, wider: [exact; 2], is_check: false }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    Read,
    Search,
    Edit,
    /// A shell command that is none of the above.
    Command,
    /// The model asks the user, and the result is the user's answer.
    Ask,
    /// The model puts a plan to the user.
    Plan,
    #[default]
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Outcome {
    #[default]
    Done,
    /// It was left running in the background.
    Running,
    /// It was left running, and a later poll tells how it ended.
    Polled,
    /// Neither a success nor an error: it was stopped on purpose, or ended in a look-up that found nothing.
    Inconclusive,
    /// With the exit status, where there is one.
    Failed(Option<i64>),
    /// Refused by a rule or by the user, so it never ran.
    Denied,
}

/// The part of a file that a read showed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Excerpt {
    pub path: String,
    pub lines: Lines,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lines {
    /// First and last line, from 1.
    Between(usize, usize),
    /// A part that is known only by how it was asked for, such as `tail -n 20`.
    Selected(u64),
}

impl Lines {
    pub const ALL: Lines = Lines::Between(1, usize::MAX);

    pub fn covers(self, other: Lines) -> bool {
        match (self, other) {
            (Lines::Between(from, to), Lines::Between(first, last)) => from <= first && last <= to,
            _ => self == other || self == Lines::ALL,
        }
    }
}

#[derive(Clone)]
pub(crate) enum TaskChange {
    /// The whole list.
    Replace(Vec<Task>),
    Add(Task),
    /// Empty fields stay as they were.
    Update(Task),
}

#[derive(Clone, Default)]
pub(crate) struct Task {
    pub id: String,
    pub text: String,
    pub status: String,
}

impl Task {
    pub fn apply(&mut self, change: &Task) {
        for (field, new) in [(&mut self.text, &change.text), (&mut self.status, &change.status)] {
            if !new.is_empty() {
                field.clone_from(new);
            }
        }
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.status.as_str(), "completed" | "cancelled" | "deleted")
    }

    pub fn is_started(&self) -> bool {
        self.status == "in_progress"
    }
}
