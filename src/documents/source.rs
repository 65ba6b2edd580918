//! An outline of source code: everything but the bodies of its functions.
//!
//! It goes by indentation and a few keywords, which serves Rust, Python, JavaScript, TypeScript, Go,
//! Java and C alike, as people format them.

use super::digest::{HARD, LIGHT, NORMAL, Unit, lines};
use crate::text::Text;

const BODY: u8 = 10;
/// A longer initialiser at the top level, such as a table, counts as a body.
const MAX_VALUE_LINES: usize = 6;

#[derive(Clone, Copy)]
enum Within {
    Nothing,
    /// A signature that started at this indentation, with this many brackets still open.
    Signature(usize, i32),
    Body(usize),
    /// A value that started at this indentation, so many lines ago.
    Value(usize, usize),
}

pub(super) fn units(text: &[u8]) -> Vec<Unit> {
    let (mut within, mut in_docstring, mut score) = (Within::Nothing, false, NORMAL);
    // An error handler in a body, and the line after it, stay.
    let mut after_handler = false;
    let unit = |bytes: std::ops::Range<usize>| {
        let line = &text[bytes.clone()];
        let code = line.trim_ascii();
        let indent = line.len() - line.trim_ascii_start().len();
        let was_in_docstring = in_docstring;
        in_docstring ^= memchr::memmem::find_iter(code, b"\"\"\"").count() % 2 == 1;
        if let Within::Body(start) | Within::Value(start, _) = within
            && indent <= start
            && !was_in_docstring
            && !code.is_empty()
            && !code.is("{")
            && !is_directive_or_label(code, indent)
        {
            within = Within::Nothing;
        }
        score = match within {
            _ if code.is_empty() => score,
            Within::Body(_) if is_handler(code) && !was_in_docstring => NORMAL,
            Within::Body(_) => {
                if after_handler {
                    NORMAL
                } else {
                    BODY
                }
            }
            Within::Value(start, count) => {
                within = Within::Value(start, count + 1);
                if count < MAX_VALUE_LINES { NORMAL } else { BODY }
            }
            _ if was_in_docstring
                || code.starts_any(&["\"\"\"", "//", "/*", "* ", "*/", "# "])
                || code.is_any(&["*", "#"]) =>
            {
                LIGHT
            }
            Within::Nothing if !is_signature(code) => {
                if code.ends_any(&["= [", "= {", "= (", "= &["]) && !code.has("type ") {
                    within = Within::Value(indent, 0);
                }
                if declares_type(code) { HARD } else { NORMAL }
            }
            Within::Nothing | Within::Signature(..) => {
                let (start, open) =
                    if let Within::Signature(start, open) = within { (start, open) } else { (indent, 0) };
                let open =
                    open + code.iter().map(|b| i32::from(*b == b'(') - i32::from(*b == b')')).sum::<i32>();
                within = if open > 0 && !code.ends("{") {
                    Within::Signature(start, open)
                } else {
                    Within::Body(start)
                };
                HARD
            }
        };
        after_handler = matches!(within, Within::Body(_)) && is_handler(code);
        Unit { bytes, score }
    };
    lines(text).map(unit).collect()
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
