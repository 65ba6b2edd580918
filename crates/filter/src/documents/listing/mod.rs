//! Recursive listings, from `ls -R`, `find`, `tree` or `git ls-files`: an oversize one is folded as a tree.

mod tree;

use tree::Tree;

use super::lines::{Lines, ORDINARY_TOKENS, is_cut_short};
use super::messages::Messages;
use super::{Document, Fed};
use crate::budget::ceiling::{Size, most_that_fit};
use crate::lines::{BOM, uncoloured};
use crate::options::{Level, Options, Pattern};
use crate::render::marker::{self, Closing};
use crate::text::Text;
use crate::types::Type;

pub(super) struct Listing {
    lines: Lines,
    tree: Tree,
    /// What is no entry: errors, and `tree`'s totals.
    messages: Messages,
    /// Lines that name an entry or hold a message.
    lines_read: u64,
    /// Under `ls -R`, how deep the folder lies whose entries are coming.
    section: Option<usize>,
    /// How deep the last whole path lies, from which the branches of `tree` start.
    root: usize,
    is_after_blank: bool,
    /// The tokens that a folded listing may take, beyond which only its top level stays.
    allowance: usize,
    keep: Vec<Pattern>,
    drop: Vec<Pattern>,
    has_dropped: bool,
}

impl Listing {
    pub fn new(options: &Options) -> Listing {
        Listing {
            lines: Lines::default(),
            tree: Tree::default(),
            messages: Messages::default(),
            lines_read: 0,
            section: None,
            root: 0,
            is_after_blank: true,
            allowance: match options.level {
                Level::Light => 4000,
                Level::Normal => 300,
                Level::Hard => 0,
            },
            keep: options.keep.clone(),
            drop: options.drop.clone(),
            has_dropped: false,
        }
    }

    fn read(&mut self, raw: &[u8]) {
        let line = uncoloured(raw.strip_prefix(BOM).unwrap_or(raw));
        let mut line = line.trim_ascii_end().to_vec();
        if is_cut_short(raw) {
            marker::write(&mut line, format_args!("the rest of the line"));
        }
        let is_after_blank = std::mem::replace(&mut self.is_after_blank, line.is_empty());
        if line.is_empty() {
            self.section = None;
        } else if is_message(&line) {
            self.is_after_blank = is_after_blank;
            self.lines_read += 1;
            self.messages.add(&line);
        } else if let Some(folder) = line.strip_suffix(b":").filter(|_| is_after_blank) {
            self.section = Some(self.tree.enter_folder(folder));
        } else {
            self.read_entry(&line);
        }
    }

    fn read_entry(&mut self, line: &[u8]) {
        if let Some(depth) = self.section {
            let name = name_in_long_format(line).unwrap_or(line);
            if name.is_any(&[".", "..", "./", "../"]) || line.after("total ").is_some_and(is_size) {
                return;
            }
            self.tree.add(depth, name, &line[..line.len() - name.len()]);
        } else if let Some((level, name)) = branch(line) {
            self.tree.add(self.root + level, name, b"");
        } else {
            self.root = self.tree.add_path(line);
        }
        self.lines_read += 1;
        let matches = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.is_match(line));
        if matches(&self.keep) {
            self.tree.keep_last();
        } else if matches(&self.drop) {
            self.tree.drop_last();
            self.has_dropped = true;
        }
    }

    /// Writes these `entries` and the messages, and returns how many lines of the input that shows.
    fn render(&self, entries: &[u32], messages: usize, out: &mut Vec<u8>) -> u64 {
        let shown = self.tree.render(entries, out);
        self.messages.write(messages, out);
        shown + messages as u64
    }
}

/// `find: './a': Permission denied`, `12 directories, 80 files`.
fn is_message(line: &[u8]) -> bool {
    let (program, rest) = line.split_while(|b| b != b':' && b != b' ');
    let is_program = !program.contains(&b'/') || program.has("bin/");
    is_program && rest.starts(": ")
        || line.starts("[fd error]")
        || line.ends("[error opening dir]")
        || line.after_number().is_some_and(|rest| rest.starts_any(&[" directories", " directory"]))
}

fn is_size(text: &[u8]) -> bool {
    text.after_number().is_some_and(|unit| unit.len() <= 3)
}

/// The name in a line of `ls -l`, which follows the mode, links, owner, group, size and three words of date.
fn name_in_long_format(line: &[u8]) -> Option<&[u8]> {
    let mode = line.get(..10)?;
    let is_mode = b"-dlbcps".contains(&mode[0]) && mode[1..].iter().all(|b| b"-rwxsStT".contains(b));
    let name = (0..8).fold(line, |rest, _| rest.split_while(|b| b != b' ').1.trim_ascii_start());
    (is_mode && !name.is_empty()).then_some(name)
}

/// The level, from 0, and the name in a line that `tree` has drawn.
fn branch(mut line: &[u8]) -> Option<(usize, &[u8])> {
    let mut level = 0;
    while let Some(rest) = ["│   ", "│\u{a0}\u{a0} ", "|   ", "    "].iter().find_map(|bar| line.after(bar))
    {
        (line, level) = (rest, level + 1);
    }
    ["├── ", "└── ", "|-- ", "`-- "].iter().find_map(|fork| line.after(fork)).map(|name| (level, name))
}

impl Document for Listing {
    fn content_type(&self) -> Type {
        Type::LISTING
    }

    fn feed(&mut self, input: &[u8]) -> Fed {
        let mut line = Vec::new();
        for piece in input.split_inclusive(|&b| b == b'\n') {
            if self.lines.push(piece, &mut line) {
                self.read(&line);
            }
        }
        Fed::All
    }

    fn end(&mut self) -> Option<Vec<u8>> {
        let mut line = Vec::new();
        if self.lines.take(&mut line) {
            self.read(&line);
        }
        None
    }

    fn is_certain(&self) -> bool {
        true
    }

    /// Which levels fit is known only at the end.
    fn can_be_written(&self) -> bool {
        false
    }

    fn is_best_whole(&self) -> bool {
        !self.lines.is_oversize() && !self.has_dropped
    }

    fn write(&mut self, room: Option<Size>, out: &mut Vec<u8>) -> Closing {
        let (entries, essential, own) = self.tree.by_importance();
        let fits = |count: usize, messages: usize, tokens: usize| {
            let mut text = Vec::new();
            self.render(&entries[..count], messages, &mut text);
            (Size { bytes: usize::MAX, tokens }).holds(&text) && room.is_none_or(|room| room.holds(&text))
        };
        let messages = most_that_fit(self.messages.len(), |messages| fits(0, messages, usize::MAX));
        // Naming each folder once may be all that it takes.
        let count = if entries.len() <= ORDINARY_TOKENS && fits(entries.len(), messages, ORDINARY_TOKENS) {
            entries.len()
        } else {
            most_that_fit(own.min(essential + self.allowance), |count| {
                fits(count, messages, if count <= essential { usize::MAX } else { self.allowance })
            })
        };
        let fits = fits(count, messages, usize::MAX);
        let shown = if fits { self.render(&entries[..count], messages, out) } else { 0 };
        Closing { lines_cut: self.lines_read.saturating_sub(shown), trimmed: true, ..Closing::default() }
    }
}
