//! grep and ripgrep results: each file with its count, and a few of its matches.

mod results;

use results::Results;

use super::{Document, Fed};
use crate::ceiling::Size;
use crate::formats::shapes::{Shape, located};
use crate::lines::{BOM, uncoloured};
use crate::marker::Closing;
use crate::text::{Text, place, words};
use crate::{Options, Type};

/// The rest of a longer line is not read.
const MAX_LINE_BYTES: usize = 4096;
/// It takes this many matches to be sure that the input is a search.
const SURE_MATCHES: u64 = 6;

pub(super) struct Search {
    results: Results,
    is_forced: bool,
    unfinished: Vec<u8>,
    /// The line that has not ended is too long, and its start has been read.
    is_skipping: bool,
    heading: Heading,
    /// Lines in this section.
    lines: u64,
    matches: u64,
    /// Lines that read like a compiler's as well. If most do, this is no search.
    diagnostics: u64,
    /// Bytes read, less bytes written.
    savings: usize,
    has_written: bool,
}

/// With `--heading`, a file is named on a line of its own.
#[derive(Clone, Copy, PartialEq)]
enum Heading {
    None,
    /// The last line named a file.
    Fresh,
    /// Some of that file's lines have come.
    Followed,
}

impl Search {
    pub fn new(options: &Options) -> Search {
        Search {
            results: Results::new(options),
            is_forced: options.content_type.is_some(),
            unfinished: Vec::new(),
            is_skipping: false,
            heading: Heading::None,
            lines: 0,
            matches: 0,
            diagnostics: 0,
            savings: 0,
            has_written: false,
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
                    self.add(line, line);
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
                self.results.start_file(path);
                true
            }
            [b':', found @ ..] if (place::is_path(path) || is_bare_name) && !found.starts(":") => {
                self.read_match(path, found, line)
            }
            // grep's own remarks stand as files without matches.
            _ if line.starts_any(&["grep: ", "rg: ", "Binary file "]) && self.matches > 0
                || self.is_forced =>
            {
                self.results.start_file(line);
                true
            }
            _ => false,
        }
    }

    /// Reads a `line` of the form `path:found`, and says whether this is still a search.
    fn read_match(&mut self, path: &[u8], found: &[u8], line: &[u8]) -> bool {
        let message =
            found.past(": ").filter(|_| located(line).is_some()).or(found.after(" ")).unwrap_or_default();
        let is_diagnostic = message.first().is_some_and(|b| b.is_ascii_alphabetic() || b"'\"`".contains(b));
        // A compiler may run after the search, and its errors must not be counted as matches.
        if is_diagnostic
            && !self.is_forced
            && located(line) == Some(Shape::Error)
            && words::has_alarm(message)
        {
            return false;
        }
        self.diagnostics += u64::from(is_diagnostic);
        self.results.go_to_file(path);
        self.add(found, line);
        let is_doubtful =
            2 * self.diagnostics > self.matches && (self.matches >= 3 || words::has_alarm(message));
        self.is_forced || !is_doubtful
    }

    fn add(&mut self, found: &[u8], line: &[u8]) {
        self.matches += 1;
        self.results.add(found, line, self.is_skipping);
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
                if self.results.is_full() && self.heading != Heading::Fresh {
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
        self.results.are_all_shown()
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
        let fit = |text: &[u8]| text.len() <= most_bytes && room.is_none_or(|room| room.holds(text));
        let shown = self.results.write(fit, out);
        let lines_cut = std::mem::take(&mut self.lines).saturating_sub(shown);
        self.results.clear(self.heading != Heading::None);
        (self.savings, self.has_written) = (self.savings.saturating_sub(out.len() - start), true);
        Closing { lines_cut, trimmed: true, ..Closing::default() }
    }
}
