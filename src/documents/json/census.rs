//! Counts the values at each path, to tell which records are odd.

use super::tree::{Kind, Node};
use crate::text::{Memory, Text, hash, mix, words};

/// A path with more values than this holds ids or free text, so no value of it is odd.
const MAX_VALUES: u32 = 16;
/// What is in at most one record in this many is odd.
const ODD_SHARE: u32 = 20;

#[derive(Default)]
pub(super) struct Census {
    /// For each path, how many values it had, and how many different ones.
    paths: Memory<(u32, u32)>,
    /// For each feature, how often it came, and whether it tells of trouble.
    features: Memory<(u32, bool)>,
}

impl Census {
    /// Counts a string or a literal, and gives its feature and whether it tells of trouble.
    #[inline(always)]
    pub fn count(&mut self, path: u64, kind: Kind, key: &[u8], value: &[u8]) -> (u64, bool) {
        let (count, different) = self.paths.entry(path, || (0, 0));
        *count = count.saturating_add(1);
        let is_null = kind == Kind::Literal && value.starts("n");
        if *different > MAX_VALUES && !is_null {
            return (
                path,
                kind == Kind::String && value.has(" ") && words::first_blunt_alarm(value).is_some(),
            );
        }
        let feature = if is_null { null_at(path) } else { mix(path, hash(value)) };
        let (seen, is_alarm) = self.features.entry(feature, || (0, tells_of_trouble(key, value)));
        *different += u32::from(*seen == 0);
        *seen = seen.saturating_add(1);
        (feature, *is_alarm)
    }

    /// How often the node's value or key came, if that makes it odd in an array of `len` items.
    #[inline(always)]
    pub fn oddity(&self, node: &Node, len: u64) -> Option<u32> {
        if node.feature == 0 {
            return None;
        }
        let &(count, different) = self.paths.get(node.path)?;
        if u64::from(count) * u64::from(ODD_SHARE) <= len {
            return Some(count);
        }
        let has_few_values = different <= MAX_VALUES && 4 * different <= count;
        if !has_few_values && node.feature != null_at(node.path) {
            return None;
        }
        self.features
            .get(node.feature)
            .map(|&(seen, _)| seen)
            .filter(|&seen| seen <= (count / ODD_SHARE).max(1))
    }
}

/// A `null` can be odd even among ids or free text.
fn null_at(path: u64) -> u64 {
    !path
}

/// `"status":"failed"`, `"error":"timeout"`, `"errorCount":1`, `"ok":false`.
fn tells_of_trouble(key: &[u8], value: &[u8]) -> bool {
    let names_trouble = ["err", "fail", "fatal", "exception"]
        .iter()
        .any(|stem| key.head(stem.len()).eq_ignore_ascii_case(stem.as_bytes()));
    names_trouble && !value.is_any(&["", "0", "null", "false"])
        || key.is_any(&["ok", "success", "passed"]) && value.is("false")
        || if value.len() < 400 {
            words::has_alarm(value)
        } else {
            words::first_blunt_alarm(value.head(100)).is_some()
        }
}
