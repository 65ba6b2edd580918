//! cargo build, clippy, test and nextest. rustc's diagnostics and Rust's panics are shapes.

use super::format::{Format, Routine, failed_test, fenced_test};
use crate::lines::{Line, after_colours};
use crate::parse::role::Role;
use crate::text::{Text, words};

#[derive(Default)]
pub(super) struct Cargo {
    state: State,
}

/// | From | On | To |
/// |---|---|---|
/// | any | `---- NAME stdout ----` | `Captured` |
/// | `Running`, `Captured` | `failures:` | `Listing` |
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
            || is_test_count(text)
            || text.starts("-") && starts_output(text)
            || text.starts("FAIL [ ")
            || text.is("failures:")
            || text.starts_any(&[
                "test result: ",
                "Finished `",
                "PASS [ ",
                "{\"reason\":\"compiler-",
                "Updating crates.io",
            ])
    }

    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        if let [b'-', ..] = text
            && starts_output(text)
        {
            self.state = State::Captured;
            return Some(fenced_test(&text[5..text.len() - 12]));
        }
        match self.state {
            State::Running | State::Captured if text.is("failures:") => {
                self.state = State::Listing;
                Some(Role::Noise)
            }
            State::Running => self.running(line),
            State::Captured => (is_boilerplate(text) || is_standard_frame(text)).then_some(Role::BOILERPLATE),
            State::Listing => self.listing(line),
            State::NextestFailure => self.nextest_failure(text),
            State::Program(left) => self.program(line, left),
        }
    }

    fn routine(&self, own: &[u8]) -> Option<Routine> {
        if self.state != State::Running {
            return None;
        } else if own.starts("test ") && own.ends(" ... ok") {
            return Some(Routine::Passed);
        }
        let (verb, rest) = after_colours(own).split_at_checked(12)?;
        match (verb, after_colours(rest)) {
            (b"   Compiling" | b"  Downloaded" | b"    Checking", [b' ', ..]) => Some(Routine::Progress),
            (b"        PASS", [b' ', b'[', b' ', ..]) => Some(Routine::Passed),
            _ => None,
        }
    }
}

impl Cargo {
    fn running(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        match text.first()? {
            // What `--list` prints.
            _ if text.ends_any(&[": test", ": benchmark"]) => Some(Role::CONTENT),
            b't' if text.starts("test ") => test_result(text),
            b'r' if is_test_count(text) => Some(Role::Noise),
            b'o' if text.is("ok") => Some(Role::Noise),
            b'w' if text.starts("warning: `") => text.has(" generated ").then_some(Role::SUMMARY),
            b'{' => json_message(text),
            b'=' | b'n' if is_boilerplate(text) => Some(Role::BOILERPLATE),
            b'A'..=b'Z' | 0xe2 => self.status(line),
            _ => None,
        }
    }

    fn status(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        if text.starts("Running `") && !text.has_any(&["rustc", "build-script"]) {
            self.state = State::Program(100);
            Some(Role::HEADING)
        } else if text.starts_any(&["For more information about", "Some errors have"]) {
            Some(Role::Noise)
        } else if line.indent > 0 {
            verb(text).or_else(|| self.nextest(text))
        } else {
            None
        }
    }

    fn listing(&mut self, line: &Line) -> Option<Role> {
        if line.text.starts("test result: ") || line.indent == 0 && !line.text.is_empty() {
            self.state = State::Running;
            return self.running(line);
        }
        (!line.text.is_empty()).then(|| failed_test(line.text))
    }

    fn program(&mut self, line: &Line, left: u8) -> Option<Role> {
        if left == 0 || words::has_alarm(line.text) || Self::opens(line) {
            self.state = State::Running;
            return self.running(line);
        }
        self.state = State::Program(left - 1);
        Some(Role::CONTENT)
    }

    fn nextest_failure(&mut self, text: &[u8]) -> Option<Role> {
        self.nextest(text).or_else(|| {
            let is_libtest = is_test_count(text)
                || text.is("failures:")
                || text.starts("test ") && test_result(text).is_some()
                || text.ends(" ───");
            (is_libtest || is_boilerplate(text)).then_some(Role::BOILERPLATE)
        })
    }

    /// `PASS [   0.020s] ( 1/96) crate name`, and the like.
    fn nextest(&mut self, text: &[u8]) -> Option<Role> {
        let (status, rest) =
            text.split_while(|b| matches!(b, b'A'..=b'Z' | b'0'..=b'9' | b' ' | b'+' | b'-' | b'/'));
        let role = match status.trim_ascii_end() {
            _ if text.starts("Summary [") => Role::SUMMARY,
            _ if text.starts("────────") => Role::Noise,
            _ if !rest.starts_any(&["[ ", "[>"]) => return None,
            b"PASS" | b"SKIP" | b"START" | b"LEAK" => Role::Noise,
            b"SLOW" => Role::WARNING,
            [] => return None,
            retried if retried.ends(" PASS") => Role::WARNING,
            _ => fenced_test(rest.rsplit(|&b| b == b')' || b == b']').next().unwrap_or(rest)),
        };
        self.state = if matches!(role, Role::Start(start) if start.is_fenced()) {
            State::NextestFailure
        } else {
            State::Running
        };
        Some(role)
    }
}

fn starts_output(text: &[u8]) -> bool {
    text.after("---- ").is_some_and(|rest| rest.ends(" stdout ----"))
}

fn is_test_count(text: &[u8]) -> bool {
    text.after("running ").and_then(Text::after_number).is_some_and(|rest| rest.is_any(&[" tests", " test"]))
}

fn test_result(text: &[u8]) -> Option<Role> {
    if text.ends(" ... ok") {
        Some(Role::Noise)
    } else if text.starts("test result: ") {
        Some(Role::SUMMARY)
    } else if text.has(" ... ignored") {
        Some(Role::Noise)
    } else if let Some(name) = text.strip_suffix(b" ... FAILED") {
        let name = name.strip_suffix(b" - should panic").unwrap_or(name);
        Some(failed_test(name.after("test ").unwrap_or(name)))
    } else if text.has(" ... bench:") {
        Some(Role::CONTENT)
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
        b"Running" | b"Doc-tests" => Some(Role::HEADING),
        b"Finished" | b"Installed" => Some(Role::SUMMARY),
        _ => None,
    }
}

/// Most of a backtrace.
fn is_standard_frame(text: &[u8]) -> bool {
    text.starts("at /rustc/")
        || text.after_number().is_some_and(|name| name.starts_any(&[": core::", ": std::", ": __rust"]))
}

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
        return Some(Role::SUMMARY);
    }
    let rendered = reason.after("compiler-message").and_then(|message| message.past("\"rendered\":\""));
    let rendered = rendered.unwrap_or_default();
    Some(match rendered {
        _ if rendered.starts("warning") => Role::WARNING,
        _ if rendered.is_empty() || rendered.starts("For more information") => Role::Noise,
        _ => Role::ERROR,
    })
}
