//! The lines that a CI service puts around the steps of a job.

use super::role::Role;
use crate::lines::Line;
use crate::records::Kind;
use crate::text::Text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Service {
    /// GitHub Actions and Azure Pipelines, whose runners are one program.
    GitHub,
    GitLab,
    Travis,
    Jenkins,
    CircleCi,
    Buildkite,
}

/// What one of the service's own lines says about the job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mark {
    /// A job starts.
    Job,
    /// Names the job.
    Name,
    Step,
    /// A step starts, if the next line shows that the runner and not a script opened this group.
    Group,
    /// What follows runs whether or not a step has failed.
    CleanUp,
    /// The step that has just started did not run.
    Skipped,
    /// What follows may explain the last step.
    Epilogue,
    /// The step has failed, and may go on.
    Error,
    Passed,
    Failed,
    /// The job has failed. If no step has said so, it was the last one.
    JobFailed,
}

impl Service {
    /// The service that only ever prints such a line.
    #[inline]
    pub fn of(line: &Line) -> Option<Service> {
        let text = line.text;
        if line.raw.starts_any(&["travis_fold:start:", "travis_time:start:"]) {
            return Some(Service::Travis);
        } else if line.raw.starts("section_start:") {
            return Some(Service::GitLab);
        }
        Some(match text.first()? {
            b'#' if text.starts_any(&["##[group]Run ", "##[section]Starting: ", "##[error]"]) => {
                Service::GitHub
            }
            b'C' if text.starts("Current runner version: ") => Service::GitHub,
            b'C' | b'B' | b'='
                if text.starts_any(&["CircleCI received exit", "Build-agent version ", "====>> "]) =>
            {
                Service::CircleCi
            }
            b'E' if text.starts("Exited with code exit status ") => Service::CircleCi,
            b'R' if text.starts("Running with gitlab-runner ") => Service::GitLab,
            b'T' if Service::Travis.mark(line).is_some() => Service::Travis,
            b'[' if text.starts("[Pipeline] ") => Service::Jenkins,
            b'~' if text.starts_any(&["~~~ Preparing ", "~~~ Running "]) => Service::Buildkite,
            _ => return None,
        })
    }

    /// Every line with a mark holds one of these.
    pub fn needles(self) -> &'static [&'static str] {
        match self {
            Service::GitHub => &[
                "##[g",
                "##[err",
                "##[sec",
                "Current runner",
                "Complete job",
                "Post job",
                "Cleaning up orphan",
            ],
            Service::GitLab => &[
                "section_start:",
                "gitlab-runner",
                "Executing \"",
                "Running after",
                "Cleaning up",
                "Uploading art",
                "ERROR: ",
                "Job succeeded",
            ],
            Service::Travis => &[
                "travis_time:st",
                "travis_fold:st",
                "exited with ",
                "No output has been",
                "The job exceeded",
                "The log length",
            ],
            Service::Jenkins => {
                &["[Pipeline] ", "skipped due to", "Post stage", "ERROR: script", "Finished: "]
            }
            Service::CircleCi => {
                &["====>> ", "-eo pipefail", "Exited with code", "CircleCI received", "Too long with no"]
            }
            Service::Buildkite => &["~~~ ", "🚨 Error: "],
        }
    }

    pub fn mark(self, line: &Line) -> Option<Mark> {
        match self {
            Service::GitHub => github(line.text),
            Service::GitLab => gitlab(line),
            Service::Travis => travis(line),
            Service::Jenkins => jenkins(line.text),
            Service::CircleCi => circleci(line.text),
            Service::Buildkite => buildkite(line.text),
        }
    }
}

/// Whether the line after a [`Mark::Group`] is the runner's: the step's script once more, or its settings.
pub(crate) fn confirms_step(title: &[u8], next: &[u8]) -> bool {
    title.after("##[group]Run ").is_some_and(|command| command.trim_ascii() == next)
        || next.is_any(&["with:", "env:", "##[endgroup]", ""])
        || next.starts("shell: ")
}

fn github(text: &[u8]) -> Option<Mark> {
    Some(match text.after("##[") {
        Some(command) if command.starts("group]Run ") => Mark::Group,
        Some(command)
            if command.starts_any(&["section]Starting: Post-job", "section]Starting: Finalize"]) =>
        {
            Mark::CleanUp
        }
        Some(command) if command.starts("section]Starting: ") => Mark::Step,
        Some(command) if command.starts("error]Process completed") => Mark::Failed,
        Some(command) if command.starts("error]") => Mark::Error,
        _ if text.starts("Current runner version: ") => Mark::Job,
        _ if text.starts("Complete job name: ") => Mark::Name,
        _ if text.is_any(&["Post job cleanup.", "Cleaning up orphan processes"]) => Mark::CleanUp,
        _ => return None,
    })
}

fn gitlab(line: &Line) -> Option<Mark> {
    // A section's mark is drawn over at once, so only the raw line has it. A script may have sections of its own.
    let section = line.raw.past("section_start:").and_then(|mark| mark.past(":")).unwrap_or_default();
    Some(match line.text {
        text if text.starts_any(&["ERROR: Job failed", "ERROR: Preparation failed"]) => Mark::JobFailed,
        text if text.starts("Running with gitlab-runner ") => Mark::Job,
        b"Job succeeded" => Mark::Passed,
        text if section.starts_any(&[
            "after_script",
            "upload_artifacts_on",
            "archive_cache",
            "cleanup_file",
        ]) || text.starts_any(&[
            "Running after_script",
            "Uploading artifacts for",
            "Cleaning up project dir",
        ]) =>
        {
            Mark::CleanUp
        }
        text if section.starts_any(&["step_script", "build_script"]) || text.starts("Executing \"step_") => {
            Mark::Step
        }
        _ => return None,
    })
}

