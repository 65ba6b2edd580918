//! Whether text starts with any of several prefixes.

pub(crate) trait Starts {
    fn match_start_of(&self, text: &[u8]) -> bool;
}

/// A few prefixes are simply tried in turn.
impl<const N: usize> Starts for [&str; N] {
    #[inline(always)]
    fn match_start_of(&self, text: &[u8]) -> bool {
        let Some(&first) = text.first() else { return false };
        // This is worked out when the program is compiled, and one test then turns most text away.
        let mut firsts = 0u64;
        for prefix in self {
            firsts |= 1 << (prefix.as_bytes()[0] % 64);
        }
        if N > 1 && firsts >> (first % 64) & 1 == 0 {
            return false;
        }
        for prefix in self {
            if prefix.as_bytes()[0] == first && text.starts_with(prefix.as_bytes()) {
                return true;
            }
        }
        false
    }
}

/// Up to 64 prefixes of two bytes or more, of which only those with the right two bytes are tried.
pub(crate) struct Prefixes {
    all: &'static [&'static str],
    /// For the first and the second byte, by its low bits: a bit for each prefix that has such a byte there.
    candidates: [[u64; 32]; 2],
}

impl Prefixes {
    pub const fn new(all: &'static [&'static str]) -> Prefixes {
        let (mut candidates, mut index) = ([[0; 32]; 2], 0);
        while index < all.len() {
            let prefix = all[index].as_bytes();
            candidates[0][prefix[0] as usize % 32] |= 1 << index;
            candidates[1][prefix[1] as usize % 32] |= 1 << index;
            index += 1;
        }
        Prefixes { all, candidates }
    }

    #[inline(never)]
    fn try_each(&self, mut candidates: u64, text: &[u8]) -> bool {
        while candidates != 0 && !text.starts_with(self.all[candidates.trailing_zeros() as usize].as_bytes())
        {
            candidates &= candidates - 1;
        }
        candidates != 0
    }
}

impl Starts for Prefixes {
    #[inline(always)]
    fn match_start_of(&self, text: &[u8]) -> bool {
        let [first, second, ..] = *text else { return false };
        let candidates =
            self.candidates[0][usize::from(first) % 32] & self.candidates[1][usize::from(second) % 32];
        candidates != 0 && self.try_each(candidates, text)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn both_kinds_agree_with_a_plain_search(text in "[abA!é]{0,4}") {
            const ALL: [&str; 5] = ["abb", "aba", "Ab", "é", "b!!a"];
            let plain = ALL.iter().any(|prefix| text.starts_with(prefix));
            prop_assert_eq!(ALL.match_start_of(text.as_bytes()), plain);
            prop_assert_eq!(Prefixes::new(&ALL).match_start_of(text.as_bytes()), plain);
        }
    }
}
