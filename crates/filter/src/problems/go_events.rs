//! `go test -json` wraps each line of `go test -v` in an event.

use crate::text::Text;

/// The line that an event carries, which is empty if it has none. `None` if this is no event.
pub(super) fn unwrapped(line: &[u8]) -> Option<Vec<u8>> {
    if !line.starts_any(&["{\"Time\":", "{\"ImportPath\":"]) || !line.has("\"Action\":") {
        return None;
    }
    let (mut rest, mut text) = (line.past("\"Output\":\"").unwrap_or_default(), Vec::new());
    loop {
        rest = match rest {
            [] | [b'"', ..] | [b'\\', b'n', ..] => return Some(text),
            [b'\\', b'u', rest @ ..] => {
                let code = u32::from_str_radix(str::from_utf8(rest.get(..4)?).ok()?, 16).ok()?;
                text.extend(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER).to_string().bytes());
                &rest[4..]
            }
            [b'\\', b'r', rest @ ..] => rest,
            [b'\\', b't', rest @ ..] => {
                text.push(b'\t');
                rest
            }
            [b'\\', byte, rest @ ..] | [byte, rest @ ..] => {
                text.push(*byte);
                rest
            }
        };
    }
}
