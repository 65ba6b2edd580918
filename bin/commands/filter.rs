//! `squeeze [FILE...]`: the filter itself.

use std::fs::File;
use std::io::{self, BufReader};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use squeeze::{Baseline, Options, Pattern, Type};

use crate::config::{Config, Level};
use crate::formats::Format;
use crate::job::{Ending, Job, Stream};
use crate::pump::{Broken, Pump, Step};
use crate::store::{Id, Owner, Saved, last};
use crate::sys::pipes::Source;
use crate::sys::signals::{self, Signal, Signals};
use crate::sys::term::{self, Stdout};

/// The baseline that is the last run.
const LAST: &str = "last";

/// The flags that `squeeze` and `squeeze run` share.
#[derive(clap::Args, Default)]
pub struct Flags {
    /// Read the input as this type, instead of telling the type from the content
    #[arg(short = 't', long = "type", value_name = "TYPE", value_parser = type_parser(), hide_possible_values = true)]
    content_type: Option<Type>,
    /// How hard to cut [default: normal]
    #[arg(long)]
    level: Option<Level>,
    /// Write at most N estimated tokens, even if errors have to go
    #[arg(long, value_name = "N")]
    budget: Option<NonZeroUsize>,
    /// Always keep lines that match this regular expression; may be repeated
    #[arg(long, value_name = "RE", value_parser = Pattern::new, allow_hyphen_values = true)]
    keep: Vec<Pattern>,
    /// Cut lines that match, unless --keep matches too; may be repeated
    #[arg(long, value_name = "RE", value_parser = Pattern::new, allow_hyphen_values = true)]
    drop: Vec<Pattern>,
    /// Shorten what is unchanged since this earlier output: a file, the ID of a saved run, or `last` for the last run of this command in this directory; may be repeated
    #[arg(long, value_name = "FILE|ID|last", value_hint = clap::ValueHint::FilePath)]
    baseline: Vec<PathBuf>,
    /// What to print [default: text]
    #[arg(long)]
    format: Option<Format>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Print every input line with its format, and why it was kept or cut
    #[arg(long)]
    explain: bool,
    /// Store nothing: no copy for `squeeze show`, and no statistics
    #[arg(long)]
    no_save: bool,
}

fn type_parser() -> impl TypedValueParser<Value = Type> {
    PossibleValuesParser::new(Type::all().map(Type::name))
        .try_map(|name| Type::named(&name).ok_or("no such type"))
}

impl Flags {
    /// The first flag that says what to cut.
    pub fn asking_for_cut(&self) -> Option<&'static str> {
        let flags = [
            ("--level", self.level.is_some()),
            ("--budget", self.budget.is_some()),
            ("--drop", !self.drop.is_empty()),
        ];
        flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }

    fn format(&self) -> anyhow::Result<Format> {
        let format = if self.json { Format::Json } else { self.format.unwrap_or_default() };
        if self.explain && format != Format::Text {
            bail!("--explain cannot be used with --format {format}, since it has a layout of its own");
        }
        match self.asking_for_cut().or((!self.keep.is_empty()).then_some("--keep")) {
            Some(flag) if !format.has_text() => {
                bail!("{flag} cannot be used with --format {format}, which gives every problem and no text")
            }
            _ => Ok(format),
        }
    }

    /// The job that these flags ask for, on top of the config file's `options`. A pipe has no `command`.
    pub fn job(self, mut options: Options, command: Option<&last::Command>) -> anyhow::Result<Job> {
        let format = self.format()?;
        options.content_type = self.content_type;
        options.level = self.level.map_or(options.level, Into::into);
        options.budget = self.budget.map(NonZeroUsize::get).or(options.budget);
        options.keep.extend(self.keep);
        options.drop.extend(self.drop);
        options.explain = self.explain;
        for name in &self.baseline {
            add_to_baseline(name, command, &mut options.baseline)
                .with_context(|| format!("--baseline {}", name.display()))?;
        }
        let keeps_copy = self.baseline.iter().any(|name| name == LAST);
        Ok(Job {
            save: !self.no_save && !self.explain,
            keeps_copy,
            format,
            has_time_limit: Owner::current() != Owner::Person,
            ..Job::new(options)
        })
    }
}

/// A file comes before a run of the same name.
fn add_to_baseline(
    name: &Path,
    command: Option<&last::Command>,
    baseline: &mut Option<Baseline>,
) -> anyhow::Result<()> {
    let run = name.to_str().filter(|_| !name.is_file());
    let saved = match run.and_then(Id::parse) {
        Some(id) => Some(Saved::find(id)?),
        // The first run of a loop has none, and is printed in full.
        None if run == Some(LAST) => last::find(command).or_else(|| {
            let of = if command.is_some() { " of this command" } else { "" };
            term::warn(format_args!(
                "--baseline last: you have no earlier run{of} saved in this directory; `squeeze show --list` gives others"
            ));
            None
        }),
        None => {
            baseline.get_or_insert_default().read(BufReader::new(File::open(name)?))?;
            None
        }
    };
    if let Some(saved) = saved {
        saved.read()?.parts().iter().for_each(|part| baseline.get_or_insert_default().add(&part.text));
    }
    Ok(())
}

