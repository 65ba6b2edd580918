//! Sums of the logged events. The fields are those of `squeeze stats --json`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::store::stats::Event;

/// The type of a run that was recalled, but that was killed or is older than the log.
const UNKNOWN: &str = "unknown";

#[derive(Serialize)]
pub struct Summary {
    pub total: Tally,
    /// The most tokens first.
    pub by_type: Vec<Row>,
    /// The most tokens first. Input from a pipe or a file has no program.
    pub by_program: Vec<Row>,
    /// The oldest first, in local time.
    pub by_day: Vec<Row>,
}

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    #[serde(flatten)]
    pub tally: Tally,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub runs: u64,
    pub recalls: u64,
    pub tokens_before: u64,
    pub tokens_after: u64,
    pub tokens_recalled: u64,
    /// Before, less after and recalled. It can be negative.
    pub tokens_saved: i64,
    /// The part of that which baselines saved. What was recalled of a run is taken off this part first.
    pub tokens_unchanged: u64,
}

impl Tally {
    fn add(&mut self, event: &Event, recalled: u64) {
        match *event {
            Event::Run { before, after, unchanged, .. } => {
                self.tokens_unchanged += u64::from(unchanged).saturating_sub(recalled);
                self.runs += 1;
                self.tokens_before += u64::from(before);
                self.tokens_after += u64::from(after);
            }
            Event::Recall { tokens, .. } => {
                self.recalls += 1;
                self.tokens_recalled += u64::from(tokens);
            }
        }
        self.tokens_saved = self.tokens_before as i64 - (self.tokens_after + self.tokens_recalled) as i64;
    }

    /// What was saved, in whole percent of what came in, rounded down.
    pub fn percent_saved(&self) -> i64 {
        (100 * self.tokens_saved).div_euclid(self.tokens_before.max(1) as i64)
    }
}

impl Summary {
    pub fn of(events: &[Event], zone: &TimeZone) -> Summary {
        let (mut runs, mut recalls) = (HashMap::new(), HashMap::new());
        for event in events {
            match event {
                Event::Run { id, program, content_type, .. } => {
                    runs.extend(id.map(|id| (id, (content_type.as_str(), program.as_deref()))));
                }
                Event::Recall { id, tokens, .. } => {
                    *recalls.entry(Some(*id)).or_default() += u64::from(*tokens)
                }
            }
        }
        let mut total = Tally::default();
        let mut groups: [BTreeMap<String, Tally>; 3] = Default::default();
        for event in events {
            let (time, (content_type, program)) = match event {
                Event::Run { time, content_type, program, .. } => {
                    (time, (content_type.as_str(), program.as_deref()))
                }
                Event::Recall { time, id, .. } => (time, runs.get(id).copied().unwrap_or((UNKNOWN, None))),
            };
            let day =
                Timestamp::from_second(*time).ok().map(|time| zone.to_datetime(time).date().to_string());
            let recalled =
                if let Event::Run { id, .. } = event { recalls.get(id).copied().unwrap_or(0) } else { 0 };
            total.add(event, recalled);
            for (group, name) in
                groups.iter_mut().zip([Some(content_type.into()), program.map(Into::into), day])
            {
                if let Some(name) = name {
                    group.entry(name).or_default().add(event, recalled);
                }
            }
        }
        let [mut by_type, mut by_program, by_day] = groups
            .map(|group| group.into_iter().map(|(name, tally)| Row { name, tally }).collect::<Vec<_>>());
        by_type.sort_by_key(|row| Reverse(row.tally.tokens_before));
        by_program.sort_by_key(|row| Reverse(row.tally.tokens_before));
        Summary { total, by_type, by_program, by_day }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recall_counts_against_its_run_on_its_own_local_day() {
        let events = [
            r#"{"run":{"time":0,"id":12345678,"program":"make","type":"cc","before":1000,"after":100,"unchanged":500}}"#,
            r#"{"recall":{"time":79200,"id":12345678,"tokens":300}}"#,
        ];
        let events = events.map(|line| serde_json::from_str(line).unwrap());
        let summary = Summary::of(&events, &TimeZone::fixed(jiff::tz::offset(3)));
        let saved = |rows: &[Row]| {
            rows.iter().map(|row| format!("{} {}", row.name, row.tally.tokens_saved)).collect::<Vec<_>>()
        };
        assert_eq!(saved(&summary.by_type), ["cc 600"]);
        assert_eq!(saved(&summary.by_program), ["make 600"]);
        assert_eq!(saved(&summary.by_day), ["1970-01-01 900", "1970-01-02 -300"]);
        assert_eq!(summary.total.tokens_unchanged, 200);
        assert_eq!(summary.total.percent_saved(), 60);
    }
}
