//! Finds the failures in a saved log, for `squeeze show --failure`.

use crate::lines::{RawLine, Reader, uncoloured};
use crate::parse::{MAX_STREAMS, Parser, Role};
use crate::record::{Kind, Part};
use crate::text::Text;

/// Where one failure's whole block lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// Counted from 1.
    pub first_line: u64,
    /// The last line that is part of it.
    pub last_line: u64,
    /// Its first line, and its message and place if they stand apart.
    pub title: String,
}

/// Every failure and finding in the text, in order.
pub fn failures(text: &[u8]) -> Vec<Failure> {
    let (mut reader, mut parser) = (Reader::default(), Parser::new(None));
    let (mut found, mut open) = (Vec::<Failure>::new(), [None::<usize>; MAX_STREAMS]);
    let mut previous: &[u8] = b"";
    for (number, raw) in (1..).zip(text.split(|&b| b == b'\n')) {
        let line = reader.read(RawLine::new(raw), number);
        let role = parser.read(&line);
        let (open, words) = (&mut open[parser.slot()], || String::from_utf8_lossy(line.text.head(400)));
        match (role, *open) {
            (Role::Start(start), _) if start.kind.is_problem() && start.kind != Kind::Warning => {
                *open = Some(found.len());
                found.push(Failure { first_line: number, last_line: number, title: words().into_owned() });
            }
            (Role::UnderMessage(_), _) => {
                *open = Some(found.len());
                let title = String::from_utf8_lossy(&uncoloured(previous.head(400))).trim().to_owned();
                found.push(Failure { first_line: 1.max(number - 1), last_line: number, title });
            }
            (Role::Part(part), Some(index)) => {
                let failure = &mut found[index];
                failure.last_line = number;
                if matches!(part, Part::Message | Part::Place) && failure.title.lines().count() < 3 {
                    failure.title = format!("{}\n{}", failure.title, words());
                }
            }
            (Role::Blank, _) => {}
            _ => *open = None,
        }
        previous = raw;
    }
    found
}
