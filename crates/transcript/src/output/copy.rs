//! A copy of a Claude Code transcript in which only the text of wasteful results differs.

use std::io::{self, Write};

use serde_json::json;

use crate::conversation::Conversation;
use crate::facts::Facts;
use crate::model::Outcome;
use crate::output::compact::{Sizes, waste_phrases};
use crate::output::cut::Save;
use crate::text::tokens;
use squeeze_filter::Options;

impl Conversation {
    /// Writes the transcript to `out`, byte for byte but for the results that are waste.
    pub fn copy(&self, options: &Options, save: &mut Save<'_>, out: &mut dyn Write) -> io::Result<Sizes> {
        let mut items = self.assess(&Facts::of(self)?, options)?;
        let before = self.own_tokens(&items);
        items.retain(|item| item.waste_cut(options).is_some());
        let (mut changes, mut after) = (Vec::new(), before);
        for item in &items {
            let (Some(call), Some(cut)) = (self.history.entries[item.entry].call(), item.waste_cut(options))
            else {
                continue;
            };
            let (Some(result), Some(mut text)) = (call.result, self.cut(call, &cut, save)?) else { continue };
            if let Outcome::Failed(Some(status)) = call.actions[0].outcome {
                text = format!("Exit code {status}\n{text}");
            }
            after = after + tokens(&text) - item.tokens;
            let is_list = self.source.with_json(result, |content| content.is_array())?;
            let content = if is_list { json!([{"type": "text", "text": text}]) } else { json!(text) };
            changes.push((result, content.to_string()));
        }
        self.source.splice(changes, out)?;
        let preserved = vec!["every record, and all text outside these results".to_owned()];
        Ok(Sizes { before, after, preserved, dropped: waste_phrases(&items) })
    }
}
