//! Counts the values at each path, to tell which records are odd.

use super::tree::{Kind, Node};
use crate::text::{BoundedMap, Text, hash, mix, words};

/// A path with more values than this holds ids or free text, so no value of it is odd.
const MAX_VALUES: u32 = 16;
/// What is in at most one record in this many is odd.
const ODD_SHARE: u32 = 20;

#[derive(Default)]
pub(super) struct Counts {
    paths: Vec<Path>,
    /// Where each path is in `paths`.
    slots: BoundedMap<u32>,
    /// The slot of the last value's path.
    last: u32,
    /// For each feature, how often it came, and whether it tells of trouble.
    features: BoundedMap<(u32, bool)>,
}

#[derive(Default)]
struct Path {
    hash: u64,
    values: u32,
    different: u32,
    /// The slot that last came after this one. Records repeat their keys, so it usually comes again.
    next: u32,
}

impl Counts {
    #[inline]
    fn path(&self, slot: u32, hash: u64) -> Option<&Path> {
        self.paths.get(slot as usize).filter(|path| path.hash == hash)
    }

    #[inline]
    fn slot_of(&mut self, hash: u64) -> u32 {
        let guess = self.paths.get(self.last as usize).map_or(0, |last| last.next);
        self.last = if self.path(guess, hash).is_some() { guess } else { self.find_or_add(hash) };
        self.last
    }

    #[inline(never)]
    fn find_or_add(&mut self, hash: u64) -> u32 {
        if self.slots.is_full() {
            (self.paths, self.slots) = Default::default();
        }
        let slot = *self.slots.entry(hash, || self.paths.len() as u32);
        if slot as usize == self.paths.len() {
            self.paths.push(Path { hash, ..Path::default() });
        }
        if let Some(last) = self.paths.get_mut(self.last as usize) {
            last.next = slot;
        }
        slot
    }

    /// Counts a string or a literal, and notes on its node what was found.
    #[inline]
    pub fn count(&mut self, node: &mut Node, key: &[u8], value: &[u8]) {
        node.slot = self.slot_of(node.path);
        let path = &mut self.paths[node.slot as usize];
        path.values = path.values.saturating_add(1);
        let is_null = node.kind == Kind::Literal && value.starts("n");
        if path.different > MAX_VALUES && !is_null {
            node.feature = node.path;
            node.is_alarm =
                node.kind == Kind::String && has_space(value) && words::first_blunt_alarm(value).is_some();
            return;
        }
        node.feature = if is_null { null_at(node.path) } else { mix(node.path, hash(value)) };
        let (seen, is_alarm) = self.features.entry(node.feature, || (0, tells_of_trouble(key, value)));
        path.different += u32::from(*seen == 0);
        *seen = seen.saturating_add(1);
        node.is_alarm = *is_alarm;
    }

    /// How often the node's value or key came, if that makes it odd in an array of `len` items.
    #[inline]
    pub fn oddity(&self, node: &Node, len: u64) -> Option<u32> {
        let &Path { values, different, .. } =
            self.path(node.slot, node.path).filter(|_| node.feature != 0)?;
        if u64::from(values) * u64::from(ODD_SHARE) <= len {
            return Some(values);
        }
        let has_few_values = different <= MAX_VALUES && 4 * different <= values;
        if !has_few_values && node.feature != null_at(node.path) {
            return None;
        }
        self.features
            .get(node.feature)
            .map(|&(seen, _)| seen)
            .filter(|&seen| seen <= (values / ODD_SHARE).max(1))
    }
}

/// Most values are too short to pay for a search by windows.
#[inline]
fn has_space(value: &[u8]) -> bool {
    if value.len() < 16 { value.iter().fold(false, |any, &b| any | (b == b' ')) } else { value.has(" ") }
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
