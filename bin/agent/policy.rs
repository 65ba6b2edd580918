//! What is filtered under an agent, what passes whole while it fits, and what is left alone.

use squeeze::ClientLimits;
use squeeze::shell::{self, Output, Simple};

use super::programs::{Kind, Program};
use crate::config::{self, Config};
use crate::job::Job;
use crate::run;

/// How many `sh -c` inside each other are read.
const MAX_SHELLS: usize = 4;

/// How to filter the output of the shell string `command`. `None` leaves it alone.
pub fn job(command: &str, limits: ClientLimits, config: &Config) -> Option<Job> {
    let commands = commands(command, MAX_SHELLS).unwrap_or_default();
    if any_opts_out(&commands, config) {
        return None;
    }
    let writers = writers(&commands);
    let first = |kind| writers.iter().find(|program| program.kind() == kind);
    let log_writer = first(Kind::Noisy).or_else(|| first(Kind::Unknown));
    let main = log_writer.or(first(Kind::Viewer)).or(writers.first());
    let mut job = job_for(main.copied(), config);
    job.options.client = Some(limits);
    if log_writer.is_none() || first(Kind::Viewer).is_some() {
        job.options.whole_up_to = limits.success_bytes;
    }
    Some(job)
}

/// The job for a program's output, with the user's settings.
pub fn job_for(program: Option<Program>, config: &Config) -> Job {
    let mut options = config.options.clone();
    options.verbose = program.is_some_and(|program| run::asks_for_detail(program.words));
    Job { options, program: program.and_then(Program::public_name).map(String::from), save: true }
}

/// If `command` is a plain list that prints nothing but known logs: the first word of each of its commands.
pub fn only_logs(command: &str, config: &Config) -> Option<Vec<String>> {
    let script = shell::parse(command).filter(|script| script.plain)?;
    let programs = script.commands.iter().filter_map(|command| Program::of(&command.words));
    let mut writers = writers(&script.commands);
    writers.retain(|program| program.name != "cd");
    let wanted = !writers.is_empty()
        && writers.iter().all(|program| program.kind() == Kind::Noisy)
        && !any_opts_out(&script.commands, config);
    wanted.then(|| programs.map(|program| program.words[0].clone()).filter(|word| word != "cd").collect())
}

/// Whether the command turns squeeze off, is exempt, or must never be filtered.
pub fn opts_out(words: &[String], config: &Config) -> bool {
    let mut layers = Program::of(words).into_iter().flat_map(Program::layers);
    words
        .iter()
        .any(|word| word.strip_prefix("SQUEEZE=").is_some_and(|value| value.eq_ignore_ascii_case("off")))
        || layers.any(|program| program.kind() == Kind::Untouchable || config.exempts(program.words))
}

fn any_opts_out(commands: &[Simple], config: &Config) -> bool {
    config::switched_off() || commands.iter().any(|command| opts_out(&command.words, config))
}

/// The simple commands of `text`, where those of `sh -c STRING` write in place of the shell.
fn commands(text: &str, shells_left: usize) -> Option<Vec<Simple>> {
    let mut all = Vec::new();
    for mut command in shell::parse(text)?.commands {
        let string = Program::of(&command.words).and_then(|program| program.innermost().shell_string());
        let inner = match string {
            Some(string) if command.output == Output::Reader => {
                commands(string, shells_left.checked_sub(1)?)?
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
        let Some(mut program) = Program::of(&command.words).map(Program::innermost) else { continue };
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
        let name = |command| job(command, LIMITS, &Config::default()).unwrap().program.unwrap();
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
