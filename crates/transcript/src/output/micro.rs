//! The micro layer: the conversation itself, less its waste.

use std::collections::HashSet;
use std::io;

use crate::conversation::Conversation;
use crate::facts::Facts;
use crate::model::{Body, Call, Kind, Outcome};
use crate::output::cut::{self, Cut, Save};
use crate::output::document::{Document, Priority};
use crate::output::quotes::{REQUEST, quote};
use crate::text::{code, fenced, fingerprint};
use crate::waste::{Item, Protection, Superseded, Waste};
use squeeze_filter::Options;

/// A result that would keep fewer tokens than this goes whole.
const MIN_TRIMMED_TOKENS: usize = 150;
const THINNED: &str = "result cut";

/// What becomes of one item.
pub(crate) struct Decision {
    pub cut: Option<Cut>,
    /// It was cut to make room, and not only as waste.
    pub is_thinned: bool,
    priority: Priority,
}

/// The share of unprotected tool output that stays, in percent.
fn retention(turns: usize) -> usize {
    match turns {
        ..20 => 70,
        20..=50 => 30,
        _ => 15,
    }
}

impl Item {
    /// The cut that removes a result's waste.
    pub(crate) fn waste_cut(&self, options: &Options) -> Option<Cut> {
        match self.waste? {
            (Waste::Chatter | Waste::ReplacedInput, _) => None,
            (Waste::ShellOutput, _) => Some(Cut::Filter(options.clone())),
            _ => self.superseded.map(|by| Cut::Stub(by.reason())),
        }
    }

    pub(crate) fn useful_tokens(&self) -> usize {
        self.tokens
            - self.waste.filter(|(kind, _)| *kind != Waste::ReplacedInput).map_or(0, |(_, tokens)| tokens)
    }
}

impl Conversation {
    /// One decision for each item: its waste goes, then the least valuable output that is over its share.
    pub(crate) fn decisions(
        &self,
        items: &[Item],
        facts: &Facts<'_>,
        options: &Options,
    ) -> io::Result<Vec<Decision>> {
        let entries = &self.history.entries;
        let decision = |(item, priority): (&Item, Priority)| Decision {
            cut: item.waste_cut(options),
            is_thinned: false,
            priority,
        };
        let mut decisions: Vec<Decision> = items.iter().zip(self.priorities(items)?).map(decision).collect();

        let is_output =
            |at: &usize| items[*at].protection.is_none() && entries[items[*at].entry].call().is_some();
        let mut outputs: Vec<usize> = (0..items.len()).filter(is_output).collect();
        let in_context = entries.iter().filter(|entry| entry.in_context);
        let turns = in_context.filter(|entry| matches!(entry.body, Body::Response(_))).count();
        let allowance = outputs.iter().map(|at| items[*at].tokens).sum::<usize>() * retention(turns) / 100;
        let mut excess =
            outputs.iter().map(|at| items[*at].useful_tokens()).sum::<usize>().saturating_sub(allowance);

        let unresolved: HashSet<usize> = facts.unresolved().map(|failure| failure.last.entry).collect();
        outputs.retain(|at| items[*at].superseded.is_none() && !unresolved.contains(&items[*at].entry));
        outputs.sort_by(|a, b| decisions[*a].priority.total_cmp(&decisions[*b].priority));
        let stub_tokens = cut::stub_tokens(THINNED);
        for at in outputs {
            if excess == 0 {
                break;
            }
            let size = items[at].useful_tokens();
            let (cut, left) = match size.saturating_sub(excess) {
                ..MIN_TRIMMED_TOKENS => (Cut::Stub(THINNED.to_owned()), stub_tokens),
                left => {
                    let mut options = options.clone();
                    options.budget = Some(left);
                    (Cut::Filter(options), left)
                }
            };
            if left < size {
                (decisions[at].cut, decisions[at].is_thinned) = (Some(cut), true);
                excess = excess.saturating_sub(size - left);
            }
        }
        Ok(decisions)
    }

