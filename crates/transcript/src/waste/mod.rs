//! Gives each entry in context one verdict: protected, waste of one kind, or neither.

mod chatter;
mod loops;

use std::collections::HashMap;
use std::io;

use serde::Serialize;

use self::chatter::without_chatter;
use crate::conversation::Conversation;
use crate::facts::Facts;
use crate::model::{Body, Call, Excerpt, Kind, Lines, TaskChange, Write};
use crate::output::cut::{self, Cut};
use crate::prompts::answers::users_answer;
use crate::text::{sampled_tokens, tokens};
use squeeze_filter::Options;

const RECENT_MESSAGES: usize = 4;
const SMALL_RESULT_TOKENS: usize = 250;
/// Counting is the slowest step of an audit, so with more results than any window holds, it samples.
const MAX_COUNTED_BYTES: usize = 8 << 20;
/// About what a provider counts for an image.
const MEDIA_TOKENS: usize = 1_500;
/// How many earlier results and prompts a reply may echo.
const ECHO_REACH: usize = 3;
/// How many later reads of a file are compared with a read.
const REREAD_REACH: usize = 64;

/// Why some text in the context is of no more use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Waste {
    /// The file was edited later.
    StaleRead,
    /// The same lines were read again.
    SupersededRead,
    /// What the filter cuts from a command's output.
    ShellOutput,
    /// The same search was made again.
    RepeatedSearch,
    /// The same call failed again in the same way.
    RepeatedFailure,
    /// A later call gave a new version of this one's plan, task list or file.
    ReplacedInput,
    /// The assistant's preambles, echoes and sign-offs.
    Chatter,
}

impl Waste {
    /// Its name in a report.
    pub fn name(self) -> &'static str {
        match self {
            Waste::StaleRead => "stale reads",
            Waste::SupersededRead => "superseded reads",
            Waste::ShellOutput => "shell output",
            Waste::RepeatedSearch => "repeated searches",
            Waste::RepeatedFailure => "repeated failures",
            Waste::ReplacedInput => "replaced plans and files",
            Waste::Chatter => "preambles, echoes and sign-offs",
        }
    }
}

/// Why an entry is never counted as recoverable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Protection {
    Recent,
    SmallResult,
    FreshRead,
    CurrentSearch,
    EditConfirmation,
    UnderReview,
    UsersWords,
    Media,
}

/// A later call that makes an earlier one redundant.
#[derive(Clone, Copy)]
pub(crate) struct Superseded {
    pub how: Waste,
    pub turn: usize,
}

impl Superseded {
    pub fn reason(self) -> String {
        let what = match self.how {
            Waste::StaleRead => "stale read, the file was edited",
            Waste::SupersededRead => "superseded, read again",
            Waste::RepeatedFailure => "failed the same way again",
            Waste::ReplacedInput => "input replaced",
            _ => "searched again",
        };
        format!("{what} at turn {}", self.turn)
    }
}

/// One entry that is in context.
pub(crate) struct Item {
    pub entry: usize,
    /// Of its text, or of a call's result.
    pub tokens: usize,
    /// Of a call's input.
    pub input_tokens: usize,
    pub result_bytes: usize,
    pub protection: Option<Protection>,
    /// Set for protected calls too, which are counted but never cut.
    pub superseded: Option<Superseded>,
    /// The kind of waste, and the tokens that cutting it recovers.
    pub waste: Option<(Waste, usize)>,
}

impl Conversation {
    /// The verdicts, in order. `options` are the user's for the filter.
    pub(crate) fn assess(&self, facts: &Facts<'_>, options: &Options) -> io::Result<Vec<Item>> {
        let in_context = || self.history.entries.iter().enumerate().filter(|(_, found)| found.in_context);
        let bytes: usize =
            in_context().filter_map(|(_, found)| found.call()?.result).map(|result| result.len).sum();
        let count = if bytes > MAX_COUNTED_BYTES { sampled_tokens } else { tokens };
        let mut items = Vec::new();
        for (entry, found) in in_context() {
            let (content, input_tokens) = match &found.body {
                Body::Response(_) => continue,
                Body::Call(call) => (
                    self.source.content(call.result.unwrap_or_default())?,
                    self.source.with_json(call.input, |input| count(input.0))?,
                ),
                Body::Prompt(span) | Body::Reply(span) | Body::Summary(span) | Body::Injected(span) => {
                    (self.source.content(*span)?, 0)
                }
            };
            items.push(Item {
                entry,
                tokens: count(&content.text) + content.media * MEDIA_TOKENS,
                input_tokens,
                result_bytes: content.text.len(),
                protection: (content.media > 0).then_some(Protection::Media),
                superseded: None,
                waste: None,
            });
        }
        self.find_superseded(&mut items)?;
        let (recent_words, recent_results) = self.recent();
        for item in &mut items {
            item.protection = match &self.history.entries[item.entry].body {
                Body::Call(_) if item.entry >= recent_results => Some(Protection::Recent),
                Body::Call(call) => item.protection.or(self.protection(call, item, facts)?),
                Body::Prompt(_) | Body::Reply(_) if item.entry >= recent_words => Some(Protection::Recent),
                Body::Prompt(_) => Some(Protection::UsersWords),
                _ => None,
            };
            if let Some(replaced) = item.superseded.filter(|by| by.how == Waste::ReplacedInput) {
                let is_waste = item.entry < recent_words && item.input_tokens >= SMALL_RESULT_TOKENS;
                item.waste = is_waste
                    .then(|| (replaced.how, item.input_tokens - cut::stub_tokens(&replaced.reason())));
            } else if item.protection.is_none() {
                item.waste = self.waste(item, options)?.filter(|(_, tokens)| *tokens > 0);
            }
        }
        Ok(items)
    }

