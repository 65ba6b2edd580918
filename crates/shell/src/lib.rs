//! Reads a shell string far enough to say which programs it runs and where their output goes.
//!
//! The result is only a hint: the string itself always runs unchanged, and nothing is expanded.
//! This crate serves the `squeeze` command. It is not part of the library's API, and may change.

#![allow(missing_docs, reason = "only the command uses this crate")]

mod runners;
#[cfg(test)]
mod tests;

pub use runners::{file_name, is_assignment, layers};

/// Longer strings are not read.
const MAX_BYTES: usize = 1 << 20;
/// How deep substitutions may nest.
const MAX_DEPTH: usize = 32;

/// The simple commands of a shell string, in order, less those inside substitutions.
#[derive(Debug, PartialEq, Eq)]
pub struct Script {
    pub commands: Vec<Simple>,
    /// It is only literal words, joined by `;`, `&&`, `||` and `|`, with at most `2>&1` for redirection.
    pub plain: bool,
}

/// A program and its arguments, unquoted, after any assignments and less redirections and keywords.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Simple {
    pub words: Vec<String>,
    pub output: Output,
    /// The file that standard output is redirected to.
    pub file: Option<String>,
    /// `&&` follows, so its failure is not covered by the next command's status.
    pub guards_next: bool,
}

/// Where a command's standard output goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    /// To whoever reads the shell's own output.
    #[default]
    Reader,
    /// To the next command.
    Pipe,
    File,
}

/// `None` if a quote or a substitution is left open, or a limit is passed.
pub fn parse(text: &str) -> Option<Script> {
    if text.len() > MAX_BYTES {
        return None;
    }
    let mut parser = Parser { rest: text.as_bytes(), depth: 0, heredocs: Vec::new(), plain: true };
    let commands = parser.list()?;
    Some(Script { commands, plain: parser.plain })
}

/// What Claude Code put in the string for a Bash call.
#[derive(Debug, PartialEq, Eq)]
pub struct ClaudeCall {
    pub command: String,
    /// The `TMPDIR` that the preamble exports, as it does in the sandbox.
    pub temporary_folder: Option<String>,
}

/// Reads `PREAMBLE && eval 'COMMAND' < /dev/null && pwd -P >| FILE`.
pub fn claude_call(text: &str) -> Option<ClaudeCall> {
    let script = parse(text)?;
    let [preamble @ .., eval, pwd] = script.commands.as_slice() else { return None };
    let (program, command) = eval.words.split_first()?;
    if program != "eval" || pwd.words != ["pwd", "-P"] || pwd.output != Output::File {
        return None;
    }
    let exported = preamble.iter().filter(|step| step.words[0] == "export").flat_map(|step| &step.words);
    let folder = exported.filter_map(|word| word.strip_prefix("TMPDIR=")).next_back();
    let temporary_folder =
        folder.filter(|path| path.starts_with('/') && !path.contains('$')).map(String::from);
    Some(ClaudeCall { command: command.join(" "), temporary_folder })
}

struct Parser<'a> {
    rest: &'a [u8],
    /// How many substitutions are open.
    depth: usize,
    /// Those whose bodies start on the next line.
    heredocs: Vec<Heredoc>,
    plain: bool,
}

struct Heredoc {
    delimiter: Vec<u8>,
    strips_tabs: bool,
}

