//! A JSON parser that takes bytes as they come, in bounded memory.

use super::census::Census;
use super::prune::{Detail, pruned};
use super::tree::{Kind, Node, Tree, whole_characters};
use crate::Pattern;
use crate::lines::BOM;
use crate::text::{Text, hash, mix};

/// JSON that is nested deeper is read as text.
const MAX_DEPTH: usize = 128;
/// No more of a string is held. A longer key or number is read as text.
const MAX_TOKEN_BYTES: usize = 2048;
/// The tree is pruned whenever it grows to this size.
const MAX_TREE_BYTES: usize = 3 << 20;

/// What may come next.
#[derive(Clone, Copy, PartialEq)]
enum State {
    /// A value, or `]` if the array is empty so far.
    Value {
        may_close: bool,
    },
    Key {
        may_close: bool,
    },
    Colon,
    /// `,` or the end of the container.
    Next,
    InKey,
    InString,
    InLiteral,
    Done,
}

pub(super) struct Parser {
    pub tree: Tree,
    pub census: Census,
    state: State,
    /// The open containers.
    stack: Vec<usize>,
    arrays: usize,
    /// Where the current member starts in the tree's text, and how long its key is.
    start: usize,
    key_len: usize,
    /// Bytes of the current string that were not held.
    overflow: u64,
    /// The last byte of the string so far is a backslash that escapes the next.
    is_escaped: bool,
    /// How much of the bytes that are being read has gone into the current token.
    held_of_piece: usize,
    keep: Vec<Pattern>,
}

impl Parser {
    pub fn new(keep: Vec<Pattern>) -> Parser {
        let (tree, census, stack) = Default::default();
        let state = State::Value { may_close: false };
        Parser {
            tree,
            census,
            state,
            stack,
            arrays: 0,
            start: 0,
            key_len: 0,
            overflow: 0,
            is_escaped: false,
            held_of_piece: 0,
            keep,
        }
    }

    pub fn is_complete(&self) -> bool {
        self.state == State::Done
    }

    /// Reads on. If the input stops being JSON, returns it from the token where it does.
    pub fn feed(&mut self, input: &[u8]) -> Option<Vec<u8>> {
        let mut at = 0;
        while at < input.len() {
            let rest = &input[at..];
            self.held_of_piece = 0;
            let used = match self.state {
                State::InKey | State::InString => self.string(rest),
                State::InLiteral => self.literal(rest),
                _ if rest[0].is_ascii_whitespace() => Some(rest.len() - rest.trim_ascii_start().len()),
                _ if self.tree.nodes.is_empty() && BOM.contains(&rest[0]) => Some(1),
                _ => self.punctuation(rest[0]),
            };
            let Some(used) = used else {
                return Some([&self.tree.text[self.start..], &rest[self.held_of_piece..]].concat());
            };
            at += used;
        }
        None
    }

    #[inline]
    fn punctuation(&mut self, byte: u8) -> Option<usize> {
        let parent = self.stack.last().map(|&parent| self.tree.nodes[parent].kind);
        self.state = match (self.state, byte, parent) {
            (State::Value { .. }, b'[' | b'{', _) if self.stack.len() < MAX_DEPTH => self.open(byte == b'['),
            (State::Value { may_close: true } | State::Next, b']', Some(Kind::Array))
            | (State::Key { may_close: true } | State::Next, b'}', Some(Kind::Object)) => self.close(),
            (State::Value { .. }, b'"', _) => State::InString,
            (State::Value { .. }, b'-' | b'0'..=b'9' | b't' | b'f' | b'n', _) => {
                self.state = State::InLiteral;
                return Some(0);
            }
            (State::Key { .. }, b'"', _) => State::InKey,
            (State::Colon, b':', _) => State::Value { may_close: false },
            (State::Next, b',', Some(Kind::Array)) => State::Value { may_close: false },
            (State::Next, b',', _) => State::Key { may_close: false },
            _ => return None,
        };
        Some(1)
    }

    #[inline]
    fn string(&mut self, input: &[u8]) -> Option<usize> {
        let skip = usize::from(std::mem::take(&mut self.is_escaped));
        let len = skip + input[skip..].split_while(|b| b != b'"' && b != b'\\' && b >= b' ').0.len();
        self.is_escaped = input.get(len) == Some(&b'\\');
        self.hold(&input[..len + usize::from(self.is_escaped)]);
        match input.get(len) {
            None => return Some(len),
            Some(b'\\') => {}
            Some(b'"') if self.state == State::InString => self.add_scalar(Kind::String),
            Some(b'"') if self.overflow == 0 => {
                (self.state, self.key_len) = (State::Colon, self.tree.text.len() - self.start)
            }
            Some(_) => return None,
        }
        Some(len + 1)
    }

