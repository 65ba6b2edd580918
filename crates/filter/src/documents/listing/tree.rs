//! The entries of a listing, in bounded memory, and how they are laid out.

use std::collections::HashMap;

use crate::render::marker;
use crate::text::{Text, hash_onto};

/// Past this size, only the upper levels get new entries, and the others are counted. Past twice this, all are.
const MAX_BYTES: usize = 6 << 20;
const MAX_DEPTH: usize = 64;
/// Folders that tools fill. They are the first to become counts.
const GENERATED: &str = ".cache .git .gradle .hg .idea .mypy_cache .next .nox .pytest_cache .ruff_cache .svn \
    .terraform .tox .venv __pycache__ build coverage dist node_modules site-packages target vendor venv";

pub(super) struct Tree {
    /// The first is the root, which has no name. A parent comes before its children.
    entries: Vec<Entry>,
    /// Each entry, by a hash of its parent and its name.
    index: HashMap<u64, u32>,
    /// The root, and the entries from there to the last one added, as far as they are held.
    path: Vec<u32>,
    /// The depth of the top level: the first at which the tree branches.
    top: usize,
    bytes: usize,
}

#[derive(Default)]
struct Entry {
    /// What stood before the name on its line, and the name.
    text: Box<[u8]>,
    name_start: usize,
    parent: u32,
    depth: usize,
    children: Vec<u32>,
    /// Entries below it that are not held.
    counted: u64,
    is_folder: bool,
    /// It had a line of its own, and was not only part of a path.
    is_listed: bool,
    /// What `--keep` or `--drop` says of it.
    is_wanted: Option<bool>,
}

impl Entry {
    fn name(&self) -> &[u8] {
        &self.text[self.name_start..]
    }
}

impl Default for Tree {
    fn default() -> Tree {
        Tree {
            entries: vec![Entry::default()],
            index: HashMap::new(),
            path: vec![0],
            top: MAX_DEPTH,
            bytes: 0,
        }
    }
}

impl Tree {
    /// Goes to the folder at `path`, and returns its depth.
    pub fn enter_folder(&mut self, path: &[u8]) -> usize {
        let depth = self.enter_path(path);
        self.last().is_folder = true;
        depth
    }

    /// Adds the entry at `path`, and returns its depth.
    pub fn add_path(&mut self, path: &[u8]) -> usize {
        let depth = self.enter_path(path);
        self.list_last(depth, path.ends("/"));
        depth
    }

    /// Adds an entry to the folder at `depth` on the way to the last one.
    pub fn add(&mut self, depth: usize, name: &[u8], details: &[u8]) {
        self.enter(depth, name.strip_suffix(b"/").unwrap_or(name), details);
        self.list_last(depth + 1, name.ends("/"));
    }

    pub fn keep_last(&mut self) {
        for &entry in &self.path {
            self.entries[entry as usize].is_wanted = Some(true);
        }
    }

    pub fn drop_last(&mut self) {
        self.last().is_wanted.get_or_insert(false);
    }

    fn last(&mut self) -> &mut Entry {
        &mut self.entries[self.path[self.path.len() - 1] as usize]
    }

    fn list_last(&mut self, depth: usize, is_folder: bool) {
        let is_held = self.path.len() > depth;
        let last = self.last();
        last.is_folder |= is_folder || !is_held;
        if is_held { last.is_listed = true } else { last.counted += 1 }
    }

    fn enter_path(&mut self, path: &[u8]) -> usize {
        // An absolute path starts with an empty name.
        let names = path.splitn(MAX_DEPTH, |&b| b == b'/').enumerate();
        let names = names.filter(|&(nth, name)| !name.is(".") && (nth == 0 || !name.is_empty()));
        let depth = names.fold(0, |depth, (_, name)| {
            self.enter(depth, name, b"");
            depth + 1
        });
        self.path.truncate(depth + 1);
        depth
    }

