//! Records of one line, which are repeats if they have one template.

use super::Deduper;
use crate::budget::Policy;
use crate::parse::shapes::after_clock;
use crate::records::{Kind, Novelty};
use crate::text::content::is_data;
use crate::text::template::{Template, fixed_words};
use crate::text::{Text, hash, hash_onto, mix};

/// This many fields after a line's clock are watched for a value that stands out.
const WATCHED: usize = 8;
/// A field that has stood out this often simply varies.
const MAX_ODD_VALUES: u8 = 3;
/// A number that varies stands out if it has this many digits more than any before it.
const ODD_DIGITS: u8 = 3;
/// The width of a field that is no number, or too long for one.
const NO_NUMBER: u8 = 99;

/// What is known of the lines with one template.
pub(super) struct Seen {
    pub count: u32,
    /// Hashes of the first line's watched fields.
    values: [u16; WATCHED],
    /// The most whole digits that each has had, or `NO_NUMBER`.
    widths: [u8; WATCHED],
    /// A bit for each field that has kept its value.
    steady: u32,
    first_watched: u8,
    odd_values: u8,
    /// It is worked out for the first repeat, since most lines have none.
    is_data: Option<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Compared {
    pub kind: Kind,
    pub novelty: Novelty,
    /// It is among the lines that its template's count stands for.
    pub is_counted: bool,
}

fn counted(kind: Kind, novelty: Novelty) -> Compared {
    Compared { kind, novelty, is_counted: true }
}

impl Deduper {
    /// What a line is, given those before it, or `None` if it is one repeat too many to be worth holding.
    #[inline]
    pub(super) fn compare(
        &mut self,
        kind: Kind,
        key: u64,
        text: &[u8],
        template: &Template,
    ) -> Option<Compared> {
        let Some(seen) = self.lines.get_mut(key) else { return self.first_line(kind, key, text, template) };
        if *seen.is_data.get_or_insert_with(|| {
            !self.is_in_step && matches!(kind, Kind::Text | Kind::LikelySummary) && is_data(text)
        }) {
            return Some(Compared { is_counted: false, ..counted(Kind::Data, Novelty::Variant) });
        }
        let changed = seen.changed_fields(text, template);
        let (is_far_larger, is_other) =
            (seen.widen(text, template), changed != 0 && seen.odd_values < MAX_ODD_VALUES);
        if (is_far_larger || is_other) && seen.count >= Policy::USUAL_AFTER {
            seen.odd_values += u8::from(is_other);
            return Some(Compared { is_counted: false, ..counted(kind, Novelty::New) });
        }
        (seen.count, seen.steady) = (seen.count.saturating_add(1), seen.steady & !changed);
        if kind == Kind::LoggedError && changed != 0 {
            Some(counted(kind, Novelty::Variant))
        } else {
            (seen.count <= Policy::SIMILAR_LINES).then_some(counted(kind, Novelty::Repeat))
        }
    }

    /// For counting a line that is known to have the same steady fields as the others.
    #[inline]
    pub fn count_of_line(&mut self, key: u64) -> Option<&mut u32> {
        self.lines.get_mut(key).map(|seen| &mut seen.count)
    }

    /// A bit for each field in which another value would stand out.
    pub(super) fn steady_fields(&self, key: u64) -> u32 {
        self.lines.get(key).map_or(0, |seen| seen.steady)
    }

    #[inline(never)]
    fn first_line(&mut self, kind: Kind, key: u64, text: &[u8], template: &Template) -> Option<Compared> {
        let message = if kind == Kind::Text { text } else { after_clock(text) };
        let first_watched =
            template.fields().take_while(|field| field.start < text.len() - message.len()).count();
        let mut seen = Seen {
            count: 1,
            values: [0; WATCHED],
            widths: [0; WATCHED],
            steady: 0,
            first_watched: first_watched as u8,
            odd_values: 0,
            is_data: None,
        };
        for (index, field) in template.fields().enumerate().skip(first_watched).take(WATCHED) {
            seen.values[index - first_watched] = hash(&text[field]) as u16;
            seen.steady |= 1 << index;
        }
        seen.widen(text, template);
        self.lines.entry(key, || seen);
        let count = if self.policy.keeps_variants || self.is_in_step && kind != Kind::LoggedError {
            1
        } else {
            self.count_in_family(kind, message)
        };
        // In a server's log that word is often a state or an event, and there is nothing else to go by.
        if count <= if message.len() < text.len() { Policy::SIMILAR_LINES } else { Policy::DISTINCT_LINES } {
            return Some(counted(kind, Novelty::New));
        } else if kind == Kind::Text && is_data(text) {
            return Some(counted(Kind::Data, Novelty::New));
        }
        (count <= Policy::SIMILAR_LINES || kind == Kind::LoggedError)
            .then_some(counted(kind, Novelty::Variant))
    }

    /// The words are dealt into three hands. Lines that differ in one word agree in two of them.
    fn count_in_family(&mut self, kind: Kind, text: &[u8]) -> u32 {
        let (mut hands, mut count) = ([0; 3], 0);
        for word in fixed_words(text) {
            hands[count % 3] = hash_onto(hands[count % 3], word);
            count += 1;
        }
        if count < 2 {
            return 1;
        }
        let salt = mix(self.step, (count as u64) << 8 | kind as u64);
        let pairs = (0..count.min(3)).map(|left_out| {
            mix(mix(salt ^ left_out as u64, hands[(left_out + 1) % 3]), hands[(left_out + 2) % 3])
        });
        pairs.map(|pair| self.counts.bump(pair)).max().unwrap_or(1)
    }
}

impl Seen {
    /// Notes how many whole digits each field starts with, and says whether one has far more than before.
    fn widen(&mut self, text: &[u8], template: &Template) -> bool {
        let fields = template.fields().skip(self.first_watched.into());
        fields.zip(&mut self.widths).fold(false, |is_odd, (field, most)| {
            let width = match text[field].split_while(|b| b.is_ascii_digit()) {
                (digits, [] | [b'.', ..] | b"ms" | b"s") => digits.len().min(NO_NUMBER.into()) as u8,
                _ => NO_NUMBER,
            };
            let before = std::mem::replace(most, width.max(*most));
            is_odd || (before + ODD_DIGITS..NO_NUMBER).contains(&width)
        })
    }

    /// A bit for each steady field that has another value in this line.
    #[inline]
    fn changed_fields(&self, text: &[u8], template: &Template) -> u32 {
        let (mut changed, mut left) = (0, self.steady);
        for field in template.chosen(self.steady) {
            let index = left.trailing_zeros();
            let is_same =
                self.values[index as usize - usize::from(self.first_watched)] == hash(&text[field]) as u16;
            (changed, left) = (changed | u32::from(!is_same) << index, left & (left - 1));
        }
        changed
    }
}