    /// The first entries whose words, and whose results, lie in the last four messages. A prompt,
    /// a response and the results of a response are one message each.
    fn recent(&self) -> (usize, usize) {
        let entries = &self.history.entries;
        let (mut messages, mut has_results) = (0, false);
        for (at, entry) in entries.iter().enumerate().rev() {
            match &entry.body {
                Body::Call(call) => has_results |= call.result.is_some(),
                Body::Prompt(_) => messages += 1,
                Body::Response(_) => messages += 1 + usize::from(std::mem::take(&mut has_results)),
                _ => {}
            }
            if messages > RECENT_MESSAGES {
                // The results of this response are the fourth message, and its words the fifth.
                let next = entries[at..].iter().take_while(|later| later.turn == entry.turn).count();
                return (at + next, at);
            } else if messages == RECENT_MESSAGES {
                return (at, at);
            }
        }
        (0, 0)
    }

    fn protection(&self, call: &Call, item: &Item, facts: &Facts<'_>) -> io::Result<Option<Protection>> {
        let is_current = item.superseded.is_none() && call.succeeded();
        let mut paths = call.actions.iter().flat_map(|action| &action.reads).map(|excerpt| &excerpt.path);
        Ok(match call.kind() {
            _ if item.tokens < SMALL_RESULT_TOKENS => Some(Protection::SmallResult),
            Kind::Read if is_current => Some(Protection::FreshRead),
            Kind::Search if is_current => Some(Protection::CurrentSearch),
            Kind::Edit if call.succeeded() => Some(Protection::EditConfirmation),
            Kind::Read if paths.any(|path| facts.is_under_review(path)) => Some(Protection::UnderReview),
            _ if !users_answer(self, call)?.is_empty() => Some(Protection::UsersWords),
            _ => None,
        })
    }

    fn waste(&self, item: &Item, options: &Options) -> io::Result<Option<(Waste, usize)>> {
        let (kind, left) = match (&self.history.entries[item.entry].body, item.superseded) {
            (Body::Reply(_), _) => match self.reply_without_chatter(item.entry)? {
                rest if rest.len() == self.text(item.entry)?.trim().len() => return Ok(None),
                rest => (Waste::Chatter, tokens(&rest)),
            },
            (Body::Call(_), Some(superseded)) => (superseded.how, cut::stub_tokens(&superseded.reason())),
            (Body::Call(call), None) if call.kind() == Kind::Command => {
                let Some(filtered) = self.cut(call, &Cut::Filter(options.clone()), &mut cut::dry_run)? else {
                    return Ok(None);
                };
                (Waste::ShellOutput, tokens(&filtered))
            }
            _ => return Ok(None),
        };
        Ok(Some((kind, item.tokens.saturating_sub(left))))
    }

    pub(crate) fn reply_without_chatter(&self, entry: usize) -> io::Result<String> {
        without_chatter(&self.text(entry)?, || {
            let earlier = (0..entry).rev().filter_map(|at| match &self.history.entries[at].body {
                Body::Call(call) => Some(self.output(call)),
                Body::Prompt(_) => Some(self.text(at)),
                _ => None,
            });
            earlier.take(ECHO_REACH).collect()
        })
    }

