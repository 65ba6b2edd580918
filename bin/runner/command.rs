//! What a CI service's runner takes for a command in a step's output.

use std::env;

use bstr::ByteSlice;

/// The commands of GitHub's runner. Any other name is text.
const GITHUB_NAMES: &str = "add-mask add-matcher add-path debug echo endgroup error group internal-set-repo-path \
    notice remove-matcher save-state set-env set-output stop-commands warning";
/// Put before the mark of a command, or in it, this leaves plain text.
const QUOTED: &[u8] = b"[... quoted]";

/// A runner, as far as it has read.
#[derive(Clone)]
pub enum Runner {
    /// After `stop-commands`, the only command is the one with this name, which ends the stop.
    GitHub {
        stopped_by: Option<Vec<u8>>,
    },
    Azure,
}

pub struct Command<'a> {
    name: &'a [u8],
    value: &'a [u8],
    /// Where in its line a marker makes it text.
    quote_at: usize,
}

impl Command<'_> {
    /// Whether it may tell the runner of a secret to hide.
    pub fn may_mask(&self) -> bool {
        ["add-mask", "task.setsecret", "task.setvariable"]
            .iter()
            .any(|name| self.name.eq_ignore_ascii_case(name.as_bytes()))
    }
}

impl Runner {
    /// The runner of the job that this process is part of.
    pub fn current() -> Option<Runner> {
        let is_set = |variable| env::var(variable).is_ok_and(|value| value.eq_ignore_ascii_case("true"));
        is_set("GITHUB_ACTIONS")
            .then_some(Runner::GitHub { stopped_by: None })
            .or_else(|| is_set("TF_BUILD").then_some(Runner::Azure))
    }

    /// The command that it would obey in `line`.
    pub fn command<'a>(&self, line: &'a [u8]) -> Option<Command<'a>> {
        let Runner::GitHub { stopped_by } = self else {
            return parse(line, line.find("##vso[")?, "##vso[", "]");
        };
        let is_known = |command: &Command| {
            let is_named = |name: &[u8]| name.eq_ignore_ascii_case(command.name);
            stopped_by
                .as_deref()
                .map_or_else(|| GITHUB_NAMES.split(' ').map(str::as_bytes).any(is_named), is_named)
        };
        // The newer form counts after any white space, and the older one anywhere.
        let indent = line.len() - line.trim_start_with(char::is_whitespace).len();
        let newer = parse(line, indent, "::", "::").map(|command| Command { quote_at: indent, ..command });
        newer.filter(is_known).or_else(|| parse(line, line.find("##[")?, "##[", "]").filter(is_known))
    }

    /// Takes the next line, as the runner would.
    pub fn read<'a>(&mut self, line: &'a [u8]) -> Option<Command<'a>> {
        let command = self.command(line)?;
        if let Runner::GitHub { stopped_by } = self {
            *stopped_by = command.name.eq_ignore_ascii_case(b"stop-commands").then(|| command.value.to_vec());
        }
        Some(command)
    }

    /// Changes `line` until it is no command.
    pub fn quote(&self, line: &mut Vec<u8>) {
        while let Some(at) = self.command(line).map(|command| command.quote_at) {
            line.splice(at..at, QUOTED.iter().copied());
        }
    }
}

fn parse<'a>(line: &'a [u8], at: usize, open: &str, close: &str) -> Option<Command<'a>> {
    let (head, value) = line[at..].strip_prefix(open.as_bytes())?.split_once_str(close)?;
    Some(Command { name: head.split_str(" ").next()?, value: without_end(value), quote_at: at + "##".len() })
}

pub fn without_end(line: &[u8]) -> &[u8] {
    line.trim_end_with(|c| c == '\n' || c == '\r')
}
