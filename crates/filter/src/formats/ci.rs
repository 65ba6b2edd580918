//! The frame that a CI runner puts around its steps. Inside a step, the tools' own formats apply.

use super::{Role, Step};
use crate::lines::Line;
use crate::text::Text;
use crate::vector::ByteSet;

pub(crate) struct Frame {
    state: State,
}

/// | From | On | To |
/// |---|---|---|
/// | `Absent` | a `##[` command, or the runner's version | `GitHub` |
/// | `GitHub` | `##[group]Run` | `Script` |
/// | `Script` | `shell:`, `with:` or `env:` | `Settings` |
/// | `Script`, `Settings` | any other `##[` command | `GitHub` |
/// | `Absent` | the runner's version, or a section's mark | `GitLabSetUp` |
/// | `GitLabSetUp` | the job's script | `GitLabScript` |
/// | `GitLabScript` | `after_script`, an upload or the clean-up | `GitLabCleanUp` |
#[derive(Clone, Copy, PartialEq)]
enum State {
    /// No runner has shown itself.
    Absent,
    GitHub,
    /// GitHub echoes a step's script under its title, starting with the title's line again.
    Script {
        lines: u32,
    },
    /// The step's shell, inputs and environment follow its script.
    Settings,
    GitLabSetUp,
    GitLabScript,
    /// GitLab runs `after_script` and cleans up before it says that the job failed.
    GitLabCleanUp,
    /// The user has named another type.
    Ignored,
}

impl Frame {
    pub fn new(is_heeded: bool) -> Frame {
        Frame { state: if is_heeded { State::Absent } else { State::Ignored } }
    }

    pub fn is_present(&self) -> bool {
        !matches!(self.state, State::Absent | State::Ignored)
    }

    /// Whether the runner's own lines are told by their first word alone.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        matches!(self.state, State::Absent | State::GitHub | State::Ignored)
    }

    /// What `line` is, if it is the runner's.
    #[inline(always)]
    pub fn read(&mut self, line: &Line) -> Option<Role> {
        if self.is_quiet() && !may_be_frame(line.own) { None } else { self.read_closely(line) }
    }

    #[cold]
    fn read_closely(&mut self, line: &Line) -> Option<Role> {
        match self.state {
            State::Absent if line.text.starts_any(&["Running with gitlab-runner", "section_start:"]) => {
                self.state = State::GitLabSetUp;
                self.gitlab(line)
            }
            State::Absent | State::GitHub | State::Script { .. } | State::Settings => self.github(line),
            State::GitLabSetUp | State::GitLabScript | State::GitLabCleanUp => self.gitlab(line),
            State::Ignored => None,
        }
    }

    fn github(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        let (state, role) = match (self.state, text.after("##[")) {
            (_, Some(command)) if command.starts_any(&["group]Run ", "section]Starting"]) => {
                let state = if command.starts("group") { State::Script { lines: 0 } } else { State::GitHub };
                (state, Role::Step(Step::Title))
            }
            (_, Some(command)) if command.starts("error]Process completed") => {
                (State::GitHub, Role::Step(Step::Exit))
            }
            (_, Some(command)) if command.starts("error]") => (State::GitHub, Role::Step(Step::Error)),
            (_, Some(command)) if command.starts("warning]") => (State::GitHub, Role::WARNING),
            (_, Some(command)) if command.starts("group]") => (State::GitHub, Role::Heading),
            (_, Some(command)) if command.starts_any(&["endgroup]", "debug]", "section]"]) => {
                (State::GitHub, Role::Noise)
            }
            (State::Script { .. }, _) if text.starts("shell: ") || text.is_any(&["with:", "env:"]) => {
                (State::Settings, Role::Noise)
            }
            (State::Script { .. }, _) if text.is_empty() => return Some(Role::Furniture),
            (State::Script { lines }, _) => {
                let role =
                    if lines == 0 || text.starts("#") { Role::Noise } else { Role::Step(Step::Script) };
                (State::Script { lines: lines + 1 }, role)
            }
            (State::Settings, _) => (State::Settings, Role::Noise),
            _ if text.starts("Current runner version") => (State::GitHub, Role::Step(Step::Untitled)),
            (State::GitHub, _) if text.starts("Complete job name: ") => {
                (State::GitHub, Role::Step(Step::Job))
            }
            (State::GitHub, _) if text.is_any(&["Post job cleanup.", "Cleaning up orphan processes"]) => {
                (State::GitHub, Role::Step(Step::Untitled))
            }
            _ => return None,
        };
        self.state = state;
        Some(role)
    }

    fn gitlab(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        // A section's mark is drawn over at once, so only the raw line is sure to have it.
        let section = line.raw.past("section_start:").and_then(|mark| mark.past(":")).unwrap_or_default();
        let (state, role) = match self.state {
            _ if text.starts_any(&["ERROR: Job failed", "ERROR: Preparation failed"]) => {
                (self.state, Role::Step(Step::Exit))
            }
            _ if text.is("Job succeeded") => (self.state, Role::Summary),
            State::GitLabSetUp
                if section.starts_any(&["step_", "build_script"])
                    || text.starts_any(&["Executing \"step_", "$ "]) =>
            {
                (
                    State::GitLabScript,
                    Role::Step(if text.starts("$ ") { Step::Title } else { Step::Untitled }),
                )
            }
            State::GitLabScript
                if section.starts_any(&["after_script", "upload_artifacts", "archive_cache", "cleanup_"])
                    || text.starts_any(&[
                        "Running after_script",
                        "Uploading artifacts for",
                        "Cleaning up project dir",
                    ]) =>
            {
                (State::GitLabCleanUp, Role::Noise)
            }
            State::GitLabScript if text.starts("$ ") => (self.state, Role::Step(Step::Script)),
            State::GitLabCleanUp if !text.starts("ERROR") => (self.state, Role::Noise),
            _ if text.starts_any(&["section_", "Running with gitlab-runner"]) => (self.state, Role::Noise),
            _ => return None,
        };
        self.state = state;
        Some(role)
    }
}

/// Whether a line may be the runner's, while the frame is quiet. `read` heeds no other line then.
#[inline(always)]
pub(crate) fn may_be_frame(own: &[u8]) -> bool {
    const FIRST_BYTES: &ByteSet = &ByteSet::of("#CPRs");
    own.first().is_some_and(|&first| FIRST_BYTES.has(first))
        && own.starts_any(&[
            "##[",
            "Current runner",
            "Complete job",
            "Cleaning up",
            "Post job",
            "Running with",
            "section_",
        ])
}