fn travis(line: &Line) -> Option<Mark> {
    let text = line.text;
    let fold = line.raw.past("travis_fold:start:").unwrap_or_default();
    // A command of several lines has its verdict on the last.
    let status = text.past("\" exited with ").or(text.past("\" failed and exited with "));
    let is_verdict =
        text.ends(".") && (text.starts("The command \"") || line.raw.ends_any(&["[0m", "[0m\r"]));
    Some(match status.filter(|_| is_verdict) {
        Some(b"0.") => Mark::Passed,
        Some(_) => Mark::Failed,
        None if fold.starts("worker_info") => Mark::Job,
        None if fold.starts_any(&["after_", "cache.2", "before_cache"]) => Mark::CleanUp,
        None if text.starts("$ ") && line.raw.has("travis_time:start:") => Mark::Step,
        None if text.is("Done. Your build exited with 0.") => Mark::Passed,
        None if text.starts("Done. Your build exited with ") => Mark::JobFailed,
        None if text.starts_any(&[
            "No output has been received",
            "The job exceeded the",
            "The log length has exceeded",
        ]) =>
        {
            Mark::Failed
        }
        None => return None,
    })
}

fn jenkins(text: &[u8]) -> Option<Mark> {
    Some(match text.after("[Pipeline] ") {
        Some(b"Start of Pipeline") => Mark::Job,
        Some(b"End of Pipeline") => Mark::Epilogue,
        Some(step) if step.starts("{ (Declarative: Post") => Mark::CleanUp,
        Some(step) if step.starts("{ (") && !step.starts("{ (Branch: ") => Mark::Step,
        _ if text.is("Post stage") => Mark::CleanUp,
        _ if text.starts("Stage \"") && text.has("\" skipped due to ") => Mark::Skipped,
        _ if text.starts("ERROR: script returned exit code") => Mark::Failed,
        _ if text.is("Finished: SUCCESS") => Mark::Passed,
        _ if text.is_any(&["Finished: FAILURE", "Finished: ABORTED"]) => Mark::JobFailed,
        _ => return None,
    })
}

fn circleci(text: &[u8]) -> Option<Mark> {
    Some(match text {
        b"CircleCI received exit code 0" => Mark::Passed,
        _ if text.starts("====>> ") || text.starts("#!/") && text.ends("-eo pipefail") => Mark::Step,
        _ if text.starts_any(&["Exited with code ", "Too long with no output"]) => Mark::Failed,
        _ if text.starts("CircleCI received exit code ") => Mark::JobFailed,
        _ => return None,
    })
}

/// A script opens groups with `---` and `+++`. The agent's own start with `~~~`.
fn buildkite(text: &[u8]) -> Option<Mark> {
    Some(match text.after("~~~ ") {
        Some(title)
            if title.has_any(&["post-", "pre-exit", "pre-artifact"])
                || title.starts("Uploading artifacts") =>
        {
            Mark::CleanUp
        }
        Some(title) if title.starts_any(&["Running ", "Preparing "]) => Mark::Step,
        _ if text.starts("🚨 Error: ") => Mark::Failed,
        _ => return None,
    })
}

/// Says what the service's own lines within a step are.
pub(super) struct Runner {
    service: Service,
    state: State,
}

/// GitHub echoes a step's script under its title, and then its shell, inputs and environment.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Title,
    /// The first line of the script is the title once more.
    Script {
        is_first: bool,
    },
    Settings,
    Running,
}

impl Runner {
    pub fn new(service: Service, has_title: bool) -> Runner {
        Runner { service, state: if has_title { State::Title } else { State::Running } }
    }

    pub fn is_running(&self) -> bool {
        self.state == State::Running
    }

    #[inline]
    pub fn read(&mut self, line: &Line) -> Option<Role> {
        const STEP: Role = Role::Line(Kind::Step);
        let text = Some(line.text).filter(|text| !text.is_empty())?;
        let (state, role) = match self.state {
            State::Running => return self.running(line),
            State::Title if text.starts("##[group]Run ") => (State::Script { is_first: true }, STEP),
            State::Title => {
                self.state = State::Running;
                return self
                    .service
                    .mark(line)
                    .filter(|&mark| mark == Mark::Step)
                    .map(|_| STEP)
                    .or_else(|| self.running(line));
            }
            _ if text.starts("##[") => {
                self.state = State::Running;
                return self.running(line);
            }
            State::Settings => (State::Settings, Role::Noise),
            _ if text.starts("shell: ") || text.is_any(&["with:", "env:"]) => (State::Settings, Role::Noise),
            State::Script { is_first } => (
                State::Script { is_first: false },
                if is_first || text.starts("#") { Role::Noise } else { Role::Line(Kind::Text) },
            ),
        };
        self.state = state;
        Some(role)
    }

    #[inline]
    fn running(&self, line: &Line) -> Option<Role> {
        let text = line.text;
        match (self.service, text[0]) {
            (Service::GitHub, b'#') => match text.after("##[")? {
                command if command.starts("error]") => Some(Role::ERROR),
                command if command.starts("warning]") => Some(Role::WARNING),
                command if command.starts("group]") => Some(Role::HEADING),
                command => command.starts_any(&["endgroup]", "debug]", "section]"]).then_some(Role::Noise),
            },
            (Service::Travis, b't') if text.starts("travis_") => Some(Role::Noise),
            (Service::Jenkins, b'[') if text.starts("[Pipeline] ") => Some(Role::Noise),
            (Service::Buildkite, b'^') if text.starts("^^^ +++") => Some(Role::Noise),
            (Service::GitLab | Service::Buildkite, b'$') if text.starts("$ ") => Some(Role::HEADING),
            _ => None,
        }
    }
}
