//! cargo build, clippy, test and nextest. rustc's diagnostics and Rust's panics are shapes.

use super::{Class, Format, Part, Role};
use crate::lines::Line;
use crate::text::{Text, hash, words};

#[derive(Default)]
pub(super) struct Cargo {
    state: State,
}

/// | From | On | To |
/// |---|---|---|
/// | any | `---- NAME stdout ----` | `Captured` |
/// | `Captured` | `failures:` | `Listing` |
/// | `Running` | ``Running `target/...` `` | `Program` |
/// | any | nextest's `FAIL [` | `NextestFailure` |
/// | `Listing`, `NextestFailure` | a summary, or nextest's next status | `Running` |
#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Running,
    /// What a failed test printed. It may look like anything, cargo's own lines too.
    Captured,
    /// The names of the failed tests, once more.
    Listing,
    NextestFailure,
    /// What `cargo run`'s program prints is the answer, for this many more lines.
    Program(u8),
}

impl Format for Cargo {
    fn opens(line: &Line) -> bool {
        let text = line.text;
        line.indent > 0 && text.starts_any(&["Compiling ", "Checking ", "Downloaded "]) && text.has(" v")
            || text.starts("test ") && text.has(" ... ")
            || text.starts("running ") && text.ends_any(&[" tests", " test"])
            || text.starts("-") && starts_output(text)
            || text.starts("FAIL [ ")
            || text.starts_any(&[
                "test result: ",
                "Finished `",
                "PASS [ ",
                "{\"reason\":\"",
                "Updating crates.io",
            ])
    }

    #[inline]
    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        if let [b'-', ..] = text
            && starts_output(text)
        {
            self.state = State::Captured;
            return Some(Role::FENCED_FAILURE);
        }
        match self.state {
            State::Running => self.running(line),
            State::Captured if text.is("failures:") => {
                self.state = State::Listing;
                Some(Role::Noise)
            }
            State::Captured => {
                (is_boilerplate(text) || is_standard_frame(text)).then_some(Role::Body(Part::Noise))
            }
            State::Listing => self.listing(line),
            State::NextestFailure => self.nextest_failure(text),
            State::Program(left) => self.program(line, left),
        }
    }

    #[inline(always)]
    fn routine(&self, own: &[u8]) -> Option<Role> {
        let is_routine = match own.after("test ") {
            Some([name, ..]) => own.ends(" ... ok") && !matches!(name, b' ' | b'|'),
            _ => own.starts_any(&["   Compiling ", "  Downloaded ", "    Checking ", "        PASS [ "]),
        };
        (is_routine && self.state == State::Running).then_some(Role::Noise)
    }
}

impl Cargo {
    #[inline(always)]
    fn running(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        match text.first()? {
            b't' if text.starts("test ") => test_result(text),
            b'r' if text.starts("running ") => Some(Role::Noise),
            b'f' | b'o' if text.is_any(&["failures:", "ok"]) => Some(Role::Noise),
            b'w' if text.starts("warning: `") => has_generated(text).then_some(Role::Summary),
            b'{' => json_message(text),
            b'=' | b'n' if is_boilerplate(text) => Some(Role::Body(Part::Noise)),
            b'A'..=b'Z' | 0xe2 => self.status(line),
            _ => None,
        }
    }

    #[inline(never)]
    fn status(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        if text.starts("Running `") && !text.has_any(&["rustc", "build-script"]) {
            self.state = State::Program(100);
            Some(Role::Heading)
        } else if text.starts_any(&["For more information about", "Some errors have"]) {
            Some(Role::Noise)
        } else if line.indent > 0 {
            verb(text).or_else(|| self.nextest(text))
        } else {
            None
        }
    }

    #[inline(never)]
    fn listing(&mut self, line: &Line) -> Option<Role> {
        if line.text.starts("test result: ") || line.indent == 0 && !line.text.is_empty() {
            self.state = State::Running;
            return self.running(line);
        }
        (!line.text.is_empty()).then_some(Role::Noise)
    }

    #[inline(never)]
    fn program(&mut self, line: &Line, left: u8) -> Option<Role> {
        if left == 0 || words::has_alarm(line.text) || Self::opens(line) {
            self.state = State::Running;
            return self.running(line);
        }
        self.state = State::Program(left - 1);
        Some(Role::Content)
    }

