//! The live line that shows a person at a terminal that a command is getting on.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use bstr::ByteSlice;

use crate::sys::term::{self, Colour, Stdout, Style};

const REDRAW_AFTER: Duration = Duration::from_millis(100);
const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];
const ERASE: &str = "\r\x1b[K";
const LATEST_BYTES: usize = 512;

/// Standard output, with the progress line kept below what was written.
///
/// The line changes only when input comes. A clock would draw over a password prompt, which a
/// command writes straight to the terminal.
pub struct Screen {
    is_terminal: bool,
    began: Instant,
    drawn_at: Instant,
    frames: usize,
    /// The last line of input, until it is drawn.
    latest: Option<Vec<u8>>,
    is_showing: bool,
    /// Something was written since the last input, so the command is not silent.
    has_written: bool,
    at_line_start: bool,
}

impl Screen {
    pub fn new() -> Screen {
        let (is_terminal, now) = (term::is_capable(io::stdout()), Instant::now());
        Screen {
            is_terminal,
            began: now,
            drawn_at: now,
            frames: 0,
            latest: None,
            is_showing: false,
            has_written: false,
            at_line_start: true,
        }
    }

    pub fn note_input(&mut self, input: &[u8]) {
        if self.is_terminal
            && !std::mem::take(&mut self.has_written)
            && let Some(line) =
                input.rsplit(|byte| b"\r\n".contains(byte)).find(|line| !line.trim_ascii().is_empty())
        {
            self.latest = Some(line[..line.len().min(LATEST_BYTES)].to_vec());
        }
    }

    /// When there is something new to draw.
    pub fn due(&self) -> Option<Instant> {
        self.latest.as_ref().map(|_| self.drawn_at + REDRAW_AFTER)
    }

    pub fn draw(&mut self, lines_read: u64) -> io::Result<()> {
        // An unfinished line, such as a prompt, has to stay.
        let Some(latest) = self.latest.take().filter(|_| self.at_line_start) else { return Ok(()) };
        let text = format!(
            "{} {}s, line {}: {}",
            SPINNER[self.frames % SPINNER.len()],
            self.began.elapsed().as_secs(),
            term::grouped(lines_read),
            term::safe(&term::without_codes(&latest).trim_ascii().to_str_lossy().replace('\t', " ")),
        );
        let text: String = text.chars().take(term::columns().checked_sub(1).unwrap_or(79)).collect();
        (self.drawn_at, self.frames, self.is_showing) = (Instant::now(), self.frames + 1, true);
        // Wrapping is off meanwhile, as wide characters may still reach the edge.
        Stdout.write_all(
            format!("{ERASE}\x1b[?7l{}\x1b[?7h", Colour::for_stdout().paint(Style::Dim, text)).as_bytes(),
        )
    }

    fn erase(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.is_showing) { Stdout.write_all(ERASE.as_bytes()) } else { Ok(()) }
    }
}

impl Write for Screen {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.erase()?;
        let length = Stdout.write(bytes)?;
        self.at_line_start = bytes[..length].ends_with(b"\n");
        (self.latest, self.has_written) = (None, true);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.erase();
    }
}
