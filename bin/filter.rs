//! `squeeze [FILE...]`: the filter itself.

use std::fs::File;
use std::num::NonZeroUsize;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use squeeze::{Options, Pattern, Type};

use crate::config::{Config, Level};
use crate::job::{Job, Stream};
use crate::pump::{Broken, Pump, Step};
use crate::term::{self, Stdout};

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
    /// The job that these flags ask for, on top of the config file's `options`.
    pub fn job(self, mut options: Options) -> Job {
        options.content_type = self.content_type;
        options.level = self.level.map_or(options.level, Into::into);
        options.budget = self.budget.map(NonZeroUsize::get).or(options.budget);
        options.keep.extend(self.keep);
        options.drop.extend(self.drop);
        options.explain = self.explain;
        Job { options, program: None, save: !self.no_save && !self.explain }
    }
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
    pub fn run(mut self) -> anyhow::Result<ExitCode> {
        let job = self.flags.job(Config::load()?.options);
        if self.files.is_empty() {
            self.files.push("-".into());
        }
        let mut status = ExitCode::SUCCESS;
        for path in &self.files {
            match filter_file(path, job.clone()) {
                Ok(()) => {}
                Err(Broken::Output(error)) => return term::unless_closed(Err(error)).map(|()| status),
                Err(Broken::Input(error)) => {
                    term::warn(format_args!("{}: {error}", path.display()));
                    status = ExitCode::from(2);
                }
            }
        }
        Ok(status)
    }
}

fn filter_file(path: &Path, job: Job) -> Result<(), Broken> {
    if path == "-" {
        return filter(rustix::stdio::stdin(), job);
    }
    filter(File::open(path).map_err(Broken::Input)?.as_fd(), job)
}

fn filter(input: BorrowedFd, job: Job) -> Result<(), Broken> {
    let (mut pump, mut stream) = (Pump::new(input), Stream::new(job, Stdout));
    let outcome = loop {
        match pump.step(&mut stream, None, None) {
            Ok(Step::Fed(_) | Step::Waited) => {}
            Ok(Step::Ended) => break Ok(()),
            // What was read before the error still gets out.
            Err(error @ Broken::Input(_)) => break Err(error),
            Err(error) => return Err(error),
        }
    };
    stream.finish(false).map_err(Broken::Output)?;
    outcome
}
