//! Failures and warnings, which are repeats if their messages, values and causes agree.

use super::Deduper;
use crate::record::{Kind, Novelty, Part};
use crate::text::template::fixed_words;
use crate::text::{ByteSet, Text, char_start, hash, hash_onto, mix, place, words};
use crate::window::{Row, Window};

/// The titles of this many distinct failures are remembered, up to this length.
const MAX_TITLES: usize = 2000;
const TITLE_BYTES: usize = 70;

/// A record's hashes, from the narrowest to the widest.
#[derive(Default)]
struct Hashes {
    /// Its test and its places.
    place: u64,
    /// What went wrong.
    identity: u64,
    /// The wording of its first message.
    family: Option<u64>,
}

impl Deduper {
    /// Compares a record that has ended. Returns whether it adds anything to those before it.
    pub fn problem(&mut self, window: &mut Window, id: u32) -> bool {
        let (hashes, is_located) = read(window, id);
        let parts = || window.rows_of(id).map(|index| window.rows[index].part);
        let is_bare = parts().all(|part| matches!(part, Part::Head | Part::Boilerplate));
        let has_place = is_located || parts().any(|part| matches!(part, Part::Place | Part::Frame(_)));
        let tells = |row: &Row| {
            row.part == Part::Value || row.part == Part::Message && words::has_alarm(window.words(row))
        };
        let has_message = window.rows_of(id).any(|index| tells(&window.rows[index]));
        let record = &mut window.records[id as usize];
        (record.is_bare, record.explains) = (
            is_bare,
            record.kind == Kind::Failure
                && (has_place || if record.is_titled { has_message } else { record.name != 0 }),
        );
        match record.kind {
            // Its test may yet pass.
            Kind::TestOutput => return true,
            // Its first line has been compared already, by its template.
            Kind::LoggedError => {
                let has_new_cause = !is_bare && self.counts.bump(mix(record.key, hashes.identity)) == 1;
                record.novelty = if has_new_cause { Novelty::New } else { record.novelty };
                return record.novelty != Novelty::Repeat;
            }
            _ => {}
        }
        // A bare title says nothing of how its test failed.
        let identity =
            if record.is_titled && is_bare { mix(hashes.place, self.step) } else { hashes.identity };
        record.key = mix(identity, record.kind as u64);
        let is_new = self.counts.bump(record.key) == 1;
        record.novelty = match hashes.family {
            _ if !is_new => Novelty::Repeat,
            Some(family) if self.counts.bump(mix(family, record.kind as u64)) > 1 => Novelty::Variant,
            _ => Novelty::New,
        };
        let (key, heading, first) = (record.key, record.heading, record.rows.start);
        if is_new && record.is_titled && !is_bare && self.title_texts.len() < MAX_TITLES {
            self.titles.insert(key, self.title_texts.len() as u32);
            self.title_texts.push(title(window.words(&window.rows[first as usize])).into());
        }
        // Some tools name the file once, above its findings.
        let heading =
            window.records.get(heading as usize).map(|heading| &window.rows[heading.rows.start as usize]);
        let file = heading.map_or(0, |row| hash(window.words(row)));
        self.counts.bump(mix(mix(key, hashes.place), file ^ self.step)) == 1
    }
}

/// A record's hashes, and whether its first line has a place.
fn read(window: &Window, id: u32) -> (Hashes, bool) {
    let record = &window.records[id as usize];
    // Only the views of a failure with more lines depend on its family.
    let needs_family = record.kind != Kind::Failure || record.rows.len() > 1;
    let (mut hashes, mut own_place) = (Hashes::default(), &b""[..]);
    let (mut code, mut is_located) = (0, false);
    for row in window.rows_of(id).map(|index| &window.rows[index]) {
        let mut text = window.words(row);
        match row.part {
            Part::Head if record.kind == Kind::LoggedError => continue,
            Part::Head if !record.is_titled => {
                hashes.place = hash(text);
                let message = without_place(text);
                (own_place, text) = (&text[..text.len() - message.len()], message);
            }
            Part::Frame(frame) if frame.is_library => continue,
            Part::Head | Part::Place | Part::Frame(_) => {
                is_located |= row.part == Part::Head && place::leading(text).is_some();
                hashes.place = hash_onto(hashes.place, text);
                continue;
            }
            // It may be the next piece of progress, whose numbers differ each time.
            Part::Follower => {
                hashes.identity = fixed_words(text).fold(hashes.identity, hash_onto);
                continue;
            }
            // A note may give the same place again.
            Part::Detail => text = text.strip_prefix(own_place).unwrap_or(text),
            // A bare `AssertionError` leaves it to the code to say what went wrong.
            Part::Message if code != 0 && !text.has(" ") => hashes.identity = mix(hashes.identity, code),
            Part::Message | Part::Value | Part::Output => {}
            Part::Source if hashes.identity == 0 => {
                code = hash_onto(code, text);
                continue;
            }
            Part::AfterFrame if !words::is_drawing(text) => {
                code = hash(text);
                continue;
            }
            _ => continue,
        }
        if needs_family && matches!(row.part, Part::Head | Part::Message) && !text.starts("Traceback (") {
            hashes.family.get_or_insert_with(|| wording(text));
        }
        hashes.identity = without_addresses(hashes.identity, text);
    }
    // A test's report that only quotes code is told from others by that.
    hashes.identity = if hashes.identity == 0 { code } else { hashes.identity };
    (hashes, is_located || !own_place.is_empty())
}

/// A diagnostic's message, without the place that stands in its first or second word.
fn without_place(text: &[u8]) -> &[u8] {
    // eslint gives only a line and a column.
    let after_column = || text.after_number()?.after(":")?.after_number();
    let after_place = |text| place::leading(text).map(|place| place.rest);
    after_place(text)
        .or_else(after_column)
        .or_else(|| after_place(text.past(" ")?))
        .unwrap_or(text)
        .trim_ascii_start()
}

/// Adds `text` to a hash, without the addresses of objects.
fn without_addresses(mut hash: u64, mut text: &[u8]) -> u64 {
    while let Some(at) = text.index_of(" at 0x") {
        hash = hash_onto(hash, &text[..at]);
        text = text[at + 6..].split_while(|b| b.is_ascii_hexdigit()).1;
    }
    hash_onto(hash, text)
}

/// The hash of a message's first words, without quoted names, numbers and paths.
fn wording(message: &[u8]) -> u64 {
    const QUOTES: &ByteSet = &ByteSet::of("`'\"");
    // The last bytes of the curly quotes.
    let unquoted = message.head(200).split(|&b| QUOTES.has(b) || matches!(b, 0x98 | 0x99)).step_by(2);
    unquoted.flat_map(fixed_words).filter(|word| !word.contains(&b'/')).take(12).fold(0, hash_onto)
}

/// A test's name, without the rules around it and fit to stand in a marker.
fn title(head: &[u8]) -> Vec<u8> {
    let name = head.split_while(|b| !b.is_ascii_alphanumeric()).1;
    let name = &name[..name.iter().rposition(|b| !b"_-= ".contains(b)).map_or(0, |last| last + 1)];
    let name = name.strip_suffix(b" stdout").unwrap_or(name);
    let end = &name[char_start(name, name.len().saturating_sub(TITLE_BYTES))..];
    let name = end
        .past(" ")
        .filter(|_| end.len() < name.len())
        .map_or(end, |words| words.split_while(|b| b" >".contains(&b)).1);
    let unbracketed = |&byte| match byte {
        b'[' => b'(',
        b']' => b')',
        b'\n' => b' ',
        other => other,
    };
    name.iter().map(unbracketed).collect()
}
