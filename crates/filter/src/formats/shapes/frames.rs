//! The frames of stack traces: Python, Node, the JVM, .NET, Go, Rust, Ruby, PHP, gdb and the sanitizers.

use crate::formats::Part;
use crate::text::{Prefixes, Text, place};
use crate::vector::ByteSet;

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

/// What `text` is if it is a frame.
#[inline(always)]
pub(super) fn frame(text: &[u8]) -> Option<Part> {
    const FIRST_BYTES: &ByteSet = &ByteSet::DIGITS.and("abFf#.").and_wide();
    if FIRST_BYTES.has(*text.first()?) { read_frame(text) } else { None }
}

fn read_frame(text: &[u8]) -> Option<Part> {
    let by_path = |text| if place::is_library(text) { Part::LibraryFrame } else { Part::Frame };
    match *text.first()? {
        b'a' | b'b' if let Some(call) = text.after("at ").or(text.after("by 0x")) => {
            let is_library = call.starts("/rustc/")
                || call.after("app//").unwrap_or(call).starts_any(LIBRARY_NAMES) && !call.starts("0x");
            if is_library {
                Some(Part::LibraryFrame)
            } else if call.tokens().any(place::is_in) || call.has_any(&[":line ", " line "]) {
                Some(by_path(call))
            } else {
                (call.ends_any(&[")", ") {"]) || call.has("node:")).then_some(Part::LibraryFrame)
            }
        }
        b'F' if text.starts("File \"") && text.has(", line ") => {
            // faulthandler leaves out the last comma, and starts at the innermost call.
            let is_innermost_last = text.has(", in ") || !text.has(" in ");
            Some(match by_path(text) {
                Part::Frame if is_innermost_last => Part::Caller,
                Part::LibraryFrame if is_innermost_last => Part::LibraryCaller,
                part => part,
            })
        }
        b'f' => text.after("from ").and_then(place::leading).map(|_| by_path(text)),
        b'#' if let Some(call) = text[1..].after_number().and_then(|rest| rest.after(" ")) => {
            Some(if call.tokens().any(place::is_in) { by_path(call) } else { Part::LibraryFrame })
        }
        b'#' => text.after("# ").and_then(place::leading).map(|_| by_path(text)),
        0xe2 if text.starts_any(&["❯ ", "› "]) && text.tokens().any(place::is_in) => Some(by_path(text)),
        b'0'..=b'9' => {
            let name = text.after_number()?.after(": ")?;
            let is_symbol = name.has("::")
                || name.starts("0x")
                || name.iter().all(|b| b.is_ascii_alphanumeric() || *b == b'_');
            let is_library =
                name.after("<").unwrap_or(name).starts_any(LIBRARY_NAMES) || name.has(" as core::");
            is_symbol.then_some(if is_library { Part::Noise } else { Part::Frame })
        }
        b'.' if text.starts("... ") && text.ends_any(&[" more", " omitted"]) => Some(Part::Noise),
        _ => None,
    }
}

/// Go names a goroutine and each function on lines of their own, above the frame's place.
pub(super) fn go_frame(text: &[u8]) -> Option<Part> {
    let is_call = text.ends(")") && text.split_while(|b| b != b' ').0.contains(&b'(');
    if is_call || text.starts_any(&["goroutine ", "created by "]) {
        return Some(Part::Lead);
    }
    place::leading(text).filter(|place| place.rest.is_empty() || place.rest.starts(" +0x"))?;
    Some(if place::is_library(text) || text.has("/go/src/") || text.starts("_") {
        Part::LibraryFrame
    } else {
        Part::Frame
    })
}

/// Whether the line only ever stands under a message.
pub(super) fn needs_headline(text: &[u8]) -> bool {
    text.starts("--> ") || text.starts_any(&["at ", "File \"", "#0 "]) && frame(text).is_some()
}

/// The first two parts of a JVM or .NET frame's package. One library's frames come in a run.
pub(super) fn package(text: &[u8]) -> Option<&[u8]> {
    const MARKS: &ByteSet = &ByteSet::of(".( ");
    let name = text.after("at ")?;
    let mut dots = MARKS.positions(name).take_while(|&at| name[at] == b'.');
    let end = dots.nth(1)?;
    dots.next().map(|_| &name[..end])
}
