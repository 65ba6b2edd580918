//! The frames of stack traces: Python, Node, the JVM, .NET, Go, Rust, Ruby, PHP, gdb and the sanitizers.

use crate::records::{Frame, Part};
use crate::text::{Prefixes, Text, hash, place, words};

/// Packages of runtimes, test runners and frameworks, on the JVM, in .NET and in Rust.
const LIBRARY_NAMES: &Prefixes = &Prefixes::new(&[
    "java.",
    "javax.",
    "jakarta.",
    "jdk.",
    "sun.",
    "com.sun.",
    "kotlin.",
    "kotlinx.",
    "scala.",
    "junit.",
    "org.junit.",
    "org.opentest4j.",
    "org.testng.",
    "org.gradle.",
    "worker.org.",
    "org.apache.maven.",
    "org.apache.tools.",
    "org.apache.catalina.",
    "org.apache.tomcat.",
    "org.apache.coyote.",
    "org.springframework.",
    "org.hibernate.",
    "org.eclipse.",
    "org.mockito.",
    "io.netty.",
    "System.",
    "Microsoft.",
    "Xunit.",
    "NUnit.",
    "std::",
    "core::",
    "alloc::",
    "test::",
    "tokio::",
    "__",
    "rust_",
    "_start",
    "0x",
]);

/// Frames of one package past this many in a row are taken for a library's.
const FRAMES_OF_A_PACKAGE: u32 = 12;

/// Follows the lines of a trace.
#[derive(Default)]
pub(crate) struct Trace {
    /// A Python traceback is under way, whose message is still to come.
    in_traceback: bool,
    /// Python draws a bar beside the members of an exception group.
    in_group: bool,
    in_goroutines: bool,
    /// The package of the last frames, and how many of them there were.
    package_run: (u64, u32),
}

impl Trace {
    /// The trace that may follow this first line.
    pub fn under(text: &[u8]) -> Trace {
        let in_group = text.ends("Group Traceback (most recent call last):");
        Trace {
            in_traceback: in_group || text.starts_any(&["Traceback (", "File \""]),
            in_group,
            in_goroutines: text.starts_any(&["panic: ", "fatal error: "]) || text.ends("DATA RACE"),
            package_run: (0, 0),
        }
    }

    /// What `text` is, if it is a frame or goes with one.
    pub fn part(&mut self, text: &[u8], is_indented: bool, previous: Part) -> Option<Part> {
        if self.in_group && text.starts_any(&["|", "+-", "+ "]) {
            return Some(self.group_part(text, previous));
        }
        // A message may go on with a numbered list, which looks like Rust's frames.
        if let Some(mut frame) =
            frame(text).filter(|_| previous != Part::Message || !text[0].is_ascii_digit())
        {
            let package = package(text).map_or(0, hash);
            self.package_run =
                (package, if package == self.package_run.0 { self.package_run.1 + 1 } else { 1 });
            frame.is_library |= package != 0 && self.package_run.1 > FRAMES_OF_A_PACKAGE;
            // Some runners leave out the traceback's first line.
            self.in_traceback |= frame.is_innermost_last;
            return Some(Part::Frame(frame));
        }
        if text.starts_any(&["During handling of the above", "The above exception was the direct"]) {
            self.in_traceback = true;
            return Some(Part::Output);
        }
        if text.starts("... ") && text.ends_any(&[" more", " omitted"]) || text.is("stack backtrace:") {
            return Some(Part::Boilerplate);
        }
        if self.in_traceback {
            return Some(self.traceback_part(text, is_indented));
        }
        self.in_goroutines |= text.starts("goroutine ") && text.ends(":");
        self.in_goroutines.then(|| go_part(text))?
    }

    fn traceback_part(&mut self, text: &[u8], is_indented: bool) -> Part {
        let (name, rest) = text.split_while(|b| b.is_ascii_alphanumeric() || b == b'.' || b == b'_');
        let class = name.rsplit(|&b| b == b'.').next().unwrap_or(name);
        let is_raised =
            class.first().is_some_and(u8::is_ascii_uppercase) && (rest.is_empty() || rest.starts(": "));
        if text.starts_any(&["Traceback (", "[Previous line repeated"]) {
            Part::Output
        } else if is_indented && !is_raised || words::is_drawing(text) {
            Part::AfterFrame
        } else {
            self.in_traceback = false;
            Part::Message
        }
    }

    fn group_part(&mut self, text: &[u8], previous: Part) -> Part {
        let Some(rest) = text.after("| ").filter(|rest| !rest.starts("|")) else { return Part::Source };
        self.in_traceback |= rest.ends("(most recent call last):");
        let part = self.part(rest.trim_ascii_start(), rest.starts(" "), previous);
        part.unwrap_or(Part::Message)
    }
}

