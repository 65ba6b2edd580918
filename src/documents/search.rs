//! grep and ripgrep results: each file with its count, and a few of its matches.

use super::{Document, Fed};
use crate::formats::shapes::{Shape, located};
use crate::lines::{BOM, uncoloured};
use crate::marker::{self, Closing};
use crate::select::{Size, most_that_fit};
use crate::text::{Text, place, words};
use crate::write::clip;
use crate::{Level, Options, Pattern, Type};

const MAX_FILES_IN_SECTION: usize = 2000;
/// The rest of a longer line is not read.
const MAX_LINE_BYTES: usize = 4096;
/// It takes this many matches to be sure that the input is a search.
const SURE_MATCHES: u64 = 6;

pub(super) struct Search {
    files: Vec<File>,
    unfinished: Vec<u8>,
    /// The line that has not ended is too long, and its start has been read.
    is_skipping: bool,
    /// Bytes read, less bytes written.
    savings: usize,
    has_written: bool,
    /// The last line named a file, as `--heading` does, or one of its matches.
    heading: Heading,
    lines: u64,
    matches: u64,
    /// Lines that read like a compiler's as well. If most do, this is no search.
    diagnostics: u64,
    is_forced: bool,
    /// The most matches to show of a file, and in all.
    limits: (usize, usize),
    keep: Vec<Pattern>,
    drop: Vec<Pattern>,
}

#[derive(Clone, Copy, PartialEq)]
enum Heading {
    None,
    Fresh,
    Followed,
}

#[derive(Default)]
struct File {
    path: Vec<u8>,
    count: usize,
    /// Its first matches and its last, as they are shown, and whether `--keep` wants them.
    matches: Vec<(Vec<u8>, bool)>,
    is_clipped: bool,
}

impl Search {
    pub fn new(options: &Options) -> Search {
        let limits = match options.level {
            Level::Light => (20, 200),
            Level::Normal => (5, 30),
            Level::Hard => (1, 10),
        };
        let (keep, drop, is_forced) =
            (options.keep.clone(), options.drop.clone(), options.content_type.is_some());
        let (files, unfinished) = Default::default();
        Search {
            files,
            unfinished,
            is_skipping: false,
            savings: 0,
            has_written: false,
            heading: Heading::None,
            lines: 0,
            matches: 0,
            diagnostics: 0,
            is_forced,
            limits,
            keep,
            drop,
        }
    }

    /// Reads one line, and says whether a search could have printed it.
    fn read(&mut self, raw: &[u8]) -> bool {
        let is_result = self.read_result(raw);
        self.lines += u64::from(is_result);
        is_result
    }

    fn read_result(&mut self, raw: &[u8]) -> bool {
        let line = uncoloured(raw.strip_prefix(BOM).unwrap_or(raw));
        let line = line.trim_ascii_end();
        match (self.heading, line.after_number()) {
            (Heading::Fresh | Heading::Followed, Some([mark @ (b':' | b'-'), ..])) => {
                self.heading = Heading::Followed;
                if *mark == b':' {
                    self.add(None, line, line);
                }
                return true;
            }
            (Heading::Fresh, _) => return false,
            _ if line.is_empty() || line.is("--") => return self.matches > 0 || self.is_forced,
            _ => {}
        }
        let (path, rest) = line.split_while(|b| b != b':' && b != b' ');
        let is_bare_name = !path.is_empty()
            && path.iter().all(|b| b.is_ascii_alphabetic() || b"-_".contains(b))
            && rest.after(":").and_then(Text::after_number).is_some_and(|text| text.starts(":"));
        match rest {
            _ if is_context(line) => true,
            [] if place::is_path(path) => {
                self.heading = Heading::Fresh;
                self.files.push(File { path: path.to_vec(), ..File::default() });
                true
            }
            [b':', found @ ..] if (place::is_path(path) || is_bare_name) && !found.starts(":") => {
                let message = found
                    .past(": ")
                    .filter(|_| located(line).is_some())
                    .or(found.after(" "))
                    .unwrap_or_default();
                let is_diagnostic =
                    message.first().is_some_and(|b| b.is_ascii_alphabetic() || b"'\"`".contains(b));
                // A compiler may run after the search, and its errors must not be counted as matches.
                if is_diagnostic
                    && !self.is_forced
                    && located(line) == Some(Shape::Error)
                    && words::has_alarm(message)
                {
                    return false;
                }
                self.diagnostics += u64::from(is_diagnostic);
                self.add(Some(path), found, line);
                let is_doubtful =
                    2 * self.diagnostics > self.matches && (self.matches >= 3 || words::has_alarm(message));
                self.is_forced || !is_doubtful
            }
            // grep's own remarks stand as files without matches.
            _ if line.starts_any(&["grep: ", "rg: ", "Binary file "]) && self.matches > 0
                || self.is_forced =>
            {
                self.files.push(File { path: line.to_vec(), ..File::default() });
                true
            }
            _ => false,
        }
    }

    fn add(&mut self, path: Option<&[u8]>, found: &[u8], line: &[u8]) {
        if let Some(path) = path.filter(|&path| self.files.last().is_none_or(|file| file.path != path)) {
            self.files.push(File { path: path.to_vec(), ..File::default() });
        } else if self.files.is_empty() {
            self.files.push(File::default());
        }
        let Some(file) = self.files.last_mut() else { return };
        (file.count, self.matches) = (file.count + 1, self.matches + 1);
        let is_wanted = self.keep.iter().any(|pattern| pattern.is_match(line)) && file.matches.len() < 1000;
        if !is_wanted && self.drop.iter().any(|pattern| pattern.is_match(line)) {
            return;
        }
        let is_full = file.matches.len() >= self.limits.0.max(2);
        let mut shown = file.matches.pop_if(|last| is_full && !last.1).map(|last| last.0).unwrap_or_default();
        shown.clear();
        let text = found.after_number().and_then(|text| text.after(":")).unwrap_or(found);
        shown.extend_from_slice(&found[..found.len() - text.len()]);
        shown.push(b' ');
        file.is_clipped |= clip::line(text.trim_ascii_start(), clip::BRIEF + 40, &mut shown);
        if self.is_skipping {
            marker::write(&mut shown, format_args!("the rest of the line"));
            file.is_clipped = true;
        }
        file.matches.push((shown, is_wanted));
    }

