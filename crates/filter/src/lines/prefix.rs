//! Prefixes that wrap another tool's line.

use crate::text::{ByteSet, Text, hash, simd};

const MAX_NAME: usize = simd::WIDTH;

/// Finds the prefixes that name one of several interleaved streams.
#[derive(Default)]
pub(super) struct Sources {
    /// pnpm's `web test: ` is only known for a prefix once `web test$ ` has announced it.
    announced: Vec<u64>,
}

impl Sources {
    /// The stream that `line` belongs to, and the length of its prefix.
    #[inline]
    pub fn peel(&mut self, line: &[u8], may_announce: bool) -> Option<(u32, usize)> {
        const OTHER_STARTS: &ByteSet = &ByteSet::of("@.[#=");
        let may_have_one = match *line.first()? {
            // Most lines are turned away by how their first word ends.
            b'a'..=b'z' | b'A'..=b'Z' => {
                let [spaces] = simd::masks(line, |bytes| [simd::equal(bytes, b' ')]);
                let end = line.len().min(spaces.trailing_zeros() as usize);
                line[end - 1] == b':'
                    || matches!(line.get(end + 1), Some(b' ' | b'|'))
                    || may_announce
                    || !self.announced.is_empty()
            }
            first => OTHER_STARTS.has(first),
        };
        let (name, len) = may_have_one.then(|| self.name_and_len(line))??;
        Some((hash(name) as u32 | 1, len.min(line.len())))
    }

    #[inline(never)]
    fn name_and_len<'a>(&mut self, line: &'a [u8]) -> Option<(&'a [u8], usize)> {
        let name_len = line.head(MAX_NAME).first_word().len();
        let (name, rest) = line.split_at(name_len);
        match (name, rest) {
            // act's `[CI/Run tests]   | `.
            ([b'[', ..], _) if let Some(after) = after_job(line) => {
                Some((line.split_while(|b| b != b']').0, line.len() - after.len() + 1))
            }
            // kubectl's `[pod/web/app] `, and concurrently's `[0] `.
            ([b'[', inner @ .., b']'], _) => {
                (inner.starts("pod/") || matches!(inner, [b'0'..=b'9'])).then_some((name, name_len + 1))
            }
            // docker build's `#12 0.149 `.
            ([b'#', b'0'..=b'9', ..], _) => {
                let after = rest.after(" ")?.after_number()?.after(".")?.after_number()?;
                matches!(after, [] | [b' ', ..]).then_some((name, line.len() - after.len() + 1))
            }
            // valgrind's `==4412== `.
            ([b'=', ..], _) => name.after("==")?.after_number()?.is("==").then_some((name, name_len + 1)),
            // turbo's `@shop/web:test: `.
            ([task @ .., b':'], _) => is_turbo_task(task).then_some((name, name_len + 1)),
            // compose's `web-1  | `.
            (_, [b' ', b' ' | b'|', ..]) => {
                let after = rest.trim_ascii_start().after("|")?;
                (matches!(after, [] | [b' ', ..]) && is_service(name, after))
                    .then_some((name, line.len() - after.len() + 1))
            }
            _ => self.pnpm_script(line, name_len),
        }
    }

    #[inline(never)]
    fn pnpm_script<'a>(&mut self, line: &'a [u8], folder_len: usize) -> Option<(&'a [u8], usize)> {
        let script = line.get(folder_len + 1..)?;
        let end = folder_len + 1 + script.head(32).first_word().len();
        let (&mark, name) = line[..end].split_last()?;
        if mark == b'$' && self.announced.len() < 256 && !self.announced.contains(&hash(name)) {
            self.announced.push(hash(name));
        }
        let is_prefix = mark == b':' && !self.announced.is_empty() && self.announced.contains(&hash(name));
        is_prefix.then_some((name, end + 1))
    }
}

fn after_job(line: &[u8]) -> Option<&[u8]> {
    let (job, rest) = line.split_while(|b| b != b']');
    rest.after("]   |").filter(|after| job.contains(&b'/') && matches!(after, [] | [b' ', ..]))
}

fn is_turbo_task(task: &[u8]) -> bool {
    const FOREIGN: &ByteSet = &ByteSet::DIGITS.and("abcdefghijklmnopqrstuvwxyz@/-_:").others();
    let is_name = |name: &[u8]| name.first().is_some_and(|b| b.is_ascii_lowercase() || *b == b'@');
    !FOREIGN.is_in(task)
        && task.has(":")
        && task.split(|&b| b == b':').all(is_name)
        && !task.ends_any(&[":error", ":warning"])
}

/// A numbered name is surely a service. Any other could be a table's first column.
fn is_service(name: &[u8], rest: &[u8]) -> bool {
    name.iter().all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(b))
        && (matches!(name, [.., b'-' | b'_', b'0'..=b'9'] | [.., b'-' | b'_', b'0'..=b'9', b'0'..=b'9'])
            || name[0].is_ascii_lowercase() && !rest.has(" | "))
}
