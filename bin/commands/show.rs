//! `squeeze show`: what was cut, from the saved copy.

use std::io::{self, IsTerminal, Write};
use std::ops::RangeInclusive;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use bstr::ByteSlice;
use clap::builder::NonEmptyStringValueParser;
use squeeze::Pattern;
use squeeze_filter::{failures, stated_errors};

use crate::config;
use crate::store::stats;
use crate::store::{Id, Owner, Part, Saved};
use crate::sys::term::{self, Stdout};

/// Lines counted from 1.
type Lines = RangeInclusive<u64>;
const ALL: Lines = 1..=u64::MAX;
/// How much of `--errors` an agent gets at a time. Every client shows this much, unless its limit was lowered.
const PAGE_BYTES: usize = 16_000;

#[derive(clap::Args)]
pub struct Args {
    /// The run, as the closing line names it [default: the newest in this directory]
    id: Option<String>,
    /// Only these lines, counted from 1: FROM-TO, FROM- or one number; may be repeated
    #[arg(value_name = "FROM-TO")]
    lines: Vec<String>,
    /// Only lines that match this regular expression; the status is 1 if none does
    #[arg(long, value_name = "RE", value_parser = Pattern::new, allow_hyphen_values = true)]
    grep: Option<Pattern>,
    /// Only the whole block of each failure with this name; the status is 1 if there is none
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new(), allow_hyphen_values = true)]
    failure: Option<String>,
    /// Only each distinct error, with its values, its place and its line numbers; the status is 1 if there is none
    #[arg(long, conflicts_with = "failure")]
    errors: bool,
    /// Put its number before each line
    #[arg(short = 'n', long)]
    line_number: bool,
    /// List the runs that can be shown, the newest first
    #[arg(long, exclusive = true)]
    list: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        if self.list {
            return term::print(super::runs::table()).map(|()| ExitCode::SUCCESS);
        }
        let (id, lines) = self.target()?;
        let saved = id.map_or_else(newest, Saved::find)?;
        let (id, mut contents) = (saved.id, saved.read()?);
        let is_terminal = io::stdout().is_terminal();
        let searches = self.grep.is_some() || self.failure.is_some() || self.errors;
        let is_plain = lines.is_empty() && !searches && !self.line_number && !is_terminal;
        let mut next_page = None;
        let text = if is_plain && !contents.has_gap() {
            Ok(std::mem::take(&mut contents.start))
        } else if let Some(name) = &self.failure {
            ensure!(lines.is_empty(), "give a range of lines or --failure, not both");
            let parts = contents.parts();
            match blocks_named(name, &parts)[..] {
                [] => {
                    term::warn(format_args!(
                        "no failure in run {id} is named `{name}`; --grep finds any line"
                    ));
                    Ok(Vec::new())
                }
                ref blocks => self.pick(&parts, blocks, is_terminal),
            }
        } else if self.errors {
            let parts = contents.parts();
            let errors = errors_within(&lines, &parts);
            let mut text =
                if errors.is_empty() { Vec::new() } else { self.pick(&parts, &errors, is_terminal)? };
            if self.grep.is_none() && Owner::current() != Owner::Person && !config::switched_off() {
                next_page = cut_to_page(&mut text, &errors, &parts);
            }
            Ok(text)
        } else {
            self.pick(&contents.parts(), if lines.is_empty() { &[ALL] } else { &lines }, is_terminal)
        };
        if let Ok(text) = &text {
            let mut rest = &text[..];
            let written = write_counting(&mut rest);
            stats::log_recall(id, &text[..text.len() - rest.len()]);
            term::unless_closed(written)?;
        }
        // On standard error, so that it is seen even when the page goes to a file or through `grep`.
        if let Some(rest) = next_page {
            let (count, ranges) = (rest.lines, ranges_from(rest.first_line, &lines));
            term::warn(format_args!(
                "lines of errors left: {count}; for the next page: squeeze show {id} --errors {ranges} (SQUEEZE=off prints all)"
            ));
        }
        if let Some(defect) = contents.defect {
            term::warn(format_args!("the copy of run {id} may be partial: {defect}"));
        }
        Ok(ExitCode::from(u8::from(text?.is_empty() && searches)))
    }

    /// A first argument that is not an ID is a range.
    fn target(&self) -> anyhow::Result<(Option<Id>, Vec<Lines>)> {
        let Some(first) = &self.id else { return Ok((None, Vec::new())) };
        let id = Id::parse(first);
        let is_range = first.contains('-') || range(first).is_ok();
        ensure!(id.is_some() || is_range, "`{first}` is not the ID of a run, which has 8 digits");
        let ranges = id.is_none().then_some(first).into_iter().chain(&self.lines);
        Ok((id, ranges.flat_map(|ranges| ranges.split(',')).map(range).collect::<Result<_, _>>()?))
    }

    fn pick(&self, parts: &[Part], wanted: &[Lines], is_terminal: bool) -> anyhow::Result<Vec<u8>> {
        let mut wanted = wanted.to_vec();
        wanted.sort_by_key(|lines| *lines.start());
        let reach: Vec<u64> = wanted
            .iter()
            .scan(0, |end: &mut u64, lines| {
                *end = (*end).max(*lines.end());
                Some(*end)
            })
            .collect();
        let overlaps = |first: u64, last: u64| {
            // The furthest that any range reaches which starts by then.
            reach[..wanted.partition_point(|lines| *lines.start() <= last)]
                .last()
                .is_some_and(|&end| first <= end)
        };
        let (mut picked, mut last) = (Vec::new(), 0);
        for part in parts {
            if last > 0 && overlaps(last, part.first_line) {
                let missing = format!("lines {last}-{} are missing from the copy", part.first_line);
                term::warn(format_args!(
                    "{missing}, which has only the start and the end of a very long run"
                ));
                if self.grep.is_none() {
                    writeln!(picked, "[... {missing}]")?;
                }
            }
            for (line, number) in part.text.lines_with_terminator().zip(part.first_line..) {
                last = number;
                let plain = || term::without_codes(line.trim_end_with(|c| c == '\n' || c == '\r'));
                if !overlaps(number, number)
                    || self.grep.as_ref().is_some_and(|pattern| !pattern.is_match(&plain()))
                {
                    continue;
                }
                if self.line_number || self.errors {
                    write!(picked, "{number}:")?;
                }
                if is_terminal {
                    picked.extend(term::safe_line(&plain().to_str_lossy()).bytes());
                } else {
                    picked.extend_from_slice(line);
                }
            }
        }
        ensure!(wanted.iter().all(|lines| *lines.start() <= last), "the copy ends at line {last}");
        Ok(picked)
    }
}

