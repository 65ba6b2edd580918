//! A smaller context, in one of three layers.

use std::collections::HashSet;
use std::io;

use crate::conversation::Conversation;
use crate::facts::Facts;
use crate::facts::earlier_notes::without_notes;
use crate::model::{Body, Call, Kind};
use crate::output::audit::advise;
use crate::output::cut::{self, Cut, Save};
use crate::output::document::{Document, ESSENTIAL, Priority, list_item};
use crate::output::micro::Decision;
use crate::output::quotes::{REQUEST, quote};
use crate::prompts::statements::Class;
use crate::text::{code, counted, fenced, tokens};
use crate::waste::Item;
use squeeze_filter::Options;

/// An unresolved error keeps at most this many tokens, and under a budget, at least the second figure.
const MAX_ERROR_TOKENS: usize = 2_000;
const MIN_ERROR_TOKENS: usize = 250;
/// What the auto layer quotes of a command's last output.
const OUTCOME_TOKENS: usize = 120;
/// And of a subagent's report or a fetched page.
const REPORT_TOKENS: usize = 500;
/// The aim of a layer never goes below this, so that a short conversation keeps its few findings.
const FLOOR_TOKENS: usize = 400;

/// How much of the conversation stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// The conversation less its waste.
    Micro,
    /// What is known, what was decided, and the current task.
    Auto,
    /// Constraints, state and intent.
    Full,
}

/// What a compaction did. Tokens are estimates of the conversation's own text.
pub struct Sizes {
    /// Tokens in context.
    pub before: usize,
    /// Tokens left.
    pub after: usize,
    /// What stayed, in phrases.
    pub preserved: Vec<String>,
    /// What went, in phrases.
    pub dropped: Vec<String>,
}

/// A smaller context.
pub struct Compaction {
    /// Markdown.
    pub text: String,
    /// What it took.
    pub sizes: Sizes,
}

/// What the layers are written from.
struct Writer<'a> {
    conversation: &'a Conversation,
    facts: Facts<'a>,
    items: Vec<Item>,
    budget: Option<usize>,
    document: Document,
}

impl Conversation {
    /// Writes `layer`, in at most `budget` tokens unless what every layer keeps is larger. It is never
    /// larger than the context.
    pub fn compact(
        &self,
        layer: Layer,
        budget: Option<usize>,
        options: &Options,
        save: &mut Save<'_>,
    ) -> io::Result<Compaction> {
        let facts = Facts::of(self)?;
        let items = self.assess(&facts, options)?;
        let (before, uncut) = (self.own_tokens(&items), self.uncut(&items)?);
        let closing = closing_line(&uncut, save);
        let room = |tokens_in_all: usize| tokens_in_all.saturating_sub(tokens(&closing) + 1);
        let mut writer = Writer { conversation: self, facts, items, budget, document: Document::default() };
        let mut decisions = Vec::new();
        match layer {
            Layer::Micro => decisions = writer.micro(options, save)?,
            Layer::Auto => writer.auto(save)?,
            Layer::Full => writer.full(save)?,
        }
        let Writer { mut document, facts, items, .. } = writer;
        let mut dropped = waste_phrases(&items);
        dropped
            .extend(phrase(decisions.iter().filter(|decision| decision.is_thinned).count(), "lesser result"));
        if layer != Layer::Micro {
            dropped.extend(
                self.calls().any(|(_, call)| call.result.is_some()).then(|| "other tool output".to_owned()),
            );
            let aim = before * if layer == Layer::Auto { 40 } else { 15 } / 100;
            document.fit(room(aim.max(FLOOR_TOKENS.min(before))), REQUEST, tokens);
        }
        let budget = room(budget.unwrap_or(usize::MAX));
        document.fit(budget, ESSENTIAL, tokens);

        // Headings and quotes can cost more than was cut. Only rules that the context has lost are worth more cuts.
        let (whole, mut preserved) = (tokens(&uncut), preserved(&facts));
        let limit = room(before.min(whole));
        let is_lost = |entry: usize| !self.history.entries[entry].in_context;
        let has_lost_rules =
            facts.statements.iter().any(|said| said.what.class.is_rule() && is_lost(said.entry));
        if has_lost_rules {
            document.fit(limit, ESSENTIAL, tokens);
        }
        if tokens(&document.text()) > limit {
            document.fit(limit, Priority::INFINITY, tokens);
            if !has_lost_rules || document.sections().is_empty() {
                let preserved = vec!["all that is in context".to_owned()];
                let sizes = Sizes { before: whole, after: whole, preserved, dropped: Vec::new() };
                return Ok(Compaction { text: uncut, sizes });
            }
            preserved = vec![
                "what fits in the size of the context, rules first; `squeeze handoff` has more".to_owned(),
            ];
        }
        self.save_cuts(&items, &decisions, &mut document, save)?;
        // A real id may take more tokens than the sample did.
        document.fit(budget.min(limit), ESSENTIAL, tokens);
        dropped.extend(phrase(document.dropped(), "lesser item").map(|items| items + " to make room"));
        let text = document.text() + &closing;
        Ok(Compaction { sizes: Sizes { before, after: tokens(&text), preserved, dropped }, text })
    }

