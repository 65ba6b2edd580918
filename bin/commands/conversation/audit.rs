//! `squeeze audit`: what fills the context, and how much of it is waste.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use squeeze::estimate_tokens;
use squeeze_transcript::{Audit, Repeated, Wasted, counted, turns};

use super::Target;
use super::session::Session;
use crate::config::Config;
use crate::sys::term::{self, Colour, Style, bar, grouped, safe};

/// Less than this is not worth interrupting anyone for.
const BRIEF_FLOOR_TOKENS: usize = 5_000;
/// `--json` has the rest.
const MAX_LISTED: usize = 15;
const HEALTHY: &str = "Context is healthy, no compression needed.\n";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// The size of the context window, in tokens [default: what the client says, else its usual size]
    #[arg(long, value_name = "N")]
    window: Option<NonZeroUsize>,
    /// Print one line, and only if over 5,000 tokens can be recovered
    #[arg(long)]
    brief: bool,
    /// Print everything, as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let options = Config::load()?.options;
        let (path, conversation) = self.target.open()?;
        let window = self.window.map(NonZeroUsize::get).or_else(|| Session::of_transcript(&path)?.window());
        let audit = conversation.audit(window, &options)?;
        if self.json {
            term::print_json(&audit)?;
        } else if self.brief {
            term::print(brief(&audit).map_or(String::new(), |line| line + "\n"))?;
        } else if is_worth_reading(&audit) {
            term::print(report(&audit, Colour::for_stdout()))?;
        } else {
            term::print(HEALTHY)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub fn brief(audit: &Audit) -> Option<String> {
    let largest = audit.actions.first().filter(|_| audit.recoverable_tokens > BRIEF_FLOOR_TOKENS)?;
    Some(format!(
        "Context is {}% full; about {} tokens can be recovered, {} of them from {}. See `squeeze audit`.",
        audit.window.percent,
        grouped(audit.recoverable_tokens),
        grouped(largest.tokens),
        largest.kind.name(),
    ))
}

/// A window that is filling up is never called healthy, however little of it is waste.
fn is_worth_reading(audit: &Audit) -> bool {
    audit.window.warning.is_some()
        || estimate_tokens(report(audit, Colour::default()).as_bytes()) <= audit.recoverable_tokens
}

fn report(audit: &Audit, colour: Colour) -> String {
    let recoverable = format!("Waste: about {} tokens can be recovered", grouped(audit.recoverable_tokens));
    let sections = [
        (format!("Calls: {} in {}", audit.tool_calls, counted(audit.turns, "turn")), tools(audit, colour)),
        (recoverable, kinds(audit)),
        ("Largest items".to_owned(), listed(audit.waste.iter().map(item))),
        ("Loops".to_owned(), listed(audit.loops.iter().map(repeated))),
        ("Actions".to_owned(), actions(audit)),
    ];
    let mut text = window(audit, colour);
    for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        text += &format!("\n{}\n", colour.paint(Style::Bold, heading));
        text.extend(lines.iter().map(|line| format!("  {line}\n")));
    }
    text + &format!("\n/compact {}\n", safe(&audit.compact_instructions))
}

fn window(audit: &Audit, colour: Colour) -> String {
    let window = &audit.window;
    let (style, advice) = match window.warning {
        None => (Style::Green, ""),
        Some(..=70) => (Style::Yellow, "Compact at the next pause."),
        Some(..=85) => (Style::Red, "Compact now."),
        Some(_) => (Style::Red, "Save a hand-off note, and compact at once."),
    };
    let mut text = format!(
        "{} {} {}%, about {} of {} tokens{}\n",
        colour.paint(Style::Bold, "Context"),
        colour.paint(style, bar(window.used as u64, window.size as u64, 30)),
        window.percent,
        grouped(window.used),
        grouped(window.size),
        if window.size_assumed { " (assumed; set it with --window)" } else { "" },
    );
    if let Some(level) = window.warning {
        text += &colour.paint(style, format_args!("Warning: the window is at least {level}% full. {advice}"));
        text.push('\n');
    }
    text
}

fn tools(audit: &Audit, colour: Colour) -> Vec<String> {
    let mut tools: Vec<_> = audit.by_tool.iter().map(|(name, used)| (safe(name), used)).collect();
    tools.sort_by_key(|(_, used)| Reverse(used.tokens));
    let most = tools.first().map_or(0, |(_, used)| used.tokens as u64);
    let width =
        tools.iter().take(MAX_LISTED).map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(40);
    listed(tools.iter().map(|(name, used)| {
        let share = colour.paint(Style::Cyan, bar(used.tokens as u64, most, 16));
        format!("{name:width$.width$} {:>5} {:>9} tokens  {share}", grouped(used.calls), grouped(used.tokens))
    }))
}

fn kinds(audit: &Audit) -> Vec<String> {
    let kinds = audit.actions.iter();
    kinds.map(|kind| format!("{:>9}  {} ({})", grouped(kind.tokens), kind.kind.name(), kind.items)).collect()
}

fn item(item: &Wasted) -> String {
    format!("{:>9}  turn {:<4} {}: {}", grouped(item.tokens), item.turn, safe(&item.subject), item.reason)
}

fn repeated(found: &Repeated) -> String {
    let ending = if found.failed { "failed the same way" } else { "gave the same result" };
    format!("{}: {ending} {} times, {}", safe(&found.subject), found.turns.len(), turns(&found.turns))
}

fn actions(audit: &Audit) -> Vec<String> {
    let ranked = audit.actions.iter().zip(1..);
    ranked
        .map(|(advice, rank)| format!("{rank}. {} ({} tokens)", advice.action, grouped(advice.tokens)))
        .collect()
}

fn listed(lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = lines.len().saturating_sub(MAX_LISTED);
    lines
        .take(MAX_LISTED)
        .chain((more > 0).then(|| format!("and {} more, in --json", grouped(more))))
        .collect()
}