    /// How many matches each file shows: first and last for as many files as can be, then the others in turn.
    fn shares(&self, mut left: usize) -> Vec<usize> {
        let mut shares = vec![0; self.files.len()];
        for round in self.limits.0.min(2)..=self.limits.0 {
            for (share, file) in shares.iter_mut().zip(&self.files) {
                let more = (round.min(file.matches.len()).saturating_sub(*share)).min(left);
                (*share, left) = (*share + more, left - more);
            }
        }
        shares
    }

    /// Writes the first `files` files with `matches` matches in all, and returns the lines shown.
    fn render(&self, files: usize, matches: usize, out: &mut Vec<u8>) -> u64 {
        let mut lines = 0;
        for (file, share) in self.files.iter().zip(self.shares(matches)).take(files) {
            let is_shown = |&(index, found): &(usize, &(Vec<u8>, bool))| {
                found.1
                    || index + 1 < share.max(2) && share > 0
                    || index + 1 == file.matches.len() && share > 1
            };
            let shown = || file.matches.iter().enumerate().filter(is_shown);
            out.extend_from_slice(&file.path);
            if shown().count() < file.count {
                out.push(b' ');
                marker::write(out, format_args!("{} of {} matches", shown().count(), file.count));
            }
            out.push(b'\n');
            shown().for_each(|(_, (text, _))| out.extend(text.iter().chain(b"\n")));
            lines += shown().count() as u64;
        }
        if files < self.files.len() {
            marker::write(out, format_args!("{} more files", self.files.len() - files));
            out.push(b'\n');
        }
        lines
    }
}

/// `path-12-text`, as `-C` prints.
fn is_context(line: &[u8]) -> bool {
    let name = line.split_while(|b| b != b':' && b != b' ').0;
    let is_line_number = |&dash: &usize| line[dash + 1..].after_number().is_some_and(|rest| rest.starts("-"));
    let ends_path = |dash: usize| name[..dash].contains(&b'.') && place::is_path(&name[..dash]);
    memchr::memchr_iter(b'-', name).filter(is_line_number).any(ends_path)
}

impl Document for Search {
    fn content_type(&self) -> Type {
        Type::SEARCH
    }

    fn feed(&mut self, input: &[u8]) -> Fed {
        let mut used = 0;
        for piece in input.split_inclusive(|&b| b == b'\n') {
            if !self.is_skipping {
                let held = piece.head(MAX_LINE_BYTES - self.unfinished.len());
                self.unfinished.extend_from_slice(held);
                self.is_skipping = self.unfinished.len() == MAX_LINE_BYTES && !held.ends("\n");
                if self.is_skipping || held.ends("\n") {
                    let mut line = std::mem::take(&mut self.unfinished);
                    if !self.read(&line) {
                        return Fed::Foreign([&line, &input[used + held.len()..]].concat());
                    }
                    self.savings += line.len();
                    line.clear();
                    self.unfinished = line;
                }
            }
            used += piece.len();
            if piece.ends("\n") {
                self.is_skipping = false;
                if self.files.len() >= MAX_FILES_IN_SECTION && self.heading != Heading::Fresh {
                    return Fed::Section(used);
                }
            }
        }
        Fed::All
    }

    fn end(&mut self) -> Option<Vec<u8>> {
        let last = std::mem::take(&mut self.unfinished);
        self.savings += last.len();
        (!last.is_empty() && !self.read(&last) || !self.is_certain()).then_some(last)
    }

    fn is_best_whole(&self) -> bool {
        self.files
            .iter()
            .zip(self.shares(self.limits.1))
            .all(|(file, share)| share == file.count && !file.is_clipped)
    }

    fn is_certain(&self) -> bool {
        self.matches >= SURE_MATCHES || self.is_forced
    }

    fn can_be_written(&self) -> bool {
        self.is_certain() && self.lines > 0
    }

    fn write(&mut self, room: Option<Size>, out: &mut Vec<u8>) -> Closing {
        // The first section is weighed against the raw text. Later ones have no such way out.
        let most_bytes =
            if self.has_written { self.savings.saturating_sub(Closing::MAX_BYTES) } else { usize::MAX };
        let start = out.len();
        let fits = |files, matches| {
            let mut text = Vec::new();
            self.render(files, matches, &mut text);
            text.len() <= most_bytes && room.is_none_or(|room| room.holds(&text))
        };
        let files = most_that_fit(self.files.len(), |files| fits(files, files.min(self.limits.1) / 3));
        let matches = most_that_fit(self.limits.1, |matches| fits(files, matches));
        let shown = if fits(files, matches) { self.render(files, matches, out) } else { 0 };
        let closing =
            Closing { lines_cut: self.lines.saturating_sub(shown), trimmed: true, ..Closing::default() };
        // With `--heading`, more matches of the last file may follow.
        let last = self
            .files
            .pop()
            .filter(|_| self.heading != Heading::None)
            .map(|file| File { path: file.path, ..File::default() });
        (self.files, self.lines) = (Vec::from_iter(last), 0);
        (self.savings, self.has_written) = (self.savings.saturating_sub(out.len() - start), true);
        closing
    }
}
