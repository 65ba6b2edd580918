//! Who may read a saved run. An agent runs `squeeze show` without asking, so it gets only its own.

use std::env;
use std::path::Path;

use crate::git;

/// The variables in which clients name the conversation. Subagents and resumes get the same value.
const CONVERSATIONS: [&str; 3] = ["CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "QWEN_CODE_SESSION_ID"];
/// Variables that only say that an agent runs the command.
const AGENTS: &str = "AI_AGENT CLAUDECODE CODEX_THREAD_ID COPILOT_CLI CURSOR_AGENT GEMINI_CLI OPENCODE PI_CODING_AGENT QWEN_CODE";

/// Whose a run is, or who is asking for one.
#[derive(Clone, PartialEq, Eq)]
pub enum Owner {
    Person,
    /// An agent whose conversation is not known.
    Project,
    /// The IDs that the environment gives: more than one if an agent has started another.
    Conversation(String),
}

impl Owner {
    /// Whoever started this process.
    pub fn current() -> Owner {
        let value = |variable| env::var(variable).ok().filter(|value| !value.is_empty());
        let ids: Vec<_> = CONVERSATIONS.into_iter().filter_map(value).collect();
        match ids[..] {
            [] if AGENTS.split(' ').any(|variable| value(variable).is_some()) => Owner::Project,
            [] => Owner::Person,
            _ => Owner::Conversation(ids.join(" ")),
        }
    }

    pub(super) fn name(&self) -> &str {
        match self {
            Owner::Person => "",
            Owner::Project => "project",
            Owner::Conversation(ids) => ids,
        }
    }

    pub(super) fn named(name: &str) -> Owner {
        let unnamed = [Owner::Person, Owner::Project].into_iter().find(|owner| owner.name() == name);
        unnamed.unwrap_or_else(|| Owner::Conversation(name.to_owned()))
    }

    /// Whether it may read what `owner` ran in `directory`.
    pub(super) fn may_read(&self, owner: &Owner, directory: &Path) -> bool {
        match (self, owner) {
            (Owner::Person, _) => true,
            (Owner::Project, _) | (_, Owner::Project) => {
                env::current_dir().is_ok_and(|here| project(&here) == project(directory))
            }
            _ => self == owner,
        }
    }
}

fn project(directory: &Path) -> &Path {
    git::work_tree(directory).unwrap_or(directory)
}
