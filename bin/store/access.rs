//! Who may read a saved run. An agent runs `squeeze show` without asking, so it gets only its own.

use std::env;
use std::path::Path;

use crate::git;

/// Each kind of client, the variable that it sets for its commands, and the one in which it names the conversation.
/// Subagents and resumes get the same name.
const CLIENTS: [(&str, &str, Option<&str>); 8] = [
    ("claude-code", "CLAUDECODE", Some("CLAUDE_CODE_SESSION_ID")),
    ("codex", "CODEX_THREAD_ID", Some("CODEX_SESSION_ID")),
    ("qwen", "QWEN_CODE", Some("QWEN_CODE_SESSION_ID")),
    ("copilot", "COPILOT_CLI", None),
    ("cursor", "CURSOR_AGENT", None),
    ("gemini", "GEMINI_CLI", None),
    ("opencode", "OPENCODE", None),
    ("pi", "PI_CODING_AGENT", None),
];
/// Stands before the kind of a client whose conversation is not known.
const KIND: &str = "client:";

/// Whose a run is, or who is asking for one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Owner {
    Person,
    /// Whichever agent in the project is given the run's ID.
    Project,
    /// A conversation's ID or a kind of client. There are several if an agent has started another.
    Agent(String),
}

impl Owner {
    /// Whoever started this process.
    pub fn current() -> Owner {
        Owner::under(None)
    }

    /// The same, where it is known to be this kind of `client`, whose hooks lack the variables of its commands.
    pub fn under(client: Option<&str>) -> Owner {
        let value = |variable| env::var(variable).ok().filter(|value| !value.is_empty());
        let name = |(kind, variable, conversation): (&str, _, Option<_>)| {
            let unnamed =
                || (client == Some(kind) || value(variable).is_some()).then(|| format!("{KIND}{kind}"));
            conversation.and_then(value).or_else(unnamed)
        };
        let names: Vec<_> = CLIENTS.into_iter().filter_map(name).collect();
        if !names.is_empty() {
            return Owner::Agent(names.join(" "));
        }
        // Any client may set this one, to its name and perhaps its version.
        value("AI_AGENT").map_or(Owner::Person, |agent| {
            Owner::Agent(format!("{KIND}{}", agent.split(['_', '@', '/', ' ']).next().unwrap_or_default()))
        })
    }

    pub(super) fn name(&self) -> &str {
        match self {
            Owner::Person => "",
            Owner::Project => "project",
            Owner::Agent(names) => names,
        }
    }

    pub(super) fn named(name: &str) -> Owner {
        let unnamed = [Owner::Person, Owner::Project].into_iter().find(|owner| owner.name() == name);
        unnamed.unwrap_or_else(|| Owner::Agent(name.to_owned()))
    }

    /// Whether it may come upon what `owner` ran in `directory`, without knowing the run's ID.
    pub(super) fn may_find(&self, owner: &Owner, directory: &Path) -> bool {
        match self {
            Owner::Person => true,
            _ => self == owner && (!self.name().contains(KIND) || is_in_this_project(directory)),
        }
    }

    /// Whether it may read that run by its ID.
    pub(super) fn may_read(&self, owner: &Owner, directory: &Path) -> bool {
        self.may_find(owner, directory) || *owner == Owner::Project && is_in_this_project(directory)
    }
}

fn is_in_this_project(directory: &Path) -> bool {
    env::current_dir().is_ok_and(|here| project(&here) == project(directory))
}

fn project(directory: &Path) -> &Path {
    git::work_tree(directory).unwrap_or(directory)
}
