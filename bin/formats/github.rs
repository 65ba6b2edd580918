//! GitHub Actions: an annotation for each of the most important groups.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use squeeze::{Problem, Summary};

use super::step_summary::StepSummary;
use super::{End, Layout, is_error, level};
use crate::sys::{paths, term};

/// A step keeps this many annotations of each level.
const PER_LEVEL: usize = 10;
/// The warnings and errors that have been written, for all files.
static WRITTEN: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

#[derive(Default)]
pub struct Github {
    /// The first groups of each rank.
    ranks: BTreeMap<Rank, Vec<Group>>,
    report: StepSummary,
}

/// The most important sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_warning: bool,
    is_unchanged: bool,
    has_no_place: bool,
    has_no_name: bool,
}

struct Group {
    first: Problem,
    others: u64,
}

impl Layout for Github {
    fn problem(&mut self, problem: Problem, _: &mut Vec<u8>) {
        self.report.add_problem(&problem);
        let rank = Rank {
            is_warning: !is_error(&problem),
            is_unchanged: problem.unchanged == Some(true),
            has_no_place: problem.path.is_none(),
            has_no_name: problem.path.is_none() && problem.name.is_none(),
        };
        let groups = self.ranks.entry(rank).or_default();
        if let Some(group) = groups.iter_mut().find(|group| group.first.group == problem.group) {
            group.others += 1;
        } else if groups.len() < PER_LEVEL {
            groups.push(Group { first: problem, others: 0 });
        }
    }

    fn summary(&mut self, summary: Summary, _: &mut Vec<u8>) {
        self.report.add_summary(&summary.text);
    }

    fn end(&mut self, end: &End, out: &mut Vec<u8>) {
        let mut groups: Vec<Group> = Vec::new();
        for group in std::mem::take(&mut self.ranks).into_values().flatten() {
            match groups.iter_mut().find(|earlier| earlier.first.group == group.first.group) {
                Some(earlier) => earlier.others += 1 + group.others,
                None => groups.push(group),
            }
        }
        for group in groups {
            if WRITTEN[usize::from(is_error(&group.first))].fetch_add(1, Ordering::Relaxed) < PER_LEVEL {
                out.extend(annotation(&group).bytes());
            }
        }
        self.report.append(end);
    }
}

fn annotation(Group { first: problem, others }: &Group) -> String {
    let properties = [
        ("file", problem.path.as_deref().map(in_repository)),
        ("line", problem.line.map(|line| line.to_string())),
        ("col", problem.column.map(|column| column.to_string())),
        ("title", problem.name.clone().or(problem.code.clone())),
    ];
    let property = |(key, value): (&str, Option<String>)| {
        Some(format!("{key}={}", escaped(&value?).replace(':', "%3A").replace(',', "%2C")))
    };
    let properties: Vec<_> = properties.into_iter().filter_map(property).collect();
    let head = format!("{} {}", level(problem), properties.join(","));
    let message = if problem.message.is_empty() { problem.name.as_ref() } else { Some(&problem.message) };
    let more = if *others > 0 { format!("\n[... {others} more of this kind]") } else { String::new() };
    format!("::{}::{}\n", head.trim_end(), escaped(&format!("{}{more}", message.map_or("", |text| text))))
}

/// Text as a command carries it. The runner reads one command of a line, so no other can start in it.
fn escaped(text: &str) -> String {
    let lines: String = text.lines().map(term::safe_line).collect();
    lines.trim_end().replace('%', "%25").replace('\n', "%0A")
}

/// GitHub needs a path from the top of the repository, and a tool gives one from where it ran.
fn in_repository(path: &str) -> String {
    let moved = || {
        let top = paths::from_env("GITHUB_WORKSPACE")?.canonicalize().ok()?;
        let file = env::current_dir().ok()?.join(path).canonicalize().ok()?;
        file.strip_prefix(top).ok().and_then(Path::to_str).map(String::from)
    };
    moved().unwrap_or_else(|| path.trim_start_matches("./").into())
}
