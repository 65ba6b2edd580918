//! The log behind the statistics: a line of JSON for each run and each recall.

use std::fs;
use std::io::{self, Seek, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use squeeze::Report;

use super::layout;
use super::saved::Id;
use crate::sys::files;

/// A log of this size replaces the old one, so the two together stay under about twice as much.
const LOG_BYTES: u64 = 2 << 20;
const CURRENT: &str = "stats";
const OLD: &str = "stats.old";
const NAME_CHARS: usize = 40;

/// Times are seconds since 1970, and the other figures are estimated tokens.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    Run {
        time: i64,
        id: Option<Id>,
        program: Option<String>,
        #[serde(rename = "type")]
        content_type: String,
        before: u32,
        after: u32,
        /// How much of the difference was left out only because a baseline had it.
        #[serde(default)]
        unchanged: u32,
    },
    Recall {
        time: i64,
        id: Id,
        tokens: u32,
    },
}

/// How much of an output a client shows.
#[derive(Clone, Copy)]
pub struct Limit {
    pub bytes: usize,
    /// How much it shows of a longer one.
    pub bytes_of_longer: usize,
}

/// Notes a run, counting only what the reader would have seen.
pub fn log_run(id: Option<Id>, program: Option<String>, report: &Report, limit: Option<Limit>) {
    let before = seen(report.tokens_in, report.bytes_in, limit);
    let after = seen(report.tokens_out, report.bytes_out, limit);
    append(&Event::Run {
        time: layout::now().as_secs() as i64,
        id,
        program: program.map(|name| name.chars().take(NAME_CHARS).collect()),
        content_type: report.content_type.name().into(),
        before,
        after,
        unchanged: report.tokens_unchanged.min(before.saturating_sub(after).into()) as u32,
    });
}

fn seen(tokens: u64, bytes: u64, limit: Option<Limit>) -> u32 {
    let passed = limit.filter(|limit| bytes > limit.bytes as u64);
    (tokens as f64 * passed.map_or(1.0, |limit| limit.bytes_of_longer as f64 / bytes as f64)) as u32
}

/// Notes that `text` of a run was shown after all.
pub fn log_recall(id: Id, text: &[u8]) {
    let tokens = squeeze::estimate_tokens(text) as u32;
    append(&Event::Recall { time: layout::now().as_secs() as i64, id, tokens });
}

/// Every event of every store. Damaged lines are left out.
pub fn read() -> Vec<Event> {
    let logs = layout::folders().flat_map(|folder| [OLD, CURRENT].map(|name| fs::read(folder.join(name))));
    let mut events = Vec::new();
    for log in logs.flatten() {
        events.extend(log.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<Event>));
    }
    events
}

fn append(event: &Event) {
    // The line break comes first, so that a line torn by a full disk does not spoil the next.
    let mut line = b"\n".to_vec();
    if serde_json::to_writer(&mut line, event).is_ok() {
        layout::write_in(|folder| append_in(folder, &line));
    }
}

fn append_in(folder: &Path, line: &[u8]) -> io::Result<()> {
    let path = folder.join(CURRENT);
    // One write in append mode does not mix with another process's.
    let mut log = files::private().append(true).open(&path)?;
    log.write_all(line)?;
    // Another process may have seen the same size, and moved the log already.
    let is_full = log.stream_position()? >= LOG_BYTES
        && log.try_lock().is_ok()
        && fs::metadata(&path).is_ok_and(|found| found.len() >= LOG_BYTES);
    if is_full {
        let _ = fs::rename(path, folder.join(OLD));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{Limit, seen};

    #[test]
    fn only_what_fits_the_readers_limit_counts() {
        let limit = Some(Limit { bytes: 30_000, bytes_of_longer: 2000 });
        assert_eq!(seen(2_500_000, 10_000_000, limit), 500);
        assert_eq!(seen(7500, 30_000, limit), 7500);
        assert_eq!(seen(2_500_000, 10_000_000, None), 2_500_000);
    }
}