impl Parser<'_> {
    /// Reads to the end of the text, or past the `)` that closes the open substitution.
    fn list(&mut self) -> Option<Vec<Simple>> {
        let (mut commands, mut current) = (Vec::new(), Simple::default());
        let mut open_groups = 0_usize;
        loop {
            let operator = match self.rest {
                [] if self.depth > 0 => return None,
                [] => b';',
                [b' ' | b'\t', rest @ ..] | [b'\\', b'\n', rest @ ..] => {
                    self.rest = rest;
                    continue;
                }
                [b'#', ..] => {
                    self.take_while(|byte| byte != b'\n');
                    continue;
                }
                [first @ b'&', b'&', ..] | [first @ b'|', b'|', ..] => {
                    current.guards_next = *first == b'&';
                    self.rest = &self.rest[1..];
                    b';'
                }
                [b'|', b'&', ..] => {
                    self.rest = &self.rest[1..];
                    b'|'
                }
                [byte @ (b';' | b'\n' | b'|' | b'(' | b')' | b'&'), ..] if !self.rest.starts_with(b"&>") => {
                    *byte
                }
                _ => {
                    self.part(&mut current)?;
                    continue;
                }
            };
            let closes = operator == b')' && open_groups == 0 && self.depth > 0;
            let ended = self.next().is_none() || closes;
            self.plain &= matches!(operator, b';' | b'\n' | b'|');
            match operator {
                b'\n' => self.skip_heredocs(),
                b'(' => open_groups += 1,
                b')' => open_groups = open_groups.saturating_sub(1),
                b'|' if current.output == Output::Reader => current.output = Output::Pipe,
                _ => {}
            }
            let command = std::mem::take(&mut current);
            commands.extend((!command.words.is_empty()).then_some(command));
            if ended {
                return Some(commands);
            }
        }
    }

    /// Reads one word or one redirection into `command`.
    fn part(&mut self, command: &mut Simple) -> Option<()> {
        const KEYWORDS: &str = "! { } if then elif else fi while until do done esac";
        let digits = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        match &self.rest[digits..] {
            [b'<' | b'>', b'(', ..] => {}
            [b'<' | b'>', ..] => return self.redirection(command),
            [b'&', b'>', ..] if digits == 0 => return self.redirection(command),
            _ => {}
        }
        let word = String::from_utf8_lossy(&self.word()?).into_owned();
        if command.words.is_empty() && KEYWORDS.split(' ').any(|keyword| keyword == word) {
            self.plain = false;
        } else {
            command.words.push(word);
        }
        Some(())
    }

    fn redirection(&mut self, command: &mut Simple) -> Option<()> {
        const OPERATORS: &str = "<<< <<- << <& <> < &>> &> >> >& >| >";
        let descriptor = self.take_while(|byte| byte.is_ascii_digit()).to_vec();
        let operator = OPERATORS.split(' ').find(|operator| self.rest.starts_with(operator.as_bytes()))?;
        self.rest = &self.rest[operator.len()..];
        self.take_while(|byte| byte == b' ' || byte == b'\t');
        let target = self.word()?;
        self.plain &= (&descriptor[..], operator, &target[..]) == (b"2", ">&", b"1");
        let stays_visible = match &target[..] {
            b"1" | b"2" => operator == ">&",
            other => other == b"/dev/stdout" || other == b"/dev/stderr",
        };
        match (&descriptor[..], operator) {
            (_, "<<" | "<<-") => {
                self.heredocs.push(Heredoc { delimiter: target, strips_tabs: operator == "<<-" })
            }
            (b"" | b"1", _) if !operator.starts_with('<') && !stays_visible => {
                command.output = Output::File;
                command.file = (operator != ">&").then(|| String::from_utf8_lossy(&target).into_owned());
            }
            _ => {}
        }
        Some(())
    }

    fn word(&mut self) -> Option<Vec<u8>> {
        let mut word = Vec::new();
        loop {
            match self.rest {
                [b'<' | b'>', b'(', rest @ ..] => {
                    self.rest = rest;
                    self.nested(&mut word, |parser| parser.list().map(drop))?;
                }
                [] | [b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')', ..] => {
                    return Some(word);
                }
                _ => self.unquoted(&mut word)?,
            }
        }
    }

    /// Reads one byte, escape, quotation or expansion.
    fn unquoted(&mut self, word: &mut Vec<u8>) -> Option<()> {
        match self.next()? {
            b'\\' => word.extend(self.next().filter(|&byte| byte != b'\n')),
            b'\'' => {
                word.extend_from_slice(self.take_while(|byte| byte != b'\''));
                self.next()?;
            }
            b'"' => self.double_quoted(word)?,
            b'$' if self.eat(b'\'') => self.nested(word, |parser| parser.skip_past(b'\''))?,
            byte => self.expandable(byte, word)?,
        }
        Some(())
    }

    fn double_quoted(&mut self, word: &mut Vec<u8>) -> Option<()> {
        loop {
            match self.next()? {
                b'"' => return Some(()),
                b'\\' => match self.next()? {
                    b'\n' => {}
                    byte @ (b'"' | b'\\' | b'$' | b'`') => word.push(byte),
                    byte => word.extend([b'\\', byte]),
                },
                byte => self.expandable(byte, word)?,
            }
        }
    }

    /// Takes `byte`, which was just read, and the rest of the expansion if it starts one.
    fn expandable(&mut self, byte: u8, word: &mut Vec<u8>) -> Option<()> {
        match byte {
            b'`' => self.nested(word, |parser| parser.skip_past(b'`')),
            b'$' if self.rest.starts_with(b"((") => self.nested(word, Self::skip_arithmetic),
            b'$' if self.eat(b'(') => self.nested(word, |parser| parser.list().map(drop)),
            b'$' if self.eat(b'{') => self.nested(word, Self::skip_parameter),
            _ => {
                self.plain &= byte != b'$';
                word.push(byte);
                Some(())
            }
        }
    }

    /// Reads an expansion with `skip`. Its value is unknown, so the word gets a `$`.
    fn nested(&mut self, word: &mut Vec<u8>, skip: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        skip(self)?;
        self.depth -= 1;
        self.plain = false;
        word.push(b'$');
        Some(())
    }

    fn skip_parameter(&mut self) -> Option<()> {
        while !self.eat(b'}') {
            self.unquoted(&mut Vec::new())?;
        }
        Some(())
    }

    /// Not read as a list, where `1 << 2` would start a heredoc.
    fn skip_arithmetic(&mut self) -> Option<()> {
        let mut open = 0_usize;
        loop {
            match self.next()? {
                b'(' => open += 1,
                b')' if open == 1 => return Some(()),
                b')' => open -= 1,
                _ => {}
            }
        }
    }

    fn skip_past(&mut self, closer: u8) -> Option<()> {
        while !self.eat(closer) {
            if self.next()? == b'\\' {
                self.next()?;
            }
        }
        Some(())
    }

    fn skip_heredocs(&mut self) {
        for Heredoc { delimiter, strips_tabs } in std::mem::take(&mut self.heredocs) {
            loop {
                self.take_while(|byte| strips_tabs && byte == b'\t');
                let closes = self.take_while(|byte| byte != b'\n') == delimiter;
                if !self.eat(b'\n') || closes {
                    break;
                }
            }
        }
    }

    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest.first() == Some(&byte) && self.next().is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &[u8] {
        let (taken, rest) = self.rest.split_at(self.rest.iter().take_while(|&&byte| wanted(byte)).count());
        self.rest = rest;
        taken
    }
}
