//! Places in source files: `src/a.rs:3:5`, `a.ts(3,5)`, `Makefile:12`.

use super::{ByteSet, Text, number, simd};

/// A place at the start of some text.
pub(crate) struct Place<'a> {
    pub has_column: bool,
    pub rest: &'a [u8],
}

/// Reads a place from the start of `text`.
pub(crate) fn leading(text: &[u8]) -> Option<Place<'_>> {
    let drive = if matches!(text, [_, b':', b'\\' | b'/', ..]) { 2 } else { 0 };
    let ends_path =
        |bytes| b":( \t\"".iter().fold(Default::default(), |any, &end| simd::equal(bytes, end) | any);
    let (path, rest) = text[drive..].split_at(simd::position(&text[drive..], ends_path)?);
    let (&open, rest) = rest
        .after(" ")
        .filter(|rest| rest.starts("(") && rest.head(12).has("):"))
        .unwrap_or(rest)
        .split_first()?;
    // Maven gives `:[3,5]`.
    let (open, rest) = rest.after("[").filter(|_| open == b':').map_or((open, rest), |rest| (b'(', rest));
    let rest = rest.after_number().filter(|_| is_path(path))?;
    match open {
        b':' => {
            let column = rest.after(":").or(rest.after(".")).and_then(Text::after_number);
            Some(Place { has_column: column.is_some(), rest: column.unwrap_or(rest) })
        }
        b'(' => {
            let (numbers, rest) = rest.split_while(|b| b.is_ascii_digit() || b == b',');
            Some(Place { has_column: !numbers.is_empty(), rest: rest.after(")").or(rest.after("]"))? })
        }
        _ => None,
    }
}

/// A place anywhere in some text, with its parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spot<'a> {
    pub path: &'a [u8],
    pub line: u64,
    pub column: Option<u64>,
}

/// The first place in `text`, in any of the ways that tools spell one.
pub(crate) fn find(text: &[u8]) -> Option<Spot<'_>> {
    const JOINTS: &[&str] = &[":", "(", ":[", "\", line ", ", line ", ":line ", " on line ", " line ", " "];
    const BEFORE_PATH: &ByteSet = &ByteSet::of(" \t\"'`([<>=,");
    let text = text.head(600);
    simd::runs(text, |bytes| simd::within(bytes, b'0', b'9')).find_map(|digits| {
        let (joint, before) = JOINTS
            .iter()
            .find_map(|joint| Some((*joint, text[..digits.start].strip_suffix(joint.as_bytes())?)))?;
        let before = before.strip_suffix(b" ").unwrap_or(before);
        let before = if joint == "(" { before.strip_suffix(b":").unwrap_or(before) } else { before };
        let (line, rest) = number(&text[digits.start..])?;
        let column = [":", ", ", ","].iter().find_map(|mark| number(rest.after(mark)?)).map(|found| found.0);
        let start = match before {
            // A path in quotes, or a full one that starts the line, may have spaces.
            _ if joint.starts_with('"') => memchr::memrchr(b'"', before),
            [b'/', ..] | [_, b':', b'\\', ..] if !before.has(": ") && joint.len() < 3 && joint != " " => None,
            _ => before.iter().rposition(|&b| BEFORE_PATH.has(b)),
        };
        let path = &before[start.map_or(0, |at| at + 1)..];
        let path = path.after("file://").unwrap_or(path);
        let is_sure = match joint {
            " " => column.is_some() && rest.starts(":") && !before.ends(":"),
            "(" => column.is_some() || rest.starts_any(&["):", ") :"]),
            _ => true,
        };
        (is_sure && is_path(path) && !path.has("://")).then_some(Spot { path, line, column })
    })
}

/// Whether a token holds a place, perhaps in brackets or quotes.
pub(crate) fn is_in(token: &[u8]) -> bool {
    let mut from = 0;
    memchr::memchr2_iter(b':', b'(', token).any(|at| {
        let path = &token[std::mem::replace(&mut from, at + 1)..at];
        let is_call = token[at] == b'(' && !token.ends("):");
        !is_call && token.get(at + 1).is_some_and(u8::is_ascii_digit) && is_path(path)
    })
}

