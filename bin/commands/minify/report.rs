//! What minify prints: the preview, the report on each file, and the losses of a rewrite.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use similar::{Algorithm, ChangeTag, TextDiff};
use squeeze::estimate_tokens;
use squeeze_markdown::{Category, Finding, Loss, SectionReport};

use super::change::Change;
use crate::sys::term::{self, Colour, Style, grouped};

/// After this long, the diff settles for longer hunks than it needs.
const DIFF_TIME: Duration = Duration::from_secs(1);

#[derive(Serialize)]
struct FileReport<'a> {
    path: String,
    changed: bool,
    written: bool,
    backup: Option<String>,
    archive: Option<String>,
    lines_before: usize,
    lines_after: usize,
    #[serde(flatten)]
    size: Size,
    categories: Vec<CategoryReport>,
    sections: &'a [SectionReport],
    flags: &'a [Finding],
}

#[derive(Serialize)]
struct CategoryReport {
    category: Category,
    aim: &'static str,
    #[serde(flatten)]
    size: Size,
}

#[derive(Serialize)]
struct Size {
    tokens_before: usize,
    tokens_after: usize,
    ratio: f64,
}

impl Size {
    fn new(tokens_before: usize, tokens_after: usize) -> Size {
        let ratio = tokens_before.max(1) as f64 / tokens_after.max(1) as f64;
        Size { tokens_before, tokens_after, ratio: (ratio * 100.0).round() / 100.0 }
    }

    fn text(&self) -> String {
        let [before, after] = [self.tokens_before, self.tokens_after].map(grouped);
        format!("{before} -> {after} tokens, {:.2}:1", self.ratio)
    }
}

impl FileReport<'_> {
    fn of(change: &Change) -> FileReport<'_> {
        let name = |path: &Path| path.to_string_lossy().into_owned();
        let categories = Category::ALL.into_iter().filter_map(|category| {
            let sections = change.new.sections.iter().filter(|section| section.category == category);
            let sizes = sections.map(|section| (section.tokens_before, section.tokens_after));
            let (before, after) = sizes.reduce(|a, b| (a.0 + b.0, a.1 + b.1))?;
            Some(CategoryReport { category, aim: category.aim(), size: Size::new(before, after) })
        });
        FileReport {
            path: name(&change.path),
            changed: change.is_smaller(),
            written: change.backup.is_some(),
            backup: change.backup.as_deref().map(name),
            archive: change.archive.as_deref().map(name),
            lines_before: change.old.lines().count(),
            lines_after: change.new.text.lines().count(),
            size: Size::new(
                estimate_tokens(change.old.as_bytes()),
                estimate_tokens(change.new.text.as_bytes()),
            ),
            categories: categories.collect(),
            sections: &change.new.sections,
            flags: &change.new.flags,
        }
    }
}

pub fn json(changes: &[Change]) -> serde_json::Value {
    serde_json::json!({ "files": changes.iter().map(FileReport::of).collect::<Vec<_>>() })
}

/// Each section's category and aim, and the diff.
pub fn preview(change: &Change) -> String {
    let colour = Colour::for_stdout();
    let mut text = colour.paint(Style::Bold, safe_name(&change.path)) + "\n";
    for SectionReport { line, heading, category, .. } in &change.new.sections {
        let heading = if heading.is_empty() { "(no heading)" } else { heading };
        text += &format!("{line:>6}  {category:<19}  {:<12}  {}\n", category.aim(), term::safe(heading));
    }
    let diff = TextDiff::configure()
        .algorithm(Algorithm::Myers)
        .timeout(DIFF_TIME)
        .diff_lines(&change.old, &change.new.text);
    for hunk in diff.unified_diff().context_radius(1).iter_hunks() {
        text += &(colour.paint(Style::Cyan, hunk.header()) + "\n");
        for line in hunk.iter_changes() {
            let shown = format!("{}{}", line.tag(), term::safe_line(line.value()));
            text += &match line.tag() {
                ChangeTag::Delete => colour.paint(Style::Red, shown),
                ChangeTag::Insert => colour.paint(Style::Green, shown),
                ChangeTag::Equal => shown,
            };
        }
    }
    text + "\n"
}

pub fn outcome(change: &Change) -> String {
    let colour = Colour::for_stdout();
    let report = FileReport::of(change);
    let state = match (report.changed, report.written) {
        (false, _) => "nothing to cut",
        (true, false) => "not written",
        (true, true) => "written",
    };
    let (name, before, after) =
        (safe_name(&change.path), grouped(report.lines_before), grouped(report.lines_after));
    let mut text = format!("{}: {state}\n", colour.paint(Style::Bold, name));
    text += &format!("  {:<19}  {before} -> {after} lines, {} (estimated)\n", "size", report.size.text());
    for CategoryReport { category, aim, size } in &report.categories {
        text += &format!("  {category:<19}  {} (aim {aim})\n", size.text());
    }
    for (label, path) in [("backup", &report.backup), ("archive", &report.archive)] {
        text.extend(path.iter().map(|path| format!("  {label:<19}  {}\n", term::safe(path))));
    }
    for Finding { line, message, .. } in report.flags {
        let label = colour.paint(Style::Yellow, format_args!("{:<19}", "flag"));
        text += &format!("  {label}  line {line}: {}\n", term::safe(message));
    }
    text
}

pub fn losses(old: &Path, new: &Path, losses: &[Loss]) -> String {
    let (old, new) = (safe_name(old), safe_name(new));
    if losses.is_empty() {
        return format!("{new} keeps every heading, specific, rule, negation and statement of {old}\n");
    }
    losses
        .iter()
        .map(|Loss { line, kind, text }| format!("{old}:{line}: lost {kind}: {}\n", term::safe(text)))
        .collect()
}

fn safe_name(path: &Path) -> String {
    term::safe(&path.to_string_lossy()).into_owned()
}