fn frame(text: &[u8]) -> Option<Frame> {
    let of = |is_library| Frame { is_library, is_innermost_last: false };
    let by_path = |text| of(place::is_library(text));
    match *text.first()? {
        b'a' | b'b' if let Some(call) = text.after("at ").or(text.after("by 0x")) => {
            let is_library = call.starts("/rustc/")
                || call.ends("]") && call.has(".jar:")
                || call.after("app//").unwrap_or(call).starts_any(LIBRARY_NAMES) && !call.starts("0x");
            if is_library {
                Some(of(true))
            } else if place::is_in(call.rsplit(|&b| b == b' ').next()?)
                || call.tokens().any(place::is_in)
                || call.has_any(&[":line ", " line "])
            {
                Some(by_path(call))
            } else {
                (call.ends_any(&[")", ") {"]) || call.has("node:")).then_some(of(true))
            }
        }
        // faulthandler leaves out the last comma, and starts at the innermost call.
        b'F' if text.starts("File \"") && text.has(", line ") => {
            Some(Frame { is_innermost_last: text.has(", in ") || !text.has(" in "), ..by_path(text) })
        }
        b'f' => text.after("from ").and_then(place::leading).map(|_| by_path(text)),
        b'#' if let Some(call) = text[1..].after_number().and_then(|rest| rest.after(" ")) => {
            Some(if call.tokens().any(place::is_in) { by_path(call) } else { of(true) })
        }
        b'#' => text.after("# ").and_then(place::leading).map(|_| by_path(text)),
        0xe2 if text.starts_any(&["❯ ", "› "]) && text.tokens().any(place::is_in) => Some(by_path(text)),
        b'0'..=b'9' => {
            let name = text.after_number()?.after(": ")?;
            let is_library =
                name.after("<").unwrap_or(name).starts_any(LIBRARY_NAMES) || name.has(" as core::");
            let is_symbol =
                is_library || name.has("::") || name.iter().all(|b| b.is_ascii_alphanumeric() || *b == b'_');
            is_symbol.then_some(of(is_library))
        }
        _ => None,
    }
}

/// A line that is little more than a place: where a test failed, or a frame without a word before it.
pub(crate) fn by_place(text: &[u8]) -> Option<Part> {
    let path = text.after("location: ").or(text.after("file: ")).map(|path| path.after("'").unwrap_or(path));
    let frame = || Part::Frame(Frame { is_library: place::is_library(text), is_innermost_last: false });
    match place::leading(path.unwrap_or(text)) {
        Some(found) if found.rest.starts(":in ") || found.rest.len() <= 1 && place::is_library(text) => {
            Some(frame())
        }
        Some(found) => (path.is_some() || found.rest.len() <= 1).then_some(Part::Place),
        None => {
            let (call, last) = text.split_at(memchr::memrchr(b' ', text)?);
            let is_place = place::is_in(last) || last.starts(" (node:");
            (last.ends(")") && is_place && call.tokens().count() <= 2).then(frame)
        }
    }
}

/// Go names a goroutine and each function on lines of their own, above the frame's place.
fn go_part(text: &[u8]) -> Option<Part> {
    if text.ends(":") && text.has("oroutine ") && !text.starts("goroutine") {
        return Some(Part::Output);
    }
    let is_call = text.ends(")") && text.first_word().contains(&b'(');
    if is_call || text.starts_any(&["goroutine ", "created by "]) {
        return Some(Part::BeforeFrame);
    }
    place::leading(text).filter(|place| place.rest.is_empty() || place.rest.starts(" +0x"))?;
    let is_library = place::is_library(text) || text.starts("_");
    Some(Part::Frame(Frame { is_library, is_innermost_last: false }))
}

/// What the line is, if it only ever stands under a message.
pub(super) fn under_message(text: &[u8]) -> Option<Part> {
    if text.starts("--> ") {
        return Some(Part::Place);
    }
    text.starts_any(&["at ", "#0 "]).then(|| frame(text))?.map(Part::Frame)
}

/// Python's message comes last, so a frame may be the first line of a failure.
pub(super) fn starts_traceback(text: &[u8]) -> bool {
    text.starts("File \"") && frame(text).is_some()
}

/// The first two parts of a JVM or .NET frame's package. One library's frames come in a run.
fn package(text: &[u8]) -> Option<&[u8]> {
    let name = text.after("at ")?.split_while(|b| !b"( /".contains(&b)).0;
    let mut dots = (0..name.len()).filter(|&at| name[at] == b'.');
    let end = dots.nth(1)?;
    dots.next().map(|_| &name[..end])
}