    /// Importance, times how recent, times how much of it no later item says again.
    pub(crate) fn priorities(&self, items: &[Item]) -> io::Result<Vec<Priority>> {
        let (mut priorities, mut later_lines) = (vec![0.0; items.len()], HashSet::new());
        for (at, item) in items.iter().enumerate().rev() {
            let importance = match (&self.history.entries[item.entry].body, item.protection) {
                (Body::Prompt(_), _) => {
                    priorities[at] = REQUEST;
                    continue;
                }
                (Body::Injected(_), _) => continue,
                (_, Some(Protection::Recent)) => 400.0,
                _ if item.superseded.is_some() => 0.1,
                (Body::Summary(_) | Body::Reply(_), _) => 30.0,
                (_, Some(Protection::UnderReview | Protection::UsersWords)) => 100.0,
                (Body::Call(call), Some(_)) if call.kind() == Kind::Edit || call.failed() => 20.0,
                (_, Some(_)) => 10.0,
                // A subagent's report or a fetched page costs more to get again than a command's output.
                (Body::Call(call), None) if call.kind() == Kind::Other => 3.0,
                (Body::Call(call), None) if call.failed() => 2.0,
                _ => 1.0,
            };
            let text = self.text(item.entry)?;
            let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
            let (all, new) = lines.fold((0, 0), |(all, new), line| {
                (all + 1, new + usize::from(later_lines.insert(fingerprint(line))))
            });
            let uniqueness = 0.2 + 0.8 * new as Priority / all.max(1) as Priority;
            let recency = 0.5 + 0.5 * at as Priority / items.len() as Priority;
            priorities[at] = importance * recency * uniqueness;
        }
        Ok(priorities)
    }

    /// Adds each item as a piece. The ids in its markers are samples until [`Self::save_cuts`].
    pub(crate) fn narrate(
        &self,
        items: &[Item],
        decisions: &[Decision],
        document: &mut Document,
    ) -> io::Result<()> {
        for (at, (item, decision)) in items.iter().zip(decisions).enumerate() {
            let text = self.render(item, item.waste.is_some(), decision.cut.as_ref(), &mut cut::dry_run)?;
            if !text.is_empty() {
                document.block(decision.priority, decision.cut.is_some().then_some(at), text);
            }
        }
        Ok(())
    }

    /// Saves the originals of the cuts that are still in `document`.
    pub(crate) fn save_cuts(
        &self,
        items: &[Item],
        decisions: &[Decision],
        document: &mut Document,
        save: &mut Save<'_>,
    ) -> io::Result<()> {
        for piece in document.pieces() {
            if let (Some(at), Some(text)) = (piece.item, piece.text_mut()) {
                *text = self.render(&items[at], true, decisions[at].cut.as_ref(), save)?;
            }
        }
        Ok(())
    }

    /// One entry as text. What the client injected is left out, since it would inject it again.
    pub(crate) fn render(
        &self,
        item: &Item,
        drop_waste: bool,
        cut: Option<&Cut>,
        save: &mut Save<'_>,
    ) -> io::Result<String> {
        let (at, entry) = (item.entry, &self.history.entries[item.entry]);
        let (speaker, words) = match &entry.body {
            Body::Prompt(_) => ("User", self.text(at)?),
            Body::Reply(_) if drop_waste => ("Assistant", self.reply_without_chatter(at)?),
            Body::Reply(_) => ("Assistant", self.text(at)?),
            Body::Summary(_) => ("Summary of earlier turns", self.text(at)?),
            Body::Call(call) => {
                let replaced = item.superseded.filter(|by| drop_waste && by.how == Waste::ReplacedInput);
                return self.render_call(entry.turn, call, replaced, cut, save);
            }
            Body::Injected(_) | Body::Response(_) => return Ok(String::new()),
        };
        Ok(if words.trim().is_empty() { String::new() } else { quote(speaker, entry.turn, words.trim()) })
    }

    fn render_call(
        &self,
        turn: usize,
        call: &Call,
        replaced: Option<Superseded>,
        cut: Option<&Cut>,
        save: &mut Save<'_>,
    ) -> io::Result<String> {
        let subject = call.subject();
        let is_plain_command = call.actions.iter().all(|action| action.is_shell)
            && !subject.contains('\n')
            && !subject.ends_with(']');
        let input = match replaced {
            Some(by) => {
                let place = format!("line {} of the transcript", call.input.line);
                format!("{} {}", code(&self.label(call)), cut::stub(&by.reason(), &place))
            }
            None if is_plain_command => code(&subject),
            None => self.source.with_json(call.input, |input| input.0.to_owned())?,
        };
        let mut outcomes = call.actions.iter().map(|action| action.outcome);
        let ending = match outcomes.find(|outcome| *outcome != Outcome::Done) {
            _ if call.result.is_none() => " (no result)".to_owned(),
            Some(Outcome::Failed(Some(status))) => format!(" (status {status})"),
            Some(Outcome::Inconclusive) => " (no verdict)".to_owned(),
            Some(Outcome::Running | Outcome::Polled) => " (still running)".to_owned(),
            Some(Outcome::Denied) => " (refused)".to_owned(),
            Some(_) => " (failed)".to_owned(),
            None => String::new(),
        };
        let output = match self.output_after(call, cut, save)? {
            output if output.trim().is_empty() => String::new(),
            output if output.contains('\n') => format!("\n{}", fenced(&output)),
            output => format!("\n> {output}"),
        };
        Ok(format!("{}{ending}{output}", quote(&call.tool, turn, &input)))
    }
}
