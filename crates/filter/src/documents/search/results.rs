//! The files and matches that have been read, and which of them are shown.

use crate::budget::ceiling::{Size, most_that_fit};
use crate::documents::messages::Messages;
use crate::options::{Level, Options, Pattern};
use crate::render::clip;
use crate::render::marker;
use crate::text::Text;

/// A section ends at this many files, or when the matches that `--keep` wants take this much memory.
const MAX_FILES: usize = 2000;
const MAX_WANTED_BYTES: usize = 4 << 20;
/// `--keep` adds matches to a file until it has this many.
const MAX_WANTED_OF_A_FILE: usize = 1000;
/// However many tokens the names of the files take, only a ceiling leaves fewer matches than this.
const MIN_MATCHES: usize = 30;

pub(super) struct Results {
    files: Vec<File>,
    messages: Messages,
    wanted_bytes: usize,
    /// The most matches to show of a file, and in all.
    most_of_a_file: usize,
    most_in_all: usize,
    keep: Vec<Pattern>,
    drop: Vec<Pattern>,
}

#[derive(Default)]
struct File {
    path: Vec<u8>,
    count: usize,
    /// Its first matches, its last, and the wanted ones.
    matches: Vec<Match>,
    is_clipped: bool,
    /// The number that is all of its only match, as `grep -c` prints.
    number: Option<u64>,
}

struct Match {
    shown: Vec<u8>,
    /// `--keep` matches it.
    is_wanted: bool,
}

impl Results {
    pub fn new(options: &Options) -> Results {
        let (most_of_a_file, most_in_all) = match options.level {
            Level::Light | Level::Normal if options.client.is_some() => (300, 300),
            Level::Light => (20, 200),
            Level::Normal => (5, 30),
            Level::Hard => (1, 10),
        };
        let (keep, drop) = (options.keep.clone(), options.drop.clone());
        Results {
            files: Vec::new(),
            messages: Messages::default(),
            wanted_bytes: 0,
            most_of_a_file,
            most_in_all,
            keep,
            drop,
        }
    }

    fn start_file(&mut self, path: &[u8]) {
        self.files.push(File { path: path.to_vec(), ..File::default() });
    }

    /// Adds a line that is no match. It stands as a file, and is one if matches follow without a path.
    pub fn add_other(&mut self, line: &[u8], is_cut_short: bool) {
        let mut path = line.to_vec();
        if is_cut_short {
            marker::write(&mut path, format_args!("the rest of the line"));
        }
        self.files.push(File { path, ..File::default() });
    }

    pub fn add_message(&mut self, line: &[u8]) {
        self.messages.add(line);
    }

    pub fn has_messages(&self) -> bool {
        self.messages.len() > 0
    }

    /// How many other lines have come since the last match.
    pub fn trailing_others(&self) -> usize {
        self.files.iter().rev().take_while(|file| file.count == 0).count()
    }

    pub fn last_path(&self) -> Option<&[u8]> {
        self.files.last().filter(|file| file.count > 0).map(|file| &file.path[..])
    }

    /// Starts a file, unless it is the last one. The lines of context before its match are then known as such.
    pub fn go_to_file(&mut self, path: &[u8]) {
        let is_context = |file: &mut File| {
            let number = file.path.strip_prefix(path).and_then(|rest| rest.after("-")?.after_number());
            file.count == 0 && number.is_some_and(|text| text.starts("-"))
        };
        while self.files.pop_if(is_context).is_some() {}
        if self.last_path() != Some(path) {
            self.start_file(path);
        }
    }

