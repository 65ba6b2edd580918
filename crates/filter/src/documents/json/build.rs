//! Builds the tree from what the parser finds, and prunes it whenever it grows large.

use super::counts::Counts;
use super::prune::{Detail, pruned};
use super::tree::{Kind, Node, Tree, whole_characters};
use crate::options::Pattern;
use crate::text::{char_start, hash_onto, mix, words};

/// No more of a string is held. A longer key or number is read as text.
const MAX_TOKEN_BYTES: usize = 2048;
/// This much of the end of a string stays if it tells of an error, as that of a traceback does.
const END_BYTES: usize = 200;
/// The tree is first pruned when it grows to this size.
const MAX_TREE_BYTES: usize = 3 << 20;
/// After that it is pruned sooner, while it is still in the processor's cache.
const MIN_TREE_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(super) struct Builder {
    pub tree: Tree,
    pub counts: Counts,
    keep: Vec<Pattern>,
    /// The open containers.
    stack: Vec<usize>,
    arrays: usize,
    /// The innermost of them: its path, and whether it is an array.
    parent: (u64, bool),
    /// Where the current member's key and its value start in the tree's text.
    start: usize,
    value_start: usize,
    /// Bytes of the current string that were not held.
    overflow: u64,
    /// The last of them.
    overflow_end: Vec<u8>,
    prune_at: usize,
    /// How many more items of an array to hold, so that a budget can be filled.
    spare_items: usize,
    pub has_pruned: bool,
}

impl Builder {
    pub fn new(keep: Vec<Pattern>, budget: Option<usize>) -> Builder {
        let spare_items = budget.map_or(0, |tokens| tokens.min(MAX_TREE_BYTES) / 2);
        Builder { keep, prune_at: MAX_TREE_BYTES, spare_items, ..Builder::default() }
    }

    #[inline]
    pub fn depth(&self) -> usize {
        self.stack.len()
    }

    #[inline]
    pub fn is_in_array(&self) -> bool {
        self.parent.1
    }

    /// The key and the value so far of the member that is being read.
    pub fn member(&self) -> &[u8] {
        &self.tree.text[self.start..]
    }

    /// The key or the value that is being read.
    #[inline]
    pub fn token(&self) -> &[u8] {
        &self.tree.text[self.value_start..]
    }

    /// How much more of that may be held.
    #[inline]
    pub fn room(&self) -> usize {
        self.value_start + MAX_TOKEN_BYTES - self.tree.text.len()
    }

    /// Adds the first `len` bytes of `input` to the token.
    #[inline]
    pub fn hold(&mut self, input: &[u8], len: usize) {
        let (held, start) = (len.min(self.room()), self.tree.text.len());
        // A copy of a fixed size needs no call.
        match input.first_chunk::<16>() {
            Some(sixteen) if held <= 16 => {
                self.tree.text.extend_from_slice(sixteen);
                self.tree.text.truncate(start + held);
            }
            _ => self.tree.text.extend_from_slice(&input[..held]),
        }
        if held < len {
            self.pass_over(&input[held..len]);
        }
    }

    #[cold]
    fn pass_over(&mut self, text: &[u8]) {
        self.overflow += text.len() as u64;
        self.overflow_end.extend_from_slice(&text[text.len().saturating_sub(2 * END_BYTES)..]);
        self.overflow_end.drain(..self.overflow_end.len().saturating_sub(2 * END_BYTES));
    }

    /// Leaves in the token what is held of a long string. Returns how much was not, and the length of its end.
    fn end_long_string(&mut self) -> (u64, u8) {
        let held = self.token();
        let last = [&held[held.len() - 2 * END_BYTES..], &self.overflow_end].concat();
        let end = &last[char_start(&last, last.len() - END_BYTES)..];
        let has_alarm = words::has_alarm(String::from_utf8_lossy(end).replace("\\n", " ").as_bytes());
        let end = if has_alarm { end } else { &[] };
        let len = self.token().len() + std::mem::take(&mut self.overflow) as usize;
        self.overflow_end.clear();
        let start = match len > MAX_TOKEN_BYTES {
            true => whole_characters(self.token(), MAX_TOKEN_BYTES - 2 * END_BYTES),
            false => len - end.len(),
        };
        self.tree.text.truncate(self.value_start + start);
        self.tree.text.extend_from_slice(end);
        ((len - start - end.len()) as u64, end.len() as u8)
    }

