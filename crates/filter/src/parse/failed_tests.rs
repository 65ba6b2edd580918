//! Some runners list their results first, and later head each report with nothing but the test's name.

use crate::lines::Line;
use crate::text::Text;

/// This many results are remembered, up to this length.
const MAX_RESULTS: usize = 64;
const RESULT_BYTES: usize = 200;
/// A shorter line could be part of a result by chance.
const MIN_NAME_BYTES: usize = 12;

#[derive(Default)]
pub(super) struct FailedTests {
    /// The lines that gave their results, each without its mark.
    results: Vec<Vec<u8>>,
    last_blank: u64,
}

impl FailedTests {
    pub fn add(&mut self, line: &Line) {
        if self.results.len() < MAX_RESULTS {
            let name = line.text.split_while(|b| b != b' ').1.trim_ascii_start();
            let name = if name.starts("[") { name.past("]: ").unwrap_or(name) } else { name };
            self.results.push(name.head(RESULT_BYTES).to_vec());
        }
    }

    pub fn note_blank(&mut self, line: &Line) {
        self.last_blank = line.number;
    }

    /// Whether `line` starts a paragraph, and is the name of a test that failed. A name heads one report.
    pub fn is_reported_at(&mut self, line: &Line) -> bool {
        if self.last_blank + 1 != line.number || line.text.len() < MIN_NAME_BYTES {
            return false;
        }
        let names_it = |result: &Vec<u8>| matches!(result.strip_prefix(line.text), Some([] | [b' ', ..]));
        self.results.iter().position(names_it).map(|at| self.results.remove(at)).is_some()
    }
}