/// Whether this names a file: it has a folder or an extension, or is a well-known bare name.
pub(crate) fn is_path(path: &[u8]) -> bool {
    const IN_EXTENSION: &ByteSet = &ByteSet::ALPHANUMERIC.and("+");
    const SEPARATORS: &ByteSet = &ByteSet::of("./\\");
    match path.iter().rposition(|&b| SEPARATORS.has(b)).map(|at| &path[at..]) {
        Some([b'.', extension @ ..]) => {
            extension.len() <= 10
                && extension.first().is_some_and(u8::is_ascii_alphabetic)
                && extension.iter().all(|&b| IN_EXTENSION.has(b))
                && !extension.is_any(&["com", "org", "net", "io", "local", "internal"])
        }
        Some(name) => name.get(1).is_some_and(u8::is_ascii_alphabetic) && !path.starts("//"),
        None => path.ends("file") && path[0].is_ascii_uppercase() || path.is("<stdin>"),
    }
}

/// Whether a place or frame lies in installed or system code, which the user did not write.
pub(crate) fn is_library(text: &[u8]) -> bool {
    // Only a folder's name, or a scheme, can tell.
    const MARKS: &ByteSet = &ByteSet::of("/\\(<");
    let is_go = || text.has(".go:") || text.has(".s:");
    let (mut parent, mut from): (&[u8], _) = (b"", 0);
    let is_installed = (0..text.len()).filter(|&at| MARKS.has(text[at])).any(|at| {
        if matches!(text[at], b'(' | b'<') {
            return text[at..].starts_any(&["(node:", "<frozen ", "<internal:", "(ext:"]);
        }
        let segment = &text[std::mem::replace(&mut from, at + 1)..at];
        let folder = if parent.is_empty() {
            segment.rsplit(|b| matches!(b, b' ' | b'(' | b'"')).next().unwrap_or(segment)
        } else {
            segment
        };
        match (std::mem::replace(&mut parent, folder), folder) {
            (_, b"node_modules" | b"site-packages" | b"dist-packages" | b"gems" | b"vendor" | b"rustc")
            | (_, b"libsanitizer" | b"sysdeps" | b"csu" | b".rustup" | b"compiler-rt")
            | (b".cargo", b"registry" | b"git")
            | (b"usr", b"lib" | b"lib64" | b"include" | b"share" | b"libexec")
            | (b"lib" | b"Lib", b"ruby" | b"go" | b"x86_64-linux-gnu" | b"aarch64-linux-gnu")
            | (b"pkg", b"mod")
            | (b"library", b"std" | b"core" | b"alloc" | b"test") => true,
            (b"src", b"runtime" | b"testing") => is_go(),
            (b"src", b"time" | b"sync" | b"net" | b"os" | b"reflect" | b"internal" | b"encoding") => {
                is_go() && text.has("go/src/")
            }
            (b"lib", python) => python.starts("python3"),
            _ => false,
        }
    });
    is_installed || text.starts_any(&["node:", "_testmain.go"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_usual_spellings() {
        for text in ["src/a.rs:3:5: x", "a.ts(3,5): x", "Makefile:12: x", r"C:\a\b.c:3: x", "bin/run:4: x"] {
            assert_eq!(leading(text.as_bytes()).map(|place| place.rest), Some(&b": x"[..]), "{text}");
        }
    }

    #[test]
    fn finds_a_place_anywhere() {
        for (text, path, column) in [
            ("at Object.toBe (test/a.js:12:5)", "test/a.js", Some(5)),
            ("File \"/my app/a.py\", line 12, in f", "/my app/a.py", None),
            (r"C:\My App\A.cs(12,5): error CS1: x", r"C:\My App\A.cs", Some(5)),
            ("[ERROR] /app/A.java:[12,5] x", "/app/A.java", Some(5)),
            ("at Cart.Sum() in /app/A.cs:line 12", "/app/A.cs", None),
            ("test/a_test.dart 12:5  main", "test/a_test.dart", Some(5)),
            ("e: a.kt: (12, 5): x", "a.kt", Some(5)),
        ] {
            assert_eq!(
                find(text.as_bytes()),
                Some(Spot { path: path.as_bytes(), line: 12, column }),
                "{text}"
            );
        }
        assert_eq!(find(b"cart.total(3) at 12:30:01 on http://a.b/c.d:80"), None);
    }

    #[test]
    fn times_hosts_and_calls_are_no_places() {
        for text in ["12:30:01 x", "example.com:443 x", "10.0.0.1:80", "note: 3", "cart.total(3)"] {
            assert!(!is_in(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn tells_installed_code_from_the_users() {
        assert!(is_library(b"at x (/app/node_modules/a/b.js:1:2)"));
        assert!(is_library(b"/sdk/go/src/testing/testing.go:1974 +0x232"));
        assert!(!is_library(b"at x (/app/src/runtime/b.js:1:2)"));
        assert!(!is_library(b"File \"/usr/src/app/main.py\", line 3"));
    }
}