    /// The size of the context, without what the client injects.
    pub(crate) fn own_tokens(&self, items: &[Item]) -> usize {
        let own =
            items.iter().filter(|item| !matches!(self.history.entries[item.entry].body, Body::Injected(_)));
        own.map(|item| item.tokens + item.input_tokens).sum()
    }

    /// A successful call that is worth a mention, as a label and a text. Files are only pointed to.
    fn finding<'a>(&self, call: &'a Call) -> io::Result<Option<(&'a str, String)>> {
        let subject = code(&self.label(call));
        let (label, budget) = match call.kind() {
            Kind::Read => return Ok(Some(("Read", subject))),
            Kind::Search => ("Searched", OUTCOME_TOKENS),
            Kind::Command => ("Ran", OUTCOME_TOKENS),
            Kind::Other if !call.subject().is_empty() => (&*call.tool, REPORT_TOKENS),
            _ => return Ok(None),
        };
        let output = self.output_after(call, Some(&Cut::Excerpt(budget)), &mut |_| None)?;
        Ok(Some((
            label,
            if output.trim().is_empty() { subject } else { format!("{subject}\n{}", fenced(&output)) },
        )))
    }

    /// All that is in context, as text.
    fn uncut(&self, items: &[Item]) -> io::Result<String> {
        let mut whole = String::new();
        for item in items {
            let text = self.render(item, false, None, &mut cut::dry_run)?;
            whole.extend([text.as_str(), if text.is_empty() { "" } else { "\n" }]);
        }
        Ok(whole)
    }
}

/// The recall command for all that has no marker of its own.
fn closing_line(uncut: &str, save: &mut Save<'_>) -> String {
    let saved = save(uncut).filter(|recall| !recall.partial);
    format!(
        "[... uncut: {}]\n",
        saved.map_or("see the transcript".to_owned(), |recall| cut::recall_command(&recall.id))
    )
}