#[derive(clap::Args, Default)]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
    /// Files to filter, each by itself; none, or `-`, means standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Args {
    /// Filters the files. `link_type` is the type in the name that squeeze was called by.
    pub fn run(mut self, link_type: Option<Type>) -> anyhow::Result<ExitCode> {
        if self.files.is_empty() {
            self.files.push("-".into());
        }
        let mut job = self.flags.job(Config::load()?.options, None)?;
        job.options.content_type = job.options.content_type.or(link_type);
        job.has_time_limit &= self.files == [Path::new("-")];
        // The ceiling is on the whole output.
        job.options.budget = job.options.budget.map(|tokens| (tokens / self.files.len()).max(1));
        let mut interrupts = Interrupts::new();
        let mut status = ExitCode::SUCCESS;
        for path in &self.files {
            let outcome = if path == "-" {
                filter(Source::standard_input(), job.clone(), &mut interrupts)
            } else {
                let job = Job { file: Some(path.clone()), ..job.clone() };
                let file = File::open(path).map_err(Broken::Input);
                file.and_then(|file| filter(Source::of(&file), job, &mut interrupts))
            };
            interrupts.obey()?;
            match outcome {
                Ok(()) => {}
                Err(Broken::Output(error)) => return term::unless_closed(Err(error)).map(|()| status),
                Err(Broken::Input(error)) => {
                    let name = if path == "-" { Path::new("standard input") } else { path };
                    term::warn(format_args!("{}: {error}", name.display()));
                    status = ExitCode::from(2);
                }
            }
        }
        Ok(status)
    }
}

fn filter(input: Source, job: Job, interrupts: &mut Interrupts) -> Result<(), Broken> {
    let (mut pump, mut stream) = (Pump::new(input), Stream::new(job, Stdout));
    let (ending, outcome) = loop {
        let deadline = interrupts.deadline();
        match pump.step(&mut stream, interrupts.signals.as_ref().map(Signals::bell), deadline) {
            Ok(Step::Ended) => break (Ending::Normal, Ok(())),
            Ok(step) if interrupts.is_time_to_stop(step == Step::Rang) => {
                break (Ending::Interrupted, Ok(()));
            }
            Ok(_) => {}
            // What was read before the error still gets out.
            Err(error @ Broken::Input(_)) => break (Ending::Interrupted, Err(error)),
            Err(error) => {
                stream.abandon();
                return Err(error);
            }
        }
    };
    stream.finish(ending).map_err(Broken::Output)?;
    outcome
}

/// Puts off Ctrl-C and TERM until the lines that the filter holds are out.
struct Interrupts {
    /// A quick run is over before this time, and never pays for catching signals.
    catch_at: Option<Instant>,
    signals: Option<Signals>,
    /// The signal, and when to stop reading.
    caught: Option<(Signal, Instant)>,
}

impl Interrupts {
    const CATCH_AFTER: Duration = Duration::from_millis(50);
    /// Ctrl-C also reaches the tool that writes the input, which may then print its summary.
    const GRACE: Duration = Duration::from_secs(1);

    fn new() -> Interrupts {
        Interrupts { catch_at: Some(Instant::now() + Self::CATCH_AFTER), signals: None, caught: None }
    }

    fn deadline(&self) -> Option<Instant> {
        self.catch_at.or(self.caught.map(|(_, stop_at)| stop_at))
    }

    fn is_time_to_stop(&mut self, rang: bool) -> bool {
        let now = Instant::now();
        if self.catch_at.take_if(|at| *at <= now).is_some() {
            let heeded: Vec<_> =
                [Signal::INT, Signal::TERM].into_iter().filter(|&s| !signals::is_ignored(s)).collect();
            self.signals = Signals::catch(&heeded).ok();
        }
        for caught in self.signals.iter_mut().filter(|_| rang).flat_map(Signals::pending) {
            let is_patient = caught.signal == Signal::INT && self.caught.is_none();
            self.caught = Some((caught.signal, if is_patient { now + Self::GRACE } else { now }));
        }
        self.caught.is_some_and(|(_, stop_at)| stop_at <= now)
    }

    /// Ends the process as the signal would have, if one came.
    fn obey(&self) -> io::Result<()> {
        self.caught.map_or(Ok(()), |(signal, _)| signals::die_of(signal))
    }
}
