//! An outline of source code: everything but the bodies of its functions.
//!
//! It goes by indentation and a few keywords, which serves Rust, Python, JavaScript, TypeScript, Go,
//! Java and C alike, as people format them.

use super::units::{HARD, LIGHT, NORMAL, Units, lines};
use crate::text::Text;

const BODY: u8 = 10;
/// A longer initialiser at the top level, such as a table, counts as a body.
const MAX_VALUE_LINES: usize = 6;

/// | From | On | To |
/// |---|---|---|
/// | `Nothing`, `Signature` | a line of a signature that leaves brackets open | `Signature` |
/// | `Nothing`, `Signature` | its last line | `Body` |
/// | `Nothing` | `= [` or the like at the end of a line | `Value` |
/// | `Body`, `Value` | code that is indented no more than its start | `Nothing` |
#[derive(Clone, Copy, Default)]
enum Within {
    #[default]
    Nothing,
    Signature {
        indent: usize,
        open_brackets: i32,
    },
    Body {
        indent: usize,
    },
    Value {
        indent: usize,
        lines: usize,
    },
}

#[derive(Default)]
struct Outliner {
    within: Within,
    in_docstring: bool,
    /// An error handler in a body stays, and so does the line after it.
    after_handler: bool,
}

pub(super) fn units(text: &[u8]) -> Units {
    let (mut units, mut outliner, mut score) = (Units::default(), Outliner::default(), NORMAL);
    for bytes in lines(text) {
        // A blank line goes with the line before it.
        score = outliner.read(&text[bytes.clone()]).unwrap_or(score);
        units.push(bytes.end, score);
    }
    units
}

impl Outliner {
    /// The line's score, unless it is blank.
    fn read(&mut self, line: &[u8]) -> Option<u8> {
        let (code, indent) = (line.trim_ascii(), line.len() - line.trim_ascii_start().len());
        let score = (!code.is_empty()).then(|| self.score(code, indent));
        self.in_docstring ^= memchr::memmem::find_iter(code, b"\"\"\"").count() % 2 == 1;
        self.after_handler = matches!(self.within, Within::Body { .. }) && is_handler(code);
        score
    }

    fn score(&mut self, code: &[u8], indent: usize) -> u8 {
        if let Within::Body { indent: start } | Within::Value { indent: start, .. } = self.within
            && indent <= start
            && !self.in_docstring
            && !code.is("{")
            && !is_directive_or_label(code, indent)
        {
            self.within = Within::Nothing;
        }
        match self.within {
            Within::Body { .. } if self.after_handler || is_handler(code) && !self.in_docstring => NORMAL,
            Within::Body { .. } => BODY,
            Within::Value { indent, lines } => {
                self.within = Within::Value { indent, lines: lines + 1 };
                if lines < MAX_VALUE_LINES { NORMAL } else { BODY }
            }
            _ if self.in_docstring || is_comment(code) => LIGHT,
            Within::Signature { indent, open_brackets } => self.signature(code, indent, open_brackets),
            Within::Nothing if is_signature(code) => self.signature(code, indent, 0),
            Within::Nothing => {
                if code.ends_any(&["= [", "= {", "= (", "= &["]) && !code.has("type ") {
                    self.within = Within::Value { indent, lines: 0 };
                }
                if declares_type(code) { HARD } else { NORMAL }
            }
        }
    }

    /// Scores a line of a signature that started at `indent`.
    fn signature(&mut self, code: &[u8], indent: usize, mut open_brackets: i32) -> u8 {
        open_brackets += code.iter().map(|&b| i32::from(b == b'(') - i32::from(b == b')')).sum::<i32>();
        self.within = if open_brackets > 0 && !code.ends("{") {
            Within::Signature { indent, open_brackets }
        } else {
            Within::Body { indent }
        };
        HARD
    }
}

fn is_comment(code: &[u8]) -> bool {
    code.starts_any(&["\"\"\"", "//", "/*", "* ", "*/", "# "]) || code.is_any(&["*", "#"])
}

/// C puts these at the margin, even within a body.
fn is_directive_or_label(code: &[u8], indent: usize) -> bool {
    indent == 0 && code.starts_any(&["#if", "#el", "#endif"]) || code.ends(":") && !code.contains(&b' ')
}

fn is_signature(code: &[u8]) -> bool {
    let mut words = code.split(|b| b" (*".contains(b)).take(5);
    if words.any(|word| word.is_any(&["fn", "def", "func", "function"])) || code.ends("=> {") {
        return true;
    }
    let is_statement = code.starts_any(&["@", "#", "import ", "from ", "const (", "var (", "type ", "}"])
        || declares_type(code);
    let Some(bracket) = code.index_of("(") else { return false };
    !is_statement
        && !code[..bracket].contains(&b'=')
        && code.ends_any(&["{", ")", ",", "("])
        && (code.ends("{") || code[..bracket].contains(&b' '))
}

fn declares_type(code: &[u8]) -> bool {
    let mut words = code.split_while(|b| b != b'(').0.tokens().take(4);
    words.any(|word| {
        word.is_any(&["class", "struct", "enum", "trait", "interface", "type", "typedef", "record", "mod"])
            || word.starts("impl")
    })
}

fn is_handler(code: &[u8]) -> bool {
    code.starts_any(&[
        "except ",
        "except:",
        "catch ",
        "catch(",
        "} catch",
        ".catch(",
        "if err != nil",
        "Err(",
        "if let Err(",
    ])
}
