//! Cutting the text of a result to what the client shows. Each block keeps its place, so a caption stays by its image.

use serde_json::Value;
use squeeze::{ClientLimits, estimate_tokens};

use super::{LIMITS, MIN_BYTES, filter, length, texts};
use crate::job::Job;

/// What all content is cut to. Within this it also passes the client's limit in tokens.
const BUDGET: usize = 10_000;
/// With less room than this, a block would be little but its closing line.
const MIN_SHARE: usize = 4 * MIN_BYTES;

pub fn cut_to_fit(result: &mut Value, job: &Job) -> Option<()> {
    if share(result) < MIN_SHARE {
        join_neighbours(result.as_array_mut()?);
    }
    let share = share(result);
    for text in texts(result).into_iter().filter(|text| length(text) > share) {
        let mut job = job.clone();
        let budget = (BUDGET * share / LIMITS.success_bytes).min(estimate_tokens(text.as_bytes()) / 2);
        job.options.budget = job.options.budget.filter(|&own| own < budget).or(Some(budget));
        job.options.client = Some(ClientLimits { success_bytes: share, failure_bytes: share });
        *text = filter(text, job)?;
    }
    Some(())
}

/// The room for each long text, when the shorter ones stay whole.
fn share(result: &mut Value) -> usize {
    let mut lengths: Vec<_> = texts(result).into_iter().map(|text| length(text)).collect();
    lengths.sort_unstable();
    let mut room = LIMITS.success_bytes;
    for (length, left) in lengths.iter().zip((1..=lengths.len()).rev()) {
        if *length > room / left {
            return room / left;
        }
        room -= length;
    }
    usize::MAX
}

/// Makes one block of those that follow each other, but for the short ones beside an image.
fn join_neighbours(blocks: &mut Vec<Value>) {
    let is_other = |at: usize| blocks.get(at).is_some_and(|block| !block["text"].is_string());
    let may_join = |(at, block): (usize, &Value)| {
        let is_beside_other = is_other(at.wrapping_sub(1)) || is_other(at + 1);
        block["text"].as_str().is_some_and(|text| text.len() >= MIN_BYTES || !is_beside_other)
    };
    let joinable: Vec<_> = blocks.iter().enumerate().map(may_join).collect();
    for (at, mut block) in std::mem::take(blocks).into_iter().enumerate() {
        let last = blocks.last_mut().filter(|_| joinable[at] && joinable[at - 1]);
        match (last.map(|last| &mut last["text"]), block.get_mut("text")) {
            (Some(Value::String(last)), Some(Value::String(text))) => last.extend(["\n", text]),
            _ => blocks.push(block),
        }
    }
}
