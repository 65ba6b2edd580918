//! Copies a tree, less the middle of long arrays and the ends of long strings.

use super::counts::Counts;
use super::tree::{Kind, Node, Tree, whole_characters};
use crate::text::BoundedMap;

/// How much of a tree stays.
#[derive(Clone, Copy)]
pub(super) struct Detail {
    /// Items from the start and the end of a long array, or `None` for its first 30% and last 15%.
    ends: Option<(usize, usize)>,
    /// Records of an array that stay for an error, and as many for being odd.
    notable: usize,
    string_bytes: usize,
    keys: usize,
    depth: usize,
}

impl Detail {
    const fn new(
        ends: Option<(usize, usize)>,
        notable: usize,
        string_bytes: usize,
        keys: usize,
        depth: usize,
    ) -> Detail {
        Detail { ends, notable, string_bytes, keys, depth }
    }

    /// Ever less. The first that fits the allowance is written.
    pub const STEPS: &[Detail] = &[
        Detail::new(None, 50, 400, usize::MAX, usize::MAX),
        Detail::new(Some((3, 2)), 50, 200, usize::MAX, usize::MAX),
        Detail::new(Some((2, 1)), 50, 120, usize::MAX, usize::MAX),
        Detail::new(Some((2, 1)), 12, 120, 400, 7),
        Detail::new(Some((1, 1)), 6, 120, 200, 5),
        Detail::new(Some((1, 1)), 3, 80, 100, 3),
        Detail::new(Some((1, 0)), 2, 60, 30, 3),
        Detail::new(Some((1, 0)), 1, 40, 12, 2),
        Detail::new(Some((1, 0)), 0, 40, 6, 1),
        Detail::NONE,
    ];
    pub const NONE: Detail = Detail::new(Some((0, 0)), 0, 0, 0, 0);

    /// The ways to show so much `more`, the most useful first.
    pub const WIDENINGS: [fn(Detail, usize) -> Detail; 5] = [
        |detail, more| Detail { notable: detail.notable + more, ..detail },
        |detail, more| Detail { depth: detail.depth.saturating_add(more), ..detail },
        |detail, more| Detail { keys: detail.keys.saturating_add(more), ..detail },
        Detail::with_more_items,
        |detail, more| Detail { string_bytes: detail.string_bytes + more, ..detail },
    ];

    pub fn with_more_items(self, more: usize) -> Detail {
        Detail { ends: self.ends.map(|(head, tail)| (head + more - more / 3, tail + more / 3)), ..self }
    }

    pub fn keeps_all_keys(self) -> bool {
        self.keys == usize::MAX
    }
}

pub(super) fn pruned(tree: &Tree, counts: &Counts, detail: Detail) -> Tree {
    let mut pruner = Pruner { tree, counts, detail, copy: Tree::default() };
    if !tree.nodes.is_empty() {
        pruner.copy_node(0, 0, 0);
    }
    pruner.copy
}

struct Pruner<'a> {
    tree: &'a Tree,
    counts: &'a Counts,
    detail: Detail,
    copy: Tree,
}

impl Pruner<'_> {
    fn copy_node(&mut self, index: usize, cut_before: u64, depth: usize) {
        let node = &self.tree.nodes[index];
        let (mut value, end) = self.tree.start_and_end(node);
        let limit = self.detail.string_bytes * if node.is_alarm { 8 } else { 1 };
        if node.kind == Kind::String && value.len() > limit + 40 {
            value = &value[..whole_characters(value, limit)];
        }
        let (position, start) = (self.copy.nodes.len(), self.copy.text.len() as u32);
        let value_len = (value.len() + end.len()) as u32;
        let mut cut = node.cut_within + u64::from(node.value_len - value_len);
        self.copy.text.extend([self.tree.key(node), value, end].into_iter().flatten());
        self.copy.nodes.push(Node { start, value_len, cut_before, ..*node });
        if node.descendants > 0 {
            let children: Vec<usize> = self.tree.children(index).collect();
            let mut skipped = 0;
            for (&child, stays) in children.iter().zip(self.choose(node, &children, depth)) {
                skipped += self.tree.nodes[child].cut_before;
                // An open container keeps its last child, so that the children to come follow the right count.
                if stays || node.is_open && children.last() == Some(&child) {
                    self.copy_node(child, std::mem::take(&mut skipped), depth + 1);
                } else {
                    skipped += 1;
                }
            }
            cut += skipped;
        }
        let descendants = (self.copy.nodes.len() - position - 1) as u32;
        (self.copy.nodes[position].descendants, self.copy.nodes[position].cut_within) = (descendants, cut);
    }

    /// Which of a container's children stay.
    fn choose(&self, parent: &Node, children: &[usize], depth: usize) -> Vec<bool> {
        let count = children.len();
        let (head, tail) = match (parent.kind, self.detail.ends) {
            _ if depth >= self.detail.depth => (0, 0),
            (Kind::Object, _) => (self.detail.keys, 0),
            (_, None) if count <= 10 => (count, 0),
            (_, None) => ((count * 30).div_ceil(100), (count * 15).div_ceil(100)),
            (_, Some((head, tail))) if count <= head + tail + 1 => (count, 0),
            (_, Some(ends)) => ends,
        };
        let mut stays: Vec<bool> =
            (0..count).map(|position| position < head || position + tail >= count).collect();
        if head < count && depth < self.detail.depth {
            self.add_notable(children, &mut stays);
        }
        stays
    }

    /// Keeps the records with errors, and the oddest. Each value earns a place for three records at most.
    fn add_notable(&self, children: &[usize], stays: &mut [bool]) {
        let len = children.iter().map(|&child| 1 + self.tree.nodes[child].cut_before).sum();
        let (mut errors, mut odd, mut earned) = (Vec::new(), Vec::new(), BoundedMap::default());
        for (position, &child) in children.iter().enumerate() {
            let nodes = self.tree.subtree(child);
            let (mut has_alarm, mut oddest) = (false, (u32::MAX, 0));
            for node in nodes {
                has_alarm |= node.is_alarm;
                if let Some(seen) = self.counts.oddity(node, len).filter(|&seen| seen < oddest.0) {
                    oddest = (seen, node.feature);
                }
            }
            if has_alarm {
                let features = nodes.iter().filter(|node| node.is_alarm).map(|node| node.feature);
                let least_shown = features.min_by_key(|&feature| earned.get(feature).copied().unwrap_or(0));
                errors.extend(least_shown.map(|feature| (earned.bump(feature), position)));
            } else if oddest.0 < u32::MAX && earned.bump(oddest.1) <= 3 {
                odd.push((oddest.0, position));
            }
        }
        // Where most records sound alarming, that is only how they are worded.
        if 2 * errors.len() as u64 > len {
            errors.retain(|&(nth, _)| nth <= 3);
        }
        for (mut notable, limit) in [(errors, self.detail.notable), (odd, self.detail.notable.min(10))] {
            notable.sort_unstable();
            notable.iter().take(limit).for_each(|&(_, position)| stays[position] = true);
        }
    }
}
