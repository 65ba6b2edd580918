//! A JSON value as a flat list of nodes, each followed by its descendants.

use crate::render::marker;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// A number, `true`, `false` or `null`.
    Literal,
    String,
    Array,
    Object,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    /// A hash of the keys that lead to it.
    pub path: u64,
    /// A hash of its path and its value, or its type where values vary freely. 0 outside arrays.
    pub feature: u64,
    /// Bytes cut from a string, or children cut from the end of a container.
    pub cut_within: u64,
    /// Siblings cut just before it.
    pub cut_before: u64,
    /// Where its key starts in the text. Its value follows. Both are as written, less the quotes.
    pub start: u32,
    pub key_len: u32,
    pub value_len: u32,
    /// How much of a string is its end, which stays after any cut because it tells of an error.
    pub end_len: u8,
    pub descendants: u32,
    /// Where its path is counted.
    pub slot: u32,
    pub kind: Kind,
    pub is_alarm: bool,
    /// A container whose end has not come yet.
    pub is_open: bool,
}

#[derive(Default)]
pub(super) struct Tree {
    pub nodes: Vec<Node>,
    pub text: Vec<u8>,
}

impl Tree {
    pub fn key(&self, node: &Node) -> &[u8] {
        &self.text[node.start as usize..][..node.key_len as usize]
    }

    pub fn value(&self, node: &Node) -> &[u8] {
        &self.text[(node.start + node.key_len) as usize..][..node.value_len as usize]
    }

    /// The value, split where a cut would be.
    pub fn start_and_end(&self, node: &Node) -> (&[u8], &[u8]) {
        self.value(node).split_at(node.value_len as usize - usize::from(node.end_len))
    }

    /// The node at `index` and its descendants.
    pub fn subtree(&self, index: usize) -> &[Node] {
        &self.nodes[index..=index + self.nodes[index].descendants as usize]
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let end = index + self.subtree(index).len();
        let within = move |child: usize| (child < end).then_some(child);
        std::iter::successors(within(index + 1), move |&child| {
            within(child + 1 + self.nodes[child].descendants as usize)
        })
    }

    pub fn size(&self) -> usize {
        self.text.len() + self.nodes.len() * size_of::<Node>()
    }

    /// Writes the tree without whitespace, and says whether it has markers.
    pub fn print(&self, out: &mut Vec<u8>) -> bool {
        if !self.nodes.is_empty() {
            self.print_value(0, out);
        }
        self.nodes.iter().any(|node| node.cut_before + node.cut_within > 0)
    }

    fn print_value(&self, index: usize, out: &mut Vec<u8>) {
        let node = &self.nodes[index];
        match node.kind {
            Kind::Literal => out.extend_from_slice(self.value(node)),
            Kind::String => {
                out.push(b'"');
                let (start, end) = self.start_and_end(node);
                out.extend_from_slice(start);
                if node.cut_within > 0 {
                    out.push(b'"');
                    marker::clip(out, node.cut_within);
                    if end.is_empty() {
                        return;
                    }
                    out.push(b'"');
                }
                out.extend_from_slice(end);
                out.push(b'"');
            }
            Kind::Array | Kind::Object => self.print_container(index, node.kind == Kind::Object, out),
        }
    }

    fn print_container(&self, index: usize, is_object: bool, out: &mut Vec<u8>) {
        let print_cut = |count: u64, out: &mut Vec<u8>| {
            if count > 0 {
                marker::write(out, format_args!("{count} {}", if is_object { "keys" } else { "items" }));
                out.push(b',');
            }
        };
        out.push(if is_object { b'{' } else { b'[' });
        for child in self.children(index) {
            print_cut(self.nodes[child].cut_before, out);
            if is_object {
                out.extend([b"\"", self.key(&self.nodes[child]), b"\":"].into_iter().flatten());
            }
            self.print_value(child, out);
            out.push(b',');
        }
        print_cut(self.nodes[index].cut_within, out);
        out.pop_if(|last| *last == b',');
        out.push(if is_object { b'}' } else { b']' });
    }
}

/// The longest start of a string's text, up to `limit` bytes, that splits no character and no escape.
pub(super) fn whole_characters(text: &[u8], limit: usize) -> usize {
    let limit = crate::text::char_start(text, limit);
    let mut at = 0;
    while let Some(found) = memchr::memchr(b'\\', &text[at..limit]) {
        let len = match text[at + found..] {
            [_, b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', ..] => 12,
            [_, b'u', ..] => 6,
            _ => 2,
        };
        if at + found + len > limit {
            return at + found;
        }
        at += found + len;
    }
    limit
}
