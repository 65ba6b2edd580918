//! Lines with one template have one shape, so a shape is worked out once for each template.

use super::Shape;
use super::codes::CodeFields;
use crate::Type;

use crate::lines::Line;
use crate::text::template::{REACH, Templater};
use crate::text::{Memory, hash, mix, words};

/// What is known of a line before its neighbours are considered.
#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub shape: Shape,
    /// The tool whose output it starts.
    pub opens: Option<Type>,
    /// Its template, status codes included.
    pub template: u64,
    pub codes: u16,
}

#[derive(Clone, Copy)]
enum Known {
    Line {
        shape: Shape,
        opens: Option<Type>,
    },
    /// The template has status codes, and each set of values has an entry of its own.
    Coded(CodeFields),
}

pub(crate) struct Cache {
    templater: Templater,
    known: Memory<Known>,
    /// Lines of one byte, which are too short to pay for a template.
    single_bytes: [Option<Look>; 128],
    /// A line that ends a block is looked at twice.
    last: (u64, Look),
    has_just_learned: bool,
}

impl Cache {
    pub fn new() -> Cache {
        Cache {
            templater: Templater::new(),
            known: Memory::default(),
            single_bytes: [None; 128],
            last: (0, Look { shape: Shape::Plain, opens: None, template: 0, codes: 0 }),
            has_just_learned: false,
        }
    }

    #[inline]
    pub fn look(&mut self, line: &Line) -> Look {
        if self.last.0 != line.number {
            self.has_just_learned = false;
            self.last = (line.number, self.recall(line.text).unwrap_or_else(|| self.learn(line)));
        }
        self.last.1
    }

    /// Whether the last line that was looked at had a new template, so that the next may well have one too.
    #[inline]
    pub fn has_just_learned(&self) -> bool {
        self.has_just_learned
    }

    /// The look of a line whose template has come before.
    #[inline(always)]
    pub fn recall(&mut self, text: &[u8]) -> Option<Look> {
        if let [byte] = text
            && let Some(&Some(look)) = self.single_bytes.get(usize::from(*byte))
        {
            return Some(look);
        }
        let mut template = self.templater.template(text);
        let mut codes = 0;
        let mut known = *self.known.get(key(template, text))?;
        if let Known::Coded(fields) = known {
            codes = fields.values(text, &self.templater);
            template = mix(template, codes);
            known = *self.known.get(key(template, text))?;
        }
        let Known::Line { shape, opens } = known else { return None };
        (text.len() < REACH).then_some(Look { shape, opens, template, codes: codes as u16 })
    }

    #[inline(never)]
    fn learn(&mut self, line: &Line) -> Look {
        self.has_just_learned = true;
        let text = line.text;
        let mut template = self.templater.last();
        let fields = match self.known.get(key(template, text)) {
            Some(Known::Coded(fields)) => *fields,
            _ => CodeFields::find(text, &self.templater),
        };
        let mut codes = 0;
        if !fields.is_empty() {
            codes = fields.values(text, &self.templater);
            self.known.insert(key(template, text), Known::Coded(fields));
            template = mix(template, codes);
        }
        let shape = Shape::of(text, fields.http_status(text, &self.templater));
        let opens = Type::opened_by(line);
        if text.len() < REACH {
            self.known.entry(key(template, text), || Known::Line { shape, opens });
        } else if let Some(alarm) =
            text.get(REACH..).and_then(|rest| Some(&rest[words::first_blunt_alarm(rest)?..]))
        {
            // Trouble past the template's reach makes another kind of line.
            template = mix(template, self.templater.template(&alarm[..alarm.len().min(200)]));
        }
        let look = Look { shape, opens, template, codes: codes as u16 };
        if let [byte] = text
            && let Some(slot) = self.single_bytes.get_mut(usize::from(*byte))
        {
            *slot = Some(look);
        }
        look
    }
}

/// A very short line has too few letters to be told from others by them, so all its bytes count.
#[inline(always)]
fn key(template: u64, text: &[u8]) -> u64 {
    if text.len() < 8 { mix(template, hash(text)) } else { template }
}