    #[inline]
    pub fn end_key(&mut self) {
        self.value_start = self.tree.text.len();
    }

    #[inline]
    fn node(&self, kind: Kind) -> Node {
        let key = &self.tree.text[self.start..self.value_start];
        Node {
            path: if key.is_empty() { mix(self.parent.0, 0) } else { hash_onto(self.parent.0, key) },
            feature: 0,
            cut_within: 0,
            cut_before: 0,
            start: self.start as u32,
            key_len: key.len() as u32,
            value_len: (self.tree.text.len() - self.value_start) as u32,
            end_len: 0,
            descendants: 0,
            slot: 0,
            kind,
            is_alarm: false,
            is_open: matches!(kind, Kind::Array | Kind::Object),
        }
    }

    #[inline]
    pub fn end_scalar(&mut self, kind: Kind) {
        let is_long = kind == Kind::String && self.token().len() > 2 * END_BYTES;
        let (cut_within, end_len) = if is_long { self.end_long_string() } else { (0, 0) };
        let mut node = Node { cut_within, end_len, ..self.node(kind) };
        let (key, value) = self.tree.text[self.start..].split_at(self.value_start - self.start);
        if self.arrays > 0 {
            self.counts.count(&mut node, key, value);
        }
        node.is_alarm |= end_len > 0;
        node.is_alarm |= !self.keep.is_empty() && self.keep.iter().any(|pattern| pattern.is_match(value));
        self.add(node);
        self.prune_if_large();
    }

    #[inline]
    fn add(&mut self, node: Node) {
        self.tree.nodes.push(node);
        (self.start, self.value_start) = (self.tree.text.len(), self.tree.text.len());
    }

    #[inline]
    pub fn open(&mut self, is_array: bool) {
        let node = self.node(if is_array { Kind::Array } else { Kind::Object });
        self.parent = (node.path, is_array);
        self.stack.push(self.tree.nodes.len());
        self.add(node);
        self.arrays += usize::from(is_array);
        self.prune_if_large();
    }

    #[inline]
    pub fn close(&mut self) {
        if let Some(index) = self.stack.pop() {
            let descendants = (self.tree.nodes.len() - index - 1) as u32;
            let node = &mut self.tree.nodes[index];
            (node.descendants, node.is_open) = (descendants, false);
            self.arrays -= usize::from(node.kind == Kind::Array);
        }
        if let Some(parent) = self.stack.last().map(|&index| &self.tree.nodes[index]) {
            self.parent = (parent.path, parent.kind == Kind::Array);
        }
    }

    /// Gives the open containers their sizes so far, so that the tree can be walked.
    pub fn measure_open_containers(&mut self) {
        for &index in &self.stack {
            self.tree.nodes[index].descendants = (self.tree.nodes.len() - index - 1) as u32;
        }
    }

    #[inline]
    fn prune_if_large(&mut self) {
        if self.tree.size() > self.prune_at {
            self.prune();
        }
    }

    #[cold]
    fn prune(&mut self) {
        self.measure_open_containers();
        let is_small = |copy: &Tree| copy.size() < MAX_TREE_BYTES / 2;
        let prune = |detail| pruned(&self.tree, &self.counts, detail);
        let mut copy = prune(Detail::STEPS[1].with_more_items(self.spare_items));
        while !is_small(&copy) && self.spare_items > 0 {
            self.spare_items /= 2;
            copy = prune(Detail::STEPS[1].with_more_items(self.spare_items));
        }
        if !is_small(&copy) {
            copy = Detail::STEPS[2..].iter().copied().map(prune).find(is_small).unwrap_or_default();
        }
        self.has_pruned = true;
        self.prune_at = (8 * copy.size()).clamp(MIN_TREE_BYTES, MAX_TREE_BYTES);
        self.stack = (0..copy.nodes.len()).filter(|&index| copy.nodes[index].is_open).collect();
        self.tree.nodes.clear();
        self.tree.nodes.append(&mut copy.nodes);
        self.tree.text.clear();
        self.tree.text.append(&mut copy.text);
        (self.start, self.value_start) = (self.tree.text.len(), self.tree.text.len());
    }
}
