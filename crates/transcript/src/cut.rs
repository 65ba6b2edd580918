//! Shortens one result, leaving a way back to the original.

use std::io;

use super::model::Call;
use super::waste::Overtaken;
use super::{Conversation, clients};
use squeeze_filter::{Filter, Options, Recall};

/// Stores a text for `squeeze show`, and gives its id if that worked.
pub type Save<'a> = dyn FnMut(&str) -> Option<Recall> + 'a;

/// Stands for an id while cuts are only being weighed.
pub(super) const SAMPLE_ID: &str = "12345678";

/// A [`Save`] that stores nothing.
pub(super) fn rehearse(_: &str) -> Option<Recall> {
    Some(Recall { id: SAMPLE_ID.to_owned(), partial: false })
}

#[derive(Clone)]
pub(super) enum Cut {
    Filter(Options),
    /// All of it goes, because a later call overtook it or else to make room.
    Stub(Option<Overtaken>),
}

impl Cut {
    /// What matters most of an output, in at most `budget` tokens.
    pub fn within(budget: usize) -> Cut {
        let mut options = Options::default();
        options.budget = Some(budget);
        Cut::Filter(options)
    }
}

pub(super) fn way_back(id: &str) -> String {
    format!("squeeze show {id}")
}

pub(super) fn stub(overtaken: Option<Overtaken>, way_back: String) -> String {
    let why = overtaken.map_or("result cut".to_owned(), Overtaken::reason);
    format!("[... {why}; {way_back}]")
}

impl Conversation {
    /// What stands in for a call's output after `cut`, or `None` if nothing would go.
    pub(super) fn cut(&self, call: &Call, cut: &Cut, save: &mut Save<'_>) -> io::Result<Option<String>> {
        let result = self.source.text(call.result.unwrap_or_default())?;
        let output = clients::command_output(self.client, &result);
        let in_transcript = || format!("line {} of the transcript", call.result.unwrap_or_default().line);
        match cut {
            Cut::Stub(overtaken) => {
                let saved = save(&output).filter(|recall| !recall.partial);
                Ok(Some(stub(*overtaken, saved.map_or_else(in_transcript, |recall| way_back(&recall.id)))))
            }
            Cut::Filter(options) => {
                let (mut filter, mut kept, mut is_saved) = (Filter::new(options.clone()), Vec::new(), false);
                filter.feed(output.as_bytes(), &mut kept);
                if call.failed() {
                    filter.note_failure();
                }
                let report =
                    filter.finish(&mut kept, || save(&output).inspect(|recall| is_saved = !recall.partial));
                let mut kept = String::from_utf8_lossy(&kept).trim_end().to_owned();
                if !is_saved {
                    kept += &format!("\n[... whole at {}]", in_transcript());
                }
                Ok(report.cut.then_some(kept))
            }
        }
    }

    /// A call's output after `cut`.
    pub(super) fn output_after(
        &self,
        call: &Call,
        cut: Option<&Cut>,
        save: &mut Save<'_>,
    ) -> io::Result<String> {
        match cut.map(|cut| self.cut(call, cut, save)).transpose()?.flatten() {
            Some(rest) => Ok(rest),
            None => self.output(call),
        }
    }
}