/// The lines of the errors in these ranges, or in the whole run if there are none.
fn errors_within(ranges: &[Lines], parts: &[Part]) -> Vec<Lines> {
    let numbered = |part: &Part| {
        let before = part.first_line - 1;
        stated_errors(&part.text).into_iter().map(move |lines| before + lines.start()..=before + lines.end())
    };
    let is_wanted =
        |lines: &Lines| ranges.is_empty() || ranges.iter().any(|range| range.contains(lines.start()));
    parts.iter().flat_map(numbered).filter(is_wanted).collect()
}

/// What a page had no room for.
struct Rest {
    first_line: u64,
    lines: usize,
}

/// Cuts `text`, which is these `pieces` of `parts` with their line numbers, to a page. That ends between two failures
/// if it can, and always between two pieces.
fn cut_to_page(text: &mut Vec<u8>, pieces: &[Lines], parts: &[Part]) -> Option<Rest> {
    if text.len() <= PAGE_BYTES {
        return None;
    }
    let (mut offset, mut cuts) = (0, Vec::new());
    for line in text.lines_with_terminator() {
        if offset > PAGE_BYTES && !cuts.is_empty() {
            break;
        }
        let number = line.split_once_str(":").and_then(|(number, _)| number.to_str().ok()?.parse().ok());
        let starts_piece = |number: &u64| pieces.binary_search_by_key(number, |piece| *piece.start()).is_ok();
        cuts.extend(
            number.filter(|number| offset > 0 && starts_piece(number)).map(|number| (offset, number)),
        );
        offset += line.len();
    }
    let after_heading = |part: &Part| {
        let before = part.first_line - 1;
        failures(&part.text)
            .into_iter()
            .map(move |found| before + found.first_line + 1..=before + found.last_line)
    };
    let insides: Vec<Lines> = parts.iter().flat_map(after_heading).collect();
    let between = cuts.iter().rfind(|(_, number)| !insides.iter().any(|inside| inside.contains(number)));
    let &(offset, first_line) = between.or(cuts.last())?;
    Some(Rest { first_line, lines: text.split_off(offset).lines().count() })
}

