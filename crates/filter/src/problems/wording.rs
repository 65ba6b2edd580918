//! A problem's name, code and message, as a reader of data wants them.

use crate::records::{self, Part, Row, View, Window};
use crate::text::Text;

/// A longer message, name or summary is cut off here.
const MAX_TEXT_BYTES: usize = 2000;
/// A test's name may go on for this many lines, one for each group that it is in.
const NAME_LINES: usize = 8;

pub(super) struct Wording {
    pub name: Option<String>,
    pub code: Option<String>,
    pub message: String,
}

impl Wording {
    /// Of a record that has been trimmed, and has these `fields`.
    pub fn of(window: &Window, id: u32, fields: &records::Problem) -> Wording {
        let rows: Vec<&Row> = window.rows_in(id).collect();
        let words = |row: &Row| records::without_margin(window.words(row));
        let (mut name, mut message) = (fields.name.map(<[u8]>::to_vec), fields.message);
        let more = fields.name.map_or(0, |name| lines_of_name(window, &rows, name));
        if let Some(name) = name.as_mut().filter(|_| more > 0) {
            let own = Some(&name[..]).filter(|name| !is_nameless(name));
            let parts = own.into_iter().chain(rows[1..=more].iter().map(|row| words(row)));
            *name = without_suffix(&parts.collect::<Vec<_>>().join(&b' ')).to_vec();
            message = rows.get(more + 1).map_or(b"", |row| words(row));
        }
        let (code, message) = split_code(without_own_place(message, fields));
        // Biome gives the rule on a line that it draws across the screen, and the message under that.
        let (code, message) = if message.ends("━━━") {
            (Some(message.first_word()), rows.get(1).and_then(|row| words(row).past(" ")).unwrap_or_default())
        } else {
            (code, message)
        };
        let is_value = |row: &&&Row| match row.part {
            // A linter's diff is its suggestion.
            Part::Value => row.view == View::Brief && (name.is_some() || !words(row).starts_any(&["+", "-"])),
            // `go test` gives a line for each check that failed.
            Part::Output => name.is_some() && records::without_place(words(row)).len() < words(row).len(),
            _ => false,
        };
        // YAML starts a text of several lines with `|-`.
        let mut lines =
            Vec::from_iter(Some(message).filter(|line| !line.is_any(&["", "|-", "|", "Message:"])));
        for line in rows[more + 1..].iter().filter(is_value).map(|row| without_pointer(words(row))) {
            if !line.is_empty() && lines.first() != Some(&line) {
                lines.push(line);
            }
        }
        let lint = || rows.iter().find_map(|row| words(row).past("rust-clippy/")?.past("#"));
        Wording {
            name: name.map(|name| text(without_suffix(&name))),
            code: fields
                .code
                .or(code)
                .map(|code| text(code).trim_matches(['(', ')']).into())
                .or_else(|| Some(format!("clippy::{}", text(lint()?)))),
            message: text(&lines.join(&b'\n')),
        }
    }
}

/// Minitest's title says only how a test ended, and its name follows.
pub(super) fn is_nameless(title: &[u8]) -> bool {
    title.is_any(&["Error", "Failure"])
}

/// How many lines under the title are the rest of its name. Mocha gives each a line further in, and ends with a colon.
fn lines_of_name(window: &Window, rows: &[&Row], name: &[u8]) -> usize {
    let indent = |row: &Row| window.indent(row);
    let head = window.words(rows[0]);
    if is_nameless(name) {
        return usize::from(rows.len() > 1);
    } else if head.ends(":") || !head.after_number().is_some_and(|rest| rest.starts(") ")) {
        return 0;
    }
    let is_further_in =
        |pair: &&[&Row]| pair[1].first == pair[0].last + 1 && indent(pair[1]) > indent(pair[0]) + 1;
    let mut nested = rows.windows(2).take(NAME_LINES).take_while(is_further_in);
    let last = nested.position(|pair| window.words(pair[1]).ends(":"));
    // Other runners put the message three columns in, under the name.
    last.filter(|_| indent(rows[1]) > indent(rows[0]) + 4).map_or(0, |at| at + 1)
}

/// A name without its colon, or the place or the verdict after it.
pub(super) fn without_suffix(name: &[u8]) -> &[u8] {
    let place = name.index_of(" [").filter(|_| name.ends("]:"));
    let name = &name[..place.or(name.index_of(" (FAILED - ")).unwrap_or(name.len())];
    name.strip_suffix(b":").unwrap_or(name)
}

/// Some tools put a short tag before the place, as in `e: file:///a.kt:4:2 message`.
fn without_own_place<'a>(message: &'a [u8], fields: &records::Problem) -> &'a [u8] {
    let second = message.past(": ").filter(|rest| message.len() - rest.len() <= 3);
    let is_place = |rest: &&[u8]| {
        fields.place.is_some_and(|place| memchr::memmem::find(rest.first_word(), place.path).is_some())
    };
    second.filter(is_place).and_then(|rest| rest.past(" ")).unwrap_or(message)
}

/// A label without the marks that point at the code above it.
fn without_pointer(text: &[u8]) -> &[u8] {
    let (marks, rest) = text.split_while(|b| b"^~-_| ".contains(&b));
    if marks.contains(&b'^') || marks.has("-- ") && !marks.starts("--- ") { rest } else { text }
}

/// The codes that `fields` leaves in a message: `^-- SC2086 (info): text`, `C: Style/Name: text` and `text (someRule)`.
fn split_code(message: &[u8]) -> (Option<&[u8]>, &[u8]) {
    let pointed = without_pointer(message);
    if let Some(rest) = pointed.past("): ").filter(|_| pointed.len() < message.len()) {
        return (Some(pointed.first_word()), rest);
    }
    if let [b'C' | b'R' | b'W' | b'E' | b'F', b':', b' ', rest @ ..] = message {
        let rest = rest.after("[").and_then(|rest| rest.past("] ")).unwrap_or(rest);
        if let Some(cop) = rest.first_word().strip_suffix(b":").filter(|cop| cop.has("/")) {
            return (Some(cop), rest.past(" ").unwrap_or_default());
        }
    }
    let rule = message.index_of(" (report").filter(|&at| message.ends(")") && !message[at + 1..].has(" "));
    rule.map_or((None, message), |at| (Some(&message[at + 2..message.len() - 1]), &message[..at]))
}

/// A long text is cut between words, since a CI runner cannot mask a part of a secret.
pub(super) fn text(bytes: &[u8]) -> String {
    if bytes.len() <= MAX_TEXT_BYTES {
        return String::from_utf8_lossy(bytes).into_owned();
    }
    let is_break = |byte: &u8| byte.is_ascii_whitespace() || *byte == b'"';
    let end = bytes.head(MAX_TEXT_BYTES).iter().rposition(is_break).map_or(0, |at| at + 1);
    format!("{}[... {} bytes]", String::from_utf8_lossy(&bytes[..end]), bytes.len() - end)
}

impl Window {
    pub(super) fn indent(&self, row: &Row) -> usize {
        self.own(row).len() - self.own(row).unindented().len()
    }
}