impl Writer<'_> {
    /// Returns what became of each item.
    fn micro(&mut self, options: &Options, save: &mut Save<'_>) -> io::Result<Vec<Decision>> {
        let conversation = self.conversation;
        // What the conversation below is sure to show needs no second copy.
        let has_budget = self.budget.is_some();
        let is_told = |entry: usize| !has_budget && conversation.history.entries[entry].in_context;
        self.statements("Constraints", |class, _| class == Class::Constraint);
        self.statements("Decisions Made", |class, _| class == Class::Decision);
        self.statements("Also Said by the User", |class, entry| class == Class::Remark && !is_told(entry));
        self.document.section("Conversation");
        let decisions = conversation.decisions(&self.items, &self.facts, options)?;
        conversation.narrate(&self.items, &decisions, &mut self.document)?;
        self.document.section("Current Task");
        self.errors(is_told, save)?;
        self.document.current_task(&self.facts);
        Ok(decisions)
    }

    fn auto(&mut self, save: &mut Save<'_>) -> io::Result<()> {
        self.statements("Constraints", |class, _| class == Class::Constraint);
        self.document.section("What We Know");
        self.state();
        self.findings()?;
        self.statements("Decisions Made", |class, _| class == Class::Decision);
        self.document.section("Current Task");
        self.intent()?;
        self.errors(|_| false, save)?;
        self.document.current_task(&self.facts);
        Ok(())
    }

    fn full(&mut self, save: &mut Save<'_>) -> io::Result<()> {
        self.statements("Constraints", |class, _| class.is_rule());
        self.document.section("State");
        self.state();
        if let Some(request) = self.facts.requests.last()
            && let Some(reply) = self.conversation.reply_to(request)?
        {
            self.document.item(50.0, &quote("Assistant", reply.turn, &reply.what));
        }
        self.errors(|_| false, save)?;
        self.document.section("Intent");
        self.intent()?;
        self.document.current_task(&self.facts);
        Ok(())
    }

    fn statements(&mut self, heading: &'static str, wanted: impl Fn(Class, usize) -> bool) {
        self.document.section(heading);
        for said in self.facts.statements.iter().filter(|said| wanted(said.what.class, said.entry)) {
            self.document.statement("", said);
        }
    }

    fn state(&mut self) {
        self.conversation.cited_notes(&self.facts).for_each(|note| self.document.item(REQUEST, &note));
        for file in self.conversation.changed_files(&self.facts) {
            self.document.item(REQUEST, &format!("Changed {file}"));
        }
    }

    /// The rest of what the user said before the current task, and the plans that were put to them.
    fn intent(&mut self) -> io::Result<()> {
        let is_task = |entry| self.facts.task().any(|task| task.entry == entry);
        for said in self.facts.statements.iter().filter(|said| !is_task(said.entry)) {
            if !said.what.class.is_rule() {
                self.document.statement("Earlier", said);
            }
        }
        for (label, plan) in self.conversation.plans()? {
            self.document.item(REQUEST, &quote(label, plan.turn, &plan.what));
        }
        Ok(())
    }

    fn errors(&mut self, is_told: impl Fn(usize) -> bool, save: &mut Save<'_>) -> io::Result<()> {
        let share = self.budget.unwrap_or(usize::MAX) / 2 / self.facts.unresolved().count().max(1);
        let share = share.clamp(MIN_ERROR_TOKENS, MAX_ERROR_TOKENS);
        for failure in self.facts.unresolved() {
            let text = match is_told(failure.last.entry) {
                true => format!("Unresolved: {}", self.conversation.failure_line(failure)),
                false => self.conversation.unresolved_error(failure, share, save)?,
            };
            self.document.item(ESSENTIAL, &text);
        }
        Ok(())
    }

    /// What the assistant found, how each command last ended, and which reads and searches still hold.
    fn findings(&mut self) -> io::Result<()> {
        let conversation = self.conversation;
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for (item, priority) in self.items.iter().zip(conversation.priorities(&self.items)?).rev() {
            let entry = &conversation.history.entries[item.entry];
            let (label, text) = match &entry.body {
                Body::Reply(_) => ("Assistant", conversation.reply_without_chatter(item.entry)?),
                Body::Summary(_) => ("Summary of earlier turns", conversation.text(item.entry)?),
                Body::Call(call)
                    if seen.insert(call.key()) && call.succeeded() && item.superseded.is_none() =>
                {
                    let Some(finding) = conversation.finding(call)? else { continue };
                    finding
                }
                _ => continue,
            };
            let text = without_notes(&text).unwrap_or(text);
            if !text.trim().is_empty() {
                found.push((priority, list_item(&quote(label, entry.turn, text.trim()))));
            }
        }
        found.into_iter().rev().for_each(|(priority, text)| self.document.block(priority, None, text));
        Ok(())
    }
}

fn phrase(count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| counted(count, noun))
}

pub(crate) fn waste_phrases(items: &[Item]) -> Vec<String> {
    advise(items).iter().map(|advice| format!("{} ({})", advice.kind.name(), advice.items)).collect()
}

fn preserved(facts: &Facts<'_>) -> Vec<String> {
    let phrases = [
        phrase(facts.of_class(Class::Constraint).count(), "constraint"),
        phrase(facts.of_class(Class::Decision).count(), "decision"),
        phrase(facts.of_class(Class::Remark).count(), "other remark"),
        (!facts.task.is_empty()).then(|| "the active task".to_owned()),
        phrase(facts.open_tasks.len(), "open step"),
        phrase(facts.unresolved().count(), "unresolved error"),
    ];
    phrases.into_iter().flatten().collect()
}
