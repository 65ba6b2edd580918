//! `squeeze show`: what was cut, from the saved copy.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::ops::RangeInclusive;
use std::process::ExitCode;

use anyhow::{Context, bail};
use bstr::ByteSlice;
use squeeze::Pattern;

use crate::store::stats;
use crate::store::{Id, LIFETIME, RUN_BYTES, STORE_BYTES, Saved, State};
use crate::sys::term::{self, Stdout};

#[derive(clap::Args)]
pub struct Args {
    /// The run, as the closing line names it [default: the newest in this directory]
    id: Option<String>,
    /// Only these lines, counted from 1: FROM-TO, FROM- or one number
    #[arg(value_name = "FROM-TO")]
    lines: Option<String>,
    /// Only lines that match this regular expression; the status is 1 if none does
    #[arg(long, value_name = "RE", value_parser = Pattern::new, allow_hyphen_values = true)]
    grep: Option<Pattern>,
    /// Put its number before each line
    #[arg(short = 'n', long)]
    line_number: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (id, lines) = self.target()?;
        let mut saved = find(id)?;
        let id = saved.id;
        let raw = saved.read().with_context(|| format!("cannot read run {id}"))?;
        let is_terminal = io::stdout().is_terminal();
        let text = if lines.is_none() && self.grep.is_none() && !self.line_number && !is_terminal {
            Ok(raw)
        } else {
            self.pick(&decoded(&raw), lines, is_terminal)
        };
        if let Ok(text) = &text {
            let mut rest = &text[..];
            let written = write_counting(&mut rest);
            stats::log_recall(id, &text[..text.len() - rest.len()]);
            term::unless_closed(written)?;
        }
        match saved.state {
            State::Complete => {}
            State::Open => {
                term::warn(format_args!("the copy may be partial: run {id} is still going, or was stopped"))
            }
            State::Partial => term::warn(format_args!(
                "the copy is partial: the end of run {id} did not fit on the disk, or in {} MiB",
                RUN_BYTES >> 20
            )),
        }
        Ok(ExitCode::from(u8::from(text?.is_empty() && self.grep.is_some())))
    }

    /// A lone argument that is not an ID is the range.
    fn target(&self) -> anyhow::Result<(Option<Id>, Option<RangeInclusive<usize>>)> {
        let Some(first) = &self.id else { return Ok((None, None)) };
        let not_an_id = || format!("`{first}` is not the ID of a run, which has 8 digits");
        match (Id::parse(first), &self.lines) {
            (Some(id), lines) => Ok((Some(id), lines.as_deref().map(range).transpose()?)),
            (None, None) if first.contains('-') => Ok((None, Some(range(first)?))),
            (None, None) => Ok((None, Some(range(first).ok().with_context(not_an_id)?))),
            (None, Some(_)) => bail!(not_an_id()),
        }
    }

    fn pick(
        &self,
        text: &[u8],
        lines: Option<RangeInclusive<usize>>,
        is_terminal: bool,
    ) -> anyhow::Result<Vec<u8>> {
        let (mut picked, mut count) = (Vec::new(), 0);
        for line in text.lines_with_terminator() {
            count += 1;
            let plain = || term::without_codes(line.trim_end_with(|c| c == '\n' || c == '\r'));
            if lines.as_ref().is_some_and(|lines| !lines.contains(&count))
                || self.grep.as_ref().is_some_and(|pattern| !pattern.is_match(&plain()))
            {
                continue;
            }
            if self.line_number {
                write!(picked, "{count}:")?;
            }
            if is_terminal {
                picked.extend(term::safe_line(&plain().to_str_lossy()).bytes());
            } else {
                picked.extend_from_slice(line);
            }
        }
        match lines {
            Some(lines) if *lines.start() > count => bail!("the copy ends at line {count}"),
            _ => Ok(picked),
        }
    }
}

fn find(id: Option<Id>) -> anyhow::Result<Saved> {
    let Some(id) = id else {
        let directory = std::env::current_dir().context("cannot tell the working directory")?;
        return Saved::newest_in(&directory)
            .context("no run was saved in this directory; a run is saved when it is cut");
    };
    Saved::find(id).with_context(|| {
        let (days, size) = (LIFETIME.as_secs() / (24 * 60 * 60), STORE_BYTES >> 20);
        format!("run {id} has expired, was purged, or was never saved here (copies last {days} days, up to {size} MiB)")
    })
}

fn range(text: &str) -> anyhow::Result<RangeInclusive<usize>> {
    let (from, to) = text.split_once('-').unwrap_or((text, text));
    match (from.parse(), if to.is_empty() { Ok(usize::MAX) } else { to.parse() }) {
        (Ok(from), Ok(to)) if 0 < from && from <= to => Ok(from..=to),
        _ => bail!("`{text}` is not a range of lines such as 10-20; lines count from 1"),
    }
}

/// UTF-16 as UTF-8, since the filter numbers its decoded lines. Anything else as it is.
fn decoded(raw: &[u8]) -> Cow<'_, [u8]> {
    let (unit, text): (fn([u8; 2]) -> u16, _) = match raw {
        [0xff, 0xfe, text @ ..] => (u16::from_le_bytes, text),
        [0xfe, 0xff, text @ ..] => (u16::from_be_bytes, text),
        _ => return raw.into(),
    };
    let units: Vec<_> = text.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units).into_bytes().into()
}

/// Writes `rest`, and leaves in it what the reader did not take.
fn write_counting(rest: &mut &[u8]) -> io::Result<()> {
    while !rest.is_empty() {
        *rest = &rest[Stdout.write(rest)?..];
    }
    Ok(())
}