    /// Adds a match to the last file. `found` is what follows the path in `line`, whose end may be missing.
    pub fn add(&mut self, found: &[u8], line: &[u8], is_cut_short: bool) {
        // With many files, few matches of each can be shown.
        let most = self.most_of_a_file.min(4 * self.most_in_all / self.files.len().max(1)).max(2);
        let Some(file) = self.files.last_mut() else { return };
        file.count += 1;
        file.number =
            str::from_utf8(found).ok().and_then(|number| number.parse().ok()).filter(|_| file.count == 1);
        let matches = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.is_match(line));
        let is_wanted = matches(&self.keep) && file.matches.len() < MAX_WANTED_OF_A_FILE;
        if !is_wanted && matches(&self.drop) {
            return;
        }
        // It takes the place of the last match, and its buffer.
        let is_full = file.matches.len() >= most;
        let replaced = file.matches.pop_if(|last| is_full && !last.is_wanted);
        let mut shown = replaced.map(|last| last.shown).unwrap_or_default();
        shown.clear();
        let text = found.after_number().and_then(|text| text.after(":")).unwrap_or(found);
        shown.extend_from_slice(&found[..found.len() - text.len()]);
        shown.push(b' ');
        file.is_clipped |= clip::line(text.trim_ascii_start(), clip::BRIEF + 40, &mut shown);
        if is_cut_short {
            marker::write(&mut shown, format_args!("the rest of the line"));
            file.is_clipped = true;
        }
        if is_wanted {
            self.wanted_bytes += shown.len() + size_of::<Match>();
        }
        file.matches.push(Match { shown, is_wanted });
    }

    pub fn is_full(&self) -> bool {
        self.files.len() >= MAX_FILES || self.wanted_bytes >= MAX_WANTED_BYTES
    }

    /// Whether each file comes with its count of matches, in place of them.
    fn are_counts(&self) -> bool {
        self.files.iter().all(|file| file.number.is_some() || file.count == 0)
    }

    /// Whether every match would be shown, and whole.
    pub fn are_all_shown(&self) -> bool {
        if self.are_counts() {
            return self.files.iter().all(|file| file.number != Some(0));
        }
        let mut shares = self.files.iter().zip(self.shares(self.most_in_all));
        shares.all(|(file, share)| share == file.count && !file.is_clipped)
    }

    /// Writes as many messages and files as `fit`, then as many matches as do within `tokens`. Returns the lines shown.
    pub fn write(&mut self, fit: impl Fn(&[u8]) -> bool, tokens: usize, out: &mut Vec<u8>) -> u64 {
        let are_counts = self.are_counts();
        let render = |messages, files, matches, out: &mut Vec<u8>| {
            let lines =
                if are_counts { self.render_counts(files, out) } else { self.render(files, matches, out) };
            self.messages.write(messages, out);
            lines + messages as u64
        };
        let fits = |messages, files, matches| {
            let mut text = Vec::new();
            render(messages, files, matches, &mut text);
            fit(&text) && (matches <= MIN_MATCHES || (Size { bytes: usize::MAX, tokens }).holds(&text))
        };
        let messages = most_that_fit(self.messages.len(), |messages| fits(messages, 0, 0));
        let files = most_that_fit(self.files.len(), |files| fits(messages, files, 0));
        let matches = most_that_fit(self.most_in_all, |matches| fits(messages, files, matches));
        let lines = if fits(messages, files, matches) { render(messages, files, matches, out) } else { 0 };
        // Those that a section had no room for get another chance in the next.
        if messages == self.messages.len() && lines > 0 {
            self.messages = Messages::default();
        }
        lines
    }

    /// Forgets all, but for the last path if more of its matches may follow without it.
    pub fn clear(&mut self, keeps_last_path: bool) {
        let last = self.files.pop();
        self.files.clear();
        self.wanted_bytes = 0;
        if keeps_last_path && let Some(last) = last {
            self.start_file(&last.path);
        }
    }

    /// How many matches each file shows: one for every file before any gets another.
    fn shares(&self, mut left: usize) -> Vec<usize> {
        let mut shares = vec![0; self.files.len()];
        for round in 1..=self.most_of_a_file {
            for (share, file) in shares.iter_mut().zip(&self.files) {
                let more = (round.min(file.matches.len()).saturating_sub(*share)).min(left);
                (*share, left) = (*share + more, left - more);
            }
            if left == 0 {
                break;
            }
        }
        shares
    }

    /// Writes the first `files` files with `matches` matches in all, and returns the lines shown.
    fn render(&self, files: usize, matches: usize, out: &mut Vec<u8>) -> u64 {
        let mut lines = 0;
        for (file, share) in self.files.iter().zip(self.shares(matches)).take(files) {
            let shown = file.shown(share).count();
            out.extend_from_slice(&file.path);
            if shown < file.count {
                out.push(b' ');
                marker::write(out, format_args!("{shown} of {} matches", file.count));
            }
            out.push(b'\n');
            for text in file.shown(share) {
                out.extend_from_slice(text);
                out.push(b'\n');
            }
            lines += shown as u64;
        }
        if files < self.files.len() {
            marker::write(out, format_args!("{} more files", self.files.len() - files));
            out.push(b'\n');
        }
        lines
    }

    /// Writes the first `files` files whose count is not 0, as they came, and returns the lines shown.
    fn render_counts(&self, files: usize, out: &mut Vec<u8>) -> u64 {
        let (empty, others): (Vec<_>, Vec<_>) = self.files.iter().partition(|file| file.number == Some(0));
        for file in others.iter().take(files) {
            out.extend_from_slice(&file.path);
            out.extend(file.number.iter().flat_map(|number| format!(":{number}").into_bytes()));
            out.push(b'\n');
        }
        for (count, what) in
            [(others.len().saturating_sub(files), "more files"), (empty.len(), "files with a count of 0")]
        {
            if count > 0 {
                marker::write(out, format_args!("{count} {what}"));
                out.push(b'\n');
            }
        }
        others.len().min(files) as u64
    }
}

impl File {
    /// The wanted matches, and `share` others: the first ones and, from two on, the last.
    fn shown(&self, share: usize) -> impl Iterator<Item = &[u8]> {
        let has_last = share > 1;
        let firsts = share - usize::from(has_last);
        self.matches.iter().enumerate().filter_map(move |(index, found)| {
            let is_last = index + 1 == self.matches.len();
            (found.is_wanted || index < firsts || has_last && is_last).then_some(&found.shown[..])
        })
    }
}