    /// Makes `name` the step after `depth` in the path, if it is held or there is room for it.
    fn enter(&mut self, depth: usize, name: &[u8], details: &[u8]) {
        let Some(&parent) = self.path.get(depth) else { return };
        let is_named = |entry: &&u32| self.entries[**entry as usize].name() == name;
        if self.path.get(depth + 1).filter(is_named).is_some() {
            return;
        }
        let key = hash_onto(parent.into(), name);
        let known = self.index.get(&key).filter(is_named).copied();
        self.path.truncate(depth + 1);
        let room = MAX_BYTES + (self.top + 1).saturating_sub(depth).min(2) * MAX_BYTES / 2;
        if known.is_some() || self.bytes > room || depth >= MAX_DEPTH {
            return self.path.extend(known);
        }
        let new = self.entries.len() as u32;
        let folder = &mut self.entries[parent as usize];
        if !folder.children.is_empty() {
            self.top = self.top.min(depth + 1);
        }
        folder.children.push(new);
        folder.is_folder = true;
        let text: Box<[u8]> = [details, name].concat().into();
        // Vectors and tables take up to twice what they hold.
        self.bytes += text.len() + 2 * size_of::<Entry>();
        self.entries.push(Entry {
            text,
            name_start: details.len(),
            parent,
            depth: depth + 1,
            ..Entry::default()
        });
        self.index.insert(key, new);
        self.path.push(new);
    }

    /// The entries that may be shown, each after its folder. How many of the first ones must be, and how many come
    /// before those in generated folders.
    pub fn by_importance(&self) -> (Vec<u32>, usize, usize) {
        // Whether each entry is dropped, and whether it lies in a generated folder.
        let mut inherited = vec![(false, false); self.entries.len()];
        let mut ranked = Vec::new();
        for (index, entry) in self.entries.iter().enumerate().skip(1) {
            let parent = &self.entries[entry.parent as usize];
            let (mut is_dropped, mut is_generated) = inherited[entry.parent as usize];
            is_dropped |= entry.is_wanted == Some(false);
            is_generated |=
                parent.depth >= self.top && GENERATED.split(' ').any(|name| parent.name().is(name));
            inherited[index] = (is_dropped, is_generated);
            let is_optional = entry.depth > self.top && entry.is_wanted.is_none();
            // Of one level, the folders come first, and then the files of the smallest folders.
            // A file or two cost no more than their count would.
            let is_one_of_many = !entry.is_folder && parent.children.len() > 3;
            let rank = (is_optional, is_generated, entry.depth, is_one_of_many, parent.children.len());
            ranked.extend((!is_dropped).then_some((rank, entry.parent, index as u32)));
        }
        ranked.sort_unstable();
        let essential = ranked.partition_point(|((is_optional, ..), ..)| !is_optional);
        let own =
            ranked.partition_point(|((is_optional, is_generated, ..), ..)| !(is_optional & is_generated));
        (ranked.into_iter().map(|(.., index)| index).collect(), essential, own)
    }

    /// Writes these entries, with a count of what each hides. Returns how many of them had lines of their own.
    pub fn render(&self, shown: &[u32], out: &mut Vec<u8>) -> u64 {
        let mut hidden: Vec<u64> = self.entries.iter().map(|entry| entry.counted).collect();
        let mut is_shown = vec![false; self.entries.len()];
        shown.iter().for_each(|&index| is_shown[index as usize] = true);
        for (index, entry) in self.entries.iter().enumerate().skip(1).rev() {
            if !is_shown[index] {
                hidden[entry.parent as usize] += hidden[index] + u64::from(entry.is_listed);
            }
        }
        let children = |index: u32| {
            self.entries[index as usize].children.iter().copied().filter(|&child| is_shown[child as usize])
        };
        let mut pending: Vec<(u32, usize)> = children(0).rev().map(|child| (child, 0)).collect();
        let mut is_mid_line = false;
        while let Some((index, level)) = pending.pop() {
            let (entry, hidden) = (&self.entries[index as usize], hidden[index as usize]);
            out.resize(out.len() + if is_mid_line { 0 } else { 2 * level }, b' ');
            out.extend_from_slice(&entry.text);
            out.extend(entry.is_folder.then_some(b'/'));
            // A folder that holds only one entry shares its line with it.
            is_mid_line = hidden == 0
                && matches!(entry.children[..], [only] if is_shown[only as usize] && self.entries[only as usize].name_start == 0);
            if hidden > 0 {
                out.push(b' ');
                write_count(hidden, children(index).next().is_some(), out);
            }
            out.extend((!is_mid_line).then_some(b'\n'));
            pending.extend(children(index).rev().map(|child| (child, level + usize::from(!is_mid_line))));
        }
        if hidden[0] > 0 {
            write_count(hidden[0], !shown.is_empty(), out);
            out.push(b'\n');
        }
        shown.iter().chain(&[0]).filter(|&&index| self.entries[index as usize].is_listed).count() as u64
    }
}

fn write_count(count: u64, are_more: bool, out: &mut Vec<u8>) {
    let (more, entries) = (if are_more { " more" } else { "" }, if count == 1 { "entry" } else { "entries" });
    marker::write(out, format_args!("{count}{more} {entries}"));
}
