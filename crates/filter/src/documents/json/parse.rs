//! A JSON parser that takes bytes as they come.

use super::build::Builder;
use super::tree::Kind;
use crate::lines::BOM;
use crate::text::ByteSet;
use crate::text::Text;

/// JSON that is nested deeper is read as text.
const MAX_DEPTH: usize = 128;

/// What may come next, in the order of an object's member.
#[derive(Clone, Copy, PartialEq)]
enum State {
    /// `,` or the end of the container.
    Next,
    /// A key, or `}` if the object is empty so far.
    Key {
        may_close: bool,
    },
    InKey,
    Colon,
    Value {
        may_close: bool,
    },
    InString,
    InLiteral,
    Done,
}

/// Why the parser stopped.
enum Stop {
    /// It needs more input.
    Dry,
    /// What is left of the input is no JSON.
    Foreign,
}

pub(super) struct Parser {
    pub builder: Builder,
    state: State,
    /// The last byte of the string so far is a backslash that escapes the next.
    is_escaped: bool,
}

impl Parser {
    pub fn new(builder: Builder) -> Parser {
        Parser { builder, state: State::Value { may_close: false }, is_escaped: false }
    }

    pub fn is_complete(&self) -> bool {
        self.state == State::Done
    }

    /// Reads on. If the input stops being JSON, returns it from the member where it does.
    pub fn feed(&mut self, mut input: &[u8]) -> Option<Vec<u8>> {
        while self.builder.tree.nodes.is_empty()
            && let [first, rest @ ..] = input
            && (BOM.contains(first) || first.is_ascii_whitespace())
        {
            input = rest;
        }
        loop {
            match self.member(&mut input) {
                Ok(()) => {}
                Err(Stop::Dry) => return None,
                Err(Stop::Foreign) => return Some([self.builder.member(), input].concat()),
            }
        }
    }

    /// Reads up to the end of a scalar, or past a bracket. Each state falls through to the next.
    #[inline]
    fn member(&mut self, input: &mut &[u8]) -> Result<(), Stop> {
        if self.state == State::Next {
            let is_in_array = self.builder.is_in_array();
            match (peek(input)?, is_in_array) {
                (b',', true) => self.pass(input, State::Value { may_close: false }),
                (b',', false) => self.pass(input, State::Key { may_close: false }),
                (b']', true) | (b'}', false) => return self.close(input),
                _ => return Err(Stop::Foreign),
            }
        }
        if let State::Key { may_close } = self.state {
            match peek(input)? {
                b'"' => self.pass(input, State::InKey),
                b'}' if may_close => return self.close(input),
                _ => return Err(Stop::Foreign),
            }
        }
        if self.state == State::InKey {
            self.string(input, true)?;
            self.builder.end_key();
            self.state = State::Colon;
        }
        if self.state == State::Colon {
            match peek(input)? {
                b':' => self.pass(input, State::Value { may_close: false }),
                _ => return Err(Stop::Foreign),
            }
        }
        if let State::Value { may_close } = self.state {
            match peek(input)? {
                b'"' => self.pass(input, State::InString),
                b'-' | b'0'..=b'9' | b't' | b'f' | b'n' => self.state = State::InLiteral,
                bracket @ (b'[' | b'{') => return self.open(input, bracket == b'['),
                b']' if may_close => return self.close(input),
                _ => return Err(Stop::Foreign),
            }
        }
        let kind = match self.state {
            State::InString => self.string(input, false).and(Ok(Kind::String))?,
            State::InLiteral => self.literal(input).and(Ok(Kind::Literal))?,
            _ => return peek(input).and(Err(Stop::Foreign)),
        };
        self.builder.end_scalar(kind);
        self.state = State::Next;
        Ok(())
    }

    #[inline]
    fn pass(&mut self, input: &mut &[u8], next: State) {
        (*input, self.state) = (&input[1..], next);
    }

    #[inline]
    fn open(&mut self, input: &mut &[u8], is_array: bool) -> Result<(), Stop> {
        if self.builder.depth() == MAX_DEPTH {
            return Err(Stop::Foreign);
        }
        self.builder.open(is_array);
        self.pass(
            input,
            if is_array { State::Value { may_close: true } } else { State::Key { may_close: true } },
        );
        Ok(())
    }

    #[inline]
    fn close(&mut self, input: &mut &[u8]) -> Result<(), Stop> {
        self.builder.close();
        self.pass(input, if self.builder.depth() == 0 { State::Done } else { State::Next });
        Ok(())
    }

    /// Reads past the closing quote.
    #[inline]
    fn string(&mut self, input: &mut &[u8], is_key: bool) -> Result<(), Stop> {
        loop {
            let escaped = usize::from(!input.is_empty() && std::mem::take(&mut self.is_escaped));
            let plain = escaped + plain_len(&input[escaped..]);
            let stop = input.get(plain).copied();
            let (text, rest) = input.split_at(plain + usize::from(stop == Some(b'\\')));
            if is_key && text.len() > self.builder.room() {
                return Err(Stop::Foreign);
            }
            self.builder.hold(input, text.len());
            *input = rest;
            match stop {
                Some(b'"') => break,
                Some(b'\\') => self.is_escaped = true,
                Some(_) => return Err(Stop::Foreign),
                None => return Err(Stop::Dry),
            }
        }
        *input = &input[1..];
        Ok(())
    }

    #[inline]
    fn literal(&mut self, input: &mut &[u8]) -> Result<(), Stop> {
        const IN_NUMBER: &ByteSet = &ByteSet::DIGITS.and("+-.eE");
        const IN_LITERAL: &ByteSet = &ByteSet::ALPHANUMERIC.and("+-.");
        let digits = input.split_while(|b| b.is_ascii_digit()).0.len();
        let (text, rest) =
            input.split_at(digits + input[digits..].split_while(|b| IN_LITERAL.has(b)).0.len());
        if text.len() > self.builder.room() {
            return Err(Stop::Foreign);
        }
        self.builder.hold(input, text.len());
        *input = rest;
        let literal = self.builder.token();
        let is_valid = || {
            literal.len() == digits
                || literal.is_any(&["true", "false", "null"])
                || literal
                    .after("-")
                    .unwrap_or(literal)
                    .after_number()
                    .is_some_and(|rest| rest.iter().all(|&b| IN_NUMBER.has(b)))
        };
        match rest {
            [] => Err(Stop::Dry),
            _ if is_valid() => Ok(()),
            _ => Err(Stop::Foreign),
        }
    }
}

/// How far a string goes without a quote, a backslash or a control character.
#[inline]
fn plain_len(text: &[u8]) -> usize {
    const PLAIN: &ByteSet = &ByteSet::ALPHANUMERIC.and(" !#$%&'()*+,-./:;<=>?@[]^_`{|}~\x7f").and_wide();
    const STOPS: &ByteSet = &PLAIN.others();
    // Most strings end before a search by windows would have begun.
    match text.first_chunk::<12>().and_then(|start| start.iter().position(|&b| STOPS.has(b))) {
        Some(len) => len,
        None => STOPS.first_in(text),
    }
}

/// Passes whitespace, and gives the byte after it.
#[inline]
fn peek(input: &mut &[u8]) -> Result<u8, Stop> {
    if let [b' ' | b'\n' | b'\r' | b'\t' | b'\x0c', rest @ ..] = input {
        *input = rest.trim_ascii_start();
    }
    input.first().copied().ok_or(Stop::Dry)
}
