//! In a CI job, a tool's commands to the runner pass the filter as they came, and no other text becomes one.
//!
//! The filter reads them as any other line, so its line numbers hold. Those that it cuts are put back, at their gaps.

mod command;
mod guard;

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};

use bstr::ByteSlice;

pub use self::command::Runner;
use self::command::without_end;
use self::guard::Guard;

/// A longer line is no command. Past this many bytes, the commands that wait go ahead of the text around them.
const MAX_BYTES: usize = 1 << 20;
/// Past this many commands, one that the filter keeps too may be shown once more, as quoted text.
const MAX_REMEMBERED: usize = 100_000;

pub struct Relay {
    input: Side,
    output: Side,
    lines_read: u64,
    /// The commands that have not gone out, each with its line's number.
    waiting: VecDeque<(u64, Vec<u8>)>,
    waiting_bytes: usize,
    /// Hashes of those that have, and of those that wait.
    known: HashSet<u64>,
    hasher: RandomState,
    /// With a guard, only masks are commands, and all else is text.
    guard: Option<Guard>,
}

/// One stream, as the runner would read it.
struct Side {
    runner: Runner,
    line: Vec<u8>,
    /// The start of the line was too long to hold.
    is_mid_line: bool,
}

impl Side {
    /// Takes a `piece` with at most one line end. Gives the line once it has ended, and says whether that is all of it.
    fn push(&mut self, piece: &[u8]) -> Option<(Vec<u8>, bool)> {
        self.line.extend_from_slice(piece);
        let has_ended = piece.last().is_none_or(is_line_end);
        (has_ended || self.line.len() > MAX_BYTES).then(|| {
            let was_mid_line = std::mem::replace(&mut self.is_mid_line, !has_ended);
            (std::mem::take(&mut self.line), has_ended && !was_mid_line)
        })
    }
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

impl Relay {
    /// A relay, if this process is part of a CI job.
    pub fn in_this_job() -> Option<Relay> {
        Some(Relay::new(Runner::current()?, None))
    }

    /// A relay to GitHub's runner that passes masks, and lets nothing else act.
    pub fn guarding() -> Relay {
        Relay::new(Runner::GitHub { stopped_by: None }, Some(Guard::new()))
    }

    fn new(runner: Runner, guard: Option<Guard>) -> Relay {
        let side = || Side { runner: runner.clone(), line: Vec::new(), is_mid_line: false };
        Relay {
            input: side(),
            output: side(),
            lines_read: 0,
            waiting: VecDeque::new(),
            waiting_bytes: 0,
            known: HashSet::new(),
            hasher: RandomState::new(),
            guard,
        }
    }

    /// Reads what is about to go into the filter. If it stops early, at the returned length, [`Relay::flush`] is due.
    ///
    /// A mask cannot wait, since its secret may reach the log by another way, such as standard error.
    pub fn read(&mut self, input: &[u8]) -> Option<usize> {
        let mut length = 0;
        input.split_inclusive(is_line_end).find_map(|piece| {
            length += piece.len();
            self.read_piece(piece).then_some(length)
        })
    }

    fn read_piece(&mut self, piece: &[u8]) -> bool {
        let number = self.lines_read + 1;
        self.lines_read += u64::from(piece.ends_with(b"\n"));
        let Some((line, true)) = self.input.push(piece) else { return false };
        let may_mask = self.input.runner.read(&line).map(|command| command.may_mask());
        let Some(may_mask) = may_mask.filter(|&may_mask| may_mask || self.guard.is_none()) else {
            return false;
        };
        if self.known.len() < MAX_REMEMBERED {
            self.known.insert(self.hasher.hash_one(without_end(&line)));
        }
        self.waiting_bytes += line.len();
        self.waiting.push_back((number, line));
        may_mask || self.waiting_bytes > MAX_BYTES
    }

    /// Passes on what came out of the filter, by whole lines.
    pub fn write(&mut self, filtered: &[u8], out: &mut Vec<u8>) {
        filtered.split_inclusive(is_line_end).for_each(|piece| self.write_piece(piece, out));
    }

