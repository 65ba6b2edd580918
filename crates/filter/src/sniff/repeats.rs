//! Skims lines that no format claims, and whose templates have come before.

use crate::formats::ci;
use crate::formats::shapes::{Cache, Look, Shape};
use crate::lines::{Batch, Run, Stamp, is_at_margin};
use crate::vector::{Kernel, Lanes};

pub(super) struct Repeats<'a, 'b, F> {
    pub batch: &'a mut Batch<'b>,
    pub cache: &'a mut Cache,
    pub in_server: bool,
    /// Counts a template once more, if it has come before.
    pub count_repeat: F,
}

impl<'b, F: FnMut(u64) -> bool> Kernel for Repeats<'_, 'b, F> {
    type Output = Option<Run<'b>>;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> Option<Run<'b>> {
        let Repeats { batch, cache, in_server, mut count_repeat } = self;
        batch.skim_all_but_last(
            0,
            #[inline(always)]
            |own, stamp| {
                // Outside a server's log, a record is a step toward one.
                let look = match *own {
                    _ if stamp == Stamp::Other && !in_server => None,
                    [byte @ b'!'..=b'~'] => cache.single_byte(byte),
                    _ if is_at_margin(own) && !ci::may_be_frame(own) => {
                        cache.recall_by_twin(lanes, own.trim_ascii_end())
                    }
                    _ => None,
                };
                let Some(Look { shape, opens: None, template, .. }) = look else { return false };
                (shape == Shape::Plain || in_server && matches!(shape, Shape::Record(_) | Shape::Chatter))
                    && count_repeat(template)
            },
        )
    }
}
