//! Lines with one template have one shape, so a shape is worked out once for each template.

use super::Shape;
use super::codes::CodeFields;
use crate::Type;
use crate::lines::Line;
use crate::text::template::{REACH, Templater};
use crate::text::{Memory, Text, Twins, hash, mix, words};
use crate::vector::{Kernel, Lanes};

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
    twins: Twins<Look>,
    /// Lines of one byte, which are too short to pay for a template.
    single_bytes: [Option<Look>; 128],
    /// A line that ends a block is looked at twice.
    last: (u64, Look),
    has_just_learned: bool,
}

impl Cache {
    /// Boxed, since each move of it would touch new pages of the stack.
    #[inline(never)]
    pub fn new() -> Box<Cache> {
        Box::new(Cache {
            templater: Templater::new(),
            known: Memory::default(),
            twins: Twins::new(),
            single_bytes: [None; 128],
            last: (0, Look { shape: Shape::Plain, opens: None, template: 0, codes: 0 }),
            has_just_learned: false,
        })
    }

    #[inline]
    pub fn look(&mut self, line: &Line) -> Look {
        if self.last.0 != line.number {
            LookAt(self, line).run_best();
        }
        self.last.1
    }

    /// Whether the last line that was looked at had a new template, so that the next may well have one too.
    #[inline]
    pub fn has_just_learned(&self) -> bool {
        self.has_just_learned
    }

    /// The look of a line whose template has come before, in a run of such lines.
    #[inline(always)]
    pub fn recall_by_twin(&mut self, lanes: impl Lanes, text: &[u8]) -> Option<Look> {
        if let Some(look) = self.twins.get(lanes, text) {
            return Some(look);
        }
        let (look, fields) = self.recall(lanes, text).ok()?;
        self.twins.insert(lanes, text, fields.ranges(lanes, text, &self.templater), look);
        Some(look)
    }

    /// The look of a line whose template has come before, or else what there is to learn from.
    #[inline(always)]
    fn recall(&mut self, lanes: impl Lanes, text: &[u8]) -> Result<(Look, CodeFields), Unknown> {
        let mut fields = CodeFields::default();
        if let [byte] = text
            && let Some(look) = self.single_byte(*byte)
        {
            return Ok((look, fields));
        }
        let bare = self.templater.template(lanes, text);
        let (mut template, mut codes) = (bare, 0);
        let mut known = self.known.get(key(template, text));
        if let Some(&Known::Coded(found)) = known {
            (fields, codes) = (found, found.values(lanes, text, &self.templater));
            template = mix(template, codes);
            known = self.known.get(key(template, text));
        }
        match known {
            Some(&Known::Line { shape, opens }) if text.len() < REACH => {
                Ok((Look { shape, opens, template, codes: codes as u16 }, fields))
            }
            _ => Err(Unknown { template: bare, fields }),
        }
    }

    /// A twin stands for an entry, so the two are forgotten together.
    #[inline(always)]
    fn remember(&mut self, key: u64, known: Known) {
        if self.known.is_full() {
            self.twins = Twins::new();
        }
        self.known.insert(key, known);
    }

    #[inline(always)]
    pub fn single_byte(&self, byte: u8) -> Option<Look> {
        *self.single_bytes.get(usize::from(byte))?
    }

    #[inline(always)]
    fn learn(&mut self, lanes: impl Lanes, line: &Line, Unknown { mut template, fields }: Unknown) -> Look {
        let text = line.text;
        let fields = if fields.is_empty() { CodeFields::find(text, &self.templater) } else { fields };
        let codes = fields.values(lanes, text, &self.templater);
        if !fields.is_empty() {
            self.remember(key(template, text), Known::Coded(fields));
            template = mix(template, codes);
        }
        let (shape, opens) =
            (Shape::of(text, fields.http_status(lanes, text, &self.templater)), Type::opened_by(line));
        if text.len() < REACH {
            self.remember(key(template, text), Known::Line { shape, opens });
        } else if let Some(at) = words::first_blunt_alarm(&text[REACH..]) {
            // Trouble past the template's reach makes another kind of line.
            template = mix(template, self.templater.template(lanes, text[REACH + at..].head(200)));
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

/// A line's template without its codes, and where they are if that is known.
pub(crate) struct Unknown {
    template: u64,
    fields: CodeFields,
}

struct LookAt<'a>(&'a mut Cache, &'a Line<'a>);

impl Kernel for LookAt<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, lanes: impl Lanes) {
        let LookAt(cache, line) = self;
        let recalled = cache.recall(lanes, line.text);
        cache.has_just_learned = recalled.is_err();
        cache.last = match recalled {
            Ok((look, _)) => (line.number, look),
            Err(unknown) => (line.number, cache.learn(lanes, line, unknown)),
        };
    }
}

/// A very short line has too few letters to be told from others by them, so all its bytes count.
#[inline(always)]
fn key(template: u64, text: &[u8]) -> u64 {
    if text.len() < 8 { mix(template, hash(text)) } else { template }
}
