//! Shortens one result, leaving a way back to the original.

use std::io;

use crate::conversation::Conversation;
use crate::model::Call;
use crate::text::tokens;
use squeeze_filter::{Filter, Level, Options, Recall};

/// Stores a text for `squeeze show`, and gives its id if that worked.
pub type Save<'a> = dyn FnMut(&str) -> Option<Recall> + 'a;

/// Stands for an id while cuts are only being weighed.
pub(crate) const SAMPLE_ID: &str = "12345678";

/// A [`Save`] that stores nothing.
pub(crate) fn dry_run(_: &str) -> Option<Recall> {
    Some(Recall { id: SAMPLE_ID.to_owned(), partial: false })
}

#[derive(Clone)]
pub(crate) enum Cut {
    Filter(Options),
    /// What matters most of all that the command printed, in at most this many tokens.
    Excerpt(usize),
    /// All of it goes, for this reason.
    Stub(String),
}

pub(crate) fn recall_command(id: &str) -> String {
    format!("squeeze show {id}")
}

pub(crate) fn stub(reason: &str, recall: &str) -> String {
    format!("[... {reason}; {recall}]")
}

/// The size of a stub.
pub(crate) fn stub_tokens(reason: &str) -> usize {
    tokens(&stub(reason, &recall_command(SAMPLE_ID)))
}

impl Conversation {
    /// What stands in for a call's output after `cut`, or `None` if nothing would go.
    pub(crate) fn cut(&self, call: &Call, cut: &Cut, save: &mut Save<'_>) -> io::Result<Option<String>> {
        let mut output = self.output(call)?;
        let place = format!("line {} of the transcript", call.result.unwrap_or_default().line);
        let options = match cut {
            Cut::Stub(reason) => {
                let saved = save(&output).filter(|recall| !recall.partial);
                return Ok(Some(stub(reason, &saved.map_or(place, |recall| recall_command(&recall.id)))));
            }
            Cut::Filter(options) => options.clone(),
            Cut::Excerpt(budget) => {
                let earlier = call.earlier_results.iter().map(|result| self.output_at(*result));
                output = earlier.collect::<io::Result<String>>()? + &output;
                if tokens(&output) <= *budget {
                    return Ok(Some(output));
                }
                // Warnings and context go as a whole before the budget cuts into an error.
                let mut options = Options::default();
                if filtered(&output, call, options.clone(), &mut dry_run)
                    .is_none_or(|kept| tokens(&kept) > *budget)
                {
                    options.level = Level::Hard;
                }
                options.budget = Some(*budget);
                options
            }
        };
        let mut is_saved = false;
        let kept = filtered(&output, call, options, &mut |text| {
            save(text).inspect(|recall| is_saved = !recall.partial)
        });
        Ok(kept.map(|kept| match kept.strip_suffix(']') {
            _ if is_saved => kept,
            Some(open) if kept.lines().next_back().is_some_and(|last| last.starts_with("[... ")) => {
                format!("{open}; whole at {place}]")
            }
            _ => format!("{kept}\n[... whole at {place}]"),
        }))
    }

    /// A call's output after `cut`.
    pub(crate) fn output_after(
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

/// What the filter leaves of a call's `output`, if it cuts anything.
fn filtered(output: &str, call: &Call, options: Options, save: &mut Save<'_>) -> Option<String> {
    let (mut filter, mut kept) = (Filter::new(options), Vec::new());
    filter.feed(output.as_bytes(), &mut kept);
    if call.failed() {
        filter.note_failure();
    }
    let report = filter.finish(&mut kept, || save(output));
    report.cut.then(|| String::from_utf8_lossy(&kept).trim_end().to_owned())
}
