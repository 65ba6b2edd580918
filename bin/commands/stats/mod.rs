//! `squeeze stats`: how much less the reader had to read.

mod summary;

use std::cmp::Reverse;
use std::process::ExitCode;

use jiff::tz::TimeZone;
use summary::{Row, Summary, Tally};

use crate::store::stats;
use crate::sys::term::{self, Colour, Style, grouped};

const DAYS_SHOWN: usize = 14;
const PROGRAMS_SHOWN: usize = 5;
const BAR_WIDTH: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON, with every day and program
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let summary = Summary::of(&stats::read(), &TimeZone::system());
        if self.json {
            term::print_json(&summary)?;
        } else if summary.by_type.is_empty() {
            term::print("No runs yet. Try: squeeze run cargo test\n")?;
        } else {
            term::print(render(&summary, Colour::for_stdout()))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn render(Summary { total, by_type, by_program, by_day }: &Summary, colour: Colour) -> String {
    let mut recalled: Vec<_> = by_program.iter().filter(|row| row.tally.recalls > 0).collect();
    recalled.sort_by_key(|row| Reverse(row.tally.recalls));
    recalled.truncate(PROGRAMS_SHOWN);
    let mut least_cut: Vec<_> = by_program.iter().collect();
    least_cut.sort_by_key(|row| Reverse(1000 * row.tally.tokens_after / row.tally.tokens_before.max(1)));
    least_cut.truncate(PROGRAMS_SHOWN);
    let all = Row { name: "all runs".into(), tally: *total };
    let tables = [
        ("Total", vec![&all]),
        ("By type", by_type.iter().collect()),
        ("By day", by_day[by_day.len().saturating_sub(DAYS_SHOWN)..].iter().collect()),
        ("Recalled most", recalled),
        ("Cut least", least_cut),
    ];

    let names = tables.iter().flat_map(|(_, rows)| rows).map(|row| term::safe(&row.name).chars().count());
    let width = names.fold("Recalled most".len(), usize::max);
    let line = |name: &str, [runs, before, after, recalls, saved]: [&str; 5]| {
        format!("{name:width$} {runs:>6} {before:>11} {after:>10} {recalls:>7} {saved:>6}")
    };
    let saved = colour.paint(Style::Bold, grouped(total.tokens_saved));
    let mut text = format!(
        "{saved} tokens kept out of context, after {} were recalled.\n",
        grouped(total.tokens_recalled)
    );
    if total.tokens_unchanged > 0 {
        text +=
            &format!("{} of them were unchanged since an earlier output.\n", grouped(total.tokens_unchanged));
    }
    for (title, rows) in tables.iter().filter(|(_, rows)| !rows.is_empty()) {
        let heading = line(title, ["runs", "before", "after", "recalls", "saved"]);
        text += &format!("\n{}\n", colour.paint(Style::Bold, heading));
        for Row { name, tally } in rows {
            let Tally { runs, tokens_before, tokens_after, recalls, tokens_saved, .. } = *tally;
            let percent = if tokens_before == 0 { "-".into() } else { format!("{}%", tally.percent_saved()) };
            let figures = [
                &*grouped(runs),
                &grouped(tokens_before),
                &grouped(tokens_after),
                &grouped(recalls),
                &percent,
            ];
            let bar = term::bar(tokens_saved.max(0) as u64, tokens_before, BAR_WIDTH);
            text += &format!("{} {}\n", line(&term::safe(name), figures), colour.paint(Style::Green, bar));
        }
    }
    let note = "Tokens are estimates, and count only what the reader would have seen.";
    text + "\n" + &colour.paint(Style::Dim, note) + "\n"
}