    fn write_piece(&mut self, piece: &[u8], out: &mut Vec<u8>) {
        let Some((mut line, is_whole)) = self.output.push(piece) else { return };
        if !is_whole {
            return self.write_text(&line, out);
        }
        if self.known.contains(&self.hasher.hash_one(without_end(&line))) {
            // It is a command of the tool's, which goes out once.
            if let Some(at) =
                self.waiting.iter().position(|(_, waiting)| without_end(waiting) == without_end(&line))
            {
                if self.guard.is_some() {
                    return self.send(at + 1, out);
                }
                self.send(at, out);
                self.waiting_bytes -= self.waiting.pop_front().map_or(0, |(_, command)| command.len());
                self.output.runner.read(&line);
                return out.extend(line);
            } else if self.output.runner.command(&line).is_some() {
                return;
            }
        }
        if let Some(last) = end_of_gap(&line) {
            self.send(self.waiting.partition_point(|&(number, _)| number <= last), out);
        }
        widen_clips(&mut line);
        if self.guard.is_none() {
            self.output.runner.quote(&mut line);
        }
        self.write_text(&line, out);
    }

    fn write_text(&mut self, text: &[u8], out: &mut Vec<u8>) {
        match &mut self.guard {
            Some(guard) => guard.write(text, out),
            None => out.extend_from_slice(text),
        }
    }

    /// Writes all commands that have been read.
    pub fn flush(&mut self, out: &mut Vec<u8>) {
        self.send(self.waiting.len(), out);
    }

    /// Ends the input, and takes the last of the `filtered` text.
    pub fn finish(&mut self, filtered: &[u8], out: &mut Vec<u8>) {
        self.read_piece(b"");
        self.write(filtered, out);
        self.write_piece(b"", out);
        self.flush(out);
        self.guard.iter_mut().for_each(|guard| guard.lift(out));
    }

    fn send(&mut self, count: usize, out: &mut Vec<u8>) {
        for (_, command) in self.waiting.drain(..count) {
            self.guard.iter_mut().for_each(|guard| guard.lift(out));
            let is_mid_line = std::mem::take(&mut self.output.is_mid_line) && self.guard.is_none();
            out.extend((is_mid_line || !out.last().is_none_or(is_line_end)).then_some(b'\n'));
            out.extend([without_end(&command), b"\n"].concat());
            self.output.runner.read(&command);
            self.waiting_bytes -= command.len();
        }
    }
}

/// The last number of `[... lines 5-9]` or `[... line 9]`.
fn end_of_gap(line: &[u8]) -> Option<u64> {
    let (numbers, _) = line.strip_prefix(b"[... line")?.split_at_checked(line.find_byteset(":]")? - 9)?;
    numbers.to_str().ok()?.rsplit([' ', '-']).next()?.parse().ok()
}

/// Takes the words that a `[... 412 bytes]` has split into it, since the runner cannot mask a part of a secret.
fn widen_clips(line: &mut Vec<u8>) {
    let is_in_word = |byte: &&u8| byte.is_ascii_graphic() && **byte != b'"';
    let (mut from, mut last_end) = (0, 0);
    while let Some(start) = line[from..].find("[... ").map(|at| from + at) {
        from = start + "[... ".len();
        let digits = line[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let bytes = line[from..from + digits].to_str().ok().and_then(|digits| digits.parse::<usize>().ok());
        let Some(bytes) = bytes.filter(|_| line[from + digits..].starts_with(b" bytes]")) else { continue };
        let end = from + digits + " bytes]".len();
        let next = line[end..].find("[... ").map_or(line.len(), |at| end + at);
        let (before, after) = (
            line[last_end..start].iter().rev().take_while(is_in_word).count(),
            line[end..next].iter().take_while(is_in_word).count(),
        );
        let marker = format!("[... {} bytes]", bytes.saturating_add(before + after));
        from = start - before + marker.len();
        last_end = from;
        line.splice(start - before..end + after, marker.bytes());
    }
}
