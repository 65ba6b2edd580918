//! Rules that came with a project. Its reader may not trust them, so they cannot hide a failure, a summary or content.

use super::recorder::matches_any;
use super::{Kind, Reason, Row, Window};
use crate::budget::Policy;
use crate::budget::ceiling::Ceiling;
use crate::lines::Line;
use crate::options::{Options, Pattern};
use crate::parse::Role;
use crate::text::Text;

/// Under a ceiling, the lines that they keep get one part in this many, so that they cannot crowd out errors.
const PARTS_OF_CEILING: usize = 16;

pub(super) struct SharedRules {
    keep: Vec<Pattern>,
    drop: Vec<Pattern>,
    keep_bytes: usize,
    /// The lines up to this one hang under an error, and may say what it was.
    spared_through: u64,
}

impl Window {
    /// For a command that failed. If nothing explains why, any line may be the reason, and a project's rules cut none.
    pub fn lift_shared_drops(&mut self) {
        if !self.records.iter().any(|record| record.explains) {
            let dropped = self.rows.iter_mut().filter(|row| row.reason == Reason::SharedDropRule);
            dropped.for_each(|row| row.reason = Reason::Noise);
        }
    }
}

impl SharedRules {
    pub fn new(options: &Options) -> SharedRules {
        SharedRules {
            keep: options.shared_keep.clone(),
            drop: options.shared_drop.clone(),
            keep_bytes: Ceiling::new(options).map_or(usize::MAX, |most| most.most_bytes() / PARTS_OF_CEILING),
            spared_through: 0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.keep.is_empty() && self.drop.is_empty()
    }

    /// The rule for a line. `open` is the kind of the record that a part would belong to.
    #[cold]
    pub fn matching(&mut self, line: &Line, role: Role, row: &Row, open: Kind) -> Option<Reason> {
        let (kind, is_known) = match role {
            Role::Line(kind) => (kind, false),
            Role::Start(start) => (start.kind, true),
            Role::Part(_) => (open, true),
            Role::UnderMessage(_) => (Kind::Failure, true),
            _ => (Kind::Progress, false),
        };
        if row.hit.is_some() || kind == Kind::Failure {
            self.spared_through = line.number + Policy::HANGING_LINES as u64;
        }
        if matches_any(&self.keep, line) {
            // A kept line may cost a marker too.
            self.keep_bytes = self.keep_bytes.checked_sub(line.shown.len() + Policy::MARKER_BYTES)?;
            return Some(Reason::KeepRule);
        }
        let is_minor = match kind {
            Kind::Warning => is_known,
            // A word of trouble may be all that there is of a failure.
            Kind::Alarm if !line.text.has_any(&["warn", "Warn", "WARN", "eprecat"]) => false,
            Kind::Text | Kind::Logged | Kind::Alarm => line.number > self.spared_through,
            _ => false,
        };
        (is_minor && row.hit.is_none() && matches_any(&self.drop, line)).then_some(Reason::SharedDropRule)
    }
}