    fn find_superseded(&self, items: &mut [Item]) -> io::Result<()> {
        let mut later = Later::default();
        for item in items.iter_mut().rev() {
            let entry = &self.history.entries[item.entry];
            let Some(call) = entry.call().filter(|call| call.result.is_some()) else { continue };
            let replaced = later.input(call, entry.turn);
            item.superseded = match call.kind() {
                _ if replaced.is_some() => replaced,
                _ if call.failed() => later.failure(self, call, entry.turn)?,
                _ if call.is_partial() => None,
                Kind::Read => later.read(call, entry.turn, item.tokens),
                Kind::Search => later.search(self, call, entry.turn)?,
                _ => None,
            };
            for Write { path, .. } in call.actions.iter().flat_map(|action| action.written()) {
                later.edits.insert(path, entry.turn);
                later.edit_count += 1;
            }
        }
        Ok(())
    }
}

/// What comes after the call at hand, in a walk from the end.
#[derive(Default)]
struct Later<'a> {
    /// The turn of each file's next edit.
    edits: HashMap<&'a str, usize>,
    edit_count: usize,
    /// Each file's later reads, nearest last: their lines, turn and tokens.
    reads: HashMap<&'a str, Vec<(Lines, usize, usize)>>,
    /// Each search's next run, its turn, and the count of edits after it.
    searches: HashMap<u64, (&'a Call, usize, usize)>,
    /// The turn of the last failure, by call and outcome.
    failures: HashMap<(u64, u64), usize>,
    /// The turn at which the plan, the task list and each file are next given whole.
    versions: HashMap<Subject<'a>, usize>,
}

/// What a call's input may hold a version of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject<'a> {
    Plan,
    Tasks,
    File(&'a str),
}

impl<'a> Later<'a> {
    fn input(&mut self, call: &'a Call, turn: usize) -> Option<Superseded> {
        let [action] = &call.actions[..] else { return None };
        let (subjects, is_whole) = match (action.kind, &action.tasks) {
            // A plan that the user sends back is still the latest.
            (Kind::Plan, _) => (vec![Subject::Plan], true),
            (_, Some(TaskChange::Replace(_))) => (vec![Subject::Tasks], call.succeeded()),
            (Kind::Edit, _) => (
                action.writes.iter().map(|write| Subject::File(&write.path)).collect(),
                action.overwrites && call.succeeded(),
            ),
            _ => return None,
        };
        let replaced: Option<Vec<usize>> =
            subjects.iter().map(|subject| self.versions.get(subject).copied()).collect();
        self.versions.extend(subjects.into_iter().filter(|_| is_whole).map(|subject| (subject, turn)));
        Some(Superseded { how: Waste::ReplacedInput, turn: replaced?.into_iter().max()? })
    }

    fn read(&mut self, call: &'a Call, turn: usize, tokens: usize) -> Option<Superseded> {
        let excerpts: Vec<&Excerpt> = call.actions.iter().flat_map(|action| &action.reads).collect();
        let share = tokens / excerpts.len().max(1);
        let superseded = |excerpt: &&Excerpt| {
            if let Some(&turn) = self.edits.get(&*excerpt.path) {
                return Some(Superseded { how: Waste::StaleRead, turn });
            }
            // A much shorter result is a preview, or the client's notice that nothing has changed.
            let mut later = self.reads.get(&*excerpt.path)?.iter().rev().take(REREAD_REACH);
            let (_, turn, _) =
                later.find(|(lines, _, tokens)| lines.covers(excerpt.lines) && tokens * 5 >= share * 3)?;
            Some(Superseded { how: Waste::SupersededRead, turn: *turn })
        };
        // A read of several files is redundant only if it is for each of them.
        let verdicts: Option<Vec<Superseded>> = excerpts.iter().map(superseded).collect();
        for excerpt in excerpts {
            self.reads.entry(&excerpt.path).or_default().push((excerpt.lines, turn, tokens));
        }
        verdicts?.into_iter().min_by_key(|verdict| verdict.how)
    }

    fn search(
        &mut self,
        conversation: &Conversation,
        call: &'a Call,
        turn: usize,
    ) -> io::Result<Option<Superseded>> {
        let Some((next, turn, edit_count)) = self.searches.insert(call.key(), (call, turn, self.edit_count))
        else {
            return Ok(None);
        };
        let is_repeat = edit_count == self.edit_count
            || conversation.outcome_key(call)? == conversation.outcome_key(next)?;
        Ok(is_repeat.then_some(Superseded { how: Waste::RepeatedSearch, turn }))
    }

    fn failure(
        &mut self,
        conversation: &Conversation,
        call: &Call,
        turn: usize,
    ) -> io::Result<Option<Superseded>> {
        let outcome = (call.key(), conversation.outcome_key(call)?);
        let again = self.failures.get(&outcome).map(|&turn| Superseded { how: Waste::RepeatedFailure, turn });
        self.failures.entry(outcome).or_insert(turn);
        Ok(again)
    }
}