    #[inline]
    fn literal(&mut self, input: &[u8]) -> Option<usize> {
        let (text, rest) =
            input.split_while(|b| b.is_ascii_alphanumeric() || matches!(b, b'+' | b'-' | b'.'));
        self.hold(text);
        if !rest.is_empty() {
            let literal = &self.tree.text[self.start + self.key_len..];
            let digits = literal.after("-").unwrap_or(literal).after_number();
            let is_number =
                digits.is_some_and(|rest| rest.iter().all(|b| b.is_ascii_digit() || b"+-.eE".contains(b)));
            if self.overflow > 0 || !is_number && !literal.is_any(&["true", "false", "null"]) {
                return None;
            }
            self.add_scalar(Kind::Literal);
        }
        Some(text.len())
    }

    #[inline]
    fn hold(&mut self, text: &[u8]) {
        let held = text.head(self.start + self.key_len + MAX_TOKEN_BYTES - self.tree.text.len());
        self.tree.text.extend_from_slice(held);
        self.held_of_piece = text.len();
        self.overflow += (text.len() - held.len()) as u64;
    }

    #[inline]
    fn node(&self, kind: Kind) -> Node {
        let parent = self.stack.last().map_or(0, |&parent| self.tree.nodes[parent].path);
        let key = &self.tree.text[self.start..][..self.key_len];
        Node {
            path: mix(parent, if key.is_empty() { 0 } else { hash(key) }),
            feature: 0,
            cut_within: 0,
            cut_before: 0,
            start: self.start as u32,
            key_len: self.key_len as u32,
            value_len: (self.tree.text.len() - self.start - self.key_len) as u32,
            descendants: 0,
            kind,
            is_alarm: false,
            is_open: matches!(kind, Kind::Array | Kind::Object),
        }
    }

    #[inline]
    fn add_scalar(&mut self, kind: Kind) {
        let mut node = self.node(kind);
        if self.overflow > 0 {
            let len = whole_characters(self.tree.value(&node), MAX_TOKEN_BYTES - 4) as u32;
            (node.cut_within, node.value_len) =
                (std::mem::take(&mut self.overflow) + u64::from(node.value_len - len), len);
        }
        let (key, value) = (self.tree.key(&node), self.tree.value(&node));
        if self.arrays > 0 {
            self.census.count(&mut node, key, value);
        }
        node.is_alarm |= self.keep.iter().any(|pattern| pattern.is_match(value));
        self.add(node);
        self.state = State::Next;
        self.prune_if_large();
    }

    #[inline]
    fn add(&mut self, node: Node) {
        self.tree.nodes.push(node);
        (self.start, self.key_len) = (self.tree.text.len(), 0);
    }

    fn open(&mut self, is_array: bool) -> State {
        self.add(self.node(if is_array { Kind::Array } else { Kind::Object }));
        self.stack.push(self.tree.nodes.len() - 1);
        self.arrays += usize::from(is_array);
        self.prune_if_large();
        if is_array { State::Value { may_close: true } } else { State::Key { may_close: true } }
    }

    fn close(&mut self) -> State {
        if let Some(index) = self.stack.pop() {
            let descendants = (self.tree.nodes.len() - index - 1) as u32;
            let node = &mut self.tree.nodes[index];
            (node.descendants, node.is_open) = (descendants, false);
            self.arrays -= usize::from(node.kind == Kind::Array);
        }
        if self.stack.is_empty() { State::Done } else { State::Next }
    }

    /// Gives the open containers their sizes so far, so that the tree can be walked.
    pub fn measure_open_containers(&mut self) {
        for &index in &self.stack {
            self.tree.nodes[index].descendants = (self.tree.nodes.len() - index - 1) as u32;
        }
    }

    #[inline]
    fn prune_if_large(&mut self) {
        if self.tree.size() > MAX_TREE_BYTES {
            self.prune();
        }
    }

    #[cold]
    fn prune(&mut self) {
        self.measure_open_containers();
        let mut copies = Detail::LADDER[1..].iter().map(|&detail| pruned(&self.tree, &self.census, detail));
        let mut copy = copies.find(|copy| copy.size() < MAX_TREE_BYTES / 2).unwrap_or_default();
        self.stack = (0..copy.nodes.len()).filter(|&index| copy.nodes[index].is_open).collect();
        self.tree.nodes.clear();
        self.tree.nodes.append(&mut copy.nodes);
        self.tree.text.clear();
        self.tree.text.append(&mut copy.text);
        self.start = self.tree.text.len();
    }
}
