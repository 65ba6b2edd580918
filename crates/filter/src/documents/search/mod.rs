//! grep and ripgrep results: each file with its count, and a few of its matches.

mod line;
mod results;

use results::Results;

use super::lines::{Lines, ORDINARY_TOKENS, is_cut_short};
use super::{Document, Fed};
use crate::budget::ceiling::Size;
use crate::lines::{BOM, uncoloured};
use crate::options::Options;
use crate::render::marker::Closing;
use crate::text::{Text, place, words};
use crate::types::Type;

/// It takes this many matches to be sure that the input is a search.
const SURE_MATCHES: u64 = 6;
/// With more lines of context than this before a match, the input is something else.
const MAX_CONTEXT: usize = 100;

pub(super) struct Search {
    results: Results,
    is_forced: bool,
    /// An agent gets a search of ordinary size whole, and that much of a longer one.
    is_for_agent: bool,
    input: Lines,
    heading: Heading,
    /// The number of the last line of results, unless `--` or a blank line has come since.
    number: Option<u64>,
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
    /// A blank line has come after them.
    Ended,
}

impl Search {
    pub fn new(options: &Options) -> Search {
        Search {
            results: Results::new(options),
            is_forced: options.content_type.is_some(),
            is_for_agent: options.client.is_some(),
            input: Lines::default(),
            heading: Heading::None,
            number: None,
            lines: 0,
            matches: 0,
            diagnostics: 0,
            savings: 0,
            has_written: false,
        }
    }

    /// Reads one line, and says whether a search could have printed it.
    fn read(&mut self, raw: &[u8]) -> bool {
        let line = uncoloured(raw.strip_prefix(BOM).unwrap_or(raw));
        let line = line.trim_ascii_end();
        let message =
            line::message(line).filter(|_| self.is_forced || self.matches > 0 && is_searchers(line));
        if let Some(message) = message {
            self.results.add_message(message);
        }
        let is_result = message.is_some_and(|message| message.len() == line.len())
            || self.read_result(line, is_cut_short(raw));
        if is_result {
            (self.lines, self.savings) = (self.lines + 1, self.savings + raw.len());
        }
        is_result
    }

    fn read_result(&mut self, line: &[u8], is_cut_short: bool) -> bool {
        let last_number = self.number.take();
        let follows = |number: u64| last_number.is_none_or(|last| number == last + 1);
        match (self.heading, line::number(line)) {
            (Heading::Fresh | Heading::Followed, Some((number, mark))) if mark == b':' || follows(number) => {
                (self.heading, self.number) = (Heading::Followed, Some(number));
                if mark == b':' {
                    self.add(line, line, is_cut_short);
                }
                return true;
            }
            (Heading::Fresh, _) if !self.is_forced => return false,
            _ if line.is_empty() || line.is("--") => {
                if line.is_empty() && self.heading == Heading::Followed {
                    self.heading = Heading::Ended;
                }
                return self.matches > 0 || self.is_forced;
            }
            _ => {}
        }
        let context = self.results.last_path().and_then(|path| line.strip_prefix(path)?.after("-"));
        if let Some((number, b'-')) = context.and_then(line::number)
            && (last_number.is_some() && follows(number)
                || line::parse(line).is_none_or(|line| !line.is_likely))
        {
            self.number = Some(number);
            return true;
        }
        let has_headings = matches!(self.heading, Heading::Followed | Heading::Ended);
        match line::parse(line) {
            Some(found) if found.is_likely && !has_headings => self.read_match(&found, line, is_cut_short),
            _ => self.read_other(line, is_cut_short),
        }
    }

    /// Reads a line that stays as it is: a heading, a binary file's match, or what may prove to be context.
    fn read_other(&mut self, line: &[u8], is_cut_short: bool) -> bool {
        let is_remark = line.starts_any(&["grep: ", "rg: ", "Binary file "]) && self.matches > 0;
        let is_context = line::may_be_context(line) && self.results.trailing_others() < MAX_CONTEXT;
        let is_heading = match self.heading {
            Heading::Followed => !line.contains(&b' ') || place::is_path(line),
            Heading::Ended => true,
            _ => {
                !is_context
                    && self.matches == 0
                    && !line.has(": ")
                    && (!line.contains(&b' ') || place::is_path(line))
            }
        };
        if !(is_remark || is_context || is_heading || self.is_forced) {
            return false;
        }
        // An agent's search names the file of each match, so whatever else comes amid them is a message.
        let is_amid_matches = self.is_for_agent && self.matches > 0;
        if is_amid_matches && !(is_remark || is_context || is_heading) && line::parse(line).is_none() {
            self.results.add_message(line);
            return true;
        }
        if is_heading && !is_remark {
            self.heading = Heading::Fresh;
        }
        self.results.add_other(line, is_cut_short);
        true
    }