/// What is left of `ranges`, or of the whole run, from this line on, as arguments.
fn ranges_from(first: u64, ranges: &[Lines]) -> String {
    let ranges = if ranges.is_empty() { &[ALL] } else { ranges };
    let left = ranges.iter().filter(|range| first <= *range.end()).map(|range| {
        let from = first.max(*range.start());
        if range.end() == ALL.end() { format!("{from}-") } else { format!("{from}-{}", range.end()) }
    });
    Vec::from_iter(left).join(" ")
}

/// The lines of the failures that `name` fits best.
fn blocks_named(name: &str, parts: &[Part]) -> Vec<Lines> {
    // A marker gives a name with round brackets for square ones.
    let rounded = |text: &str| text.replace('[', "(").replace(']', ")").replace('\t', " ");
    let name = &rounded(name);
    let numbered = |part: &Part| {
        let before = part.first_line - 1;
        failures(&part.text)
            .into_iter()
            .map(move |found| (rounded(&found.title), before + found.first_line..=before + found.last_line))
    };
    let all: Vec<_> = parts.iter().flat_map(numbered).collect();
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let has_whole = |title: &str, name: &str| {
        let is_whole =
            |(at, _)| !title[..at].ends_with(is_in_word) && !title[at + name.len()..].starts_with(is_in_word);
        title.match_indices(name).any(is_whole)
    };
    // pytest lists `a.py::Cart::test_sum`, and heads its block `Cart.test_sum`.
    let in_file = name.split_once("::").map_or(name.into(), |(_, rest)| rest.replace("::", "."));
    let tests: [&dyn Fn(&str) -> bool; 2] =
        [&|title| has_whole(title, name) || has_whole(title, &in_file), &|title| title.contains(name)];
    let fitting = tests.map(|fits| {
        Vec::from_iter(all.iter().filter(|(title, _)| fits(title)).map(|(_, lines)| lines.clone()))
    });
    fitting.into_iter().find(|blocks| !blocks.is_empty()).unwrap_or_default()
}

fn newest() -> anyhow::Result<Saved> {
    let directory = std::env::current_dir().context("cannot tell the working directory")?;
    Saved::all()
        .find(|saved| saved.header.directory == directory)
        .context("no run was saved in this directory; a run is saved when it is cut")
}

fn range(text: &str) -> anyhow::Result<Lines> {
    let (from, to) = text.split_once('-').unwrap_or((text, text));
    match (from.parse(), if to.is_empty() { Ok(u64::MAX) } else { to.parse() }) {
        (Ok(from), Ok(to)) if 0 < from && from <= to => Ok(from..=to),
        _ => bail!("`{text}` is not a range of lines such as 10-20; lines count from 1"),
    }
}

/// Writes `rest`, and leaves in it what the reader did not take.
fn write_counting(rest: &mut &[u8]) -> io::Result<()> {
    while !rest.is_empty() {
        *rest = &rest[Stdout.write(rest)?..];
    }
    Ok(())
}
