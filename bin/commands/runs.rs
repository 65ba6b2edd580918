//! `squeeze show --list`: the saved runs that the caller may read.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::store::{Saved, State};
use crate::sys::term;

const HEADINGS: [&str; 6] = ["ID", "TIME", "PROGRAM", "BYTES", "STATUS", "DIRECTORY"];

pub fn table() -> String {
    let zone = TimeZone::system();
    let mut rows = vec![HEADINGS.map(String::from)];
    rows.extend(Saved::all().map(|saved| row(saved, &zone)));
    if rows.len() == 1 {
        return "No run is saved. A run is saved when it is cut.\n".into();
    }
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default();
    let [i, t, p, b, s] = std::array::from_fn(width);
    let line = |[id, time, program, bytes, status, directory]: &[String; 6]| {
        format!("{id:i$}  {time:t$}  {program:p$}  {bytes:>b$}  {status:s$}  {directory}\n")
    };
    rows.iter().map(line).collect()
}

fn row(mut saved: Saved, zone: &TimeZone) -> [String; 6] {
    let (bytes, header) = (saved.bytes(), &saved.header);
    let time = zone.to_datetime(Timestamp::from_nanosecond(header.time.into()).unwrap_or_default());
    let status = match (header.status, header.state) {
        (Some(status), _) => status.to_string(),
        (None, State::Open) => "unfinished".into(),
        (None, _) => "-".into(),
    };
    [
        saved.id.to_string(),
        format!("{} {:02}:{:02}:{:02}", time.date(), time.hour(), time.minute(), time.second()),
        if header.program.is_empty() { "-".into() } else { term::safe(&header.program).into() },
        term::grouped(bytes),
        status,
        term::safe(&header.directory.to_string_lossy()).into(),
    ]
}