    /// Reads a `line` of the form `path:found`, and says whether this is still a search.
    fn read_match(
        &mut self,
        &line::Match { path, found, .. }: &line::Match,
        line: &[u8],
        is_cut_short: bool,
    ) -> bool {
        let after_place = found.split_while(|b| b.is_ascii_digit() || b == b':').1;
        let message = after_place.after(" ").unwrap_or_default();
        let is_diagnostic = message.first().is_some_and(|b| b.is_ascii_alphabetic() || b"'\"`".contains(b));
        self.diagnostics += u64::from(is_diagnostic);
        self.number = line::number(found).map(|(number, _)| number);
        // A compiler may run after the search, and its errors must not be counted as matches.
        let is_error =
            is_diagnostic && (self.number.is_some() || self.matches == 0) && words::has_alarm(message);
        if !self.is_forced && (is_error || self.matches >= 2 && 2 * self.diagnostics > self.matches + 1) {
            return false;
        }
        self.heading = Heading::None;
        self.results.go_to_file(path);
        self.add(found, line, is_cut_short);
        true
    }

    fn add(&mut self, found: &[u8], line: &[u8], is_cut_short: bool) {
        self.matches += 1;
        self.results.add(found, line, is_cut_short);
    }
}

/// Where nothing says that the input is a search, any other program's error may be that of a build which follows.
fn is_searchers(line: &[u8]) -> bool {
    line.has("grep: ") || line.starts("rg: ")
}

impl Document for Search {
    fn content_type(&self) -> Type {
        Type::SEARCH
    }

    fn feed(&mut self, input: &[u8]) -> Fed {
        let (mut used, mut line) = (0, Vec::new());
        for piece in input.split_inclusive(|&b| b == b'\n') {
            let held = self.input.held();
            if self.input.push(piece, &mut line) && !self.read(&line) {
                return Fed::Foreign([&line[..held], &input[used..]].concat());
            }
            used += piece.len();
            if piece.ends("\n")
                && self.results.is_full()
                && (self.heading != Heading::Fresh || self.is_forced)
            {
                return Fed::Section(used);
            }
        }
        Fed::All
    }

    fn end(&mut self) -> Option<Vec<u8>> {
        let mut last = Vec::new();
        (self.input.take(&mut last) && !self.read(&last) || !self.is_certain()).then_some(last)
    }

    fn is_best_whole(&self) -> bool {
        if self.is_for_agent {
            self.matches == 0 && !self.results.has_messages() || !self.input.is_oversize()
        } else {
            self.results.are_all_shown()
        }
    }

    fn is_certain(&self) -> bool {
        self.matches >= SURE_MATCHES || self.is_forced
    }

    fn can_be_written(&self) -> bool {
        // What has gone out raw cannot be folded, and an agent reads nothing before the end.
        self.is_certain() && self.lines > 0 && !(self.is_for_agent && self.is_forced)
    }

    fn write(&mut self, room: Option<Size>, out: &mut Vec<u8>) -> Closing {
        // The first section is weighed against the raw text. Later ones have no such way out.
        let most_bytes =
            if self.has_written { self.savings.saturating_sub(Closing::MAX_BYTES) } else { usize::MAX };
        let start = out.len();
        let fit = |text: &[u8]| text.len() <= most_bytes && room.is_none_or(|room| room.holds(text));
        let shown =
            self.results.write(fit, if self.is_for_agent { ORDINARY_TOKENS } else { usize::MAX }, out);
        let lines_cut = std::mem::take(&mut self.lines).saturating_sub(shown);
        self.results.clear(matches!(self.heading, Heading::Fresh | Heading::Followed));
        (self.savings, self.has_written) = (self.savings.saturating_sub(out.len() - start), true);
        Closing { lines_cut, trimmed: true, ..Closing::default() }
    }
}
