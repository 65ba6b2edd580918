//! Inputs, and short ways to filter them.

use std::path::{Path, PathBuf};
use std::{fs, iter};

use squeeze_filter::{ClientLimits, Filter, Level, Options, Recall};

use crate::promises::{ID, run_split};

/// A captured log, and what a reader needs from it.
pub struct Sample {
    pub name: String,
    pub folder: PathBuf,
    pub input: Vec<u8>,
    pub kind: String,
    pub must_keep: Vec<String>,
}

pub fn samples() -> Vec<Sample> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/logs");
    let mut folders: Vec<_> =
        fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    let sample = |folder: PathBuf| {
        let facts: serde_json::Value =
            serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
        Sample {
            name: folder.file_name().unwrap().to_str().unwrap().to_owned(),
            input: fs::read(folder.join("input.log")).unwrap(),
            kind: facts["kind"].as_str().unwrap().to_owned(),
            must_keep: serde_json::from_value(facts["must_keep"].clone()).unwrap(),
            folder,
        }
    };
    folders.into_iter().map(sample).collect()
}

pub fn sample(name: &str) -> String {
    fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/logs").join(name).join("input.log"),
    )
    .unwrap()
}

pub fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

pub fn filter_with(input: impl AsRef<[u8]>, options: &Options) -> String {
    String::from_utf8_lossy(&run_split(input.as_ref(), options, &[], false).bytes).into_owned()
}

pub fn filter(input: impl AsRef<[u8]>) -> String {
    filter_with(input, &Options::default())
}

pub fn at(level: Level, input: &str) -> String {
    filter_with(input, &options(|options| options.level = level))
}

pub fn budget(tokens: usize) -> Options {
    options(|options| options.budget = Some(tokens))
}

pub fn client() -> Options {
    options(|options| options.client = Some(ClientLimits { success_bytes: 30_000, failure_bytes: 10_000 }))
}

/// The output for a command that printed `input` and failed.
pub fn after_failure(input: &str, options: &Options) -> String {
    let mut live = Live::new(options.clone());
    live.feed(input);
    live.filter.note_failure();
    live.finish()
}

/// A filter whose input is still open. Each step returns all the output so far.
pub struct Live {
    pub filter: Filter,
    output: Vec<u8>,
}

impl Live {
    pub fn new(options: Options) -> Live {
        Live { filter: Filter::new(options), output: Vec::new() }
    }

    pub fn feed(&mut self, text: &str) -> String {
        self.filter.feed(text.as_bytes(), &mut self.output);
        String::from_utf8_lossy(&self.output).into_owned()
    }

    pub fn pause_after(&mut self, text: &str) -> String {
        self.feed(text);
        self.filter.idle(&mut self.output, || Some(Recall { id: ID.into(), partial: false }));
        self.feed("")
    }

    pub fn finish(mut self) -> String {
        self.filter.finish(&mut self.output, || None);
        String::from_utf8(self.output).unwrap()
    }
}

/// One line for each number below `count`.
pub fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

/// Progress of a tool that no format knows.
pub fn noise(count: usize) -> String {
    lines(count, |n| format!("Processing batch {n} of {count} in the queue"))
}

/// `text` amid enough noise that the filter has to cut.
pub fn buried(text: &str) -> String {
    format!("{}{text}\n{}", noise(200), noise(200))
}

/// Tests that passed, which are known to tell nothing.
pub fn passes(count: usize) -> String {
    lines(count, |n| format!("  ✓ parses the case with the number {n} (1 ms)"))
}

/// `text` amid passing tests, so that no other line competes with it or is kept for its sake.
pub fn amid_passes(text: &str) -> String {
    format!("{}{}\n{}", passes(60), text.trim_end(), passes(60))
}

/// A line that has nothing in common with that of any other number.
pub fn remark(n: usize) -> String {
    (0..4).map(|nth| word(20_000 + 4 * n + nth)).collect::<Vec<_>>().join(" ")
}

/// A step of a GitHub job.
pub fn step(name: &str, body: &str) -> String {
    format!("##[group]Run {name}\n##[endgroup]\n{body}")
}

/// The line that ends a step that failed.
pub const EXIT: &str = "##[error]Process completed with exit code 1.\n";

/// Of the numbers below `count`, exactly the `wanted` ones have their `text` in the output.
#[track_caller]
pub fn assert_shows(
    output: &str,
    count: usize,
    text: impl Fn(usize) -> String,
    wanted: impl IntoIterator<Item = usize>,
) {
    let shown: Vec<usize> = (0..count).filter(|&n| output.contains(&text(n))).collect();
    assert_eq!(shown, Vec::from_iter(wanted), "in:\n{output}");
}

/// How many errors the output shows of those with the numbers below `count`, and counts in its gaps.
pub fn accounted(output: &str, count: usize, text: impl Fn(usize) -> String) -> usize {
    let notes = output.lines().filter_map(|line| line.strip_prefix("[... line")?.split_once(": "));
    let counted: usize = notes.filter_map(|(_, note)| note.split(' ').next()?.parse::<usize>().ok()).sum();
    let is_listed = |n| [" at ", ";", "]"].iter().any(|end| output.contains(&format!(" {}{end}", word(n))));
    counted + (0..count).filter(|&n| output.contains(&text(n)) || is_listed(n)).count()
}

/// A different word of letters for each number, since lines that differ only in digits are repeats.
pub fn word(n: usize) -> String {
    let digits = iter::successors(Some(n + 26 * 26), |n| Some(n / 26).filter(|&n| n > 0));
    digits.map(|n| char::from(b'a' + (n % 26) as u8)).collect()
}

/// The text with its whitespace collapsed.
pub fn flat(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_keeps(output: &str, wanted: &[&str]) {
    for text in wanted {
        assert!(output.contains(text), "{text:?} is missing from:\n{output}");
    }
}

#[track_caller]
pub fn assert_cuts(output: &str, unwanted: &[&str]) {
    for text in unwanted {
        assert!(!output.contains(text), "{text:?} is still in:\n{output}");
    }
}

/// As [`client`], for a command that is known to print this type.
pub fn client_with_type(name: &str) -> Options {
    let mut options = client();
    options.content_type = squeeze_filter::Type::named(name);
    options
}
