//! One pass over a line, which says what few shapes it could have.

use crate::text::simd::{self, equal, within};
use crate::text::words::{self, Sense};

#[derive(Clone, Copy, Default)]
pub(super) struct Signs {
    /// A digit follows a colon or a bracket, as in a place or a clock.
    pub has_numbered: bool,
    /// An equals sign, as in `level=info`.
    pub has_equals: bool,
    /// A mark comes twice in a row, as in `...`, `***`, `####` or `==>`.
    pub has_run: bool,
    /// A word starts with a slash, as a request's path does.
    pub has_route: bool,
    /// A character past ASCII.
    pub has_wide: bool,
    /// It has the word for a level of errors or warnings, or the name of an exception.
    pub has_level: bool,
    pub has_info: bool,
    /// It has a word that may mean trouble.
    pub has_trouble: bool,
    /// It has a word that results are given or counted with.
    pub has_result: bool,
}

impl Signs {
    /// As if the line had every sign, so that every shape is tried.
    #[cfg(test)]
    pub const ALL: Signs = Signs {
        has_numbered: true,
        has_equals: true,
        has_run: true,
        has_route: true,
        has_wide: true,
        has_level: true,
        has_info: true,
        has_trouble: true,
        has_result: true,
    };

    pub fn of(text: &[u8]) -> Signs {
        let [has_numbered, has_equals, has_run, has_route, has_wide] = simd::any_pair(text, |byte, next| {
            let (is_equals, is_twice) = (equal(next, b'='), byte.simd_eq(next));
            let numbered = (equal(byte, b':') | equal(byte, b'(')) & within(next, b'0', b'9');
            [
                numbered,
                is_equals & !is_twice,
                is_twice & (within(next, b'#', b'.') | is_equals),
                equal(byte, b' ') & equal(next, b'/'),
                // Only a byte's top bit counts.
                byte,
            ]
        });
        let mut signs = Signs { has_numbered, has_equals, has_run, has_route, has_wide, ..Signs::default() };
        words::find(text, |_, sense| {
            signs.has_level |= matches!(sense, Sense::Error | Sense::Warning | Sense::Class);
            signs.has_info |= sense == Sense::Info;
            signs.has_trouble |= !matches!(sense, Sense::Info | Sense::Counted | Sense::Passed);
            signs.has_result |= matches!(sense, Sense::Counted | Sense::Passed);
            false
        });
        signs
    }
}
