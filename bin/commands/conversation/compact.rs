//! `squeeze compact`: a smaller context, printed or as a transcript to resume.

use std::env;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use squeeze::Options;
use squeeze_transcript::{self as transcript, Client, Conversation, Save, Sizes};

use super::{Target, printable};
use crate::config::Config;
use crate::quote;
use crate::store::Recorder;
use crate::sys::atomic;
use crate::sys::term::{self, grouped};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Layer {
    /// The conversation less its waste; aims for 30% smaller
    Micro,
    /// What is known, what was decided and the current task; aims for 60% smaller
    Auto,
    /// Constraints, state and intent; aims for 85% smaller
    Full,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// How much to keep [default: auto]
    #[arg(long)]
    layer: Option<Layer>,
    /// Write at most N estimated tokens; the user's rules, the task and open errors stay even so
    #[arg(long, value_name = "N")]
    budget: Option<NonZeroUsize>,
    /// Write a Claude Code transcript with the waste stubbed out, and print the command that resumes it
    #[arg(long, conflicts_with = "budget")]
    copy: bool,
    /// Store nothing for `squeeze show`; cuts then name their line of the transcript
    #[arg(long)]
    no_save: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let keeps_records = self.layer.is_none_or(|layer| layer == Layer::Micro);
        ensure!(
            !self.copy || keeps_records,
            "--copy keeps the whole conversation, so it goes only with --layer micro"
        );
        let options = Config::load()?.options;
        let (path, conversation) = self.target.open()?;
        let mut save = |text: &str| {
            let mut recorder = Recorder::new(!self.no_save).for_project();
            recorder.push(text.as_bytes());
            let recall = recorder.recall();
            recorder.close(recall.is_some(), true);
            recall
        };
        let budget = self.budget.map(NonZeroUsize::get);
        let sizes = if self.copy {
            copy(&path, &conversation, &options, &mut save)?
        } else {
            let layer = match self.layer {
                Some(Layer::Micro) => transcript::Layer::Micro,
                Some(Layer::Auto) | None => transcript::Layer::Auto,
                Some(Layer::Full) => transcript::Layer::Full,
            };
            let compaction = conversation.compact(layer, budget, &options, &mut save)?;
            term::print(printable(&compaction.text))?;
            compaction.sizes
        };
        let _ = io::stderr().write_all(summary(&sizes).as_bytes());
        if let Some(budget) = budget.filter(|budget| sizes.after > *budget) {
            term::warn(format_args!("over the budget of {}: what is left is never dropped", grouped(budget)));
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn summary(sizes: &Sizes) -> String {
    let list =
        |phrases: &[String]| if phrases.is_empty() { "nothing".to_owned() } else { phrases.join(", ") };
    let change = match sizes.before.checked_sub(sizes.after) {
        Some(saved) => format!("{}% smaller", saved * 100 / sizes.before.max(1)),
        None => "no smaller".to_owned(),
    };
    format!(
        "Before: {} tokens. After: {} tokens, {change} (estimates).\nPreserved: {}.\nDropped: {}.\n",
        grouped(sizes.before),
        grouped(sizes.after),
        list(&sizes.preserved),
        list(&sizes.dropped),
    )
}

/// Writes the copy beside the source, where the client looks for it, and prints how to resume it.
fn copy(
    source: &Path,
    conversation: &Conversation,
    options: &Options,
    save: &mut Save<'_>,
) -> anyhow::Result<Sizes> {
    ensure!(conversation.client() == Client::Claude, "--copy needs a transcript of Claude Code");
    ensure!(source.is_file(), "--copy needs the transcript as a file, to put the copy beside it");
    let id = random_uuid();
    let path = std::path::absolute(source)?.with_file_name(format!("{id}.jsonl"));
    let sizes = atomic::create(&path, |file| {
        let mut out = BufWriter::new(file);
        let sizes = conversation.copy(options, save, &mut out)?;
        out.flush().map(|()| sizes)
    })
    .with_context(|| format!("cannot write {}", path.display()))?;

    // The client finds an id only in its own folder for the project.
    let is_in_place = path.ancestors().nth(2).is_some_and(|folder| folder.ends_with("projects"));
    let session = if is_in_place { id.into() } else { path.to_string_lossy() };
    let is_elsewhere = |folder: &&str| {
        Path::new(folder).is_absolute()
            && Path::new(folder).is_dir()
            && env::current_dir().is_ok_and(|here| here != **folder)
    };
    let go = conversation
        .directory()
        .filter(is_elsewhere)
        .map(|folder| format!("cd {} && ", quote::shell(folder)));
    let command = format!("{}claude --resume {}", go.unwrap_or_default(), quote::shell(&session));
    term::print(format!("{}\n", term::safe(&command)))?;
    let _ = writeln!(io::stderr(), "Wrote {}", term::safe(&path.to_string_lossy()));
    Ok(sizes)
}

fn random_uuid() -> String {
    let [high, low] = [0, 1].map(|half| RandomState::new().hash_one(half));
    let hex = format!("{high:016x}{low:016x}");
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
}
