//! What a command line says about its output: what is filtered, what passes whole, what is left alone.
//!
//! These are only hints. The command itself always runs unchanged.

mod dependencies;
mod detail;
mod lookups;
mod programs;

use std::ffi::OsString;

use squeeze::{ClientLimits, Options};
use squeeze_shell::{self as shell, Output, Simple};

pub use programs::NOISY;

use crate::config::{self, Config};
use crate::job::Job;
use crate::store::last;
use programs::{Kind, Program};

/// How many `sh -c` inside each other are read.
const MAX_SHELLS: usize = 4;

/// The simple commands of a command line. There are none if it cannot be read.
pub struct CommandLine(Vec<Simple>);

impl CommandLine {
    /// Reads a shell string.
    pub fn parse(text: &str) -> CommandLine {
        CommandLine::with_shells(shell::parse(text).map(|script| script.commands).unwrap_or_default())
    }

    /// Takes a program and its arguments.
    pub fn of(words: &[OsString]) -> CommandLine {
        let words = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        CommandLine::with_shells(vec![Simple { words, ..Simple::default() }])
    }

    fn with_shells(commands: Vec<Simple>) -> CommandLine {
        CommandLine(open_shells(commands, MAX_SHELLS).unwrap_or_default())
    }

    /// What tells it from another command line.
    pub fn words(&self) -> last::Command {
        self.0.iter().map(|command| command.words.clone()).collect()
    }

    /// The config file's options, with its rules for the commands that print.
    pub fn options(&self, config: &Config) -> Options {
        let mut writers = writers(&self.0);
        if writers.iter().any(|program| program.kind() != Kind::Chore) {
            writers.retain(|program| program.kind() != Kind::Chore);
        }
        let forms = |program: &Program| {
            let command = self.0.iter().find(|command| command.words.ends_with(program.words));
            command.into_iter().flat_map(|command| shell::layers(&command.words)).collect()
        };
        config.options_for(&writers.iter().map(forms).collect::<Vec<_>>())
    }

    /// `job` with this line's hints, or `None` if the output is to be left alone.
    pub fn inform(&self, mut job: Job, config: &Config) -> Option<Job> {
        let writers = writers(&self.0);
        let first = |kind| writers.iter().find(|program| program.kind() == kind);
        let main = [Kind::Noisy, Kind::Unknown, Kind::Viewer].into_iter().find_map(first).or(writers.first());
        job.origin.command = Some(self.words());
        job.origin.program = main.and_then(|program| program.public_name()).map(String::from);
        job.options.verbose = writers.iter().any(|program| detail::asks_for_detail(program.words));
        job.options.script = writers.iter().any(|program| program.is_script());
        (!self.opts_out(config)).then_some(job)
    }

    /// Whether it prints known logs, and nothing else.
    pub fn prints_only_logs(&self) -> bool {
        let mut writers = writers(&self.0);
        writers.retain(|program| program.name != "cd");
        !writers.is_empty() && writers.iter().all(|program| program.kind() == Kind::Noisy)
    }

    /// Whether some of its output, or all that is known of it, was asked for as it is.
    pub fn shows_text(&self) -> bool {
        let kinds: Vec<_> = writers(&self.0).into_iter().map(Program::kind).collect();
        kinds.contains(&Kind::Viewer) || !kinds.iter().any(|kind| matches!(kind, Kind::Noisy | Kind::Unknown))
    }

    /// Whether a command turns squeeze off, is exempt, or must never be filtered.
    fn opts_out(&self, config: &Config) -> bool {
        let is_switch = |word: &String| {
            word.strip_prefix("SQUEEZE=").is_some_and(|value| value.eq_ignore_ascii_case("off"))
        };
        let is_left_alone =
            |program: Program| program.kind() == Kind::Untouchable || config.exempts(program.words);
        config::switched_off()
            || self.0.iter().any(|Simple { words, .. }| {
                words.iter().any(is_switch) || Program::layers(words).any(is_left_alone)
            })
    }
}

/// How to filter the output of an agent's shell string. `None` leaves it alone.
pub fn job(command: &str, limits: ClientLimits, config: &Config) -> Option<Job> {
    let line = CommandLine::parse(command);
    let mut job = line.inform(Job::new(line.options(config)), config)?;
    (job.options.client, job.has_time_limit) = (Some(limits), true);
    job.options.content_type = lookups::type_of(&line.0);
    if line.shows_text() && job.options.content_type.is_none() {
        job.options.whole_up_to = limits.success_bytes;
    }
    Some(job)
}

/// Whether `command` is filtered, and reports on its work: it prints a log or a trace, and no file or diff.
pub fn reports(command: &str, config: &Config) -> bool {
    let line = CommandLine::parse(command);
    let works = writers(&line.0).iter().any(|program| matches!(program.kind(), Kind::Noisy | Kind::Unknown));
    works && !line.shows_text() && !line.opts_out(config)
}

