//! Takes a line's colour and its time stamp off.

use super::colours::StripColours;
use super::scan::LineEnd;
use super::{BOM, Stamp, escapes, stamp};
use crate::text::Text;
use crate::vector::{ByteSet, Kernel, WIDTH};

/// How a stamp or a byte order mark may start.
const WRAPPER_STARTS: &ByteSet = &ByteSet::of("2[").and_wide();

pub(super) struct Unwrapped<'a> {
    pub shown: &'a [u8],
    pub own: &'a [u8],
    pub stamp: Stamp,
}

/// Holds the last line that had codes in it, without them.
#[derive(Default)]
pub(super) struct Unwrapper {
    uncoloured: Scratch,
    uncareted: Scratch,
}

impl Unwrapper {
    #[inline(always)]
    pub fn unwrap<'a>(&'a mut self, raw: &'a [u8], end: LineEnd) -> Unwrapped<'a> {
        if end.is_plain() && !matches!(raw, [first, ..] if WRAPPER_STARTS.has(*first)) {
            return Unwrapped { shown: raw, own: raw, stamp: Stamp::None };
        }
        let text = if end.is_plain() { raw } else { raw.strip_suffix(b"\r").unwrap_or(raw) };
        // Taken apart, so that the usual line stays in registers.
        let Unwrapped { shown, own, stamp } = if end.is_odd() || matches!(text, [0xef, ..]) {
            self.unwrap_slowly(text, end)
        } else {
            unstamped(text, false)
        };
        Unwrapped { shown, own, stamp }
    }

    #[inline(never)]
    fn unwrap_slowly<'a>(&'a mut self, raw: &'a [u8], end: LineEnd) -> Unwrapped<'a> {
        let mut text = raw.strip_prefix(BOM).unwrap_or(raw);
        if end.has_codes() {
            text = self.uncoloured.strip::<false>(text);
        }
        match unstamped(text, true) {
            Unwrapped { own, stamp: stamp @ Stamp::Ci, .. } if own.has("^[[") => {
                Unwrapped { shown: escapes::trim_carets(own), own: self.uncareted.strip::<true>(own), stamp }
            }
            line => line,
        }
    }
}

#[inline(always)]
fn unstamped(text: &[u8], may_have_tabs: bool) -> Unwrapped<'_> {
    let (stamp, len) = stamp::leading(text, may_have_tabs);
    let own = &text[len..];
    Unwrapped { shown: if stamp == Stamp::Ci { own } else { text }, own, stamp }
}

#[derive(Default)]
struct Scratch(Vec<u8>);

impl Scratch {
    #[inline(always)]
    fn strip<const CARETS: bool>(&mut self, text: &[u8]) -> &[u8] {
        if self.0.len() < text.len() + WIDTH {
            self.0.resize(text.len() + WIDTH, 0);
        }
        let len = StripColours::<CARETS> { text, out: &mut self.0 }.run_best().unwrap_or_else(|| {
            self.0.clear();
            if CARETS {
                escapes::strip_carets(text, &mut self.0)
            } else {
                escapes::resolve(text, &mut self.0)
            }
            self.0.len()
        });
        &self.0[..len]
    }
}
