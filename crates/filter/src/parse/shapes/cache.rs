//! Works out a line's shape and template once. A server's lines come again and again, so theirs are kept.

use super::shape::Shape;
use super::signs::Signs;
use super::{headline, logs, results, status};
use crate::lines::Line;
use crate::text::template::{Template, fixed_words};
use crate::text::{Memo, Text, hash_onto, mix};

const ENTRIES: usize = 2048;
/// A longer line is known by this much of its start, unless it may be JSON. The guard sees the rest.
const SHAPED_BYTES: usize = 4096;

#[derive(Default)]
pub(crate) struct Shapes {
    template: Template,
    /// The number of the line that `template` is of.
    templated: u64,
    /// The number of the line that `last` is of.
    shaped: u64,
    last: Entry,
    /// Logged lines, by template. One with codes has a second entry for each of their values.
    known: Vec<Entry>,
    recent: Memo<Shape>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    tag: u64,
    /// The same for logged lines that differ only in times, ids, numbers or addresses.
    key: u64,
    codes: status::Codes,
    shape: Shape,
}

impl Shapes {
    pub fn template(&mut self, line: &Line) -> &Template {
        if std::mem::replace(&mut self.templated, line.number) != line.number {
            self.template.read(line.text);
        }
        &self.template
    }

    /// Whether a logged line with the same template and codes has been seen lately.
    #[inline]
    pub(in crate::parse) fn is_known(&mut self, line: &Line) -> bool {
        let template = self.template(line).hash;
        let Some(mut entry) = self.find(template) else { return false };
        if !entry.codes.is_empty() {
            let Some(coded) = self.find(entry.codes.onto(template, line.text, &self.template)) else {
                return false;
            };
            entry = coded;
        }
        (self.shaped, self.last) = (line.number, entry);
        true
    }

    #[inline]
    pub fn of(&mut self, line: &Line) -> Shape {
        if std::mem::replace(&mut self.shaped, line.number) != line.number {
            self.last.shape = self.recent.of(line.text, shape_of);
            self.last.key = 0;
        }
        self.last.shape
    }

    /// Whether `line` was known by its template.
    pub fn has_key(&self, line: &Line) -> bool {
        self.shaped == line.number && self.last.key != 0
    }

    /// What `line` has in common with its repeats.
    #[inline]
    pub fn key(&mut self, line: &Line) -> u64 {
        if self.shaped == line.number && self.last.shape.is_logged() {
            if self.last.key == 0 {
                self.learn(line);
            }
            self.last.key
        } else {
            self.template(line).hash
        }
    }

    /// A bit for each field of the last logged line that holds a code.
    pub fn code_fields(&self) -> u32 {
        self.last.codes.fields()
    }

    fn find(&self, tag: u64) -> Option<Entry> {
        self.known.get(tag as usize % ENTRIES).copied().filter(|entry| entry.tag == tag)
    }

    fn learn(&mut self, line: &Line) {
        let template = self.template(line).hash;
        let codes = status::Codes::find(line.text, &self.template);
        let level =
            mix((self.last.shape == Shape::Logged).into(), (self.last.shape == Shape::LoggedError).into());
        // The names of days and months are part of the time.
        let words = fixed_words(logs::after_clock(line.text)).fold(level, hash_onto);
        self.last =
            Entry { tag: template, key: codes.onto(words, line.text, &self.template), codes, ..self.last };
        self.known.resize(ENTRIES, Entry::default());
        for tag in [template, codes.onto(template, line.text, &self.template)] {
            self.known[tag as usize % ENTRIES] = Entry { tag, ..self.last };
        }
    }
}

fn shape_of(text: &[u8]) -> Shape {
    let text = if text.starts("{") { text } else { text.head(SHAPED_BYTES) };
    by_signs(text, Signs::of(text))
}

fn by_signs(text: &[u8], signs: Signs) -> Shape {
    logs::structured(text, signs)
        .or_else(|| results::marked(text, signs))
        .or_else(|| headline::lint_code(text))
        .or_else(|| signs.has_numbered.then(|| headline::located(text))?)
        .or_else(|| logs::plain(text, signs))
        .or_else(|| headline::phrased(text, signs))
        .or_else(|| signs.has_level.then(|| headline::leveled(text))?)
        .or_else(|| results::worded(text, signs))
        .unwrap_or_else(|| headline::unstructured(text, signs))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lines::{RawLines, Reader};

    #[test]
    fn neither_the_signs_nor_the_cache_change_a_shape() {
        let (mut reader, mut shapes, mut known) = (Reader::default(), Shapes::default(), 0);
        let logs = crate::sample_logs();
        for (number, raw) in (1..).zip(RawLines::new(&logs)) {
            let line = reader.read(raw, number);
            if !line.text.is_empty() {
                known += usize::from(shapes.is_known(&line));
                assert_eq!(shapes.of(&line), by_signs(line.text, Signs::ALL), "{}", line.text.escape_ascii());
                shapes.key(&line);
            }
        }
        assert!(known > 100);
    }
}