/// If `command` is a plain list that prints nothing but known logs: the first word of each of its commands.
pub fn only_logs(command: &str, config: &Config) -> Option<Vec<String>> {
    let line = CommandLine(shell::parse(command).filter(|script| script.plain)?.commands);
    let programs = line.0.iter().filter_map(|command| shell::layers(&command.words).next());
    (line.prints_only_logs() && !line.opts_out(config))
        .then(|| programs.map(|words| words[0].clone()).filter(|word| word != "cd").collect())
}

/// `commands`, where those of `sh -c STRING` write in place of the shell.
fn open_shells(commands: Vec<Simple>, shells_left: usize) -> Option<Vec<Simple>> {
    let mut all = Vec::new();
    for mut command in commands {
        let inner = match Program::of(&command.words).and_then(Program::shell_string) {
            Some(string) if command.output == Output::Reader => {
                open_shells(shell::parse(string)?.commands, shells_left.checked_sub(1)?)?
            }
            _ => Vec::new(),
        };
        if !inner.is_empty() {
            command.output = Output::File;
        }
        all.push(command);
        all.extend(inner);
    }
    Some(all)
}

/// The programs whose output reaches the reader. A log is still a log after `| tail`.
fn writers(commands: &[Simple]) -> Vec<Program<'_>> {
    let mut writers = Vec::new();
    let mut piped: Option<Program> = None;
    for command in commands {
        let Some(mut program) = Program::of(&command.words) else { continue };
        if let Some(source) = piped.take()
            && program.relays()
            && (source.kind() == Kind::Noisy || program.name == "tee")
        {
            program = source;
        }
        match command.output {
            Output::Reader => writers.push(program),
            Output::Pipe => piped = Some(program),
            // Its errors still reach the reader.
            Output::File if program.kind() == Kind::Noisy => writers.push(program),
            Output::File => {}
        }
    }
    writers
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: ClientLimits = ClientLimits { success_bytes: 300, failure_bytes: 100 };

    /// The size up to which the output passes whole, or `None` if it always does.
    fn whole_up_to(command: &str) -> Option<usize> {
        job(command, LIMITS, &Config::default()).map(|job| job.options.whole_up_to)
    }

    #[test]
    fn logs_are_filtered() {
        for command in [
            "cargo test",
            "cd a && echo building && ./build.sh",
            "cargo test 2>&1 | tee log | tail -n 200",
            "./build.sh | tee log",
            "cat > a.py <<E\nprint(1)\nE\npython a.py",
            "ls | xargs ./check",
            "bash -lc 'make all'",
            "git diff",
            "sed -i s/old/new/ a.c && grep -q new a.c && make",
            "git stash && bin/test",
        ] {
            assert_eq!(whole_up_to(command), Some(0), "{command}");
        }
    }

    #[test]
    fn what_was_asked_to_be_seen_passes_whole_while_it_fits() {
        for command in [
            "cat a.rs",
            "make && sed -n 1,90p a.rs",
            "cargo test | grep -A9 FAIL",
            "git log | head -n 500",
            "for f in *.rs; do cat \"$f\"; done",
            "echo \"$(cat a.rs)\"",
            "sudo sh -c 'cd /etc; cat hosts'",
            "make 'never closed",
        ] {
            assert_eq!(whole_up_to(command), Some(300), "{command}");
        }
    }

    #[test]
    fn the_switch_and_squeezes_own_output_are_left_alone() {
        for command in [
            "SQUEEZE=off cargo test",
            "cd a && env SQUEEZE=OFF make",
            "export SQUEEZE=off; make",
            "SQUEEZE=off bash -c make",
            "squeeze show 3f9a12c4 1-118 | cat",
            "make 2>&1 | squeeze --level light",
            "sh -c 'squeeze run make'",
        ] {
            assert_eq!(whole_up_to(command), None, "{command}");
        }
    }

    #[test]
    fn statistics_get_the_name_of_the_program_that_wrote_the_log() {
        let name = |command| job(command, LIMITS, &Config::default()).unwrap().origin.program.unwrap();
        assert_eq!(name("cd a; ls; TOKEN=secret timeout 9 /bin/make all | tail"), "make");
        assert_eq!(name("npx --token secret deploy"), "npx");
    }

    #[test]
    fn only_plain_lists_of_known_logs_count_as_such() {
        let programs = |command| only_logs(command, &Config::default()).map(|words| words.join(" "));
        assert_eq!(programs("cd a && npm ci && A=1 npx tsc 2>&1 | tail").unwrap(), "npm npx tail");
        for other in [
            "cd a",
            "./x",
            "make; ls",
            "make | grep x",
            "make > log",
            "make &",
            "make $A",
            "SQUEEZE=off make",
        ] {
            assert_eq!(programs(other), None, "{other}");
        }
    }
}
