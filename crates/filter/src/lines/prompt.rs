//! Guesses whether a reader is waiting for the line that has not ended.

use super::escapes::{self, BOM, uncoloured};
use super::split::Splitter;
use super::stamp;
use crate::text::{Text, words};

const MAX_PROMPT_BYTES: usize = 1000;
/// A word of trouble this near the start makes an unfinished line urgent.
const ALARM_BYTES: usize = 200;

impl Splitter {
    /// What a terminal would show of the line that has not ended, unless it is too long for a prompt.
    /// If `is_strict`, only a question is a prompt when it starts as the last lines did.
    pub fn unfinished(&self, is_strict: bool) -> Option<Vec<u8>> {
        let mut shown = Vec::new();
        escapes::resolve(self.unfinished.head(MAX_PROMPT_BYTES), &mut shown);
        let is_unreadable = self.unfinished.len() > MAX_PROMPT_BYTES
            || self.huge.is_some()
            || BOM.starts_with(shown.head(BOM.len()));
        if is_unreadable || shown.trim_ascii().is_empty() || stamp::may_be_stamped(&shown) {
            return None;
        }
        (!self.is_more_of_the_same(&shown, is_strict)).then_some(shown)
    }

    pub fn unfinished_has_alarm(&self) -> bool {
        words::has_alarm(self.unfinished.head(ALARM_BYTES))
    }

    /// A tool that writes in blocks stops anywhere in a line. That is no prompt if it starts as the last lines did.
    fn is_more_of_the_same(&self, start: &[u8], is_strict: bool) -> bool {
        let lead = |line: &[u8]| {
            line.trim_ascii_start()
                .iter()
                .copied()
                .filter(|b| !b.is_ascii_digit())
                .take(4)
                .collect::<Vec<u8>>()
        };
        let mut earlier = self.recent.rsplit(|&b| b == b'\n').skip(1).take(2);
        let may_ask = start.trim_ascii_end().ends_any(&["?", ":", "]", ")", ">"])
            || !is_strict && start.ends_any(&[" ", "."]);
        !may_ask
            && !words::has_alarm(start)
            && earlier.any(|line| lead(&uncoloured(line)).starts_with(&lead(start)))
    }
}