    #[inline(never)]
    fn nextest_failure(&mut self, text: &[u8]) -> Option<Role> {
        self.nextest(text).or_else(|| {
            let is_libtest = text.starts_any(&["running ", "test ", "failures:"]) || text.ends(" ───");
            (is_libtest || is_boilerplate(text)).then_some(Role::Body(Part::Noise))
        })
    }

    /// `PASS [   0.020s] ( 1/96) crate name`, and the like.
    #[inline]
    fn nextest(&mut self, text: &[u8]) -> Option<Role> {
        let (status, rest) =
            text.split_while(|b| matches!(b, b'A'..=b'Z' | b'0'..=b'9' | b' ' | b'+' | b'-' | b'/'));
        let role = match status.trim_ascii_end() {
            _ if text.starts("Summary [") => Role::Summary,
            _ if text.starts("────────") => Role::Noise,
            _ if !rest.starts_any(&["[ ", "[>"]) => return None,
            b"PASS" | b"SKIP" | b"START" | b"LEAK" => Role::Noise,
            b"SLOW" => Role::WARNING,
            [] => return None,
            retried if retried.ends(" PASS") => Role::WARNING,
            _ => Role::FENCED_FAILURE,
        };
        self.state = if role == Role::FENCED_FAILURE { State::NextestFailure } else { State::Running };
        Some(role)
    }
}

#[cold]
fn starts_output(text: &[u8]) -> bool {
    text.starts("---- ") && text.ends(" stdout ----")
}

#[inline(never)]
fn has_generated(text: &[u8]) -> bool {
    text.has(" generated ")
}

#[inline(never)]
fn test_result(text: &[u8]) -> Option<Role> {
    if text.ends(" ... ok") {
        Some(Role::Noise)
    } else if text.starts("test result: ") {
        Some(Role::Summary)
    } else if text.has(" ... ignored") {
        Some(Role::Noise)
    } else if text.ends(" ... FAILED") {
        Some(Role::FAILURE)
    } else {
        // A test that crashes leaves its line unfinished, and the next one is printed onto it.
        text.has(" ... error").then_some(Role::ERROR)
    }
}

/// cargo's right-aligned status verbs.
fn verb(text: &[u8]) -> Option<Role> {
    match text.first_word() {
        b"Compiling" | b"Checking" | b"Downloaded" | b"Downloading" | b"Fresh" | b"Documenting"
        | b"Blocking" | b"Building" | b"Locking" | b"Nextest" | b"Starting" => Some(Role::Noise),
        b"Updating" if text.ends(" index") => Some(Role::Noise),
        b"Running" | b"Doc-tests" => Some(Role::Heading),
        b"Finished" | b"Installed" => Some(Role::Summary),
        _ => None,
    }
}

/// Most of a backtrace. The shapes would say the same, only more slowly.
#[inline(always)]
fn is_standard_frame(text: &[u8]) -> bool {
    text.starts("at /rustc/")
        || text.after_number().is_some_and(|name| name.starts_any(&[": core::", ": std::", ": __rust"]))
}

#[inline(always)]
fn is_boilerplate(text: &[u8]) -> bool {
    text.starts_any(&[
        "note: run with `RUST_BACKTRACE",
        "note: Some details are omitted",
        "= help: for further information",
        "= help: to override `-D",
        "= note: for more information",
        "= note: see <http",
    ])
}

/// One line of `--message-format=json`.
fn json_message(text: &[u8]) -> Option<Role> {
    let reason = text.after("{\"reason\":\"")?;
    if reason.starts("build-finished") {
        return Some(Role::Summary);
    }
    let rendered = reason.after("compiler-message").and_then(|message| message.past("\"rendered\":\""));
    let rendered = rendered.unwrap_or_default();
    let headline = hash(&rendered[..rendered.index_of("\\n").unwrap_or(rendered.len())]);
    Some(match rendered {
        _ if rendered.starts("warning") => Role::start(Class::Warning, headline),
        _ if rendered.is_empty() || rendered.starts("For more information") => Role::Noise,
        _ => Role::start(Class::Error, headline),
    })
}
